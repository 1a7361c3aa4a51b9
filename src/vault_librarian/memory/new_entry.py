"""What a caller asks to have remembered, and the list item that says just that."""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from functools import cache
from itertools import islice
from typing import Any

from ..errors import InputError
from ..markdown.escaping import as_item
from ..markdown.note import BULLET, Note
from ..markdown.text import normalise
from ..model.calls import tool
from ..model.conventions import USUAL, Conventions
from ..model.entry import Entry
from ..model.headings import as_kind, heading_for, kind_of_heading
from ..model.kinds import Kind
from ..model.parsing.parser import read_entries
from ..model.superseded import as_standing
from ..model.tasks.fields import written
from ..model.tasks.writing import task_item
from ..patterns import regex
from ..periods.dates import leading_date
from ..periods.locales import WEEKDAYS
from ..vault.files import Vault
from ..vault.periods import Periods
from .matching import MAX_BATCH
from .projects.project import Project
from .projects.repositories import Folder
from .projects.scope import scope

MAX_ENTRY = 20_000

Fields = dict[str, Any]

_TYPED_BULLET = regex(r"(?:[-*+•][ \t]+)?(?P<box>\[ \][ \t]+)?")
_CLOSED_BOX = regex(r"\[[xX-]\] +")
_ITEM = regex(rf"(?m)^(?:(?:{BULLET}|•)[ \t]+|(?=\[ \] ))")
_HANDOFF_LINE = regex(rf"(?im)(?<=\n)(?!{BULLET} )(?=[*_]*(?:done|next|decided)\b[*_]*:)")


@dataclass(frozen=True)
class NewEntry:
    """An entry to write, and the day whose note it goes in."""

    day: date
    text: str
    kind: Kind = "note"
    project: Project | None = None
    why: str | None = None
    supersedes: str | None = None
    pin: bool = False
    due: date | None = None
    names_project: bool = True  # False if that is only the working directory's
    conventions: Conventions = USUAL

    def as_written(self, now: datetime) -> Iterator["NewEntry"]:
        """The entries that this comes to. Each item of a list has to be able to end alone."""
        whole = textwrap.dedent(normalise(self.text).replace("\0", "")).strip()
        if not whole or len(whole) + len(self.why or "") > MAX_ENTRY:
            raise InputError(
                f"An entry needs 1 to {MAX_ENTRY:,} characters. For more, use {tool('write_note')}."
            )
        for n, text in enumerate(_items(whole, self.kind)):
            bullet = _TYPED_BULLET.match(text)
            is_task = self.kind == "note" and bool(self.due or (bullet and bullet["box"]))
            if not (text := text[bullet.end() if bullet else 0 :]):
                raise InputError("An entry needs some words.")
            if self.kind == "handoff":
                text = f"{now:%H:%M} {_HANDOFF_LINE.sub('- ', text)}"
            elif self.kind == "task" and text.partition("\n")[0].endswith(":"):
                lead = self.conventions.tasks.lead.replace("\\", r"\\")
                text = re.sub(rf"(?m)^{BULLET} ++(?!\[.\] )", rf"\g<0>{lead} ", text)
            kind = "task" if is_task else self.kind
            yield replace(self, text=text, kind=kind, supersedes=None if n else self.supersedes)

    def as_item(self, inherited: str = "") -> str:
        """Its Markdown, which reads back as the kind that was asked for, and as standing.

        Without a project of its own, it takes the `inherited` ones.
        """
        keys = [self.project.key] if self.project else inherited.split()
        tags = [*(f"#project/{key}" for key in keys), *["#pinned"] * self.pin]
        marks = [tag for tag in tags if tag not in self.text.lower().split()]
        reasons = [f"Why: {self.why.strip()}"] if self.why and self.why.strip() else []
        settings, label = self.conventions.tasks, f"{self.kind.title()}: "
        if self.kind == "task":
            box = _CLOSED_BOX.match(self.text)
            text, mark = (self.text[box.end() :], box[0][1]) if box else (self.text, " ")
            days = self.day, self.due
            return task_item(settings, text, mark=mark, tags=marks, days=days, children=reasons)
        due = written("due", self.due, settings.is_dataview) if self.due else ""
        for text in (self.text, as_standing(self.text), label + as_standing(self.text)):
            item = as_item(text, suffix=(" ".join(marks) + due).strip(), children=reasons)
            if self.kind in ("note", "handoff") or self._reads_as_asked(item):
                return item
        raise InputError(f"That text does not read as a standing {self.kind}. Word it differently.")

    def read_back(self, item: str) -> Entry | None:
        """The entry that an item will be, under the heading for this one's kind."""
        note = Note(f"## {heading_for(self.kind, self.conventions.headings)}\n{item}")
        return next(iter(read_entries(note, conventions=self.conventions)), None)

    def _reads_as_asked(self, item: str) -> bool:
        entry = self.read_back(item)
        return entry is not None and entry.kind == self.kind and not entry.status


def new_entries(
    vault: Vault, cwd: Folder | None, own: Fields, listed: list[Fields] | None, shared: Fields
) -> list[NewEntry]:
    """A call's entries: its `own`, if it has text, and those `listed`. `shared` are defaults."""
    listed = [listed] if isinstance(listed, dict) else listed or []
    if listed and not own["text"]:
        if own["supersedes"] and listed[1:]:
            raise InputError("Put `supersedes` in the one of the entries that it belongs to.")
        shared = own | shared
    project_of = cache(lambda name: scope(vault, name, cwd))

    def entry(given: Fields | str) -> NewEntry:
        given = given if isinstance(given, dict) else {"text": given}
        if unknown := given.keys() - {*own, *shared}:
            raise InputError(
                f"An entry has no {min(unknown)}. It takes: {', '.join(own | shared)}."
            )
        values = {key: str(one) for fields in (shared, given) for key, one in fields.items() if one}
        return NewEntry(
            vault.periods.today(),
            values.get("text", ""),
            as_kind(values.get("kind", "")) or "note",
            project_of(values.get("project")),
            values.get("why"),
            values.get("supersedes"),
            str(given.get("pin", shared.get("pin"))).lower() in ("true", "yes", "1"),
            _due_day(vault.periods, values["due"]) if "due" in values else None,
            "project" in values,
            vault.settings.conventions,
        )

    asked = map(entry, [own, *listed] if own["text"] or not listed else listed)
    written = (one for whole in asked for one in whole.as_written(vault.periods.now()))
    if len(entries := list(islice(written, MAX_BATCH + 1))) > MAX_BATCH:
        raise InputError(f"One call takes at most {MAX_BATCH} entries. Send the rest in another.")
    return entries


def _due_day(periods: Periods, text: str) -> date:
    """A date, the coming weekday with a name, or the day that is `in 3 days`."""
    today, words = periods.today(), text.strip().lower().removeprefix("on ")
    if ahead := re.fullmatch(r"in (\d{1,3}) (day|week)s?", words):
        return today + timedelta(int(ahead[1]) * (7 if ahead[2] == "week" else 1))
    for number, name in enumerate(WEEKDAYS):
        if words in (name, name[:3]):
            return today + timedelta((number - today.weekday()) % 7)
    if coming := [x[0] for n in (0, 1) if (x := leading_date(f"{words} {today.year + n}"))]:
        return next((day for day in coming if day >= today), coming[0])  # such as `Jan 20`
    return periods.parse_day(text)


def _items(text: str, kind: Kind) -> list[str]:
    """The items of a text that is a list and nothing else, or else the whole text."""
    label, _, rest = text.partition("\n")
    if _ITEM.match(rest := textwrap.dedent(rest).strip()) and kind_of_heading(label) == kind:
        text = rest
    starts = list(_ITEM.finditer(text))
    is_one = kind == "handoff" or (text[0].isdigit() and kind not in ("task", "decision"))  # steps
    if is_one or len(starts) < 2 or starts[0].start():
        return [text]
    prose = Note(f"\n{text}").prose[1:]
    starts = [one for one in starts if prose[one.start()] == text[one.start()]]
    ends = [*(one.start() for one in starts[1:]), len(text)]
    items = (text[one.end() : end].strip() for one, end in zip(starts, ends, strict=True))
    split = (item.partition("\n") for item in items if item)
    return [first + gap + textwrap.dedent(rest) for first, gap, rest in split] or [text]
