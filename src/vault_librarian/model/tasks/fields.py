"""A task's dates, priority and rule, as emoji (`📅 2027-01-08`) or as fields (`[due:: …]`)."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ...markdown.note import BULLET
from ...markdown.text import Splice, splice
from ...patterns import regex
from ...periods.dates import leading_date

_DATE = r"\d{4}-\d\d-\d\d(?!\d)"
_PRIORITIES = {"🔺": "highest", "⏫": "high", "🔼": "medium", "🔽": "low", "⏬": "lowest"}
_RANKS = {"highest": 3, "high": 2, "a": 2, "medium": 1, "b": 1, "low": -1, "c": -1, "lowest": -2}
_FORMS = {  # by each field's name: its emoji, of which the first is written, and its values
    "id": ("🆔", r"[\w-]++"),
    "dependsOn": ("⛔", r"[\w-]++(?: *+, *+[\w-]++)*+"),
    "priority": ("".join(_PRIORITIES), "highest|high|medium|lowest|low"),
    "repeat": ("🔁", r"[a-z0-9!]++(?:[, ]++[a-z0-9!]++)*+"),
    "onCompletion": ("🏁", "[a-z]++"),
    "created": ("➕", _DATE),
    "start": ("🛫", _DATE),
    "scheduled": ("⏳⌛", _DATE),
    "due": ("📅📆🗓", _DATE),
    "cancelled": ("❌", _DATE),
    "completion": ("✅", _DATE),
}
_NAMES = {key: name for name, (signs, _) in _FORMS.items() for key in (name.lower(), *signs)}
_SIGNS = "".join(signs for signs, _ in _FORMS.values())
_OPENER = regex(
    rf"`[^`]*+`|(?P<sign>[{_SIGNS}])\ufe0f?"
    rf"|(?P<bracket>[\[(] {{0,9}})?\b(?P<key>(?ai:{'|'.join(_FORMS)}))::"
)
_BETWEEN_FIELDS = regex(r"(?:[\s,]|#\S++|<!--.*?-->|%%.*?%%|\^[\w-]++)*+")
# Kanban's date and Logseq's priority. Logseq's other facts stand on lines of their own.
_CARD_DATE = regex(rf" ?@(?:\{{|\[\[)({_DATE})(?:\}}|\]\])")
_LETTER = regex(r" ?\[#([ABC])\]")
_STATED = regex(
    r"(?:(?P<due>DEADLINE): <|(?P<scheduled>SCHEDULED): <"
    r"|(?P<completion>completed:: \[*|CLOCK: \[[^\]\n]{0,30}+\]--\[))"
)
_CHILD = regex(rf"\n[ \t>]*+(?!\* State \"){BULLET}[ \t]")

DATES = ("due", "scheduled", "start", "created")
FINISHED_ON = regex(rf"(?:[✅❌]\ufe0f?|[\[(](?:completion|cancelled)::) ?({_DATE})[\])]?")


class Field(NamedTuple):
    name: str  # as in the Dataview format
    value: str
    start: int  # of the spaces before it
    end: int
    value_at: int
    is_dataview: bool


class Plan(NamedTuple):
    """When a task is to be done, and how much it matters."""

    due: str = ""
    scheduled: str = ""
    start: str = ""
    priority: int = 0  # from -2 to 3
    recurs: bool = False


def fields_in(line: str) -> Iterator[Field]:
    """The fields of one line, outside code."""
    done = 0
    for opener in _OPENER.finditer(line) if "::" in line or _has_sign(line) else ():
        if not opener.lastgroup or opener.start() < done:
            continue
        name = _NAMES[opener["sign"] or opener["key"].lower()]
        start = done + len(line[done : opener.start()].rstrip(" "))
        closer = r" *[\])]" if opener["bracket"] else ""
        if opener["sign"] in _PRIORITIES:
            yield Field(name, _PRIORITIES[opener["sign"]], start, done := opener.end(), 0, False)
        elif rest := re.compile(f"(?ai) *+({_FORMS[name][1]}){closer}").match(line, opener.end()):
            yield Field(name, rest[1], start, done := rest.end(), rest.start(1), not opener["sign"])


def trailing_fields(line: str) -> dict[str, Field]:
    """The fields that the Tasks plugin acts on: those that only fields and tags follow."""
    found, end = {}, len(line)
    for field in reversed(list(fields_in(line))):
        if not _BETWEEN_FIELDS.fullmatch(line, field.end, end):
            break
        found[field.name], end = field, field.start
    return found


def written(name: str, value: object, is_dataview: bool) -> str:
    """A field as the plugin writes it, after its spaces. With one, Obsidian hides a `[field]`."""
    if is_dataview:
        return f"  [{name}:: {value}]"
    if name == "priority":
        return " " + next(sign for sign, one in _PRIORITIES.items() if one == str(value).lower())
    return f" {_FORMS[name][0][0]} {value}"


def in_format(line: str, is_dataview: bool) -> str:
    """A line with its fields in the one format that the plugin reads in a vault."""
    others = (one for one in trailing_fields(line).values() if one.is_dataview != is_dataview)
    return splice(line, [Splice(x.start, x.end, written(*x[:2], is_dataview)) for x in others])


def without_fields(line: str, *names: str) -> str:
    """A line less the fields with some names, or else less all that plans or ranks it."""
    fields = (one for one in fields_in(line) if not names or one.name in names)
    bare = splice(line, [Splice(one.start, one.end, "") for one in fields])
    return bare if names else _LETTER.sub("", _CARD_DATE.sub("", bare))


def plan_of(task: str) -> Plan:
    """What a task says of itself, and not of its children."""
    said = _said(task)
    due, scheduled, start = (_day(said.get(name, "")) for name in Plan._fields[:3])
    rank = _RANKS.get(said.get("priority", "").lower(), 0)
    return Plan(due, scheduled, start, rank, "repeat" in said)


def due_on(task: str) -> str | None:
    """The day on which a task says it is due."""
    return plan_of(task).due or None


def finished_on(task: str) -> str | None:
    """The day on which a task says it was closed, if there is such a day."""
    said = _said(task)
    return _day(said.get("completion") or said.get("cancelled", "")) or None


def own_end(task: str) -> int:
    """Where a task's own lines end, and its children begin."""
    child = _CHILD.search(task)
    return child.start() if child else len(task)


def _has_sign(line: str) -> bool:
    return not line.isascii() and any(sign in line for sign in _SIGNS)


def _said(task: str) -> dict[str, str]:
    line = task.partition("\n")[0]
    said = {
        found.lastgroup or "": task[found.end() : found.end() + 30]
        for found in _STATED.finditer(task, len(line), own_end(task))
    }
    for name, pattern in (("due", _CARD_DATE), ("priority", _LETTER)):
        said |= {name: found[1]} if (found := pattern.search(line)) else {}
    return said | {one.name: one.value for one in reversed(list(fields_in(line)))}


def _day(text: str) -> str:
    return str(found[0]) if text and (found := leading_date(text)) else ""
