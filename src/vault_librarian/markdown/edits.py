"""Edits, as pure functions from a note's saved text to its new saved text."""

import re
from collections.abc import Mapping
from typing import Any

from ..errors import AmbiguousError, InputError, NotFoundError
from .kinds import HEADINGS, Kind, kind_of_heading
from .note import BULLET, Note, Section
from .properties import read_properties, write_value
from .regions import find_regions
from .text import Splice, line_end, normalise, shared_start, shorten, splice

_ITEM = re.compile(rf"{BULLET}(?:[ \t]|$)")
_TOP_LEVEL_KEY = re.compile(
    r"""^(?:"(.*?)"|'(.*?)'|([^\s#"'-].*?|-\S.*?))[ \t]*:(?=\s)""", re.MULTILINE
)
_VALUE = re.compile(r".*(?:(?:\n[ \t]*+(?:#.*)?(?=\n))*+\n(?:[ \t]++[^\s#]|-(?!--)|[\]}]).*)*")
_TRAILING_COMMENT = re.compile(r"""[ \t]*+(?:"(?:\\.|[^"\\])*"|'[^']*'|[^"'\n]*?)([ \t]+#.*)""")


def append(saved: str, text: str, section: str | None = None) -> str:
    """Add text at the end of the note, or of a section, which is made if it is missing."""
    note = Note(saved)
    if section is None:
        return _insert(saved, note, len(note.text.rstrip()), text)
    if note.find_sections(section):
        return _insert(saved, note, _content_end(note, note.section(section)), text)
    return _add_section(saved, note, section, text)


def add_entry(saved: str, kind: Kind, entry: str) -> str:
    """Put an entry under the heading for its kind, however the note words that heading."""
    note = Note(saved)
    regions = find_regions(note)
    sections = [
        section
        for section in note.sections
        if kind_of_heading(section.heading.text) == kind
        and not any(region.start < section.heading.start < region.end for region in regions)
        and "#project/" not in section.heading.text
    ]
    if not sections:
        return _add_section(saved, note, HEADINGS[kind], entry)
    outermost = min(sections, key=lambda section: section.heading.level)
    return _insert(saved, note, _content_end(note, outermost), entry)


def replace_text(saved: str, find: str, text: str) -> str:
    note, find = normalise(saved), normalise(find)
    starts = [found.start() for found in re.finditer(f"(?={re.escape(find)})", note)]
    if not find or not starts:
        raise NotFoundError("The note does not hold that text. Read it, and copy the text exactly.")
    if len(starts) > 1:
        lines = (note[note.rfind("\n", 0, at) + 1 : line_end(note, at)] for at in starts[:50])
        raise AmbiguousError(
            f"That text stands in {len(starts)} places. Include more of what surrounds it.",
            [shorten(line, 120) for line in lines],
        )
    return splice(saved, [Splice(starts[0], starts[0] + len(find), text)])


def replace_section(saved: str, name: str, text: str) -> str:
    """Replace all that stands under a heading, subsections too. The heading stays."""
    note = Note(saved)
    heading, _, end = note.section(name)
    text = normalise(text).strip("\n")
    first, _, rest = text.partition("\n")
    if first.strip() == note.text[heading.start : heading.end].strip():
        text = rest.strip("\n")
    _require_closed(text, "The text")
    start = line_end(note.text, heading.end)
    body = note.text[start:end]
    gap = "\n\n" if body.startswith("\n\n") else "\n"
    return splice(saved, [Splice(start, start + len(body.rstrip()), text and gap + text)])


def replace_all(saved: str, text: str) -> str:
    """Replace the whole note. Lines that the texts share at either end keep their bytes."""
    old, new = normalise(saved), normalise(text)
    head = shared_start(old, new)
    tail = shared_start(old[head:][::-1], new[head:][::-1])
    return splice(saved, [Splice(head, len(old) - tail, new[head : len(new) - tail])])


def set_properties(saved: str, values: Mapping[str, Any]) -> str:
    """Set each property, or remove it if its value is None. Other lines keep their bytes."""
    for key, value in values.items():
        before = read_properties(normalise(saved))
        if before.problem:
            raise InputError(f"Cannot set a property: {before.problem}. Mend that with `find`.")
        key = next((name for name in before.values if name.lower() == key.lower()), key)
        saved = splice(saved, _property_splices(normalise(saved), before.end, key, value))
        expected = {name: one for name, one in before.values.items() if name != key}
        if value is not None:
            expected |= read_properties(f"---\n{_property(key, value)}\n---").values
        if read_properties(normalise(saved)).values != expected or not key.strip():
            raise InputError(f"Cannot set {key!r} without changing other properties. Use `find`.")
    return saved


def is_closed(text: str) -> bool:
    """Whether what follows this text is safe from an open code fence or comment in it."""
    probe = Note(f"\n{text}\n\n# probe")
    return bool(probe.outline.headings) and probe.outline.headings[-1].end == len(probe.text)


def _property(key: str, value: Any) -> str:
    return f"{write_value(key)}: {write_value(value)}"


def _property_splices(text: str, end: int, key: str, value: Any) -> list[Splice]:
    if not end:
        return [] if value is None else [Splice(0, 0, f"---\n{_property(key, value)}\n---\n")]
    closing = text.rfind("---", 0, end)
    for found in _TOP_LEVEL_KEY.finditer(text, 0, closing):
        if found[found.lastindex or 0] == key and (old := _VALUE.match(text, found.end(), closing)):
            if value is None:
                return [Splice(found.start(), old.end() + 1, "")]
            comment = _TRAILING_COMMENT.fullmatch(old[0])
            new = f" {write_value(value)}{comment[1] if comment else ''}"
            return [Splice(found.end(), old.end(), new)]
    return [] if value is None else [Splice(closing, closing, _property(key, value) + "\n")]


def _add_section(saved: str, note: Note, name: str, text: str) -> str:
    levels = [heading.level for heading in note.outline.headings if heading is not note.title]
    heading = f"{'#' * min(levels, default=2)} {' '.join(name.lstrip('# ').split())}"
    return _insert(saved, note, len(note.text.rstrip()), f"{heading}\n\n{text.strip(chr(10))}")


def _content_end(note: Note, section: Section) -> int:
    """The end of what stands directly under a heading, above any subsection or closing rule."""
    ends = (block.end for block in reversed(note.outline.blocks) if block.start < section.own_end)
    return max(next(ends, 0), section.heading.end)


def _insert(saved: str, note: Note, after: int, text: str) -> str:
    """Put text on lines of its own, below the line that holds the offset `after`."""
    text = normalise(text).strip("\n")
    _require_closed(text, "The text")
    if not after:
        return splice(saved, [Splice(0, 0, text + "\n")])
    at = line_end(note.text, after)
    last = next((block for block in reversed(note.outline.blocks) if block.start < at), None)
    if last and last.end >= after:
        where = f"Line {note.line_at(last.start)} of the note"
        _require_closed(note.text[last.start : last.end], where)
    continues = (
        last is not None
        and last.end >= after
        and (
            (last.shape == "item" and _ITEM.match(text))
            or (last.shape == "table" and text[:1] == "|")
        )
    )
    next_line = note.text[at + 1 : line_end(note.text, at + 1)]
    gap_below = "\n" if next_line.strip() and not next_line.startswith("#") else ""
    return splice(saved, [Splice(at, at, ("\n" if continues else "\n\n") + text + gap_below)])


def _require_closed(text: str, what: str) -> None:
    if not is_closed(text):
        raise InputError(
            f"{what} opens a code fence or comment and never closes it, "
            "so it would swallow what follows. Close it first."
        )
