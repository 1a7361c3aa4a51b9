"""Edits, as pure functions from a note's saved text to its new saved text."""

import json
import re
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any

from ..errors import AmbiguousError, InputError, NotFoundError
from ..patterns import regex
from . import kanban
from .bullets import bullet_for, with_bullet
from .escaping import is_closed
from .links import LINK
from .note import BULLET, Note, Section, parse
from .properties import Properties, read_properties, write_value
from .text import Splice, line_end, normalise, shared_ends, shorten, splice

_ITEM = regex(rf"{BULLET}(?:[ \t]|$)")
# Daily templates often end with a rule, and a line of links to the days around.
_FOOTER = regex(r"(?<=\n\n)(?:-{3}|\*{3}|_{3})[ \t]*+\n++(?![-*+] )[^\n]++\s*+\Z")
_TOP_LEVEL_KEY = regex(r"""^(?:"(.*?)"|'(.*?)'|([^\s#"'-].*?|-\S.*?))[ \t]*:(?=\s)""", re.MULTILINE)
_VALUE = regex(r".*(?:(?:\n[ \t]*+(?:#.*)?(?=\n))*+\n(?:[ \t]++[^\s#]|-(?!--)|[\]}]).*)*")
_COMMENT_START = regex(r"(?<![ \t])[ \t]+#")


def append(saved: str, text: str, section: str | Section | None = None) -> str:
    """Add text at the end of the note, or of a section. A named section is made if need be."""
    note = parse(saved)
    if isinstance(section, str) and kanban.is_board(note):
        section = kanban.lane_called(note, section)
    if isinstance(section, str) and note.find_sections(section):
        section = note.section(section)
    if kanban.is_board(note):
        return _add_cards(saved, text, section)
    if isinstance(section, Section):
        return _insert(saved, _content_end(note, section), text)
    if section is not None:
        text = f"{_new_heading(note, section)}\n\n" + text.strip("\r\n")
    return _insert(saved, len(note.text.rstrip()), text)


def replace_text(saved: str, find: str, text: str) -> str:
    """Replace `find`, which must stand in the note once: exactly, or else but for white space."""
    note, find = normalise(saved), normalise(find)
    exact = (Splice(at, at + len(find), text) for at in _occurrences(note, find))
    found = find and (list(islice(exact, 50)) or list(islice(_respaced(note, find, text), 50)))
    if not found:
        raise NotFoundError("The note does not hold that text. Read it, and copy the text exactly.")
    if len(found) > 1:
        lines = (note[note.rfind("\n", 0, at) + 1 : line_end(note, at)] for at, *_ in found)
        raise AmbiguousError(
            "That text stands in several places. Include more of what surrounds it.",
            [shorten(line[:1000], 120) for line in lines],
        )
    return splice(saved, found)


def replace_section(saved: str, name: str, text: str) -> str:
    """Replace all that stands under a heading, subsections too. The heading stays."""
    note = parse(saved)
    heading, _, end = section = note.section(name)
    text = normalise(text).strip("\n")
    first, _, rest = text.partition("\n")
    if first.strip() == note.text[heading.start : heading.end].strip():
        text = rest.strip("\n")
    _require_closed(text, "The text")
    if kanban.is_board(note):
        return append(splice(saved, [Splice(*kanban.span_of_cards(note, section), "")]), text, name)
    start = line_end(note.text, heading.end)
    body = note.text[start:end]
    gap = "\n\n" if body.startswith("\n\n") else "\n"
    return splice(saved, [Splice(start, start + len(body.rstrip()), text and gap + text)])


def replace_all(saved: str, text: str) -> str:
    """Replace the whole note. Lines that the texts share at either end keep their bytes."""
    old, new = normalise(saved), normalise(text)
    head, tail = shared_ends(old, new)
    return splice(saved, [Splice(head, len(old) - tail, new[head : len(new) - tail])])


def remove_lines(saved: str, first: int, last: int) -> str:
    """Remove some lines, which count from 1, and a blank one if two would come together."""
    lines = normalise(saved).split("\n")
    last += first > 1 and not "".join([lines[first - 2], *lines[last : last + 1]]).strip()
    start, end = (sum(len(line) + 1 for line in lines[:count]) for count in (first - 1, last))
    size = len(normalise(saved))
    return splice(saved, [Splice(max(start - (end > size), 0), min(end, size), "")])


def set_properties(saved: str, values: Mapping[str, Any]) -> str:
    """Set each property, or remove it if its value is None. All else keeps its bytes."""
    for key, value in values.items():
        before = read_properties(normalise(saved))
        if before.problem:
            raise InputError(f"Cannot set a property: {before.problem}. Mend that with `find`.")
        key = next((name for name in before.values if name.lower() == key.lower()), key)
        expected = {name: one for name, one in before.values.items() if name != key}
        if value is not None:
            expected |= read_properties(f"---\n{_property(key, value)}\n---").values
        for splices in _ways_to_set(normalise(saved), before, key, value):
            after = read_properties(normalise(edited := splice(saved, splices)))
            if not after.problem and _is_same(after.values, expected) and key.strip():
                saved = edited
                break
        else:
            raise InputError(f"Cannot set {key!r} without changing other properties. Use `find`.")
    return saved


def _respaced(note: str, find: str, text: str) -> Iterator[Splice]:
    """The splices for a text that was copied from a preview, which is on one line and may be cut.

    The words that stay the same at either end keep the note's own line breaks.
    """
    if "…" in (find[:1], find[-1:]):
        find, text = find.strip("…"), text.strip("…")
    old, new = find.split(), list(re.finditer(r"\S+", text))
    head, tail = shared_ends(old, [word[0] for word in new])
    if len(old) == head + tail or len(new) == head + tail:  # so that each side has a word
        head, tail = (head - 1, tail) if head else (head, max(tail - 1, 0))
    middle = text[new[head].start() : new[-tail - 1].end()] if new else ""
    for found in re.finditer(r"\s+".join(map(re.escape, old)), note) if old else ():
        words = list(re.finditer(r"\S+", found[0]))
        yield Splice(
            found.start() + words[head].start(), found.start() + words[-tail - 1].end(), middle
        )


def _occurrences(text: str, part: str) -> Iterator[int]:
    at = -1
    while (at := text.find(part, at + 1)) >= 0:
        yield at


def _property(key: str, value: Any) -> str:
    return f"{write_value(key)}: {write_value(value)}"


def _is_same(one: object, other: object) -> bool:
    """Whether two values are equal. Unlike `==`, this tells `true` from 1."""
    return json.dumps(one, sort_keys=True) == json.dumps(other, sort_keys=True)


def _ways_to_set(text: str, before: Properties, key: str, value: Any) -> Iterator[list[Splice]]:
    """Splices that may set or remove a key, those that change least first."""
    yield []
    if not before.end:
        yield [Splice(0, 0, f"---\n{_property(key, value)}\n---\n")]
        return
    closing = text.rfind("---", 0, before.end)
    for found in _TOP_LEVEL_KEY.finditer(text, 0, closing):
        if found[found.lastindex or 0] == key and (old := _VALUE.match(text, found.end(), closing)):
            if value is None:
                yield [Splice(found.start(), old.end() + 1, "")]
            if isinstance(value, list) and before.values.get(key) is not None:
                from .properties.list_edits import list_splices

                yield list_splices(text[:closing], found.end(), before.values[key], value)
            yield [Splice(found.end(), old.end(), f" {write_value(value)}{_comment_after(old[0])}")]
    yield [Splice(closing, closing, _property(key, value) + "\n")]


def _comment_after(value: str) -> str:
    """The comment that ends a value's first line. YAML itself knows if a `#` is within quotes."""
    line = value.partition("\n")[0]
    for mark in islice(_COMMENT_START.finditer(line), 20):
        if not read_properties(f"---\nkey:{line[: mark.start()]}\n---").problem:
            return line[mark.start() :]
    return ""


def footer_start(note: Note, after: int = 0) -> int:
    """Where a note's closing rule and line of links start, or else its end."""
    footer = _FOOTER.search(note.prose, after)
    return footer.start() if footer and LINK.search(footer[0]) else len(note.text)


def _new_heading(note: Note, name: str) -> str:
    """A heading at the level of the note's outermost sections."""
    levels = [heading.level for heading in note.outline.headings if heading is not note.title]
    if not (words := name.lstrip("# ").split()):
        raise InputError("Give the section a name.")
    return " ".join(["#" * min(levels, default=2), *words])


def _content_end(note: Note, section: Section) -> int:
    """The end of what stands directly under a heading, above any subsection, rule or footer."""
    limit = section.own_end
    if limit == len(note.text):
        limit = footer_start(note, section.heading.end)
    ends = (block.end for block in reversed(note.outline.blocks) if block.start < limit)
    return max(next(ends, 0), section.heading.end)


def _add_cards(saved: str, text: str, lane: str | Section | None) -> str:
    """Add cards to a board: to its first lane unless one is named, or the text opens its own."""
    note, text = parse(saved), normalise(text).strip("\n")
    _require_closed(text, "The text")
    if lane is None and not re.match(r"#{1,6} ", text):
        lane = note.sections[0] if note.sections else "To do"
    if isinstance(lane, Section):
        (start, at), is_done = kanban.span_of_cards(note, lane), kanban.is_complete(note, lane)
        cards = "\n" * (start == at and not is_done) + kanban.as_cards(text, is_done)
    else:
        heading = "" if lane is None else _new_heading(note, lane)
        at, cards = kanban.end_of_lanes(note), kanban.as_cards(f"{heading}\n\n{text}")
    if not cards.strip():
        return saved
    above = next((one for one in note.outline.blocks if one.start < at <= one.end), None)
    cards = with_bullet(cards.rstrip("\n"), bullet_for(note, above))
    at = line_end(note.text, at)
    return splice(saved, [Splice(at, at, f"\n{cards}")])


def _insert(saved: str, after: int, text: str) -> str:
    """Put text on lines of its own, below the line that holds the offset `after`."""
    note, text = parse(saved), normalise(text).strip("\n")
    _require_closed(text, "The text")
    if not after:
        return splice(saved, [Splice(0, 0, text + "\n")])
    at = line_end(note.text, after)
    last = next((block for block in reversed(note.outline.blocks) if block.start < at), None)
    last, continues = last if last and last.end >= after else None, False
    if last:
        line = note.text.count("\n", 0, last.start) + 1
        _require_closed(note.text[last.start : last.end], f"Line {line} of the note")
        continues = (last.shape == "item" and bool(_ITEM.match(text))) or (
            last.shape == "table" and text.startswith("|")
        )
    text = with_bullet(text, bullet_for(note, last))
    text = text if continues else f"\n{text}"
    if at == len(note.text):
        return splice(saved, [Splice(at, at, f"\n{text}")])
    next_line = note.text[at + 1 : line_end(note.text, at + 1)]
    gap = "\n" if next_line.strip() and not next_line.startswith("#") else ""
    return splice(saved, [Splice(at + 1, at + 1, f"{text}\n{gap}")])


def _require_closed(text: str, what: str) -> None:
    if not is_closed(text):
        raise InputError(
            f"{what} opens a code fence or comment and never closes it, "
            "so it would swallow what follows. Close it first."
        )
