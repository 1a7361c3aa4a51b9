"""What is asked: queries drawn from the vault, and one round of every operation."""

import glob
import json
import random
import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

QUESTIONS = (
    "what did we decide about {} and {}",
    "why does {} depend on {}",
    "how do I use {} with {}",
    "where are my notes on {} for {}",
)


def notes_in(vault: Path) -> list[str]:
    return sorted(glob.glob("**/*.md", root_dir=vault, recursive=True))  # none in dot-folders


def draw_queries(vault: Path, seed: int, each: int) -> list[tuple[str, str]]:
    """Kinds and texts. Plain Latin words only, which every program splits in the same way."""
    chance = random.Random(seed)
    paths = chance.choices(notes_in(vault), k=600)
    texts = ((vault / path).read_text("utf-8", "replace") for path in paths)
    notes = [words for text in texts if len(words := re.findall(r"\b[a-z]{4,}\b", text)) > 20]
    counts = Counter(word for words in notes for word in dict.fromkeys(words))

    def neighbours() -> list[str]:
        words = list(dict.fromkeys(chance.choice(notes)))
        at = chance.randrange(max(len(words) - 1, 1))
        return (words * 2)[at : at + 2]

    queries = [
        *(("a word", word) for word in chance.sample(list(counts), each)),
        *(("a common word", word) for word, _ in counts.most_common(each)),
        *(("two words", " ".join(neighbours())) for _ in range(each)),
        *(("a question", chance.choice(QUESTIONS).format(*neighbours())) for _ in range(each)),
    ]
    chance.shuffle(queries)
    return queries


def linking_note(vault: Path) -> str:
    """A note that is worth following links from: the first with ten or more."""
    paths = notes_in(vault)
    linking = (path for path in paths if (vault / path).read_bytes().count(b"[[") >= 10)
    return next(linking, paths[0])


@dataclass(frozen=True)
class Step:
    # Words in capitals stand for arguments, and the other arguments become options. What follows a
    # comma only describes the step.
    command: str
    method: str | None
    arguments: dict[str, Any]

    @property
    def call(self) -> tuple[str | None, dict[str, Any]]:
        return self.method, self.arguments

    def command_line(self) -> list[str]:
        rest = dict(self.arguments)
        typed = self.command.partition(",")[0].split()
        words = [rest.pop(one.lower()) if one.isupper() else one for one in typed]
        for name, value in rest.items():
            for one in value if isinstance(value, list) else [value]:
                if one is not True:  # a flag is spelled out in the command
                    words.append(f"--{name}={json.dumps(one) if isinstance(one, dict) else one}")
        return words


PURGE = Step("forget WHAT --purge", None, {"what": "The purged line", "purge": True})


def reads(query: str, note: str) -> list[Step]:
    return [
        Step("context", "load_context", {}),
        Step("context QUERY", "load_context", {"query": query}),
        Step("hook claude-code", None, {}),
        Step("search QUERY", "search", {"query": query}),
        Step("list", "search", {}),
        Step("read NOTE", "read_note", {"note": note}),
        Step("links NOTE", "links", {"note": note}),
        Step("tasks", "tasks", {}),
        Step("project list", "list_projects", {}),
        Step("project show NAME", "show_project", {"name": "benchmark"}),
        Step("history", "history", {}),
        Step("review", "review", {}),
        Step("stats", "stats", {}),
        Step("index", "index", {}),
        Step("graph", "graph", {}),
        Step("report", "report", {}),
        Step("load-all", "load_all", {}),
        Step("rotate --dry-run", "rotate", {"dry_run": True}),
    ]


def writes(mark: str) -> list[Step]:
    """Each builds on those before it. The mark keeps one round's notes apart from another's."""
    note, task = f"Trial {mark}", f"Check trial {mark} again"
    return [
        Step("today", "today", {}),
        Step("project save NAME", "save_project", {"name": "benchmark", "summary": note}),
        Step("remember TEXT", "remember", {"text": task, "kind": "task"}),
        Step("done TASK", "finish_task", {"task": task}),
        Step("create NOTE TEXT", "write_note", {"note": note, "text": "One.", "create": True}),
        Step("append NOTE TEXT", "write_note", {"note": note, "text": "Two."}),
        Step("edit NOTE TEXT", "edit_note", {"note": note, "text": "Three.", "find": "Two."}),
        Step("move NOTE TO", "move_note", {"note": note, "to": f"trials/Moved {mark}.md"}),
        Step("undo", "undo", {}),
        Step("summarize WEEK", "summarize_week", {"week": "this"}),
    ]


def newer_reads(query: str) -> list[Step]:
    """Those that 0.1.0 does not have."""
    also = {"query": query, "also": [form.format(*query.split()) for form in QUESTIONS[:3]]}
    return [
        Step("context QUERY, with 3 rewordings", "load_context", also),
        Step("search QUERY, with 3 rewordings", "search", also),
        Step("search QUERY, with a budget", "search", {"query": query, "budget": 4000}),
        Step("search QUERY, newest first", "search", {"query": query, "sort": "newest"}),
        Step("list, of open tasks", "search", {"status": "open"}),
    ]


def newer_writes(mark: str, transcripts: Path) -> list[Step]:
    """Those that 0.1.0 does not have. They follow `writes` with the same mark."""
    tasks = [f"Try part {number:03} of trial {mark}" for number in range(200)]
    entries = [{"text": one, "kind": "task"} for one in tasks]
    decision = {"text": f"Trial {mark} keeps its own log", "kind": "decision"}
    imported = {"source": "claude-code", "path": str(transcripts)}
    return [
        Step("remember TEXT, a decision", "remember", decision),
        Step("forget WHAT, an entry", "forget", {"what": decision["text"]}),
        Step("forget WHAT, a note", "forget", {"what": f"Trial {mark}"}),
        Step("remember, 200 entries", "remember", {"entries": entries}),
        Step("undo, of 200 entries", "undo", {}),
        Step("remember, 10 entries", "remember", {"entries": entries[:10]}),
        Step("done, 10 tasks", "finish_task", {"task": tasks[:10]}),
        Step("import SOURCE PATH, 10 conversations", "import_from", imported),
        Step("import SOURCE PATH, the same again", "import_from", imported),
    ]
