"""What an entry is, judged from the words a person or an assistant typed."""

import re
from typing import Any, Literal, cast

from ..errors import InputError
from ..markdown.note import BLOCK_ID, BULLET
from ..patterns import regex
from .tasks.fields import FINISHED_ON

Kind = Literal["note", "decision", "discovery", "preference", "task", "focus", "handoff"]
Status = Literal["", "open", "done", "cancelled", "superseded"]

LASTING: tuple[Kind, ...] = ("decision", "discovery", "preference")  # until they are superseded
DECORATION = " \t*_[]()`:：-–—"  # what may stand around a date, a time or a label
_ANNOUNCED = regex(
    rf"""[{re.escape(DECORATION)}]*+ (?:\d\d?:\d\d(?::\d\d)?+[{re.escape(DECORATION)}]*+)?+
    (?i: (?P<decision>(?:(?:we|i)[ ])?decided\b|decision[*_]*:|决定[:：])
       | (?P<discovery>(?-i:TIL)\b|(?:discovery|learned|lesson)[*_]*:|discovered[ ]that\b)
       | (?P<preference>preference[*_]*:|(?:the[ ])?user[ ]prefers\b)
       | (?P<focus>focus[*_]*:))""",
    re.VERBOSE,
)
_SYNONYMS = {
    "fact": "note",
    "canceled": "cancelled",
    "completed": "done",
    "finished": "done",
    "current": "standing",
    "reversed": "superseded",
    "latest": "newest",
    "recent": "newest",
}
LEAD = regex(rf"[ \t>]*(?:{BULLET}(?:[ \t]+|$))?(?:\[.\](?:[ \t]+|$))?")
PROJECT_TAG = regex(r"(?<!\S)#project/\S+", re.IGNORECASE)
PINNED = regex(r"(?<!\S)#pinned(?![\w/-])", re.IGNORECASE)


def kind_of_lead(words: str) -> Kind | None:
    """The kind that an entry's first words announce, such as `Decided to` or `10:30 TIL`."""
    found = _ANNOUNCED.match(words)
    return cast(Kind, found.lastgroup) if found else None


def as_choice(name: str, word: str | None, choices: tuple[str, ...]) -> Any:
    """The choice that a caller means, in any letter case or by a usual synonym, or None."""
    word = (word or "").strip().lower()
    if (word := _SYNONYMS.get(word, word)) and word not in choices:
        raise InputError(f"{name} must be one of: {', '.join(choices)}.")
    return word or None


def strip_lead(text: str) -> str:
    """An entry without its bullet and checkbox."""
    lead = LEAD.match(text)
    return text[lead.end() :] if lead else text


def headline(text: str) -> str:
    """An entry's first line, without its bullet, checkbox and bookkeeping."""
    line = PINNED.sub("", strip_lead(text.partition("\n")[0]))
    return " ".join(PROJECT_TAG.sub("", FINISHED_ON.sub("", BLOCK_ID.sub("", line))).split())
