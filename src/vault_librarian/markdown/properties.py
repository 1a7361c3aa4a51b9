"""A note's properties, read as YAML 1.2 because Obsidian does. PyYAML's own loaders read 1.1."""

import json
import math
import re
from collections.abc import Iterator
from itertools import takewhile
from typing import Any, NamedTuple

import yaml

from ..patterns import regex

MAX_DEPTH = 32
MAX_ALIASES = 100
MAX_SIZE = 250_000  # characters, with aliases expanded

_TOO_DEEP = f"nested more than {MAX_DEPTH} deep"
_TOO_LARGE = f"over {MAX_SIZE:,} characters"
_BLOCK = regex(r"---[ \t]*\n(?P<yaml>(?:(?!---[ \t]*+(?:\n|\Z)).*+\n)*+)---[ \t]*(?:\n|\Z)")
_NUMBER = regex(r"[-+]?(?:\.\d+|\d+(?:\.\d*)?)(?:[eE][-+]?\d+)?", re.ASCII)
_RADIX = regex(r"0o[0-7]+|0x[0-9a-fA-F]+")
_NOT_IN_YAML = regex(r"[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")
_WORDS: dict[str, bool | None] = {
    **dict.fromkeys(["", "~", "null", "Null", "NULL"]),
    **dict.fromkeys(["true", "True", "TRUE"], True),
    **dict.fromkeys(["false", "False", "FALSE"], False),
}


class Properties(NamedTuple):
    values: dict[str, Any]
    end: int = 0  # where the body starts
    problem: str | None = None  # why `values` is empty, if the block is broken

    def get(self, key: str) -> Any:
        """A value by its lower-case key, however the note spells it."""
        return next((value for name, value in self.values.items() if name.lower() == key), None)

    def strings(self, key: str) -> list[str]:
        return as_strings(self.get(key))


def as_strings(value: Any) -> list[str]:
    """A property's value as a list of strings, whether it is one scalar or a list of them."""
    values = value if isinstance(value, list) else [value]
    return [str(one).strip() for one in values if isinstance(one, str | int | float)]


def read_properties(text: str) -> Properties:
    block = _BLOCK.match(text)
    if not block:
        return Properties({})
    if len(block["yaml"]) > MAX_SIZE:
        return Properties({}, block.end(), f"line 2: the properties are {_TOO_LARGE}")
    try:
        values = _Reader(block["yaml"]).document()
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        cause = getattr(error, "problem", None) or getattr(error, "reason", error)
        line = mark.line + 2 if mark else 1
        return Properties({}, block.end(), f"line {line}: broken properties ({cause})")
    if isinstance(values, dict | None):
        return Properties(values or {}, block.end())
    return Properties({}, block.end(), "line 2: the properties are not `key: value` lines")


def write_value(value: Any) -> str:
    """YAML on one line that reads back as `value`."""
    is_plain = isinstance(value, str) and re.fullmatch(r"\w(?:[\w ./-]*[\w.])?", value)
    if is_plain and _scalar(value) == value:
        return str(value)
    if isinstance(value, list):
        return f"[{', '.join(map(write_value, value))}]"
    quoted = json.dumps(value, ensure_ascii=False, default=str)
    return _NOT_IN_YAML.sub(lambda character: json.dumps(character[0]).strip('"'), quoted)


def _scalar(text: str) -> Any:
    """The value of an unquoted scalar."""
    if text in _WORDS:
        return _WORDS[text]
    if len(text) > 100 or text[0] not in "+-.0123456789":
        return text
    if _NUMBER.fullmatch(text) and math.isfinite(float(text)):  # JSON has no infinity
        return int(text) if text.lstrip("+-").isdigit() else float(text)
    return int(text, 0) if _RADIX.fullmatch(text) else text


class _Reader:
    """Builds values from libyaml's events, within limits that defuse nested aliases."""

    def __init__(self, source: str) -> None:
        self.events: Iterator[Any] = iter(yaml.CBaseLoader(source).get_event, None)
        self.anchors: dict[str, tuple[Any, int]] = {}
        self.aliases = self.size = 0

    def document(self) -> Any:
        documents = [
            self.value(next(self.events), 0)
            for event in self.events
            if isinstance(event, yaml.DocumentStartEvent)
        ]
        return documents[0] if documents else None

    def value(self, event: Any, depth: int) -> Any:
        size_before = self.size
        if isinstance(event, yaml.ScalarEvent):
            self.size += len(event.value)
            value = event.value if event.style or event.tag else _scalar(event.value)
        elif isinstance(event, yaml.AliasEvent):
            return self.alias(event, depth)
        elif depth >= MAX_DEPTH:
            raise _fault(_TOO_DEEP, event)
        elif isinstance(event, yaml.SequenceStartEvent):
            value = [self.value(item, depth + 1) for item in self.children()]
        else:
            value = self.mapping(depth + 1)
        self.size += 1
        if event.anchor:
            self.anchors[event.anchor] = value, self.size - size_before
        return value

    def mapping(self, depth: int) -> dict[str, Any]:
        values: dict[str, Any] = {}
        for event in self.children():
            parsed = self.value(event, depth)
            key = event.value if isinstance(event, yaml.ScalarEvent) else str(parsed)
            if key in values:
                raise _fault("a key is set twice", event)
            values[key] = self.value(next(self.events), depth)
        return values

    def alias(self, event: Any, depth: int) -> Any:
        if event.anchor not in self.anchors:
            raise _fault("an alias has no anchor", event)
        value, size = self.anchors[event.anchor]
        self.aliases += 1
        self.size += size
        if self.aliases > MAX_ALIASES:
            raise _fault(f"over {MAX_ALIASES} aliases", event)
        if self.size > MAX_SIZE:
            raise _fault(f"aliases expand to {_TOO_LARGE}", event)
        if depth + _height(value) > MAX_DEPTH:
            raise _fault(_TOO_DEEP, event)
        return value

    def children(self) -> Iterator[Any]:
        return takewhile(lambda event: not isinstance(event, yaml.CollectionEndEvent), self.events)


def _height(value: Any) -> int:
    children = list(value.values()) if isinstance(value, dict) else value
    return 1 + max(map(_height, children), default=0) if isinstance(children, list) else 0


def _fault(problem: str, event: Any) -> yaml.YAMLError:
    return yaml.MarkedYAMLError(problem=problem, problem_mark=event.start_mark)
