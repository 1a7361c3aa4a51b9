"""What a YAML 1.2 scalar without quotes stands for: text, a number, a truth value or nothing."""

import math
from typing import Any

from ...patterns import regex

_NUMBER = regex(r"(?a)[-+]?(?:\.\d+|\d+(?:\.\d*)?)(?:[eE][-+]?\d+)?")
_RADIX = regex(r"0o[0-7]+|0x[0-9a-fA-F]+")
_WORDS: dict[str, bool | None] = {
    **dict.fromkeys(["", "~", "null", "Null", "NULL"]),
    **dict.fromkeys(["true", "True", "TRUE"], True),
    **dict.fromkeys(["false", "False", "FALSE"], False),
}


def scalar(text: str) -> Any:
    """The value of an unquoted scalar."""
    if text in _WORDS:
        return _WORDS[text]
    if len(text) > 100 or text[0] not in "+-.0123456789":
        return text
    if _NUMBER.fullmatch(text) and math.isfinite(float(text)):  # JSON has no infinity
        return int(text) if text.lstrip("+-").isdigit() else float(text)
    return int(text, 0) if text[1:2] in ("o", "x") and _RADIX.fullmatch(text) else text
