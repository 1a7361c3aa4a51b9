"""Renders a folder of Templater templates, and compares them with Templater's own engine.

    npm install --prefix MODULES moment@2.30.1 @silentvoid13/rusty_engine
    python benchmarks/compare_templater.py FOLDER [MODULES]

A name that starts with `weekly` is a weekly template. `FOLDER/formats.json` may give a template's
note a format other than the usual one, and `FOLDER/included/` holds the notes that they include.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from datetime import date, timedelta
from pathlib import Path

from vault_librarian.rendering.templater.tags import TAG, split
from vault_librarian.rendering.templates import _render, _render_period, own_template
from vault_librarian.vault.files import Vault

DAYS = [date(2026, 12, 26) + timedelta(n) for n in range(10)] + [date(2028, 2, 29)]


def main(folder: Path, modules: str | None) -> None:
    names = folder / "formats.json"
    formats = json.loads(names.read_text("utf-8")) if names.exists() else {}
    files, whole, laid_out, jobs = sorted(folder.glob("*.md")), 0, 0, []
    for file in files:
        with tempfile.TemporaryDirectory() as scratch:
            os.environ["LIBRARIAN_HOME"] = f"{scratch}/home"
            results = list(rendered(file, Path(scratch) / "vault", formats.get(file.stem)))
        remark = next(filter(None, (one["remark"] for one in results)), "")
        is_kept = all(keeps_layout(one["source"], one["text"]) for one in results)
        whole, laid_out = whole + (not remark), laid_out + is_kept
        jobs += [one | {"name": file.stem} for one in results if not one["remark"]]
        if remark or not is_kept:
            print(f"{file.stem}: {'' if is_kept else 'LAYOUT LOST. '}{remark.partition(': ')[2]}")
    print(f"{len(files)} templates: {whole} with no tag left out, {laid_out} keep their layout")
    if modules:
        compare(jobs, modules)


def rendered(file: Path, root: Path, pattern: str | None):
    period = "weekly" if file.name.startswith("weekly") else "daily"
    pattern = pattern or {"daily": "YYYY-MM-DD", "weekly": "gggg-[W]ww"}[period]
    (root / "templates").mkdir(parents=True)
    shutil.copy(file, root / f"templates/{period}.md")
    if (file.parent / "included").is_dir():
        shutil.copytree(file.parent / "included", root / "included")
    folder, _, pattern = pattern.rpartition("//")
    settings = {
        "timezone": "UTC",
        f"{period}_format": pattern,
        f"{period}_folder": folder or period,
    }
    (root / "AGENTS.md").write_text(f"---\n{json.dumps(settings)}\n---\nBe brief.\n", "utf-8")
    included = {one.stem: one.read_text("utf-8") for one in root.glob("included/*.md")}
    for day in DAYS:
        vault = Vault.open(root)
        week = vault.periods.week(day)
        day = week.start if period == "weekly" else day
        os.environ["LIBRARIAN_NOW"] = now = f"{day}T14:05:09+00:00"
        path = vault.periods.week_path(week) if period == "weekly" else vault.periods.day_path(day)
        text, remark = _render_period(vault, period, path, day, {})
        source = _render(
            vault, f"{period}.md", own_template(vault, period), day, {"title": Path(path).stem}
        )
        yield {
            "source": source,
            "text": text,
            "remark": remark,
            "path": path,
            "now": now,
            "included": included,
        }


def keeps_layout(source: str, text: str) -> bool:
    """Whether the template's text outside tags and blocks of code is all there, and in order."""
    at = depth = 0
    for literal, tag in zip(TAG.split(source), [*TAG.findall(source), ""], strict=True):
        for line in literal.split("\n") if depth <= 0 else ():
            if (at := text.find(line.strip(), at)) < 0:
                return False
            at += len(line.strip())
        depth += (tag.count("{") - tag.count("}")) * any(x.role == "code" for x in split(tag))
    return "<%" not in text


def compare(jobs: list[dict], modules: str) -> None:
    script = Path(__file__).with_suffix(".mjs")
    environment = os.environ | {"TZ": "UTC"}
    done = subprocess.run(
        ["node", script, modules], input=json.dumps(jobs), capture_output=True, text=True,
        env=environment, check=True,
    )  # fmt: skip
    same, failed, differing = 0, set(), {}
    for job, theirs in zip(jobs, json.loads(done.stdout), strict=True):
        if theirs is None:
            failed.add(job["name"])
        elif theirs == job["text"]:
            same += 1
        else:
            pairs = zip(job["text"].split("\n"), theirs.split("\n"), strict=False)
            differing[job["name"]] = next(
                ((job["now"], a, b) for a, b in pairs if a != b), "length"
            )
    print(f"{same} of {len(jobs)} notes are the engine's, byte for byte")
    print(f"The engine fails on: {sorted(failed)}. Differing: {differing}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), next(iter(sys.argv[2:]), None))
