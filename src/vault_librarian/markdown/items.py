"""Turns free text into a list item that it cannot break out of."""

import re
from collections.abc import Sequence

from .text import normalise

_FENCE = re.compile(r"[ \t]*(`{3,}(?=[^`]*$)|~{3,})")
_CODE_OR_OPENER = re.compile(
    r"(?P<ticks>`+)[^`].*?(?P=ticks)|%%|<!--|\$\$|<(?=script|style|pre|textarea)"
)
_BLOCK_START = re.compile(r"^([ \t]*)(?=#{1,6}(?:\s|$)|([-=_*])(?:[ \t]*\2)*[ \t]*$|<[?!])")
_ESCAPED = {"%%": r"\%\%", "$$": r"\$\$"}


def as_item(text: str, *, box: str = "", suffix: str = "", children: Sequence[str] = ()) -> str:
    """`suffix` ends the first line, and each of `children` becomes an item within it."""
    first, *rest = as_text(text).split("\n")
    if _FENCE.match(first):
        first, rest = "Snippet:", [first, *rest]
    if re.match(r"\[.\](?:\s|$)", first):
        first = "\\" + first
    rest += [line for child in children for line in as_item(child).split("\n")]
    head = " ".join(filter(None, ["-", box, first, suffix]))
    return "\n".join([head, *(line and f"  {line}" for line in rest)])


def as_text(text: str) -> str:
    """The same words, with whatever would start a heading or hide later lines escaped."""
    lines, fence = [], ""
    for line in normalise(text).replace("\0", "").strip().split("\n"):
        marker = _FENCE.match(line)
        if fence:
            if marker and marker[1].startswith(fence) and marker[1] == line.strip():
                line, fence = line.strip(), ""
        elif marker:
            line, fence = line.strip(), marker[1]
        else:
            line = _BLOCK_START.sub(r"\1\\", _CODE_OR_OPENER.sub(_escape, line))
        lines.append(line.rstrip())
    return "\n".join([*lines, fence] if fence else lines)


def _escape(found: re.Match[str]) -> str:
    return found[0] if found["ticks"] else _ESCAPED.get(found[0], "\\" + found[0])
