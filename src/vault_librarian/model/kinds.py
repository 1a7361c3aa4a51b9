"""What an entry is, judged from the words a person or an assistant typed."""

import re
from typing import Any, Literal

from ..errors import InputError
from ..markdown.note import BLOCK_ID, BULLET
from ..patterns import regex
from .tasks.fields import FINISHED_ON

Kind = Literal["note", "decision", "discovery", "preference", "task", "focus", "handoff"]
Status = Literal["", "open", "done", "cancelled", "superseded"]

LASTING: tuple[Kind, ...] = ("decision", "discovery", "preference")  # until they are superseded
_LEADS: dict[Kind, re.Pattern[str]] = {
    "decision": regex(r"(?:(?:we|i) )?decided\b|decision[*_]*:|决定[:：]", re.IGNORECASE),
    "discovery": regex(r"TIL\b|(?i:(?:discovery|learned|lesson)[*_]*:|discovered that\b)"),
    "preference": regex(r"preference[*_]*:|(?:the )?user prefers\b", re.IGNORECASE),
    "focus": regex(r"focus[*_]*:", re.IGNORECASE),
}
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
    """The kind that an entry's first words announce, such as `Decided to` or `TIL`."""
    return next((kind for kind, lead in _LEADS.items() if lead.match(words)), None)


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
