"""Writes a new task so that the vault's own plugin, or Logseq, takes it for one."""

from collections.abc import Sequence
from datetime import date

from ...markdown.escaping import as_item
from .fields import in_format, written
from .logseq import KEYWORDS, deadline
from .settings import TaskSettings


def task_item(
    settings: TaskSettings,
    text: str,
    *,
    mark: str,
    tags: Sequence[str],
    days: tuple[date, date | None],
    children: Sequence[str],
) -> str:
    """A task as a list item. `days` are the one that it is made on, and the one that it is due."""
    (today, due), (first, newline, rest) = days, text.partition("\n")
    if settings.writes_keywords:
        keyword, _, words = text.partition(" ")
        if keyword not in KEYWORDS or not words:
            usual = {" ": settings.logseq_keyword, "-": "CANCELED"}
            keyword, words = usual.get(mark, "DONE"), text
        item = as_item(words, box=keyword, suffix=" ".join(tags), children=children)
        first, newline, rest = item.partition("\n")
        return first + due_mark(settings, due) + newline + rest
    if settings.has_plugin:
        text = in_format(first, settings.is_dataview) + newline + rest
    box = (
        f"[{mark}] {settings.global_filter}" if settings.global_filter not in first else f"[{mark}]"
    )
    created = written("created", today, settings.is_dataview) * settings.sets_created
    first, newline, rest = as_item(
        text, box=box, suffix=" ".join(tags), children=children
    ).partition("\n")
    return first + created + due_mark(settings, due) + newline + rest


def due_mark(settings: TaskSettings, due: date | None) -> str:
    """What follows a task's first line to make it due, if it is."""
    if not due:
        return ""
    return (
        f"\n  {deadline(due)}"
        if settings.writes_keywords
        else written("due", due, settings.is_dataview)
    )
