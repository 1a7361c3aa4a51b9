"""A note's properties, read as YAML 1.2 because Obsidian does."""

import json
import re
from typing import Any

from ...patterns import regex
from ..limits import MAX_PROPERTIES
from .scalars import scalar
from .simple import read_simple

_SCALARS = (str, int, float)
_BLOCK = regex(r"---[ \t]*\n(?P<yaml>(?:(?!---[ \t]*+(?:\n|\Z)).*+\n)*+)---[ \t]*(?:\n|\Z)")
_NOT_IN_YAML = regex(r"[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")


class Properties:
    """A note's properties. The body starts at `end`, and a `problem` says why there are none."""

    def __init__(self, values: dict[str, Any], end: int = 0, problem: str | None = None) -> None:
        self.values, self.end, self.problem = values, end, problem
        self._by_key = {name.lower(): value for name, value in reversed(values.items())}

    def get(self, key: str) -> Any:
        """A value by its lower-case key, however the note spells it."""
        return self._by_key.get(key)

    def strings(self, key: str) -> list[str]:
        return as_strings(self.get(key))


def as_strings(value: Any) -> list[str]:
    """A property's value as a list of strings, whether it is one scalar or a list of them."""
    if isinstance(value, list):
        return [str(one).strip() for one in value if isinstance(one, _SCALARS)]
    return [str(value).strip()] if isinstance(value, _SCALARS) else []


def read_properties(text: str) -> Properties:
    block = _BLOCK.match(text)
    if not block:
        return Properties({})
    source, end = block["yaml"], block.end()
    if len(source) > MAX_PROPERTIES:
        return Properties({}, end, f"line 2: the properties are over {MAX_PROPERTIES:,} characters")
    if (values := read_simple(source)) is not None:
        return Properties(values, end)
    from .full import read_yaml

    values, problem = read_yaml(source)
    return Properties(values, end, problem)


def write_value(value: Any) -> str:
    """YAML on one line that reads back as `value`."""
    is_plain = isinstance(value, str) and re.fullmatch(r"\w(?:[\w ./-]*[\w.])?", value)
    if is_plain and scalar(value) == value:
        return str(value)
    if isinstance(value, list):
        return f"[{', '.join(map(write_value, value))}]"
    quoted = json.dumps(value, ensure_ascii=False, default=str)
    return _NOT_IN_YAML.sub(lambda character: json.dumps(character[0]).strip('"'), quoted)
