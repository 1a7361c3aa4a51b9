"""Reads the properties that most notes have: `key: value` lines, and flat lists.

Importing PyYAML takes longer than the rest of a hook's work, and its events cost over twice as
much as this. Whatever is not plainly of this form is left to it.
"""

from typing import Any

from ...patterns import regex
from .scalars import scalar

_LINE = regex(r"(?:(\w[\w .-]{0,99}):|( *)-)(?: +(.*))?")
_INDICATORS = "-?:,[]{}#&*!|>'\"%@`"  # with which no unquoted text starts
_IN_BRACKETS = frozenset(_INDICATORS) - frozenset("-,")


class _NotSimpleError(Exception):
    pass


def read_simple(source: str) -> dict[str, Any] | None:
    """The values of a block of properties, or None if it takes a YAML parser to tell them."""
    values: dict[str, Any] = {}
    open_key = indent = None  # the key that has no value on its own line, and its items' indent
    try:
        for line in filter(None, source.split("\n")):
            if not (line.isprintable() and (found := _LINE.fullmatch(line.rstrip(" ")))):
                return None
            key, spaces, typed = found.groups()
            if key and key not in values and key[-1] != " ":
                values[key] = _value(typed)
                open_key, indent = None if typed else key, None
            elif key or not open_key or indent not in (None, spaces):
                return None
            elif indent is None:
                values[open_key], indent = [_value(typed)], spaces
            else:
                values[open_key].append(_value(typed))
    except _NotSimpleError:
        return None
    return values


def _value(typed: str | None) -> Any:
    if not typed:
        return None
    first, inner, last = typed[0], typed[1:-1], typed[-1]
    if first not in _INDICATORS:
        if last != ":" and ": " not in typed and " #" not in typed:
            return scalar(typed)
    elif first in "\"'":
        if typed[1:].endswith(first) and first not in inner and "\\" not in inner:
            return inner
    elif first == "[" and last == "]" and _IN_BRACKETS.isdisjoint(inner):
        items = [item.strip() for item in inner.split(",")] if inner else []
        if all(items):
            return list(map(_value, items))
    raise _NotSimpleError
