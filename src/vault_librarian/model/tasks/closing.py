"""Closes a task in its note's text, as the program that keeps it would."""

from collections.abc import Iterator
from datetime import date, datetime
from typing import NamedTuple

from ...errors import RefusedError
from ...markdown.note import BLOCK_ID, Checkbox, Note
from ...markdown.text import Splice, line_end, splice
from ...periods.dates import leading_date
from ..kinds import Status
from . import logseq
from .fields import Field, fields_in, plan_of, trailing_fields, written
from .finding import Item
from .kanban import card_added, lanes_of
from .settings import TaskSettings

_DATES = ("due", "scheduled", "start")  # the first that a task has is the one that its rule moves
_OF_ONE_OCCURRENCE = ("id", "dependsOn", "created", "cancelled", "completion")


class Closing(NamedTuple):
    """How and when tasks are closed."""

    status: Status
    settings: TaskSettings
    now: datetime  # by the vault's clock
    today: date

    def of(self, note: Note, item: Item, day: date | None) -> tuple[list[Splice], list[str]]:
        """The splices that close an item in the note of a `day`, and what they do besides."""
        box = item.box
        if not item.has_keyword:
            return self._of_checkbox(note, box)
        block, at = note.text[box.start : box.end], box.mark_at - box.start
        stamp = None if day == self.today else self.today  # or its week would not know
        try:
            block, again = logseq.closed(block, at, self.status, self.now, stamp)
        except (ValueError, OverflowError):
            raise RefusedError("That task has a date or time that does not exist.") from None
        return [Splice(box.start, box.end, block)], [f"It repeats on {again}."] * bool(again)

    def _of_checkbox(self, note: Note, box: Checkbox) -> tuple[list[Splice], list[str]]:
        if not (mark := self.settings.mark_for(self.status, box.mark)):
            raise RefusedError(f"The Tasks plugin's settings have no status for {self.status}.")
        end = line_end(note.text, box.start)
        line = _Line(note.text[box.start : end], note.spaced[box.start : end], box, self.settings)
        is_done, settings = self.status == "done", self.settings
        stamp = line.field("completion" if is_done else "cancelled", self.today)
        stamp *= settings.sets_done if is_done else settings.sets_cancelled
        closed = line.edited(mark, [*line.without("completion", "cancelled"), line.ending(stamp)])
        following, remarks = self._following(line, mark)
        after = [Splice(end, end, f"\n{following}")] if following else []
        before = [Splice(box.start, box.start, f"{following}\n")] if following else []

        action = line.fields.get("onCompletion")
        is_deleted = is_done and action and action.value.lower() == "delete"
        if is_deleted and (following or (end == box.end and not remarks)):
            gone = Splice(box.start, end, following) if following else _removed(note, box)
            return [gone], [*remarks, "The finished line is deleted, as it asks."]
        lane = next((one for one in lanes_of(note) if one.holds == "done"), None)
        if lane and is_done and box.start in {one.start for one in note.outline.blocks}:
            moved = card_added(note, lane, closed + note.text[end : box.end])
            left = Splice(box.start, box.end, following) if following else _removed(note, box)
            return [left, moved], [*remarks, f"The card is now under {lane.section.heading.text}."]
        return [
            Splice(box.start, end, closed),
            *(after if settings.recurs_below else before),
        ], remarks

    def _following(self, line: "_Line", done: str) -> tuple[str, list[str]]:
        """The line of the next occurrence, if there is one, and what to tell the caller."""
        if not plan_of(line.spaced).recurs:
            return "", []
        if self.status != "done":
            return "", ["It does not recur any more."]
        try:
            dates = self._next_dates(line.fields)
        except (KeyError, ValueError, OverflowError):
            return "", ["No next one is written: the Tasks plugin cannot read its rule or date."]
        if dates is None:
            return "", ["That was the last of its series."]
        dropped = [*_OF_ONE_OCCURRENCE]
        if self.settings.drops_scheduled and dates.keys() - {"scheduled"}:
            dropped += ["scheduled"] * bool(dates.pop("scheduled", None))
        splices = [*line.without(*dropped), line.without_id()]
        for name, day in dates.items():
            field = line.fields[name]
            splices.append(Splice(field.value_at, field.value_at + len(field.value), str(day)))
        if self.settings.sets_created:
            at = min((line.fields[name].start for name in dates), default=line.words_end)
            splices.append(Splice(at, at, line.field("created", self.today)))
        when = "".join(f", {name} {day}" for name, day in list(dates.items())[:1])
        mark = self.settings.mark_to_recur(done)
        return line.edited(mark, splices), [f"The next one is written{when}."]

    def _next_dates(self, fields: dict[str, Field]) -> dict[str, date] | None:
        """The next occurrence's dates, as far apart as this one's, or None if there is none."""
        from .recurrence import next_day

        order = ("due", "start", "scheduled") if self.settings.drops_scheduled else _DATES
        typed = [(name, fields[name].value) for name in order if name in fields]
        reference = date.fromisoformat(typed[0][1]) if typed else None
        if not (day := next_day(fields["repeat"].value, reference, self.today)):
            return None
        dates = ((name, leading_date(value)) for name, value in typed)
        return {name: day + (found[0] - reference) for name, found in dates if found and reference}


class _Line:
    """A checkbox's own line. Offsets count from its start."""

    def __init__(self, text: str, spaced: str, box: Checkbox, settings: TaskSettings) -> None:
        self.text, self.spaced, self.mark_at = text, spaced, box.mark_at - box.start
        self.fields = trailing_fields(spaced)
        self.block_id = BLOCK_ID.search(spaced)
        self.words_end = len(spaced[: self.block_id.start() if self.block_id else None].rstrip())
        formats = {field.is_dataview for field in fields_in(spaced)}
        self.is_dataview = settings.is_dataview or formats == {True}

    def field(self, name: str, day: date) -> str:
        return written(name, day, self.is_dataview)

    def ending(self, text: str) -> Splice:
        return Splice(self.words_end, self.words_end, text)

    def without(self, *names: str) -> Iterator[Splice]:
        return (Splice(x.start, x.end, "") for x in self.fields.values() if x.name in names)

    def without_id(self) -> Splice:
        return Splice(self.words_end, len(self.text) if self.block_id else self.words_end, "")

    def edited(self, mark: str, splices: list[Splice]) -> str:
        return splice(self.text, [Splice(self.mark_at, self.mark_at + 1, mark), *splices])


def _removed(note: Note, box: Checkbox) -> Splice:
    """The splice that takes out an item, with one line end."""
    if box.end < len(note.text):
        return Splice(box.start, box.end + 1, "")
    return Splice(max(box.start - 1, 0), box.end, "")
