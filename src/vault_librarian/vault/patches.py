"""The difference between two texts, kept small, and how to take it back after later edits."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple
from zlib import crc32

from ..markdown.diff import gaps
from ..patterns import regex

_HEADING = regex(r"#{1,6} ")
_EDGE, _BLANK = -1, 0  # the checksums of a line past either end, and of an empty one


class Hunk(NamedTuple):
    """One run of changed lines. They are split at `\\n` alone, so all other bytes are kept."""

    at: int  # where `new` stands in the later text
    old: list[str]
    new: list[str]
    around: list[int]  # checksums of the two lines above `new` and the two below it
    is_unique: bool  # whether some line of `new` stood nowhere else


def diff(before: str, after: str) -> list[Hunk]:
    old, new = _split(before), _split(after)
    counts = Counter(new)
    hunks = []
    for gone, added in gaps(old, new):
        lines = new[added.start : added.stop]
        is_unique = any(line.strip() and counts[line] == 1 for line in lines)
        around = _around(new, added.start, added.stop)
        hunks.append(Hunk(added.start, old[gone.start : gone.stop], lines, around, is_unique))
    return hunks


def revert(after: str, hunks: Sequence[Hunk]) -> str:
    """The earlier text, given exactly the later one."""
    lines = _split(after)
    for hunk in reversed(hunks):
        lines[hunk.at : hunk.at + len(hunk.new)] = hunk.old
    return _join(lines)


def revert_around_edits(text: str, hunks: Sequence[Hunk]) -> str | None:
    """Take the hunks back out of a text that has changed since. None if that is not safe."""
    lines = _split(text)
    finder, limit = _Finder(lines), len(lines)
    for hunk in reversed(hunks):
        span = finder.find(hunk)
        if span is None or span.stop > limit:
            return None
        kept = hunk.old
        below = next((lines[n] for n in range(span.stop, len(lines)) if lines[n].strip()), "# ")
        if not hunk.old and _checksum(below) not in hunk.around[2:]:
            if below[0] in " \t":  # someone has added children to these lines
                return None
            headings = [n for n in span if _HEADING.match(lines[n])]
            if headings and not _HEADING.match(below):  # later entries rely on the heading
                kept = lines[span.start : headings[-1] + 1]
        lines[span.start : span.stop] = kept
        limit = span.start
    return _join(lines)


def _split(text: str) -> list[str]:
    """A text's lines. With CRLF the last gets a `\\r` too, to stay the same if more follow."""
    return (text + "\r" if re.match(r"[^\n]*\r\n", text) else text).split("\n")


def _join(lines: list[str]) -> str:
    text = "\n".join(lines)
    return text.removesuffix("\r") if len(lines) > 1 and lines[0].endswith("\r") else text


class _Finder:
    """Finds where a hunk's lines stand now, whatever their line ends."""

    def __init__(self, lines: list[str]) -> None:
        self.lines = [line.rstrip("\r") for line in lines]
        self.places: dict[int, list[int]] = defaultdict(list)
        for n, line in enumerate(self.lines):
            self.places[_checksum(line)].append(n)

    def find(self, hunk: Hunk) -> range | None:
        wanted = [line.rstrip("\r") for line in hunk.new]
        trimmed = "\n".join(wanted).strip("\n").split("\n")
        for block in (wanted, trimmed) if any(trimmed) else (wanted,):
            spans = self._spans(block, hunk.around)
            if len(spans) == 1 and hunk.is_unique:
                return spans[0]
            scores = [self._agreement(span, hunk.around) for span in spans]
            if scores and max(scores) >= 2 and scores.count(max(scores)) == 1:
                return spans[scores.index(max(scores))]
        return None

    def _spans(self, block: list[str], around: list[int]) -> list[range]:
        """Where the block stands. A blank one is looked for beside its old neighbours."""
        size = len(block)
        clues = [(_checksum(line), n) for n, line in enumerate(block) if line]
        if clues:
            clues = [min(clues, key=lambda clue: len(self.places[clue[0]]))]
        else:
            clues = [one for one in zip(around, (-2, -1, size, size + 1), strict=True) if one[0]]
        starts = {at - offset for checksum, offset in clues for at in self.places[checksum]}
        fitting = (n for n in starts if 0 <= n <= len(self.lines) - size)
        return [range(n, n + size) for n in fitting if self.lines[n : n + size] == block]

    def _agreement(self, span: range, around: list[int]) -> int:
        """How many neighbours are the same. Blank lines are everywhere, and alone prove nothing."""
        pairs = zip(_around(self.lines, span.start, span.stop), around, strict=True)
        same = [one for one, other in pairs if one == other]
        return len(same) if set(same) - {_BLANK, _EDGE} else 0


def _around(lines: list[str], start: int, end: int) -> list[int]:
    """The checksums of the two lines above a stretch and the two below it."""
    places = (start - 2, start - 1, end, end + 1)
    return [_checksum(lines[n]) if 0 <= n < len(lines) else _EDGE for n in places]


def _checksum(line: str) -> int:
    return crc32(line.rstrip("\r").encode())
