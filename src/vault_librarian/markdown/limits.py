"""Detects texts that would cost far more to parse than their size suggests."""

import re
import unicodedata
from itertools import islice

from ..patterns import regex

MAX_MARKS = 500_000
MAX_ACCENTS = 1_000
MAX_PROPERTIES = 250_000  # characters, with aliases expanded

# Each can become an event of the parser's or a row of the index, which cost more than plain text.
_MARK = regex(r"[\n*|<>`$\\\[#]|%%|(?:[-+]|\d[.)])[ \t]")
_TABLE = regex(r"^(?=[^\n]*-)(?P<rule>[-:> \t]*+\|[-:| \t]*+)$(?P<rows>(?:\n.++)*+)", re.M)
_SYMBOL = r"[^\w\x00-\x7f]"
_TEN_SYMBOLS = regex(rf"{_SYMBOL}{{10}}")
_SYMBOLS = regex(rf"(?<!{_SYMBOL}){_SYMBOL}{{{MAX_ACCENTS},}}+")


def excess(text: str) -> str | None:
    """Which limit a normalised text is past, in words that follow the note's name."""
    if _marks(text) > MAX_MARKS:
        return f"is over the limit of {MAX_MARKS:,} lines, table cells and marks. Split it"
    if _accents(text) > MAX_ACCENTS:
        return f"is over the limit of {MAX_ACCENTS:,} accents in a row. Remove them"
    return None


def _marks(text: str) -> int:
    """How many marks and cells a text has. Only what could come near the limit is counted."""
    marks = 0
    if len(text) > MAX_MARKS // 2:
        marks = sum(1 for _ in islice(_MARK.finditer(text), MAX_MARKS + 1))
    if "|" in text and marks + text.count("|") * text.count("\n") > MAX_MARKS:
        marks += sum(map(_filled_cells, _TABLE.finditer(text)))
    return marks


def _filled_cells(table: re.Match[str]) -> int:
    """How many cells the parser adds, as it pads every short row to the table's width."""
    rows = table[0].split("\n")
    rules = (row for row in rows if not row.strip("-:|> \t"))
    width = max(rule.count("|") for rule in rules)
    return sum(max(width - row.count("|"), 0) for row in rows)


def _accents(text: str) -> int:
    """The most accents in one run. Unicode normalisation sorts them, in quadratic time."""
    if len(text) < 20 * MAX_ACCENTS or not _TEN_SYMBOLS.search(text[:: MAX_ACCENTS // 10]):
        return 0  # a long run would show in that sample
    runs = _SYMBOLS.findall(text)
    return max((sum(unicodedata.combining(one) > 0 for one in run) for run in runs), default=0)
