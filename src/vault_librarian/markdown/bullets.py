"""The character that a note's lists start with, so that new items match them."""

import re
from collections import Counter

from .note import Note
from .outline import Block
from .text import Splice, splice

_BULLET = re.compile(r"^[ \t]*+([-*+])(?=[ \t]|$)", re.MULTILINE)
_REGION_EDGE = re.compile(r"<!-- \w+:(begin|end) ")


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
