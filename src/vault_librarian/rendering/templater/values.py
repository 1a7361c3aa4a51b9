"""JavaScript's values and operators, and the limits within which they are worked out.

A number is a float, and both `undefined` and `null` are None. What cannot be worked out leaves a
`GAP` in the text that it is joined to, so that the rest of that text is still written.
"""

import math
import operator
import re
import time
from collections.abc import Callable, Iterable
from typing import Any

from ...patterns import regex

GAP = "\ufdd0"  # a noncharacter, which Unicode keeps for such uses
MAX_TEXT = 200_000
MAX_ITEMS = 5_000
MAX_STEPS = 100_000
MAX_SECONDS = 1

_NUMBER = regex(r"[+-]?(?:\d++\.?\d*+|\.\d++)(?:[eE][+-]?\d++)?", re.ASCII)
_ARITHMETIC: dict[str, Callable[[float, float], float]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "%": math.fmod,
    "**": math.pow,
}
_ORDER = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


class UnknownError(Exception):
    """Only Templater itself could work this out."""


class LimitError(Exception):
    """The template does too much."""


# Where JavaScript would throw, or give a value of no use such as `Infinity`, Python raises these.
FAILURES = (UnknownError, TypeError, ValueError, LookupError, ArithmeticError, OSError)


class Module(dict[str, Any]):
    """One of the host's objects. A name that it lacks is unknown to us, rather than undefined."""


class Instance:
    """An object with methods, such as a date."""

    def member(self, name: str) -> Any:
        raise UnknownError

    def as_text(self) -> str:
        raise UnknownError

    def as_number(self) -> float:
        raise UnknownError


class Budget:
    """What one rendering may still do. A long text or list costs more than a short one."""

    def __init__(self) -> None:
        self.steps, self.deadline = MAX_STEPS, time.thread_time() + MAX_SECONDS

    def spend(self, value: Any = None) -> None:
        size = len(value) if isinstance(value, str | list) else 0
        is_text = isinstance(value, str)
        self.steps -= 1 + size // (500 if is_text else 50)
        is_late = time.thread_time() > self.deadline
        if self.steps < 0 or is_late or size > (MAX_TEXT if is_text else MAX_ITEMS):
            raise LimitError


def is_true(value: Any) -> bool:
    if isinstance(value, float):
        return bool(value) and not math.isnan(value)
    return value is not None and value is not False and value != ""


def to_text(value: Any) -> str:
    """A value as text. One that would read `undefined` or `NaN` is of no use in a note."""
    match value:
        case str():
            return value
        case bool():
            return str(value).lower()
        case float() if math.isfinite(value):
            return str(int(value)) if value.is_integer() else repr(value)
        case list() if not any(isinstance(one, list) for one in value):
            return joined(map(to_text, value), ",")
        case Instance():
            return value.as_text()
    raise UnknownError


def to_number(value: Any) -> float:
    match value:
        case float() | int():
            return float(value)
        case str():
            return float(text) if _NUMBER.fullmatch(text := value.strip() or "0") else math.nan
        case Instance():
            return value.as_number()
    return math.nan


def leading_number(text: str) -> float:
    found = _NUMBER.match(text.lstrip())
    return float(found[0]) if found else math.nan


def to_int(value: Any, default: int = 0) -> int:
    return default if value is None else int(to_number(value))


def to_list(value: Any) -> list[Any]:
    if not isinstance(value, list | str):
        raise UnknownError
    return list(value)


def joined(parts: Iterable[str], separator: str = "") -> str:
    """Join texts, stopping before they could fill the memory."""
    kept, size = [], 0
    for part in parts:
        if (size := size + len(part) + len(separator)) > MAX_TEXT:
            raise LimitError
        kept.append(part)
    return separator.join(kept)


def is_same(left: Any, right: Any) -> bool:
    """JavaScript's `===`."""
    if isinstance(left, str | float):
        return type(left) is type(right) and bool(left == right)
    return left is right


def operate(sign: str, left: Any, right: Any) -> Any:
    """The result of a binary operator, other than for joining text."""
    if sign in _ARITHMETIC:
        return _ARITHMETIC[sign](to_number(left), to_number(right))
    if sign in _ORDER:
        are_texts = isinstance(left, str) and isinstance(right, str)
        return _ORDER[sign](*((left, right) if are_texts else map(to_number, (left, right))))
    if sign in ("==", "!=") and type(left) is not type(right):
        return (to_number(left) == to_number(right)) == (sign == "==")
    if sign in ("==", "!=", "===", "!=="):
        return is_same(left, right) == (sign[0] == "=")
    raise UnknownError
