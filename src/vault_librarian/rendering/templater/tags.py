"""Cuts a template into its text and its tags, by the rules of Templater's `rusty_engine`."""

import re
from typing import Literal, NamedTuple

from ...patterns import regex

# Templater ends a tag at the first `%>`, even within a string.
TAG = regex(r"<%.*?(?:%>|\Z)", re.DOTALL)

# A formatter such as Prettier puts a backslash before the signs.
_PARTS = regex(
    r"<%(?:\\?(?P<before>[-_]))?(?:\\?(?P<sign>[*+]))?(?P<code>.*?)(?:\\?(?P<after>[-_]))?%>",
    re.DOTALL,
)
_REST_OF_LINE = regex(r"\A[ \t]*+\n")  # Templater is thrown by spaces there, unseen
_STATEMENT = regex(r"\s*+(?:\}|(?:if|for)\s*+\(|(?:const|let|var)\s)")  # its `*` forgotten


class Piece(NamedTuple):
    role: Literal["text", "value", "code", "broken"]  # `<% value %>`, `<%* code %>`, a lone `<%`
    content: str
    typed: str = ""


def split(source: str) -> list[Piece]:
    """A template's pieces. `-` in a tag trims a line end beside it, and `_` all white space."""
    pieces, done, after = [], 0, ""
    while (start := source.find("<%", done)) >= 0 and (tag := _PARTS.match(source, start)):
        pieces.append(Piece("text", _trimmed(source[done:start], after, tag["before"])))
        is_code = tag["sign"] == "*" or _STATEMENT.match(tag["code"])
        pieces.append(Piece("code" if is_code else "value", tag["code"], tag[0]))
        done, after = tag.end(), tag["after"]
    rest = _trimmed(source[done:], after, "")
    if "<%" in rest:
        pieces.append(Piece("broken", "", rest[rest.index("<%") :].partition("\n")[0]))
    return [*pieces, Piece("text", rest.replace("<%", r"<\%"))]


def _trimmed(text: str, left: str, right: str) -> str:
    text = text.lstrip() if left == "_" else _REST_OF_LINE.sub("", text) if left else text
    return text.rstrip() if right == "_" else text.removesuffix("\n" * (right == "-"))
