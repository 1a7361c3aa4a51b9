"""How people mark a decision as reversed: in its own words, in its section, or for a whole note."""

import re

from ..markdown.note import BULLET, Note
from ..patterns import regex

_ENDINGS = ("superseded", "superceded", "reversed", "deprecated", "rejected", "obsolete")
_ENDED = f"(?:{'|'.join(_ENDINGS)})"
_STRUCK = r"~~[^~\n]+~~(?:[ \t]+(?:[#^]\S+|\(.*\)))*[ \t]*$"  # `~~Heroku~~ Fly.io` still stands

SUPERSEDED = regex(
    rf"\n[ \t>]*(?:{BULLET}[ \t]+)?[*_]*(?:superseded(?: by\b| on\b|[*_]*(?::|$))"
    rf"|status[*_:]+ *{_ENDED})"
    r"|\A[^\n]*?(?<!\\)(?:[(\[]|[-–—;.] )[*_]*superseded(?: by\b| on\b|[*_]*(?:[)\]:]|\.?$))"
    rf"|\A[^\n]*?(?<!\\)(?:#superseded\b|status:: *{_ENDED}|[(\[]reversed(?: on)?[ \d-]*[)\]])"
    rf"|\A[ \t]*(?:{BULLET}[ \t]+)?(?:{_STRUCK}|[*_]*superseded[*_]*:)",
    re.IGNORECASE | re.MULTILINE,
)
# Any other entry may well speak of what is superseded, so only these marks end one.
REPLACED = regex(rf"\n[ \t>]*(?:{BULLET}[ \t]+)?Superseded by \[")
STRUCK = regex(rf"(?m)\A[ \t]*(?:{BULLET}[ \t]+)?{_STRUCK}")
# A line that speaks for its section, as in an architecture decision record.
STATUS_LINE = regex(rf"(?i)(?:{BULLET} +)?[*_]*status[*_]*:[*_]* *(?P<status>\w+)")

# Each mark that SUPERSEDED relies on. A backslash before it does not show in Obsidian.
_TRIGGER = regex(
    r"(?:[(\[#]|(?<=\S\s)[-–—](?= )|[;.](?= ))(?= ?[*_]*(?:superseded|reversed))|~(?=~)"
    r"|(?:(?<=status)|(?<=superseded)|(?<=[*_])):",
    re.IGNORECASE,
)
_OWN_LINE = regex(rf"(?i)(?<=\n)([ \t>]*)(?:{BULLET}[ \t]+)?(?=[*_]*superseded)")


def as_standing(text: str) -> str:
    """The same words, escaped so that they only mention what is superseded."""
    escaped = _TRIGGER.sub(lambda mark: "\\" + re.sub("[–—]", "-", mark[0]), text)
    return _OWN_LINE.sub(r"\1\\- ", escaped)


def mentions_superseding(text: str) -> bool:
    """Whether a text has any of the words or signs that the patterns here rely on."""
    plain = text.encode("ascii", "ignore").lower().decode()
    return any(word in plain for word in ("~~", *_ENDINGS))


def _is_superseded(status: str) -> bool:
    return bool(re.match(rf"(?i)\W*{_ENDED}", status))


def superseded_spans(note: Note) -> list[tuple[int, int]]:
    """The sections whose every decision is reversed. That may be the whole note."""
    whole = (0, len(note.text))
    if _is_superseded(" ".join(note.properties.strings("status"))):
        return [whole]
    if not mentions_superseding(note.text):
        return []
    spans, parents = [], [(0, whole)]
    for heading, own_end, end in note.sections:
        while parents[-1][0] >= heading.level:
            parents.pop()
        body = note.prose[heading.end : own_end]
        if heading.text.strip(" :").lower() == "status":
            spans += [parents[-1][1]] if _is_superseded(body) else []
        elif SUPERSEDED.search(heading.text) or any(map(_states_superseded, body.split("\n"))):
            spans.append((heading.start, end))
        parents.append((heading.level, (heading.start, end)))
    return spans


def _states_superseded(line: str) -> bool:
    found = STATUS_LINE.match(line)
    return bool(found and _is_superseded(found["status"]))
