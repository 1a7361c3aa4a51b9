"""The difference between two texts, kept small, and how to take it back after later edits."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import NamedTuple
from zlib import crc32

from .text import shared_start

_HEADING = re.compile(r"#{1,6} ")


class Hunk(NamedTuple):
    """Lines are split at `\\n` alone, so carriage returns and a missing last newline are kept."""

    at: int  # where `new` stands in the later text
    old: list[str]
    new: list[str]
    around: list[int]  # checksums of the two lines above `new` and the two below it
    is_unique: bool  # whether the first words of `new` stood nowhere else


def diff(before: str, after: str) -> list[Hunk]:
    old, new = before.split("\n"), after.split("\n")
    head = shared_start(old, new)
    tail = shared_start(old[head:][::-1], new[head:][::-1])
    changes = SequenceMatcher(None, old[head : len(old) - tail], new[head : len(new) - tail])
    hunks = []
    for tag, *bounds in changes.get_opcodes():
        old_start, old_end, start, end = (head + bound for bound in bounds)
        if tag != "equal":
            added = new[start:end]
            is_unique = any(line.strip() and new.count(line) == 1 for line in added[:4])
            around = _around(new, start, end)
            hunks.append(Hunk(start, old[old_start:old_end], added, around, is_unique))
    return hunks


def revert(after: str, hunks: Sequence[Hunk]) -> str:
    """The earlier text, given exactly the later one."""
    lines = after.split("\n")
    for hunk in reversed(hunks):
        lines[hunk.at : hunk.at + len(hunk.new)] = hunk.old
    return "\n".join(lines)


def revert_around_edits(text: str, hunks: Sequence[Hunk]) -> str | None:
    """Take the hunks back out of a text that has changed since. None if that is not safe."""
    lines = text.split("\n")
    limit = len(lines)
    for hunk in reversed(hunks):
        span = _find(lines, hunk)
        if span is None or span[1] > limit:
            return None
        start, end = span
        kept = hunk.old
        if not hunk.old:
            below = next((line for line in lines[end:] if line.strip()), "# ")
            if below[0] in " \t" and _checksum(below) not in hunk.around[2:]:
                return None  # someone has added children to these lines
            headings = [n for n in range(start, end) if _HEADING.match(lines[n])]
            if headings and not _HEADING.match(below) and _checksum(below) not in hunk.around[2:]:
                kept = lines[start : headings[-1] + 1]  # later entries rely on the heading
        lines[start:end] = kept
        limit = start
    return "\n".join(lines)


def _find(lines: list[str], hunk: Hunk) -> tuple[int, int] | None:
    bare = [line.rstrip("\r") for line in lines]
    wanted = [line.rstrip("\r") for line in hunk.new]
    trimmed = "\n".join(wanted).strip("\n").split("\n")
    for block in (wanted, trimmed) if any(trimmed) else (wanted,):
        size = len(block)
        starts = [n for n in range(len(bare) - size + 1) if bare[n : n + size] == block]
        if len(starts) == 1 and hunk.is_unique:
            return starts[0], starts[0] + size
        scores = [_agreement(_around(bare, n, n + size), hunk.around) for n in starts]
        if scores and max(scores) >= 2 and scores.count(max(scores)) == 1:
            start = starts[scores.index(max(scores))]
            return start, start + size
    return None


def _around(lines: list[str], start: int, end: int) -> list[int]:
    places = (start - 2, start - 1, end, end + 1)
    return [_checksum(lines[n]) if 0 <= n < len(lines) else -1 for n in places]


def _checksum(line: str) -> int:
    return crc32(line.rstrip("\r").encode())


def _agreement(one: list[int], other: list[int]) -> int:
    return sum(a == b for a, b in zip(one, other, strict=True))
