"""Give the product input past each limit, under a cap on memory and CPU time. Linux only.

    python benchmarks/limits.py [WORD]

Prints what each case took and said. WORD picks the cases with it in their names. Exits non-zero if
one ends in a traceback, meets a cap, or does not say what was expected.
"""

import json
import os
import resource
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Iterable, Iterator
from itertools import chain, repeat
from pathlib import Path

from timing.hooks import event

MEMORY, SECONDS = 1 << 30, 20
MB = 10**6
LIBRARIAN = [sys.executable, "-P", "-m", "vault_librarian"]
HOOK = [sys.executable, "-P", "-m", "vault_librarian.clients.hooks", "claude-code", "vault"]
# Runs of these could make a regex take quadratic time, or memory for each character.
RUNS = ("\n", "`", "[", "<private>", "<system-reminder>", "<command-name>", "\n## My request")
RUNS += ("eyJ-", "://a:", "sk-ant-a-", "-----BEGIN PRIVATE KEY-----\n", "\ue200")
LEADS = ("<system-reminder>", "<command-message>", "# Files mentioned")

Chunks = Iterable[str]
Case = tuple[str, list[str], str, Chunks, str]  # name, command, file and its text, expected words


def run_of(text: str, megabytes: int) -> Chunks:
    return repeat(text * (MB // len(text)), megabytes)


def said(text: str, kind: str = "user") -> str:
    return json.dumps({"type": kind, "message": {"content": text}}) + "\n"


def transcripts() -> Iterator[Case]:
    def case(name: str, expected: str, *parts: Chunks, file: str = "a.jsonl") -> Case:
        source = {"a.jsonl": "claude-code", "a.json": "gemini", "a.md": "auto-memory"}.get(file)
        command = [*LIBRARIAN, "import", source or "codex", file]
        return f"transcript: {name}", command, file, chain(*parts), expected

    first = [said("Hello there")]
    yield case("a line of 1 GB", "limit of 64 MB", first, ['{"a":"'], run_of("a", 1000))
    yield case("20 million values", "limit of 64 MB", first, ['{"a":['], run_of("{},", 60))
    yield case("deep nesting", "Added 1 turn", first, run_of('{"a":[', 6))
    yield case("50 million lines", "limit of 1,000,000", first, run_of("{\n", 100))
    yield case("500,000 turns", "limit of 20,000", repeat(said("Yes"), 500_000))
    yield case("19,000 turns", "Added 19,000", repeat(said("Yes"), 19_000))
    yield case("more than a note holds", "5 MB", repeat(said("a [[b]] " * 500), 15_000))
    yield case("300 MB of turns", "100,000,000", repeat(said("word " * 200_000), 300))
    yield case("a turn of 60 MB", "Added 1 turn", map(said, ["word " * 12 * MB]))
    for run in RUNS:
        turns = (said(lead + "x" + run * (MB // len(run)) + "x") for lead in ("", *LEADS))
        yield case(f"turns of {run[:18]!r}", "Added", first, turns)
    yield case("2 GB, packed", "limit of 100 times", run_of("a", 2000), file="a.jsonl.zst")
    yield case("one object of 200 MB", "limit of 64 MB", run_of("{", 200), file="a.json")
    yield case("auto memory of 200 MB", "limit of 1 MB", run_of("a", 200), file="a.md")


def exports() -> Iterator[Case]:
    def case(name: str, expected: str, *parts: Chunks, file: str = "a.zip") -> Case:
        command = [*LIBRARIAN, "import", "chatgpt", file]
        return f"export: {name}", command, file, chain(*parts), expected

    yield case("inflates to 1 GB", "limit of 100 times", ["["], run_of(" ", 1000))
    yield case("400 MB of spaces", "limit of 64 MB", ["["], run_of(" ", 400))
    yield case("a text of 400 MB", "limit of 64 MB", ['[{"a":"😀'], run_of("a", 400))
    yield case("30 million values", "limit of 64 MB", ['[{"a":['], run_of("{},", 90))
    yield case("30 million objects", "limit of 1,000,000", ["["], run_of("{},", 90))
    yield case("deep nesting", "nested too deeply", run_of('{"a":[', 6), file="a.json")


def calls() -> Iterator[Case]:
    entries = [*LIBRARIAN, "remember", "--entries", "-"]
    yield "entries: a million", entries, "-", chain("[", run_of('{"text":"a"},', 13), "{}]"), "200"
    yield "entries: 1 GB", entries, "-", chain(['[{"text":"'], run_of("a", 1000), '"}]'), "limit"
    yield "entries: deep nesting", entries, "-", chain(['[{"a":'], run_of("[", 1)), "nested"
    yield "an entry of 4 MB", [*LIBRARIAN, "remember", "-"], "-", run_of("a ", 4), "20,000"
    yield "a note of 1 GB", [*LIBRARIAN, "create", "A", "-"], "-", run_of("a", 1000), "limit"
    yield "also: 10,000", [*LIBRARIAN, "search", "a", *["--also=b"] * 10_000], "-", "", "5"
    yield "also: long", [*LIBRARIAN, "search", "a", "--also", "b " * 60_000], "-", "", "10,000"
    start, _, end = event("/proc/self/cwd", "a", "UserPromptSubmit", prompt="|").partition("|")
    for megabytes in 4, 50, 1000:
        sent = chain([start], run_of("a word ", megabytes), [end])
        yield f"hook: a prompt of {megabytes} MB", [*HOOK, "recall", "capture"], "-", sent, ""
    yield "hook: deep nesting", [*HOOK, "recall", "capture"], "-", run_of("[", 1), ""


def templates() -> Iterator[Case]:
    for name, text, expected in (
        ("loops", "{% for a in range(9999) %}" * 3 + "{% endfor %}" * 3, "2 s"),
        ("a huge width", "{{ '%999999999d' % 1 }}", "1,000,000"),
        ("a huge width, by a filter", "{{ '%999999999d' | format(1) }}", "1,000,000"),
        ("a huge width, by a method", "{{ '{:999999999}'.format(1) }}", "1,000,000"),
        ("a huge replacement", "{{ ('a' * 99999).replace('a', 'a' * 99999) }}", "1,000,000"),
        ("a huge join", "{{ ('a' * 99999) | join('a' * 99999) }}", "1,000,000"),
        ("deep nesting", "{{ " + "(" * 100_000, "template"),
        ("4 MB of tags", "{{ 1 }}" * 600_000, "200,000"),
        ("Templater, a loop", "<%* for (;;) {} %>", "Left out"),
        ("Templater, doubling", "<%* let a = 'a'; for (;;) a += a %>", "Left out"),
        ("Templater, deep nesting", f"<% {'(' * 50_000}1{')' * 50_000} %>", "Left out"),
        ("Templater, 1 MB of tags", "<% 1 %>" * 150_000, "Left out"),
    ):
        lead = "" if name.startswith("Templater") else "{## Jinja ##}"
        yield f"template: {name}", [*LIBRARIAN, "today"], "vault/Day.md", [lead, text], expected


def write(path: str, chunks: Chunks) -> None:
    if path.endswith(".zip"):
        with (
            zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
            archive.open("conversations.json", "w") as member,
        ):
            member.writelines(map(str.encode, chunks))
        return
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd
    with (zstd.open if path.endswith(".zst") else open)(path, "wb") as file:
        file.writelines(map(str.encode, chunks))


def cap() -> None:
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
    resource.setrlimit(resource.RLIMIT_CPU, (SECONDS, SECONDS))


def passes(name: str, command: list[str], file: str, chunks: Chunks, expected: str) -> bool:
    Path("vault/.obsidian").mkdir(parents=True)
    Path("vault/AGENTS.md").write_text("Be brief.\n")
    Path("vault/.obsidian/daily-notes.json").write_text('{"folder": "daily", "template": "Day"}')
    write(file, chunks)
    own = {"HOME": os.getcwd(), "LIBRARIAN_HOME": os.getcwd(), "LIBRARIAN_VAULT": "vault"}
    env = os.environ | own | {"LIBRARIAN_EMBEDDINGS": "off", "CLAUDE_CONFIG_DIR": ""}
    with open(file) as sent, open("said", "w+") as output:
        streams = {"stdin": sent, "stdout": output, "stderr": output}
        process = subprocess.Popen(command, env=env, preexec_fn=cap, **streams)
        _, status, usage = os.wait4(process.pid, 0)
    text = " ".join(Path("said").read_text().split())
    is_good = os.WIFEXITED(status) and expected in text and "Traceback" not in text
    cost = f"{usage.ru_utime + usage.ru_stime:4.1f} s {usage.ru_maxrss / 1024:4.0f} MB"
    print(f"{'ok' if is_good else 'FAILED':6} {cost}  {name}: {text[-170:]}", flush=True)
    return is_good


if __name__ == "__main__":
    results = []
    for one in chain(transcripts(), exports(), calls(), templates()):
        if "".join(sys.argv[1:]) in one[0]:
            with tempfile.TemporaryDirectory() as scratch:
                os.chdir(scratch)
                results.append(passes(*one))
                os.chdir("/")
    sys.exit(not all(results))
