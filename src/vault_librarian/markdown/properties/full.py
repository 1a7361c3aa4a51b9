"""Reads any YAML as version 1.2, from libyaml's events. PyYAML's own loaders read 1.1."""

from collections.abc import Iterator
from itertools import takewhile
from typing import Any

import yaml

from ..limits import MAX_PROPERTIES
from .scalars import scalar

MAX_DEPTH = 32
MAX_ALIASES = 100

_TOO_DEEP = f"nested more than {MAX_DEPTH} deep"


def read_yaml(source: str) -> tuple[dict[str, Any], str | None]:
    """The values of a block of properties, or else none and what is wrong with it."""
    try:
        values = _Reader(source).document()
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        cause = getattr(error, "problem", None) or getattr(error, "reason", error)
        return {}, f"line {mark.line + 2 if mark else 1}: broken properties ({cause})"
    if isinstance(values, dict | None):
        return values or {}, None
    return {}, "line 2: the properties are not `key: value` lines"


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
            value = event.value if event.style or event.tag else scalar(event.value)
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
        if self.size > MAX_PROPERTIES:
            raise _fault(f"aliases expand to over {MAX_PROPERTIES:,} characters", event)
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
