"""The table of commands. It is plain data, so that reading it loads no parser."""

from collections.abc import Mapping
from typing import Any, NamedTuple


class Derived(NamedTuple):
    """A row of the command table: a method, and how its command differs from it."""

    method: str
    arguments: str = ""  # the parameters given by position, optional ones in brackets
    fixed: Mapping[str, Any] = {}  # values that the user cannot change
    help: str | None = None  # in place of the method's summary
    flags: tuple[str, ...] = ()  # keyword-only parameters to offer, which no tool has
    views: Mapping[str, str] = {}  # flags that call a method of the result
    formats: tuple[str, ...] = ()  # methods of the result that --format can name

    @property
    def positional(self) -> dict[str, bool]:
        """The name of each argument, and whether it is required."""
        return {word.strip("[]"): word[0] != "[" for word in self.arguments.split()}


Table = Mapping[str, "Derived | Group | str"]  # a string is `module:command`


class Group(NamedTuple):
    """Commands under one name. Each table is a section of its help."""

    sections: Mapping[str, Table]
    help: str

    @property
    def table(self) -> Table:
        return {name: row for table in self.sections.values() for name, row in table.items()}


def flag(parameter: str) -> str:
    return f"--{parameter.replace('_', '-')}"


_PROJECT: Table = {
    "save": Derived("save_project", "name"),
    "list": Derived("list_projects"),
    "show": Derived("show_project", "name"),
    "delete": Derived("delete_project", "name"),
}
READS = {
    "context": Derived(
        "load_context", "[query]", views={"explain": "Chart how the budget was spent."}
    ),
    "search": Derived("search", "query"),
    "list": Derived("search", fixed={"query": ""}, help="List notes or entries, newest first."),
    "read": Derived("read_note", "note"),
    "links": Derived("links", "note"),
    "tasks": Derived("tasks"),
    "load-all": Derived("load_all"),
}
_WRITE: Table = {
    "remember": Derived("remember", "[text]"),
    "done": Derived("finish_task", "[task]"),
    "forget": Derived("forget", "what", flags=("purge",)),
    "import": Derived(
        "import_from",
        "source [path]",
        help="Import past conversations. A second run adds only what is new.\n\n"
        "SOURCE is claude-code, codex, gemini, chatgpt, claude-ai or auto-memory.",
    ),
    "today": Derived("today"),
    "create": Derived(
        "write_note",
        "note text",
        {"create": True},
        "Create a note. A bare name goes in knowledge/.",
    ),
    "append": Derived("write_note", "note text", {"create": False}, "Add text to a note."),
    "edit": Derived("edit_note", "note [text]"),
    "move": Derived("move_note", "note to"),
    "archive": Derived("move_note", "note", {"to": "archive/"}, "Move a note to the archive."),
    "delete": Derived("move_note", "note", {"to": ".trash/"}, "Move a note to the vault's trash."),
    "project": Group({"Commands": _PROJECT}, "Save, list, show or delete projects."),
    "history": Derived("history", "[note]"),
    "undo": Derived("undo", "[id]"),
}
_TIDY: Table = {
    "summarize": Derived(
        "summarize_week",
        "[week]",
        {"unattended": True},
        "Write a week's summary note.",
        flags=("keep",),
    ),
    "rotate": Derived("rotate"),
    "schedule": "schedule:schedule",
    "review": Derived("review", flags=("dismiss",)),
    "stats": Derived("stats"),
    "graph": Derived("graph", formats=("graphml", "mermaid")),
    "report": Derived("report"),
    "index": Derived("index"),
}
_SET_UP: Table = {
    "init": "setup:init",
    "setup": "setup:setup",
    "serve": "serve:serve",
    "hook": "setup:hook",
    "token": "serve:token",
    "doctor": "setup:doctor",
}

LIBRARIAN = Group(
    {"Set up": _SET_UP, "Read": READS, "Write": _WRITE, "Keep tidy": _TIDY},
    "An Obsidian vault as an AI assistant's memory. TEXT as - reads standard input.",
)
