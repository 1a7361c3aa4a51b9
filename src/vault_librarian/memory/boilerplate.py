"""What a template puts in every day: its prompts, and its routine of tasks."""

from contextlib import suppress

from ..errors import LibrarianError
from ..index.database import memoized
from ..index.queries import Index
from ..markdown.note import Note
from ..markdown.text import line_end
from ..model.entry import Entry, Task
from ..model.kinds import headline
from ..model.parser import read_entries


def is_boilerplate(index: Index, entry: Entry | Task) -> bool:
    """Whether the daily template has the same text."""
    return entry.text.strip() in _texts(index)


def is_routine(index: Index, task: Entry | Task) -> bool:
    """Whether the daily template has the same task, ticked or not."""
    return headline(task.text) in _routines(index)


@memoized
def _texts(index: Index) -> set[str]:
    return {entry.text.strip() for note in _templates(index) for entry in read_entries(note)}


@memoized
def _routines(index: Index) -> set[str]:
    return {
        headline(note.text[box.start : line_end(note.text, box.start)])
        for note in _templates(index)
        for box in note.checkboxes
    }


@memoized
def _templates(index: Index) -> list[Note]:
    notes = []
    for path in filter(None, ["templates/daily", index.vault.settings.daily_template]):
        with suppress(LibrarianError):
            notes.append(Note(index.vault.read(path.removesuffix(".md") + ".md")))
    return notes
