"""What an entry is, judged from the words a person or an assistant typed."""

import re
from typing import Any, Literal

from ..errors import InputError
from ..markdown.links import LINK, target_of
from ..markdown.note import BLOCK_ID, BULLET, TAG
from ..periods.dates import leading_date

Kind = Literal["note", "decision", "discovery", "preference", "task", "focus", "handoff"]
Status = Literal["", "open", "done", "cancelled", "superseded"]

LASTING: tuple[Kind, ...] = ("decision", "discovery", "preference")  # until they are superseded
_LEADS: dict[Kind, re.Pattern[str]] = {
    "decision": re.compile(r"(?:(?:we|i) )?decided\b|decision[*_]*:|决定[:：]", re.IGNORECASE),
    "discovery": re.compile(r"TIL\b|(?i:(?:discovery|learned|lesson)[*_]*:|discovered that\b)"),
    "preference": re.compile(r"preference[*_]*:|(?:the )?user prefers\b", re.IGNORECASE),
    "focus": re.compile(r"focus[*_]*:", re.IGNORECASE),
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
_STATUSES: dict[str, Status] = {" ": "open", "/": "open", "-": "cancelled"}
LEAD = re.compile(rf"[ \t>]*(?:{BULLET}(?:[ \t]+|$))?(?:\[.\](?:[ \t]+|$))?")
FINISHED_ON = re.compile(
    r"(?:[✅❌]\ufe0f?|[\[(](?:completion|cancelled)::) ?(\d{4}-\d\d-\d\d)[\])]?"
)
PLANNED = re.compile(
    r"(?:(?P<due>📅\ufe0f?|[\[(]?due::)|[⏳🛫]\ufe0f?|[\[(]?(?:scheduled|start)::)"
    r" ?(?P<day>\d{4}-\d\d-\d\d)[\])]?"
)
PROJECT_TAG = re.compile(r"(?<!\S)#project/\S+", re.IGNORECASE)
PINNED = re.compile(r"(?<!\S)#pinned(?![\w/-])", re.IGNORECASE)

_QUERY_BLOCK = re.compile(r"\s*(?:```|~~~)+\s*(?:dataview|tasks|query|base|button)", re.IGNORECASE)
_PERIOD_LINK = re.compile(r"\d{4}-?(?:\d\d|W\d|Q\d)")
_NAVIGATION_WORDS = re.compile(
    r"\b(?:yesterday|tomorrow|today|prev(?:ious)?|next|last|this|day|week|month|year)\b|[昨明今]天",
    re.IGNORECASE,
)
_MARK_OR_WORD = re.compile(
    rf"(?P<mark>{TAG.pattern}|{BLOCK_ID.pattern})|[^\W_]|[\U0001f300-\U0001faff]"
)


def kind_of_lead(words: str) -> Kind | None:
    """The kind that an entry's first words announce, such as `Decided to` or `TIL`."""
    return next((kind for kind, lead in _LEADS.items() if lead.match(words)), None)


def status_of_box(mark: str) -> Status:
    """The status that a checkbox's character gives. As in the Tasks plugin, `/` is open."""
    return _STATUSES.get(mark, "done")


def finished_on(task: str) -> str | None:
    """The day on which a task says it was closed, if there is such a day."""
    stated = FINISHED_ON.search(task.partition("\n")[0])
    return stated[1] if stated and leading_date(stated[1]) else None


def due_on(task: str) -> str | None:
    """The day on which a task says it is due."""
    dates = PLANNED.finditer(task.partition("\n")[0])
    return next((found["day"] for found in dates if found["due"]), None)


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


def is_filler(text: str, words: str) -> bool:
    """Whether a block says nothing: an empty bullet, a live query, links to the days around."""
    if words[:1].isalnum() and "[[" not in words and ".md)" not in words:
        return False
    if _QUERY_BLOCK.match(text) or (words.startswith("<%") and words.endswith("%>")):
        return True
    if words == text and (links := [link[0] for link in LINK.finditer(words)]):
        inner = [link for link in links if link.startswith("[[") or target_of(link)]
        if not all(map(_PERIOD_LINK.search, inner)):
            return False
        if inner == links:
            words = _NAVIGATION_WORDS.sub("", LINK.sub("", words))
    return all(found["mark"] for found in _MARK_OR_WORD.finditer(words))
