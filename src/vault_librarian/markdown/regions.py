"""Generated regions: the parts of a note that the product rewrites.

    <!-- librarian:begin NAME -->
    ...
    <!-- librarian:end NAME FINGERPRINTS -->

The end marker holds a fingerprint of each generated line, so any other line inside is the person's
and is kept. The note alone says which is which, on any device.
"""

import re
from base64 import b32encode
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import NamedTuple
from zlib import crc32

from .links import LINK, target_of
from .note import Note
from .text import Splice, splice

MARKER = "<!-- librarian:"
PROSE = (
    "prose"  # a model wrote this region from every note it links to, so it stands or falls whole
)

_MARKER = re.compile(rf"^{MARKER}(begin|end) ([a-z-]+) (?:([a-z2-7]*) )?-->[ \t]*$", re.MULTILINE)
_LABELLED_TARGET = re.compile(r"\[\[[^\[\]|]*\|")
_PRINT_LENGTH = 6


class Line(NamedTuple):
    text: str
    start: int
    is_generated: bool


class Region(NamedTuple):
    name: str
    start: int  # of the begin marker
    end: int  # of the end marker
    lines: list[Line]

    @property
    def generated(self) -> list[str]:
        return [line.text for line in self.lines if line.is_generated]


def find_regions(note: Note) -> list[Region]:
    if MARKER not in note.text:
        return []
    comment_starts = {start for start, _ in note.outline.comments}
    regions, opened = [], None
    for marker in _MARKER.finditer(note.text):
        if marker.start() not in comment_starts:  # quoted in a code block
            continue
        if marker[1] == "begin":
            opened = marker
        elif opened and opened[2] == marker[2]:
            prints = set(re.findall("." * _PRINT_LENGTH, marker[3] or ""))
            lines, start = [], opened.end() + 1
            for text in note.text[start : marker.start()].split("\n")[:-1]:
                lines.append(Line(text, start, bool(text.strip()) and _print(text) in prints))
                start += len(text) + 1
            regions.append(Region(marker[2], opened.start(), marker.end(), lines))
            opened = None
    return regions


def find_region(note: Note, name: str) -> Region | None:
    return next((region for region in find_regions(note) if region.name == name), None)


def render_region(name: str, generated: str, old: Region | None = None) -> str:
    """A region with its markers. Each line typed into `old` stays below the line it followed."""
    lines = [line.rstrip() for line in generated.replace(MARKER, "<!-- ").strip("\n").split("\n")]
    prints = dict.fromkeys(_print(line) for line in lines if line.strip())

    typed: dict[str | None, list[str]] = defaultdict(list)
    anchor, gap = None, list[str]()
    for line in old.lines if old else []:
        if not line.text.strip():
            gap.append(line.text)
            continue
        if _print(line.text) in prints:
            anchor = _print(line.text)
        elif not line.is_generated:
            typed[anchor] += [*gap, line.text]
        gap = []

    body = [*typed.pop(None), ""] if None in typed else []
    for text in lines:
        body += [text, *typed.pop(_print(text), [])]
    inside = "\n".join(body).strip("\n")
    end = " ".join(filter(None, [name, "".join(prints)]))
    return "\n\n".join(
        filter(None, [f"{MARKER}begin {name} -->", inside, f"{MARKER}end {end} -->"])
    )


def set_region(saved: str, name: str, generated: str, *, above: str | None = None) -> str:
    """Rewrite a region. A new one goes above the region named `above`, or else at the end."""
    if MARKER in saved and render_region(name, generated) in saved:
        return saved
    note = Note(saved)
    if old := find_region(note, name):
        new = render_region(name, generated, old)
        is_same = new == note.text[old.start : old.end]
        return saved if is_same else splice(saved, [Splice(old.start, old.end, new)])
    if not generated.strip():
        return saved
    new = render_region(name, generated)
    if above and (below := find_region(note, above)):
        return splice(saved, [Splice(below.start, below.start, new + "\n\n")])
    end = len(note.text)
    gap = "\n" * max(2 - (end - len(note.text.rstrip("\n"))), 0) if end else ""
    return splice(saved, [Splice(end, end, f"{gap}{new}\n")])


def withhold(saved: str, is_private: Callable[[str], bool]) -> str:
    """Blank what was generated from notes that are now private. Line numbers stay."""
    if MARKER not in saved:
        return saved
    lines = [line for region in find_regions(Note(saved)) for line in _withheld(region, is_private)]
    return splice(saved, [Splice(line.start, line.start + len(line.text), "") for line in lines])


def purge(saved: str, is_private: Callable[[str], bool]) -> str:
    """Remove for good what was generated from notes that are now private."""
    for region in find_regions(Note(saved)):
        if withheld := set(_withheld(region, is_private)):
            left = [one for one in region.lines if one not in withheld]
            text = "\n".join(one.text for one in left if one.is_generated or not one.text.strip())
            saved = set_region(saved, region.name, text)
    return saved


def _withheld(region: Region, is_private: Callable[[str], bool]) -> Iterator[Line]:
    for group in [region.lines] if region.name == PROSE else _with_children(region.lines):
        if any(is_private(target) for line in group for target in targets_in(line.text)):
            yield from group


def _with_children(lines: list[Line]) -> list[list[Line]]:
    """Each line together with the generated lines indented below it."""
    groups: list[list[Line]] = []
    for line in lines:
        if groups and line.is_generated and line.text[0] in " \t":
            groups[-1].append(line)
        else:
            groups.append([line])
    return groups


def targets_in(text: str) -> list[str]:
    return [target for link in LINK.finditer(text) if (target := target_of(link[0]))]


def _print(line: str) -> str:
    """Blind to spacing, escapes, bullets and link targets, which linters and renames change."""
    words = "".join(_LABELLED_TARGET.sub("[[", line).replace("\\", "").split()).lstrip("-*+")
    return b32encode(crc32(words.encode()).to_bytes(4)).decode()[:_PRINT_LENGTH].lower()
