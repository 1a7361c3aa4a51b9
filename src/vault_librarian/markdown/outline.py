"""The shape of a note's body: its headings and top-level blocks, and what is not prose."""

import re
from collections.abc import Callable
from functools import cache
from typing import Any, Literal, NamedTuple

from ..patterns import regex

Span = tuple[int, int]
Shape = Literal["item", "paragraph", "code", "table", "quote", "html"]

MASK = "\x1a"  # stands for code, maths and comments in masked text

# The parser counts bytes, so it gets one inert ASCII byte for each other character. Brackets are
# blanked too: Obsidian's links follow rules of their own, in `links`.
_INERT = bytes.maketrans(b"?[]_&\0", b",,,,,,")
_SHAPES: dict[str, Shape] = {
    "Item": "item",
    "Paragraph": "paragraph",
    "CodeBlock": "code",
    "Table": "table",
    "BlockQuote": "quote",
    "HtmlBlock": "html",
}
# Obsidian's `%%` comments and `$$` blocks, found past the code that may quote them.
_OBSIDIAN_BLOCK = regex(
    r"""^[ \t>]*+(?:[-*+][ ])?(?P<fence>`{3,}+(?![^\n]*`)|~{3,}+)
        .*?(?:\n[ \t>]*+(?P=fence)[`~]*+[ \t]*+$|\Z)
      | `[^`\n]++`
      | (?P<comment>^[ \t]*+%%.*?(?:%%|\Z) | %%(?:(?!\n\n|%%).)*+%%)
      | (?P<maths>^[ \t]*+\$\$.*?\$\$ | \$\$(?:(?!\n\n|\$\$).)*+\$\$)""",
    re.MULTILINE | re.DOTALL | re.VERBOSE,
)
# Logseq puts no bullet before a page's first heading, so its children would pass for code.
_TABBED_LIST = rb"\A\n*+#{1,6} .*\n(?:  .*\n)*+(\t- .*(?:\n\t.*)*+)"
_HTML_COMMENT = regex(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_HEADING_END = regex(r"[ \t]#++[ \t]*\Z|\n[ \t]*[=-]+[ \t]*\Z")
_HEADING_START = regex(r"\s*#{1,6}(?:[ \t]+|\Z)")


class Heading(NamedTuple):
    level: int
    text: str
    start: int
    end: int


class Block(NamedTuple):
    shape: Shape
    start: int
    end: int


class Outline(NamedTuple):
    headings: list[Heading]
    blocks: list[Block]
    tables: list[Span]
    comments: list[Span]
    literals: list[Span]  # where links, tags and tasks do not count
    asides: list[Span]  # `%%` blocks, where only tags count


def read_outline(text: str, start: int) -> Outline:
    """Outline the body, which begins at `start`."""
    outline = Outline([], [], [], [], [], [])
    skeleton = bytearray(text.encode("ascii", "replace").translate(_INERT))
    skeleton[:start] = b"\n" * start
    outline.literals.append((0, start))
    if tabbed := "\n\t- " in text and re.match(_TABBED_LIST, bytes(skeleton)):
        skeleton[slice(*tabbed.span(1))] = re.sub(rb"(?m)^\t", b" ", tabbed[1])
    if "%%" in text or "$$" in text:
        _flatten_obsidian_blocks(text, start, skeleton, outline)

    block_end = 0
    for event, span in _parser()(skeleton.decode()):
        if "Text" in event or "End" in event or type(event) is str or "Html" in event:
            continue
        begin, end = span["start"], span["end"]
        tag = event.get("Start")
        if tag is None:  # code, maths or HTML within a line
            outline.literals.append((begin, end))
            if text.startswith("<!--", begin):
                outline.comments.append((begin, end))
            continue
        (name,) = (tag,) if type(tag) is str else tag
        if name == "CodeBlock":
            outline.literals.append((begin, end))
        elif name == "HtmlBlock":
            outline.literals.append((begin, end))
            outline.comments.extend(c.span() for c in _HTML_COMMENT.finditer(text, begin, end))
        elif name == "Table":
            outline.tables.append((begin, end))
        if begin < block_end or (name not in _SHAPES and name != "Heading"):
            continue
        begin = max(text.rfind("\n", 0, begin + 1) + 1, start)
        block_end = end = begin + len(text[begin:end].rstrip())
        if name == "Heading":
            title = _heading_text(text[begin:end])
            outline.headings.append(Heading(int(tag[name]["level"][1]), title, begin, end))
        else:
            outline.blocks.append(Block(_SHAPES[name], begin, end))
    outline.comments.sort()
    return outline


def mask(text: str, spans: list[Span]) -> str:
    """The text at the same offsets, with the spans blotted out."""
    parts, done = [], 0
    for start, end in sorted(spans):
        start = max(start, done)
        if text[end - 1 : end] == "\n":  # the next line must still begin a line
            end -= 1
        if end > start:
            parts += [text[done:start], MASK * (end - start)]
            done = end
    return "".join([*parts, text[done:]])


@cache
def _parser() -> Callable[[str], Any]:
    from pyromark import Markdown, Options

    return Markdown(options=Options.ENABLE_TABLES | Options.ENABLE_MATH).events_with_range


def _heading_text(typed: str) -> str:
    """A heading's words, without its `#` signs or its underline."""
    if opening := _HEADING_START.match(typed):
        typed = typed[opening.end() :]
    if typed.endswith(("#", "=", "-")):
        typed = _HEADING_END.sub("", typed)
    return " ".join(typed.split())


def _flatten_obsidian_blocks(text: str, start: int, skeleton: bytearray, outline: Outline) -> None:
    """Keep the parser from finding headings and lists inside comments and maths."""
    for found in _OBSIDIAN_BLOCK.finditer(text, start):
        if found.lastgroup not in ("comment", "maths"):
            continue
        begin, end = found.span()
        begin += len(found[0]) - len(found[0].lstrip())
        if found.lastgroup == "comment":
            outline.comments.append((begin, end))
            if "\n" not in found[0]:  # Obsidian counts links and tags in a one-line comment
                continue
        (outline.literals if found.lastgroup == "maths" else outline.asides).append((begin, end))
        skeleton[begin:end] = b"," * (end - begin)
