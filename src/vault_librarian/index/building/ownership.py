"""Which projects an entry belongs to: by a tag or link in it, or by its heading or its note."""

from bisect import bisect_left
from collections.abc import Callable, Iterator
from itertools import islice

from ...markdown.links import LINK, target_of, unlink
from ...markdown.note import Note
from ...markdown.text import fold
from ...model.entry import project_key

MAX_MENTIONS = 50


class Ownership:
    """The mentions of projects in one note.

    Args:
        folder: The project whose folder the note is in, which always counts.
        linked: Gives the project whose folder a link leads into.
    """

    def __init__(self, note: Note, folder: str | None, linked: Callable[[str], str | None]) -> None:
        self._by_folder = {project_key(folder)} if folder else set()
        self.by_property = set(islice(_in_properties(note, linked), MAX_MENTIONS))
        places = [(tag.start, _of_tag(tag.name)) for tag in note.body_tags]
        places += [(link.start, linked(link.target)) for link in note.links]
        self._mentions = sorted((note.line_at(at), project_key(one)) for at, one in places if one)
        self.is_empty = not (folder or self.by_property or self._mentions)
        self._by_section = {0: self.by_property}
        above = [(0, self.by_property)]
        for heading in () if self.is_empty else note.outline.headings:
            above = [one for one in above if one[0] < heading.level]
            line = note.line_at(heading.start)
            self._by_section[line] = self._between(line, line) or above[-1][1]
            above.append((heading.level, self._by_section[line]))
        self._heading_lines = list(self._by_section)

    def of(self, section_line: int, *spans: tuple[int, int]) -> str:
        """The keys in the first span of lines that has any, or else the section's."""
        if self.is_empty:
            return ""
        if section_line not in self._by_section:  # a heading within a list
            outer = self._heading_lines[bisect_left(self._heading_lines, section_line) - 1]
            spans, section_line = (*spans, (section_line, section_line)), outer
        nearest = next(filter(None, (self._between(*span) for span in spans)), None)
        return " ".join(sorted(self._by_folder | (nearest or self._by_section[section_line])))

    def _between(self, line: int, last_line: int) -> set[str]:
        first, last = (bisect_left(self._mentions, (at, "")) for at in (line, last_line + 1))
        return {project for _, project in self._mentions[first : min(last, first + MAX_MENTIONS)]}


def _in_properties(note: Note, linked: Callable[[str], str | None]) -> Iterator[str]:
    yield from filter(None, map(_of_tag, note.property_tags))
    for value in note.properties.strings("project"):
        targets = filter(None, (target_of(link[0]) for link in LINK.finditer(value)))
        if key := project_key(next(map(linked, targets), None) or unlink(value)):
            yield key


def _of_tag(tag: str) -> str | None:
    parent, _, rest = fold(tag).partition("/")
    return rest.partition("/")[0] if parent == "project" else None
