"""A note as it is saved, and as it is parsed.

Parsers see text with no byte-order mark and `\\n` line ends. `splice` takes offsets into that
text and applies them to the saved one, so no byte outside an edit changes.
"""

import itertools
import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from operator import ne
from typing import NamedTuple

from ..patterns import regex

BOM = "\ufeff"

_LINE_END = regex(r"\r\n?|\n")
_NO_BREAK = "\xa0\u2007\u202f"
_SPACE_OR_INDENT = regex(
    rf"(?m)(?P<indent>(?:\A|(?<=\n\n))[ {_NO_BREAK}]{{4,}}+(?![-*+\d]))|[{_NO_BREAK}]"
)


class Splice(NamedTuple):
    """Text to put in place of the characters from `start` up to `end`."""

    start: int
    end: int
    text: str


def normalise(saved: str) -> str:
    """A saved text with no byte-order mark, and `\\n` for each line end."""
    text = saved.removeprefix(BOM)
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def with_plain_spaces(text: str) -> str:
    """The text with its no-break spaces, which come with pasting, as the spaces they look like.

    Those that indent a paragraph stay, since spaces would make it code.
    """
    if text.isascii() or not any(space in text for space in _NO_BREAK):
        return text
    return _SPACE_OR_INDENT.sub(lambda found: found["indent"] or " ", text)


def splice(saved: str, splices: Iterable[Splice]) -> str:
    """Apply splices that do not overlap. New lines end as the note's first line does."""
    if not (splices := sorted(splices)):
        return saved
    first_end = _LINE_END.search(saved)
    newline = first_end[0] if first_end else "\n"
    mark = int(saved.startswith(BOM))
    # Where each CRLF stands in the normalised text, which is one character shorter for it.
    pairs = [pair.start() - mark - n for n, pair in enumerate(re.finditer("\r\n", saved))]

    def locate(offset: int) -> int:
        return offset + mark + bisect_left(pairs, offset)

    parts, done = [], 0
    for start, end, text in splices:
        parts += [saved[done : locate(start)], _LINE_END.sub(newline, text)]
        done = locate(end)
    return _joined([*parts, saved[done:]])


def line_end(text: str, offset: int) -> int:
    end = text.find("\n", offset)
    return len(text) if end < 0 else end


def shared_start(one: Sequence[str], other: Sequence[str]) -> int:
    """How many characters, or lines, two texts begin with in common."""
    differences = itertools.compress(itertools.count(), map(ne, one, other))
    return next(differences, min(len(one), len(other)))


def shared_ends(one: Sequence[str], other: Sequence[str]) -> tuple[int, int]:
    """How much two texts have in common at the start, and how much of the rest at the end."""
    head = shared_start(one, other)
    return head, shared_start(one[head:][::-1], other[head:][::-1])


def fold(text: str) -> str:
    """The form in which Obsidian compares names."""
    return unicodedata.normalize("NFC", text.replace("\xa0", " ")).lower()


def shorten(text: str, length: int) -> str:
    """One line of at most `length` characters, cut between words where there are any."""
    line = " ".join(text.split())
    if len(line) <= length:
        return line
    cut = line[: length - 1]
    space = cut.rfind(" ")
    return (cut[:space] if space > length * 0.6 else cut) + "…"


def plural(count: int, noun: str) -> str:
    if count == 1:
        return f"1 {noun}"
    return f"{count:,} {re.sub('(?<![aeiou])y$', 'ie', noun)}s"


def abridged(names: Sequence[str], most: int = 1, gap: str = ", ") -> str:
    """The first few names, and a count of the rest."""
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return gap.join(names[:most]) + more


def _joined(parts: Iterable[str]) -> str:
    """Join parts. A lone CR that comes to stand before an LF stays a line end of its own."""
    kept = [""]
    for part in filter(None, parts):
        is_fused = kept[-1].endswith("\r") and part.startswith("\n")
        kept.append("\n" + part if is_fused else part)
    return "".join(kept)
