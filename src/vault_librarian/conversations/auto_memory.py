"""Turns Claude Code's auto memory, `~/.claude/projects/FOLDER/memory/*.md`, into notes."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from ..markdown.escaping import as_item, as_text
from ..markdown.properties import read_properties, write_value
from ..markdown.text import normalise
from ..patterns import regex
from .cleaning import cleaned
from .records import as_name, as_record, as_string, records
from .saving import Saver
from .turns import key_of

INDEX = "MEMORY.md"
MAX_BYTES = 1_000_000

_PREFERENCES = ("user", "feedback")
_INDEX_LINE = regex(r"(?m)^[-*] +\[[^\]\n]*\]\([^)\n]*\.md\).*\n?")
_PARAGRAPH = regex(r"(?ms)(?:^ *```.*?(?:^ *```|\Z)|[^\n]|\n(?!\n))+")


class Topic(NamedTuple):
    """One file of auto memory."""

    id: str
    name: str
    cwd: str | None
    repo: str | None
    modified: float
    parts: list[str]  # its preference, if it is one, and then its paragraphs


def read(path: Path, cwd: Path | None) -> Topic | None:
    """A file's topic, or None if it is only an index. Outside Claude's folders it is of `cwd`."""
    if path.stat().st_size > MAX_BYTES:
        raise ValueError(f"it is over the limit of {MAX_BYTES // 10**6} MB")
    text = normalise(path.read_bytes().decode())
    properties = read_properties(text)
    values = properties.values | as_record(properties.values.get("metadata"))
    body = cleaned("assistant", text[properties.end :])
    if path.name == INDEX:  # earlier versions kept the memory itself there
        body = _INDEX_LINE.sub("", body)
        if not re.search(r"(?m)^[^#>\n]", body):
            return None
    summary = cleaned("assistant", as_string(values.get("description")))
    parts = [as_text(one) for one in _PARAGRAPH.findall(re.sub(r"(?m)^#+ (.+)", r"**\1**", body))]
    if values.get("type") in _PREFERENCES and (parts or summary):
        parts.insert(0, as_item(f"Preference: {summary or parts.pop(0)}"))
    elif summary:
        parts.insert(0, as_text(summary))
    place = _place_of(path.absolute().parent.parent, cwd)
    name = path.stem  # by which the others link to it
    return Topic(f"{place[0] or place[1]} {name}", name, *place, path.stat().st_mtime, parts)


def add(saver: Saver, topic: Topic) -> int | None:
    """Draft a topic's note, or add its new paragraphs. Returns as `Saver.add` does."""
    draft, vault, had = saver.draft, saver.draft.vault, saver.finder.saved
    if saver.is_hidden(topic.cwd, topic.repo):
        return None
    project = saver.project_of(topic.cwd, topic.repo)
    place = f"{vault.settings.knowledge_folder}/memory/{project.name if project else ''}"
    folder = f"{project.folder}/memory" if project and project.folder else place.rstrip("/")
    path, key = f"{folder}/{topic.name}.md", key_of(topic.id)
    if vault.hides(path) or ((saved := draft.read(path)) is None and had[key]):
        return None
    hashes = {key_of(key + part): part for part in topic.parts if part not in (saved or "")}
    if new := {hashed: part for hashed, part in hashes.items() if not had[hashed]}:
        text = "".join(f"\n{part}\n" for part in new.values())
        if saved is None:
            owner = f"project: {write_value(project.name)}\n" if project else ""
            day = vault.periods.day_at(topic.modified)
            draft.create(path, f"---\ncreated: {day}\n{owner}tags: [auto-memory]\n---{text}")
        else:
            draft.edit(path, lambda old: old + "\n" * (old[-1:] != "\n") + text)
        saver.hashes += [key, *new]
    return len(new)


def _place_of(folder: Path, cwd: Path | None) -> tuple[str | None, str | None]:
    """The directory that one of Claude's folders is named for, and its repository if known."""
    for transcript in sorted(folder.glob("*.jsonl")):
        for record in records(transcript, [], lambda line: b'"cwd"' in line):
            if found := as_name(record.get("cwd")):
                return found, found if record.get("gitBranch") else None
    if not (named := re.fullmatch(r"(?:([A-Za-z])-)?-(.+)", folder.name)):
        return str(cwd.resolve()) if cwd else None, None
    found_on_disk = _decoded(Path(f"{named[1]}:/" if named[1] else "/"), named[2])
    return (str(found_on_disk), None) if found_on_disk else (None, named[2].rpartition("-")[2])


def _decoded(parent: Path, rest: str) -> Path | None:
    """The directory whose path reads so with a dash for each sign, if it is still there."""
    for name in os.listdir(parent) if parent.is_dir() and os.access(parent, os.R_OK) else ():
        if (coded := re.sub("[^A-Za-z0-9]", "-", name)) == rest:
            return parent / name
        below = rest.removeprefix(f"{coded}-")
        if below != rest and (found := _decoded(parent / name, below)):
            return found
    return None
