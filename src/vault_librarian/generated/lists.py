"""What fills the lists: the index of projects and knowledge, decisions and carried-over tasks."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from datetime import date
from functools import partial
from typing import NamedTuple

from ..index.database import memoized
from ..index.queries import Index
from ..memory.priority import pressing_on
from ..memory.projects.project import FILES, as_project
from ..memory.tasks import ledger
from ..model.entry import Entry, Task, project_key
from ..model.marks import Original
from ..model.regions import digest
from ..model.tasks.fields import finished_on
from .quoting import decision_copy, quoted

MAX_CARRIED = 3
MAX_MAPPED = 500
UNDATED = "undated"

Linker = Callable[[str, str], str]  # a link, from a path and a label


class View(NamedTuple):
    """What a region should hold now. While its marker has the same key, nothing is rendered."""

    key: str
    render: Callable[[], str]

    @classmethod
    def of(cls, inputs: object, render: Callable[[], str]) -> "View":
        return cls(digest(ascii(inputs).encode()), render)

    @classmethod
    def of_lines(cls, lines: list[str]) -> "View":
        return cls.of(lines, lambda: "\n".join(lines))


def project_contexts(index: Index) -> list[str]:
    """The path of each project's `context.md`."""
    paths = (file.path for file in index.files("project") if file.path.endswith(FILES[0]))
    return [path for path in paths if path.endswith(f"/{index.vault.project_of(path)}/{FILES[0]}")]


def project_table(index: Index, note: str) -> View:
    def lines(link: Linker) -> list[str]:
        rows = []
        for path, properties in index.properties(project_contexts(index)).items():
            project = as_project(path.rpartition("/")[0], properties)
            cells = [link(path, project.name), *map(quoted, (project.status, project.summary))]
            rows.append("| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |")
        return rows and ["| Project | Status | Summary |", "| --- | --- | --- |", *rows]

    return _view_of_links(index, note, lines)


def knowledge_map(index: Index, note: str) -> View:
    folder = index.vault.settings.knowledge_folder
    paths = [file.path for file in index.notes_in(folder)]
    more = [f"- The rest: `librarian list --folder {folder}`"] * (len(paths) > MAX_MAPPED)

    def lines(link: Linker) -> list[str]:
        return [f"- {link(one, one[len(folder) + 1 : -3])}" for one in paths[:MAX_MAPPED]] + more

    return _view_of_links(index, note, lines)


def _view_of_links(index: Index, note: str, lines: Callable[[Linker], list[str]]) -> View:
    """A view whose key ignores the link style, so that two machines which differ in it agree."""
    styled = partial(index.names.link, source=note)
    return View.of(lines(index.names.wikilink), lambda: "\n".join(lines(styled)))


def decision_list(index: Index, path: str) -> View:
    """The decisions of the project whose folder holds the note, newest first."""
    project = project_key(path.rpartition("/")[0].rpartition("/")[2])
    found = [one for one in reversed(_decisions_by_project(index)[project]) if one.path != path]
    return View.of(
        [(x.intro + x.text, x.status, x.date, source_key(index, x.path)) for x in found],
        lambda: "\n".join(decision_copy(index, one, _source(index, one, path)) for one in found),
    )


def carried_over(index: Index, day: str, note: str) -> View:
    """A few tasks from before a day that were still open at its end: the most pressing first."""
    book = ledger(index)
    later = (one for one in book.current if day < closed_on(index, one))
    tasks = [one for one in in_steady_order(index, [*book.open(), *later]) if one.date < day]
    count, today = len(tasks), date.fromisoformat(day)
    due = [one for one in tasks if pressing_on(one, today)]
    due.sort(key=lambda one: (pressing_on(one, today), one.priority), reverse=True)
    rest = sorted(tasks, key=lambda one: (one.start <= day, one.priority))[::-1]
    tasks = list(dict.fromkeys([*due, *rest]))[:MAX_CARRIED]
    lines = [f"- {quoted(one.title, 120)} ({_source(index, one, note)})" for one in tasks]
    more = ["- The rest: `librarian tasks`"] * (count > MAX_CARRIED)
    return View.of(
        [(one.text, one.date, source_key(index, one.path)) for one in tasks] + [more],
        lambda: "\n".join(lines and ["Carried over:", *lines, *more]),
    )


def source_key(index: Index, path: str) -> str:
    """What stands for a source in a key. Archiving a day, which updates its links, leaves it."""
    return path.rpartition("/")[2] + "/" * ("/" in index.names.link_target(path))


def steady_order(one: Entry | Task) -> tuple[str, str, int, str]:
    """A sort key for oldest first, in an order that archiving a day does not change."""
    return one.date, one.path.rpartition("/")[2], one.line, one.path


def in_steady_order(index: Index, originals: Iterable[Original]) -> list[Original]:
    """Entries or tasks oldest first, with no date where theirs is only a file's time."""
    dated = (one._replace(date="") if _is_undated(index, one) else one for one in originals)
    return sorted(dated, key=steady_order)


def closed_on(index: Index, task: Task) -> str:
    """The day on which a task was closed, or nothing if it is open or no note says when."""
    is_guess = (
        task.finished == task.date and _is_undated(index, task) and not finished_on(task.text)
    )
    return "" if is_guess else task.finished or ""


def _source(index: Index, one: Entry | Task, note: str) -> str:
    return index.names.link(one.path, one.date or UNDATED, source=note)


def _is_undated(index: Index, one: Entry | Task) -> bool:
    if isinstance(one, Entry):
        return bool(one.is_undated)
    return one.path not in index.daily_paths() and one.entry_line in _undated_lines(index, one.path)


@memoized
def _undated_lines(index: Index, path: str) -> set[int]:
    return {entry.line for entry in index.entries_in(path) if entry.is_undated}


@memoized
def _decisions_by_project(index: Index) -> dict[str, list[Entry]]:
    by_project = defaultdict(list)
    for decision in in_steady_order(index, index.entries_of_kind("decision")):
        for key in decision.projects.split():
            by_project[key].append(decision)
    return by_project
