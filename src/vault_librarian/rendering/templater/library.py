"""What JavaScript gives texts, lists and numbers. Only what these tables name can be reached."""

import math
import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any
from urllib.parse import quote

from .values import (
    MAX_ITEMS,
    Instance,
    LimitError,
    Module,
    UnknownError,
    is_same,
    is_true,
    joined,
    leading_number,
    to_int,
    to_list,
    to_number,
    to_text,
)

_MAX_TRIES = 10**7  # that one search may need


class Pattern(Instance):
    """A regular expression. Python cannot stop one, so one that might backtrack is unknown."""

    def __init__(self, source: str, flags: str) -> None:
        if len(source) > 200 or re.search(r"\)[*+{]|\[\[|--|&&|~~|\|\|", source):
            raise UnknownError
        plain = re.sub(r"\\.|\{\d\}|\(\?", "", source)
        self.repeats = sum(map(plain.count, "*+{"))
        self.choices: int = 2 ** sum(map(plain.count, "?|"))
        self.is_global = "g" in flags
        letters = "".join(flag for flag in "ims" if flag in flags)
        try:
            self._regex = re.compile(f"(?a{letters})" + re.sub(r"\(\?<(?=\w)", "(?P<", source))
        except re.error:
            raise UnknownError from None

    def for_text(self, text: str) -> re.Pattern[str]:
        if (len(text) + 1) ** (self.repeats + 1) * self.choices > _MAX_TRIES:
            raise UnknownError
        return self._regex

    def member(self, name: str) -> Any:
        return {"test": lambda text: bool(self.for_text(text).search(text))}[name]


def member(value: Any, key: Any) -> Any:
    """`value[key]`. A method comes bound to its value."""
    if isinstance(value, Instance):
        return value.member(to_text(key))
    if isinstance(value, dict):
        return value[to_text(key)] if isinstance(value, Module) else value.get(to_text(key))
    if isinstance(value, str | list):
        if key == "length":
            return float(len(value))
        if (at := to_number(key)).is_integer():
            return value[int(at)] if 0 <= at < len(value) else None
    return partial(_METHODS[type(value)][key], value)


def _regex(text: str, pattern: Any) -> re.Pattern[str]:
    if isinstance(pattern, Pattern):
        return pattern.for_text(text)
    return re.compile(re.escape(to_text(pattern)))


def _replace(text: str, pattern: Any, new: Any, *, is_global: bool = False) -> str:
    def expanded(found: re.Match[str]) -> Iterator[str]:
        for at, part in enumerate(re.split(r"\$([$&1-9])", to_text(new))):
            is_group = at % 2 and part != "$"
            yield found[0 if part == "&" else int(part)] or "" if is_group else part

    def parts() -> Iterator[str]:
        done = 0
        for found in _regex(text, pattern).finditer(text):
            yield text[done : found.start()]
            yield from (
                [to_text(new(found[0], *found.groups()))] if callable(new) else expanded(found)
            )
            done = found.end()
            if not (is_global or (isinstance(pattern, Pattern) and pattern.is_global)):
                break
        yield text[done:]

    if isinstance(new, str) and len(new) > 1000 and "$" in new:
        raise UnknownError
    return joined(parts())


def _match(text: str, pattern: Any) -> list[Any] | None:
    if not isinstance(pattern, Pattern):
        raise UnknownError
    if pattern.is_global:
        return [found[0] for found in pattern.for_text(text).finditer(text)] or None
    found = pattern.for_text(text).search(text)
    return [found[0], *found.groups()] if found else None


def _split(text: str, separator: Any, limit: Any = None) -> list[Any]:
    parts = list(text) if separator == "" else _regex(text, separator).split(text)
    return parts[: to_int(limit, len(parts))]


def _slice(items: Any, start: Any = None, end: Any = None) -> Any:
    return items[to_int(start) : to_int(end, len(items))]


def _substring(text: str, start: Any, end: Any = None) -> str:
    first, last = sorted(max(at, 0) for at in (to_int(start), to_int(end, len(text))))
    return text[first:last]


def _padding(text: str, width: Any, filler: Any) -> str:
    lacking = max(_count(width) - len(text), 0)
    return (to_text(filler)[:lacking] * lacking)[:lacking]


def _count(number: Any) -> int:
    if (count := to_int(number)) > MAX_ITEMS:
        raise LimitError
    return count


def _map(items: list[Any], function: Any) -> list[Any]:
    return [function(one, float(at)) for at, one in enumerate(list(items))]


def _filter(items: list[Any], test: Any) -> list[Any]:
    return [one for one, kept in zip(items, _map(items, test), strict=False) if is_true(kept)]


def _index(items: list[Any], wanted: Any) -> int:
    return next((at for at, one in enumerate(items) if is_same(one, wanted)), -1)


def _array_from(source: Any, function: Any = None) -> list[Any]:
    items = [None] * _count(source["length"]) if isinstance(source, dict) else to_list(source)
    return _map(items, function) if function else items


def _numeric(function: Callable[..., float]) -> Callable[..., float]:
    return lambda *numbers: float(function(*map(to_number, numbers)))


def _parse_int(text: Any, radix: Any = 10) -> float:
    if to_int(radix) != 10:
        raise UnknownError
    return leading_number(re.split("[.eE]", to_text(text))[0])


_TEXT: dict[str, Callable[..., Any]] = {
    "at": lambda text, at: text[to_int(at)],
    "charAt": lambda text, at=None: text[to_int(at) : to_int(at) + 1],
    "concat": lambda *parts: joined(map(to_text, parts)),
    "endsWith": lambda text, part: text.endswith(to_text(part)),
    "startsWith": lambda text, part: text.startswith(to_text(part)),
    "includes": lambda text, part: to_text(part) in text,
    "contains": lambda text, part: to_text(part) in text,  # Obsidian adds this one
    "indexOf": lambda text, part: text.find(to_text(part)),
    "lastIndexOf": lambda text, part: text.rfind(to_text(part)),
    "match": _match,
    "padEnd": lambda text, width, filler=" ": text + _padding(text, width, filler),
    "padStart": lambda text, width, filler=" ": _padding(text, width, filler) + text,
    "repeat": lambda text, count: joined([text] * _count(count)),
    "replace": _replace,
    "replaceAll": partial(_replace, is_global=True),
    "slice": _slice,
    "split": _split,
    "substr": lambda text, start, count=None: _slice(_slice(text, start), 0, count),
    "substring": _substring,
    "toLowerCase": str.lower,
    "toUpperCase": str.upper,
    "toString": str,
    "trim": str.strip,
    "trimEnd": str.rstrip,
    "trimStart": str.lstrip,
}
_LIST: dict[str, Callable[..., Any]] = {
    "at": _TEXT["at"],
    "concat": lambda items, more: items + (more if isinstance(more, list) else [more]),
    "every": lambda items, test: all(map(is_true, _map(items, test))),
    "fill": lambda items, value: [value] * len(items),
    "filter": _filter,
    "find": lambda items, test: next(iter(_filter(items, test)), None),
    "forEach": _map,
    "includes": lambda items, wanted: _index(items, wanted) >= 0,
    "indexOf": _index,
    "join": lambda items, separator=",": joined(map(to_text, items), to_text(separator)),
    "map": _map,
    "pop": lambda items: items.pop(),
    "push": lambda items, *more: items.extend(more) or len(items),
    "reverse": lambda items: items.reverse() or items,
    "shift": lambda items: items.pop(0),
    "slice": _slice,
    "some": lambda items, test: any(map(is_true, _map(items, test))),
}
_NUMBER: dict[str, Callable[..., Any]] = {
    "toFixed": lambda number, digits=None: f"{number:.{min(to_int(digits), 100)}f}",
    "toString": to_text,
}
_METHODS = {str: _TEXT, list: _LIST, float: _NUMBER}
_MATH: dict[str, Callable[..., float]] = {
    "abs": abs,
    "ceil": math.ceil,
    "floor": math.floor,
    "max": lambda *numbers: max(numbers),
    "min": lambda *numbers: min(numbers),
    "round": lambda number: math.floor(number + 0.5),
    "trunc": math.trunc,
}

GLOBALS: dict[str, Any] = {
    "Array": Module(
        {"": lambda count: [None] * _count(count), "from": _array_from},
        isArray=lambda value: isinstance(value, list),
    ),
    "Boolean": lambda value, *_: is_true(value),
    "Math": Module({name: _numeric(function) for name, function in _MATH.items()}),
    "Notice": lambda *_: None,
    "Number": lambda value, *_: to_number(value),
    "Object": Module(
        keys=lambda pairs: list(dict(pairs)),
        values=lambda pairs: list(dict(pairs).values()),
        entries=lambda pairs: list(map(list, dict(pairs).items())),
    ),
    "String": lambda value, *_: to_text(value),
    "console": Module(dict.fromkeys(["log", "debug", "info", "warn", "error"], lambda *_: None)),
    "encodeURIComponent": lambda text: quote(to_text(text), safe="!'()*"),
    "isNaN": lambda value: math.isnan(to_number(value)),
    "parseFloat": lambda text: leading_number(to_text(text)),
    "parseInt": _parse_int,
    "sleep": lambda *_: None,
}
