"""Reads JSON with comments, and changes it without touching a byte outside the change."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ..markdown.text import Splice
from ..patterns import regex

_COMMENT = r"//[^\r\n]*|/\*.*?\*/"
_GAP = regex(rf"(?:[ \t\r\n]+|{_COMMENT})*", re.S)
_STRING_OR_COMMENT = regex(rf'"(?:[^"\\]|\\.)*"|({_COMMENT})', re.S)
_REST_OF_LINE = regex(r",?[ \t]*[\r\n]")
_CLOSERS = {"{": "}", "[": "]"}
_DECODER = json.JSONDecoder()


@dataclass(frozen=True)
class _Node:
    """A value, and where it is in the text."""

    value: Any
    start: int
    end: int
    children: tuple["_Child", ...] = ()


@dataclass(frozen=True)
class _Child:
    """A member of an object, or an item of an array."""

    key: str | int
    start: int  # of its key, if it has one
    node: _Node
    comma: int | None  # the position of the comma after it


def loads(text: str) -> Any:
    try:
        return json.loads(text)  # many times quicker, and Claude Code's file can have megabytes
    except ValueError:
        return _document(text).value


def is_blank(text: str) -> bool:
    """Whether the text holds nothing but comments."""
    return _skip_gap(text, 0) == len(text)


def rewrite(text: str, value: Any) -> str:
    """The text, with the fewest changes that make it hold this value."""
    pieces, done = [], 0
    for start, end, new in sorted(_splices(text, _document(text), value), key=lambda one: one[:2]):
        pieces += [text[done:start], new]
        done = end
    return "".join(pieces) + text[done:]


def _document(text: str) -> _Node:
    node = _parse(text, _skip_gap(text, 0))
    if (end := _skip_gap(text, node.end)) < len(text):
        raise json.JSONDecodeError("Extra data", text, end)
    return node


def _skip_gap(text: str, position: int) -> int:
    gap = _GAP.match(text, position)
    return gap.end() if gap else position


def _parse(text: str, start: int) -> _Node:
    closer = _CLOSERS.get(text[start : start + 1])
    if closer is None:
        value, end = _DECODER.raw_decode(text, start)
        return _Node(value, start, end)
    children: list[_Child] = []
    at = _skip_gap(text, start + 1)
    while not text.startswith(closer, at):
        if children and children[-1].comma is None:
            raise json.JSONDecodeError(f"Expecting ',' or '{closer}'", text, at)
        key, value_start = _key(text, at) if closer == "}" else (len(children), at)
        node = _parse(text, value_start)
        after = _skip_gap(text, node.end)
        has_comma = text.startswith(",", after)
        children.append(_Child(key, at, node, after if has_comma else None))
        at = _skip_gap(text, after + has_comma)
    values = {child.key: child.node.value for child in children}
    return _Node(values if closer == "}" else [*values.values()], start, at + 1, tuple(children))


def _key(text: str, start: int) -> tuple[str, int]:
    """A member's name, and where its value starts."""
    key, end = _DECODER.raw_decode(text, start)
    colon = _skip_gap(text, end)
    if not isinstance(key, str) or not text.startswith(":", colon):
        raise json.JSONDecodeError("Expecting a name and ':'", text, start)
    return key, _skip_gap(text, colon + 1)


def _splices(text: str, node: _Node, value: Any) -> Iterator[Splice]:
    """The edits that make a node hold this value."""
    if node.value == value:
        return
    if type(node.value) is not type(value) or not isinstance(value, dict | list):
        yield Splice(node.start, node.end, _dump(text, value, _indent_at(text, node.start)))
        return
    wanted = value if isinstance(value, dict) else _by_old_position(node.value, value)
    kept = [child for child in node.children if child.key in wanted]
    latest = {child.key: child for child in kept}  # of a repeated name, the last one counts
    for child in latest.values():
        yield from _splices(text, child.node, wanted[child.key])
    cuts = [cut for one in node.children if one.key not in wanted for cut in _removal(text, one)]
    added = {key: one for key, one in wanted.items() if key not in latest}
    if added:
        yield from _addition(text, node, kept, added)
    elif kept and kept[-1].comma and node.children[-1].comma is None:
        cuts.append(Splice(kept[-1].comma, kept[-1].comma + 1, ""))
    elif not kept and _is_blank_without(text, node, cuts):
        cuts = [Splice(node.start + 1, node.end - 1, "")]
    yield from cuts


def _by_old_position(old: list[Any], new: list[Any]) -> dict[Any, Any]:
    """Pair a list's items with the ones that they were, so that comments stay with them."""
    paired, at = {}, 0
    for done, item in enumerate(new):
        spare = max(len(old) - at - (len(new) - done), 0)
        ahead = old[at : at + spare + 1]
        at += ahead.index(item) if item in ahead else 0
        paired[at] = item
        at += 1
    return paired


def _removal(text: str, child: _Child) -> Iterator[Splice]:
    """The edits that remove a child. Comments inside it stay, since someone else wrote them."""
    start, end = len(text[: child.start].rstrip()), child.node.end
    new_line = _newline(text) + _indent_at(text, child.start)
    comments = filter(None, _STRING_OR_COMMENT.findall(text, child.start, end))
    left = "".join(new_line + comment for comment in comments)
    may_end_in_comment = left or "//" in text[text.rfind("\n", 0, start) + 1 : start]
    if may_end_in_comment and not _REST_OF_LINE.match(text, end):
        left += new_line
    yield Splice(start, end, left)
    if child.comma:
        yield Splice(child.comma, child.comma + 1, "")


def _addition(
    text: str, node: _Node, kept: list[_Child], added: dict[Any, Any]
) -> Iterator[Splice]:
    """The edits that append children to a node, indented like those that it keeps."""
    newline, outer = _newline(text), _indent_at(text, node.start)
    is_spread = bool(kept) and "\n" in text[node.start : kept[0].start]
    indent = _indent_at(text, kept[0].start) if is_spread else outer + _indent_unit(text)
    names = {key: f"{json.dumps(key)}: " if isinstance(key, str) else "" for key in added}
    lines = (newline + indent + names[key] + _dump(text, one, indent) for key, one in added.items())
    at = len(text[: node.end - 1].rstrip())  # after any comment on the last child
    trailing_comma = "," if node.children and node.children[-1].comma else ""
    closing = "" if kept or "\n" in text[at : node.end] else newline + outer
    if kept and kept[-1].comma is None:
        yield Splice(kept[-1].node.end, kept[-1].node.end, ",")
    yield Splice(at, at, ",".join(lines) + trailing_comma + closing)


def _is_blank_without(text: str, node: _Node, cuts: list[Splice]) -> bool:
    """Whether these edits leave only white space between a node's brackets."""
    starts = [node.start + 1, *(end for _, end, _ in cuts)]
    ends = [*(start for start, _, _ in cuts), node.end - 1]
    between = (text[start:end] for start, end in zip(starts, ends, strict=True))
    return not "".join([*between, *(left for _, _, left in cuts)]).strip()


def _dump(text: str, value: Any, indent: str) -> str:
    dumped = json.dumps(value, indent=_indent_unit(text), ensure_ascii=False)
    return dumped.replace("\n", _newline(text) + indent)


def _indent_at(text: str, position: int) -> str:
    line = text[text.rfind("\n", 0, position) + 1 : position]
    return line[: len(line) - len(line.lstrip(" \t"))]


def _indent_unit(text: str) -> str:
    first = re.search(r'\n([ \t]+)"', text)
    return first[1] if first else "  "


def _newline(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"
