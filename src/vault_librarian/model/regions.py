"""Reads generated regions: the parts of a note that are views of other notes.

    <!-- librarian:begin NAME -->
    - A copy ends with a link to its source ([[2027-01-04|Mon]])
    <!-- librarian:end NAME FINGERPRINTS KEY -->

The product's lines are known by their shape, so no reformatting or merge makes them the person's.
The first fingerprint is of all those lines together, and tells whether any was edited. One more
follows for each line whose shape misleads. KEY is a hash of what the lines were made from.
A marker of format 1 has no KEY, and a fingerprint of every generated line.
"""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Literal, NamedTuple
from zlib import crc32

from ..markdown.note import BULLET
from ..markdown.text import Splice, splice
from ..patterns import regex
from .superseded import STRUCK, SUPERSEDED
from .tasks.fields import without_fields

MARKER = "<!-- librarian:"
CARRIED, DECISIONS, KNOWLEDGE, PROJECTS = "carried-over", "decisions", "knowledge", "projects"
SUMMARY, PROSE, WITHHELD = "summary", "prose", "withheld"

_LABEL = r"(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun|\d{4}-\d\d-\d\d|undated)"
# A tool may drop a label that repeats the note's name, or rename it along with the note.
_TARGET = rf"[^\[\]|]+\|{_LABEL}|[^\[\]|]*\d{{4}}-\d\d-\d\d|(?:[^\[\]|]*/)?([^\[\]|/]+)\|\2"
SOURCE = regex(rf" ?\((\\?\[\\?\[(?:{_TARGET})\\?\]\\?\]|\[{_LABEL}\]\([^\s]+?\))\)")
FOOTER = regex(r"(?m)^[*_]Written from .*")  # links a week's prose to its days

_MARKER = regex(rf"(?m)^[ \t]*{MARKER}(begin|end) ([a-z-]+) ([a-z2-7 ]*)-->[ \t]*$")
_FRAME = regex(
    r"#+ +(?:Completed|Key Decisions|Discoveries|Highlights|Outstanding|Conversations"
    r"|(?:\\?#project/\S+ *)+)$"
    r"|\d{4}-\d\d-\d\d to \d{4}-\d\d-\d\d$|Carried over:$|[-*+] +(?:Older ones|The rest): `[^`]*`$"
    r"|\| *Project *\| *Status *\| *Summary *\|$|\|[-:| ]+$"
)
_ROWS = {
    PROJECTS: r"\| *\[(?:\[[^\]|]*context\\?\||[^\]]*\]\([^\s:]*context\.md\))",
    KNOWLEDGE: r"[-*+] +\[(?:\[[^\]|]+\|[^\]]+\]\]|[^\]]+\]\([^\s:]+\.md\))$",
}
_REASON = regex(rf"\s+{BULLET} +Why: ")
_WRAPPED = regex(rf"[ \t]+(?!{BULLET}[ \t])\S")
_LINK_ENDS = ("]])", ".md))")
_BOX = regex(rf"\s*{BULLET} +\[.\] ")
_MARKUP = regex(rf"\A\s*{BULLET} |\[\\?\[[^\[\]|]*\||(?<=\])\([^\s:()]+\.md\)")
_PUNCTUATION = b"!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|} \t\n\r\v\f"  # but `~`, which strikes through
_BASE_32 = "abcdefghijklmnopqrstuvwxyz234567"

Role = Literal[
    "typed",  # the person's, or blank
    "frame",  # a heading or other fixed text around the copies
    "copy",  # from a source
    "mark",  # a copy that the person ticked or struck through, which speaks for its source
]
_GENERATED = ("frame", "copy")


class Line(NamedTuple):
    text: str  # with the lines that it is wrapped over
    start: int
    role: Role
    is_unedited: bool = True


class Region(NamedTuple):
    name: str
    start: int  # of the begin marker
    end: int  # of the end marker
    lines: list[Line]
    key: str | None  # None in format 1, or if a generated line was changed; empty if there is none

    @property
    def copies(self) -> str:
        """Its text, less the person's lines."""
        texts = (line.text for line in self.lines if line.role != "typed" or not line.text.strip())
        return re.sub(r"\n{3,}", "\n\n", "\n".join(texts)).strip("\n")

    @property
    def items(self) -> list[list[Line]]:
        """Each of the product's lines, together with those indented below it."""
        items: list[list[Line]] = []
        for line in self.lines:
            if line.role != "typed" and items and line.text[0] in " \t":
                items[-1].append(line)
            elif line.role != "typed":
                items.append([line])
        return items


def find_regions(text: str) -> list[Region]:
    """The regions of a normalised text. A merge may have doubled any of their markers.

    It may also leave one side's lines and end marker below the other side's next region.
    """
    groups: list[list[re.Match[str]]] = []
    markers = list(_MARKER.finditer(text)) if MARKER in text else []
    for marker, following in zip(markers, [*markers[1:], None], strict=False):
        last = groups[-1][-1] if groups else None
        is_apart = last and last[1] == "end" and text[last.end() : marker.start()].strip()
        if last and last[2] == marker[2] and (marker[1] == "end" or not is_apart):
            groups[-1].append(marker)
        elif marker[1] == "begin":
            groups.append([marker])
        elif last and following and following.group(1, 2) == ("end", last[2]):
            continue  # it has strayed into another region
        elif last and any(group[-1][2] == marker[2] for group in groups):
            groups.append([last, marker])
    return [_region(text, group) for group in groups if group[-1][1] == "end"]


def find_region(text: str, name: str) -> Region | None:
    return next((region for region in find_regions(text) if region.name == name), None)


def without_copies(text: str, regions: Iterable[Region]) -> str:
    """What the index reads: the person's lines, prose and headings, at the same line numbers."""
    return splice(
        text,
        [
            Splice(line.start, line.start + len(line.text), "\n" * line.text.count("\n"))
            for region in regions
            for line in region.lines
            if region.name != PROSE and line.role != "typed"
            if line.role != "frame" or not line.text.startswith("#")
        ],
    )


def read_lines(name: str, body: str, start: int = 0) -> list[Line]:
    """The lines between a region's markers, each with the role that its shape gives it."""
    lines: list[Line] = []
    parent = None  # where in `lines` the copy is that indented lines stand below
    for text in _unwrapped(body):
        role = _role(name, text.rstrip())
        if text[:1] not in " \t":
            parent = len(lines) if role in ("copy", "mark") else None
        elif parent is not None and name in (DECISIONS, SUMMARY):
            if role == "typed" and SUPERSEDED.search(f"\n{text}"):
                lines[parent:] = [_marked(line) for line in lines[parent:]]
                role = "mark"
            elif role == "copy":
                role = lines[parent].role
        lines.append(Line(text, start, role))
        start += len(text) + 1
    return lines


@lru_cache(maxsize=8192)
def fingerprint(line: str) -> str:
    """Six letters for a line's words. Linters change punctuation, and renames link targets."""
    words = _MARKUP.sub("", line).encode().translate(None, _PUNCTUATION)
    return digest(words + b"[]" * bool(_BOX.match(line)))


def joint_fingerprint(lines: Iterable[Line]) -> str:
    return digest("".join([fingerprint(line.text) for line in lines]).encode())


def digest(data: bytes | memoryview, start: int = 0) -> str:
    """The first six letters of a checksum in base 32. `start` is that of any data before."""
    checksum = crc32(data, start)
    return "".join([_BASE_32[checksum >> shift & 31] for shift in range(27, 0, -5)])


def _region(text: str, markers: list[re.Match[str]]) -> Region:
    first, last = markers[0], markers[-1]
    name, start = last[2], first.end() + 1
    lines = read_lines(name, text[start : last.start() - 1], start)
    prints, _, key = last[3].strip().partition(" ")
    listed = re.findall(".{6}", prints)
    if key:
        misfits = {one for end in markers for one in re.findall(".{6}", end[3].split(" ")[0])[1:]}
        lines, is_intact = _checked(name, lines, listed[0] if listed else "", misfits)
        if name in _ROWS and len(markers) > 2:  # a merge left an old row, and nobody edited it
            lines = [line._replace(is_unedited=True) for line in lines]
    else:
        lines = _checked_in_format_1(name, lines, set(listed))
        is_intact = all(line.role == "typed" for line in lines)
    at = first.start() if first[2] == name else first.end()
    return Region(name, at, last.end(), lines, key if is_intact else None)


def _checked(
    name: str, lines: list[Line], joint: str, misfits: set[str]
) -> tuple[list[Line], bool]:
    """The lines as the marker's fingerprints explain them, and whether none was changed."""

    def fits(lines: list[Line]) -> bool:
        return joint_fingerprint(one for one in lines if one.role in _GENERATED) == joint

    generated: Role = "copy" if name == PROSE else "frame"
    for n, line in enumerate(lines) if misfits else ():
        if line.text.strip() and fingerprint(line.text) in misfits:
            lines[n] = line._replace(role=generated if line.role == "typed" else "typed")
    if fits(lines):
        return lines, True
    if name == PROSE:
        lines = _as_prose(lines)
        if fits(lines):
            return lines, True
    # The person may have given reasons: for decisions of their own, or for one of the copies.
    reasons = [n for n, x in enumerate(lines) if n and x.role == "copy" and _REASON.match(x.text)]
    own = {n for n in reasons if lines[n - 1].role == "typed"}
    # Or they typed rows with Markdown links, into a list of wikilinks.
    rows = {n for n, line in enumerate(lines) if _is_markdown_row(name, line)}
    for typed in filter(None, (rows, own)):
        if fits(explained := _as_typed(lines, typed)):
            return explained, True
    if (extra := _extra_reason(_as_typed(lines, own), set(reasons), joint)) is not None:
        return _as_typed(lines, {*own, extra}), True
    return [line._replace(is_unedited=False) for line in lines], False


def _as_typed(lines: list[Line], places: set[int]) -> list[Line]:
    return [line._replace(role="typed") if n in places else line for n, line in enumerate(lines)]


def _extra_reason(lines: list[Line], reasons: set[int], joint: str) -> int | None:
    """The place of the one reason without which the generated lines have a joint fingerprint."""
    prints = {n: fingerprint(x.text).encode() for n, x in enumerate(lines) if x.role in _GENERATED}
    rest, above = memoryview(b"".join(prints.values())), 0
    for n, own in prints.items():
        rest = rest[len(own) :]
        if n in reasons and digest(rest, above) == joint:
            return n
        above = crc32(own, above)
    return None


def _checked_in_format_1(name: str, lines: list[Line], listed: set[str]) -> list[Line]:
    prints = [_fingerprint_in_format_1(line.text) for line in lines]
    is_intact = listed <= set(prints)
    checked = []
    for line, own in zip(_as_prose(lines) if name == PROSE else lines, prints, strict=True):
        is_added = is_intact and line.role == "copy" and (name == PROSE or _REASON.match(line.text))
        if not line.text.strip() or name == WITHHELD:
            checked.append(line)
        elif own in listed:
            checked.append(line._replace(role="frame" if line.role == "frame" else "copy"))
        elif is_added or _is_markdown_row(name, line):
            checked.append(line._replace(role="typed"))
        else:
            checked.append(line._replace(is_unedited=False))
    return checked


def _is_markdown_row(name: str, line: Line) -> bool:
    return name in _ROWS and line.role == "copy" and "[[" not in line.text


@lru_cache(maxsize=8192)
def _fingerprint_in_format_1(line: str) -> str:
    words = re.sub(r"\[\[[^\[\]|]*\|", "[[", line).replace("\\", "")
    return digest("".join(words.split()).lstrip("-*+").encode())


def _as_prose(lines: list[Line]) -> list[Line]:
    """Prose has no shape of its own, so all that stands down to its footer is taken for it."""
    last = max((n for n, line in enumerate(lines) if FOOTER.match(line.text)), default=len(lines))
    return [
        line._replace(role="copy") if n <= last and line.text.strip() else line
        for n, line in enumerate(lines)
    ]


@lru_cache(maxsize=8192)
def _role(name: str, text: str) -> Role:
    if not text or (name == PROSE and not _MARKER.match(text)):
        return "typed"
    if name == WITHHELD:
        return "copy"
    if _FRAME.match(text) or _MARKER.match(text):
        return "frame"
    if name in _ROWS:
        return "copy" if re.match(_ROWS[name], text) else "typed"
    if not SOURCE.search(text):
        return "copy" if name in (DECISIONS, SUMMARY) and _REASON.match(text) else "typed"
    is_struck = SUPERSEDED.search(text) and not re.match(rf"{BULLET} +Superseded: ~~", text)
    but_for_dates = "~~" in text and STRUCK.match(without_fields(SOURCE.sub("", text)))
    return "mark" if is_struck or but_for_dates or _BOX.match(text) else "copy"


def _marked(line: Line) -> Line:
    return line._replace(role="mark") if line.role == "copy" else line


def _unwrapped(body: str) -> Iterator[str]:
    """The lines of a text, with a list item that is wrapped over several as one."""
    held: list[str] = []
    for line in body.split("\n"):
        is_open = held and re.match(rf"\s*{BULLET} ", held[0]) and not held[-1].endswith(_LINK_ENDS)
        if held and not (_WRAPPED.match(line) and is_open):
            yield "\n".join(held)
            held = []
        held.append(line)
    yield "\n".join(held)
