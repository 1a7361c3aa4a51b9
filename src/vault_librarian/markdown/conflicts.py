"""The markers that a merge leaves in a note when it cannot join two versions."""

from collections.abc import Iterator

from ..patterns import regex
from .note import Note
from .outline import Span
from .text import Splice, splice

# A formatter takes the last marker for seven quotes, and spaces it out.
_MARKER = regex(r"(?m)^[ \t]*(?:(?P<opens><{7})|\|{7}|(?P<closes>>{7}|(?:> ){6}>))(?: .*)?$")
_UNCLOSED = regex(r"(?:\n(?!<{7}).*)*?\n[ \t]*={7}(?:\n[^#\n].*)*")  # to the end of its block
_DIVIDER = regex(r"(?m)^[ \t]*(?:={7}|\|{7}.*)\n")


def find_conflicts(text: str) -> list[Span]:
    """Each conflict in a normalised text, or marker left of one. Code may quote them freely."""
    if "<<<<<<<" not in text and ">>>>>>> " not in text:
        return []
    note, spans, is_open = Note(text), list[Span](), False
    for marker in _MARKER.finditer(text):
        at = marker.end() - 1
        if is_open and not marker["opens"]:
            spans[-1], is_open = (spans[-1][0], marker.end()), not marker["closes"]
        elif at < note.properties.end or note.prose[at] == text[at]:
            spans.append(marker.span())
            is_open = bool(marker["opens"])
    if is_open and (rest := _UNCLOSED.match(text, spans[-1][1])):
        spans[-1] = spans[-1][0], rest.end()
    return spans


def without_conflicts(text: str) -> str:
    """The text with neither side of any conflict, at the same line numbers."""
    blanks = [Splice(*span, "\n" * text.count("\n", *span)) for span in find_conflicts(text)]
    return splice(text, blanks)


def versions(text: str) -> Iterator[str]:
    """The text as each side of its conflicts has it, or the text itself if it has none."""
    spans = find_conflicts(text)
    sides = [_DIVIDER.split(text[start:end]) for start, end in spans]
    for side in (0, -1) if spans else (0,):
        chosen = (_MARKER.sub("", one[side]).strip("\n") for one in sides)
        yield splice(text, [Splice(*span, one) for span, one in zip(spans, chosen, strict=True)])
