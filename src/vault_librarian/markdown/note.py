"""A parsed note: what Obsidian's metadata cache would hold for it."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable
from functools import cached_property, lru_cache
from itertools import accumulate
from typing import NamedTuple

from ..errors import AmbiguousError, NotFoundError
from ..patterns import regex
from .decoration import undecorated
from .links import Link, find_links, property_links
from .outline import Heading, mask, read_outline
from .properties import read_properties
from .text import abridged, fold, line_end, normalise, with_plain_spaces

MAX_TASK_DEPTH = 20  # a task repeats its children's text, so depth multiplies the size

BULLET = r"(?:[-*+]|\d{1,9}[.)])"
BLOCK_ID = regex(r"(?<!\S)\^([A-Za-z0-9-]+)[ \t]*$", re.MULTILINE)

TAG_NAME = r"[^\s\0-,.:-@\[-^`{-\x7f\u2000-\u206f\u2e00-\u2e7f]+"  # nor `MASK`
TAG = regex(rf"#(?:(?<![^\s*~=>|]#)|(?<=\\[^\w\s]#))(?!\d+(?!{TAG_NAME}))({TAG_NAME})")
_CHECKBOX = regex(rf"^([ \t>]*+)(?:{BULLET}[ \t]++)++\[([^\n])\](?=\s|\Z)", re.MULTILINE)
_BOX = regex(r"\[.\]")
_FILLED_LINE = regex(r"^(?P<indent>[ \t>]*+).+", re.MULTILINE)


class Tag(NamedTuple):
    name: str
    start: int


class Checkbox(NamedTuple):
    mark: str  # the character between the brackets
    mark_at: int
    start: int
    end: int  # of its last child


class Section(NamedTuple):
    heading: Heading
    own_end: int  # where the next heading starts
    end: int  # where the next heading that is no deeper starts


class Note:
    """A parsed note. Offsets are into `text`, the saved text normalised. Lines count from 1."""

    def __init__(self, saved: str) -> None:
        self.text = normalise(saved)
        self.properties = read_properties(self.text)
        self.spaced = with_plain_spaces(self.text)  # at the same offsets
        self.outline = read_outline(self.spaced, self.properties.end)
        # The text at the same offsets, with its properties, code, maths and comments masked.
        self.prose = mask(self.spaced, self.outline.literals + self.outline.asides)
        self.title = _title(self.outline.headings)
        names = [name.removeprefix("#") for name in self.properties.strings("tags")]
        self.property_tags = [name for name in names if name and " " not in name]
        self._line_starts: list[int] = []  # once it is asked for

    @cached_property
    def links(self) -> list[Link]:
        return [
            *property_links(self.text, self.properties),
            *find_links(self.text, self.prose, self.outline.tables),
        ]

    @cached_property
    def body_tags(self) -> list[Tag]:
        prose = mask(self.text, self.outline.literals) if self.outline.asides else self.prose
        if not TAG.search(prose):
            return []
        prose = mask(prose, [(link.start, link.end) for link in self.links if link.start])
        return [Tag(tag[1], tag.start()) for tag in TAG.finditer(prose)]

    @cached_property
    def checkboxes(self) -> list[Checkbox]:
        # The search is far quicker than trying every line.
        return self.marked_items(_CHECKBOX) if _BOX.search(self.prose) else []

    def marked_items(self, pattern: re.Pattern[str]) -> list[Checkbox]:
        """The list items that a pattern finds, whose two groups are an indent and a mark."""
        boxes: list[Checkbox] = []
        parents: list[int] = []  # where the tasks around this one end
        for box in pattern.finditer(self.prose):
            while parents and parents[-1] < box.start():
                parents.pop()
            if len(parents) < MAX_TASK_DEPTH:
                parents.append(end := self._item_end(box.start(), box[1]))
            else:
                end = line_end(self.text, box.start())
            boxes.append(Checkbox(box[2], box.start(2), box.start(), end))
        return boxes

    @cached_property
    def sections(self) -> list[Section]:
        sections, own_end = [], len(self.text)
        ends = [own_end] * 7  # by level
        for heading in reversed(self.outline.headings):
            sections.append(Section(heading, own_end, ends[heading.level]))
            own_end = heading.start
            ends[heading.level :] = [own_end] * (7 - heading.level)
        return sections[::-1]

    def find_sections(self, name: str) -> list[Section]:
        """The sections called `name`, or `Parent#Child`, matched as in a heading link."""
        if found := self._called(name):
            return found
        # A heading may hold a `#` itself, and headings are at most six deep.
        outer, *inner = name.replace(" › ", "#").strip("# ").rsplit("#", 6)
        for child in inner:
            parents = found or self._called(outer)
            outer += f"#{child}"
            found = self._called(outer) or _within(parents, self._called(child))
        return found

    def section(self, name: str) -> Section:
        """The one section called `name`. Raises if there are several, or none."""
        found = self.find_sections(name)
        if len(found) > 1:
            raise AmbiguousError(
                f"Several sections are called {name!r}. Name one of these.",
                [self._unique_name(one) for one in found[:50]],
            )
        if not found:
            names = abridged([heading.text for heading in self.outline.headings], 40)
            raise NotFoundError(f"No section is called {name!r}. The note has: {names or 'none'}.")
        return found[0]

    def span_of(self, anchor: str) -> tuple[int, int]:
        """Where the part of a link after `#` points: a section, or the block with an `^id`."""
        if not anchor.startswith("^"):
            heading, _, end = self.section(anchor)
            return heading.start, len(self.text[:end].rstrip())
        block_id = anchor[1:]
        blocks = self.outline.blocks
        for found in BLOCK_ID.finditer(self.prose):
            at = bisect_right(blocks, found.start(), key=lambda block: block.start) - 1
            if found[1].lower() == block_id.lower() and at >= 0:
                names_block_above = at > 0 and blocks[at].start == found.start()
                return blocks[at - 1 if names_block_above else at].start, blocks[at].end
        raise NotFoundError(f"The note has no block ^{block_id}. Read it without a section.")

    def without_comments(self, start: int, end: int) -> str:
        comments = self.outline.comments
        parts = []
        for at in range(bisect_left(comments, (start, 0)), bisect_left(comments, (end, 0))):
            parts.append(self.spaced[start : comments[at][0]])
            start = max(start, comments[at][1])
        return "".join([*parts, self.spaced[start:end]]).rstrip()

    def line_at(self, offset: int) -> int:
        return bisect_right(self._line_starts or self._find_lines(), offset)

    def start_of(self, line: int) -> int:
        return (self._line_starts or self._find_lines())[line - 1]

    def _find_lines(self) -> list[int]:
        self._line_starts = [0, *accumulate([len(line) + 1 for line in self.text.split("\n")])]
        return self._line_starts

    @cached_property
    def _sections_by_name(self) -> dict[str, list[Section]]:
        return self._by_name(str)

    @cached_property
    def _sections_by_bare_name(self) -> dict[str, list[Section]]:
        return self._by_name(undecorated)

    def _by_name(self, name_in: Callable[[str], str]) -> dict[str, list[Section]]:
        by_name: dict[str, list[Section]] = {}
        for section in self.sections:
            by_name.setdefault(_heading_key(name_in(section.heading.text)), []).append(section)
        return by_name

    def _called(self, name: str) -> list[Section]:
        """The sections with this name, case, punctuation and decoration aside. The closest win."""
        found = self._sections_by_name.get(key := _heading_key(name), [])
        if not found and (bare := _heading_key(undecorated(name))):
            found = self._sections_by_bare_name.get(key) or self._sections_by_name.get(bare, [])
        typed = name.lstrip("# ").strip()
        return [section for section in found if section.heading.text == typed] or found

    def _unique_name(self, section: Section) -> str:
        """`Parent#Child`, with as many parents as it takes. Twins under one parent have none."""
        name, start = section.heading.text, section.heading.start
        for parent in (one for one in self.sections[::-1] if one.heading.start < start < one.end):
            if self.find_sections(name := f"{parent.heading.text}#{name}") == [section]:
                return name
        return f"{name}, on line {self.line_at(start)}, which only `find` can tell apart"

    def _item_end(self, start: int, indent: str) -> int:
        """Where a list item ends. As in Obsidian, any line indented further is its child."""
        own, end = len(indent.expandtabs(4)), line_end(self.text, start)
        for line in _FILLED_LINE.finditer(self.spaced, end):
            starts_quote = line["indent"][:1] == ">" != indent[:1]
            if starts_quote or len(line["indent"].expandtabs(4)) <= own:
                break
            end = line.end()
        return end


@lru_cache(maxsize=1)
def parse(saved: str) -> Note:
    """The parsed note. The last one is cached, since the steps of an edit each ask for it."""
    return Note(saved)


def _title(headings: list[Heading]) -> Heading | None:
    """The first heading, if it is the note's only first-level one."""
    levels = [heading.level for heading in headings]
    return headings[0] if levels[:1] == [1] and levels.count(1) == 1 else None


def _within(parents: list[Section], sections: list[Section]) -> list[Section]:
    """Those of `sections` that lie inside one of `parents`."""
    starts = [section.heading.start for section in sections]
    inside = {
        at
        for parent in parents
        for at in range(bisect_right(starts, parent.heading.start), bisect_left(starts, parent.end))
    }
    return [sections[at] for at in sorted(inside)]


def _heading_key(heading: str) -> str:
    return " ".join(re.sub(r"[!-,./:-@\[-`{-~]", " ", fold(heading)).split())
