"""A note's body as a tree of lines, so that two versions can be compared place by place."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from ..markdown.edits import footer_start
from ..markdown.note import BULLET, Note
from ..markdown.text import Splice, fold, line_end, splice
from ..model.regions import Region, find_regions
from ..patterns import regex

TITLE, SETTINGS = "# title", "%% kanban:settings"  # keys of what a note has only one of
BODY = 7  # the level of all that is no heading or footer
ITEM = regex(rf"([ \t]*)({BULLET})(?:[ \t]+|$)")

_MAX_INDENT = 80  # columns, which bound the depth of recursion
_LINE = regex(r"(?m)^.*\S.*")
_LINE_OR_CODE = regex(r"(?m)^[ \t]*(`{3,}|~{3,})(?s:.*?)(?:\n[ \t]*\1.*|\Z)|^.*\S.*")
_LABEL = regex(r".*[:：][*_]*|\*\*[^*]+\*\*|> ?\[!.*|\W*\d{4}-\d\d-\d\d\W*")
# An empty bullet, or the comment that a day gets for git's sake.
_NOTHING = regex(r"[-*+](?: \[ \])?|<!-- [a-z2-7]{6} -->")


@dataclass(eq=False)
class Node:
    """A line, or lines that cannot be parted, such as code. Its children stand under it."""

    start: int
    text: str
    shape: str  # of the top-level block that it is in
    follows: bool = False  # it goes on with a list, a table or a paragraph
    depth: int = BODY
    key: str = ""  # what it says, however it is formatted
    label: str = ""  # a line such as `Monday:` that introduces its list or paragraph
    is_generated: bool = False
    gap: str = ""  # the white space above it
    above: "Node | None" = None
    children: list["Node"] = field(default_factory=list)

    def __post_init__(self) -> None:
        words = " ".join(ITEM.sub("- ", self.said, 1).split()) if self.is_item else self.said
        self.key = self.key or (words if "\n" in words else " ".join(words.split()))

    @property
    def said(self) -> str:
        """Its text less what is generated in any region that it encloses, which may be stale."""
        text = self.text
        for region in reversed(find_regions(text)):
            own = (one.text for one in region.lines if one.role == "typed" and one.text.strip())
            text = text[: region.start] + "\n".join(own) + text[region.end :]
        return text

    @property
    def is_item(self) -> bool:
        return self.shape in ("item", "region") and bool(ITEM.match(self.text))

    @property
    def is_typed(self) -> bool:
        """Whether it says something of the person's."""
        return not self.is_generated and bool(self.children or not _NOTHING.fullmatch(self.key))

    @property
    def level(self) -> int:
        return min(self.depth, BODY)

    @cached_property
    def content(self) -> str:
        return "\n".join(node.key for node in self.walk())

    def walk(self) -> Iterator["Node"]:
        yield self
        for child in self.children:
            yield from child.walk()


def read_tree(note: Note, *, has_title: bool) -> Node:
    """The root of a note's body. A title is no parent, so that a new one moves nothing."""
    root = Node(note.properties.end, "", "root", depth=-1)
    parents, above, label = [root], root, ""
    for node in sorted(_nodes(note, has_title), key=lambda node: node.start):
        node.gap, node.above = note.text[above.start + len(above.text) : node.start], above
        if node.depth <= BODY:
            is_under_label = bool(label) and above.key == label
            node.follows |= node.is_item and (above.shape == "item" or is_under_label)
            is_label = node.shape in ("paragraph", "quote") and _LABEL.fullmatch(node.key)
            node.label = label if node.follows and not is_label else ""
            label = node.key if is_label else node.label
        while parents[-1].depth >= node.depth:
            parents.pop()
        parents[-1].children.append(above := node)
        if node.is_item or node.shape == "heading" or _opens_rows(node):
            parents.append(node)
    return root


def _opens_rows(node: Node) -> bool:
    return node.shape in ("table", "region") and not node.follows


def _nodes(note: Note, has_title: bool) -> Iterator[Node]:
    """Nodes that hold every line of the body between them, in no order."""
    quoting = note.outline.literals + note.outline.asides
    regions = [x for x in find_regions(note.text) if not any(a < x.start < b for a, b in quoting)]
    for region in regions:
        yield from _in_region(note.text, region)
    if regions:
        note = Note(_blanked(note.text, [(one.start, one.end) for one in regions]))
    text, outline, last = note.text, note.outline, footer_start(note)
    spans = [(0, note.properties.end)]
    for heading in outline.headings:
        spans.append((heading.start, end := line_end(text, heading.end)))
        node = Node(heading.start, text[heading.start : end], "heading", depth=heading.level)
        node.key = f"#{fold(heading.text)}"
        if has_title and heading is note.title:
            node.shape, node.depth, node.key = "title", BODY, TITLE
        yield node
    for shape, start, end in outline.blocks:
        spans.append((start, end := line_end(text, end)))
        for node in _in_block(text, shape, start, end):
            node.key = SETTINGS if node.text.startswith(SETTINGS) else node.key
            node.depth = 0 if start >= last or node.key == SETTINGS else node.depth
            yield node
    for line in _LINE.finditer(_blanked(text, spans)):
        yield Node(line.start(), line[0], "rule", depth=0 if line.start() >= last else BODY)


def _in_block(text: str, shape: str, start: int, end: int) -> Iterator[Node]:
    whole = text[start:end]
    is_fenced = shape != "item" and re.search(r"(?m)^[> ]*(?:%%|\$\$|```|~~~)", whole)
    if is_fenced or shape in ("code", "html"):
        yield Node(start, whole, "code")
        return
    lines = [(one.start(), one[0]) for one in _LINE_OR_CODE.finditer(text, start, end)]
    if shape == "table":  # its head is two lines
        lines[:2] = [(start, "\n".join(line for _, line in lines[:2]))]
    for n, (at, line) in enumerate(lines):
        node = Node(at, line, shape, follows=bool(n))
        if n and shape in ("item", "table"):
            node.depth = _depth(line)
        if shape == "table":
            node.key = "|".join(" ".join(x.split()) for x in line.partition("\n")[0].split("|"))
        yield node


def _in_region(text: str, region: Region) -> Iterator[Node]:
    """A region's first marker, and below it its lines and its last marker."""
    first, last = line_end(text, region.start), text.rfind("\n", 0, region.end) + 1
    yield Node(region.start, text[region.start : first], "region", is_generated=True)
    for line in (one for one in region.lines if one.text.strip()):
        is_generated = line.role != "typed"
        depth = _depth(line.text)
        yield Node(line.start, line.text, "region", True, depth, is_generated=is_generated)
    yield Node(last, text[last : region.end], "region", True, BODY + 1, "end", is_generated=True)


def _depth(line: str) -> int:
    spaced = line.expandtabs(4)
    return BODY + 1 + min(len(spaced) - len(spaced.lstrip(" ")), _MAX_INDENT)


def _blanked(text: str, spans: list[tuple[int, int]]) -> str:
    """The text at the same offsets, with line ends in place of the spans."""
    return splice(text, [Splice(start, end, "\n" * (end - start)) for start, end in spans])
