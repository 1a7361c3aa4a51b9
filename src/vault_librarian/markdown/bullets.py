"""The character that a note's lists start with, so that new items match them."""

import re
from collections import Counter

from ..patterns import regex
from .note import Note
from .outline import Block, Heading
from .text import Splice, splice

_BULLET = regex(r"^[ \t]*+([-*+])(?=[ \t]|$)", re.MULTILINE)
_REGION_EDGE = regex(r"<!-- \w+:(begin|end) ")
_OPENING = regex(r"[-*+] (#{1,6}) (.*)(?:\n[ \t]++[\w-]++:: .*)*+(?=\n([ \t]++)[-*+]\s|\Z)")


def bullet_for(note: Note, above: Block | None) -> str | None:
    """The bullet of the list that `above` ends, or else the usual one of the note's own lists."""
    if above and above.shape == "item" and (found := _BULLET.match(note.text, above.start)):
        return found[1]
    counts, is_generated = Counter[str](), False
    for shape, start, _ in note.outline.blocks:
        if edge := _REGION_EDGE.match(note.text, start):
            is_generated = edge[1] == "begin"
        elif shape == "item" and not is_generated and (found := _BULLET.match(note.text, start)):
            counts[found[1]] += 1
    return max(counts, key=counts.__getitem__, default=None)


def with_bullet(text: str, bullet: str | None) -> str:
    """Text whose lists have another bullet. Code stays as it is."""
    if not bullet or {found[1] for found in _BULLET.finditer(text)} <= {bullet}:
        return text
    note = Note(text)
    changed = splice(
        text,
        (
            Splice(*found.span(1), bullet)
            for shape, start, end in note.outline.blocks
            if shape == "item"
            for found in _BULLET.finditer(note.prose, start, end)
        ),
    )
    # `- **` would become a rule.
    return changed if Note(changed).outline.blocks == note.outline.blocks else text


def bullet_section(note: Note, block: Block) -> tuple[Heading, list[Block]] | None:
    """The heading and children of a Logseq block such as `- ## Decisions`."""
    if not (found := _OPENING.match(note.text, block.start, block.end)):
        return None
    child = re.compile(rf"(?m)^{found[3] or ''}[-*+](?!\S)")
    starts = [one.start() for one in child.finditer(note.prose, found.end(), block.end)]
    children = [
        Block("item", start, start + len(note.text[start:end].rstrip()))
        for start, end in zip(starts, [*starts[1:], block.end], strict=False)
    ]
    return Heading(len(found[1]), found[2].strip(), block.start, found.end(2)), children


def entry_blocks(note: Note) -> list[Block]:
    """Every block that may be an entry."""
    sections = filter(None, (bullet_section(note, block) for block in note.outline.blocks))
    return [*note.outline.blocks, *(child for _, children in sections for child in children)]
