"""What each of Moment's locales calls months and days, and how it writes ordinals and whole dates.

`benchmarks/moment_locales.js` makes the table by asking Moment, so names are Obsidian's exactly.
CLDR's differ from them in many short forms. Version 0.1 named notes by pendulum's, and a second
table keeps those, for reading alone.
"""

import json
import re
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

NAME_TOKENS = ("MMMM", "MMM", "dddd", "ddd", "dd")
FORMERLY = "-0.1"  # after a language: as that version spelt it
_LONG_FORMATS = ("LT", "LTS", "L", "LL", "LLL", "LLLL", "l", "ll", "lll", "llll")


@cache
def _lines(version: str = "") -> dict[str, bytes]:
    """A table has a line for each locale, so that a start parses only the one in use."""
    lines = Path(__file__).with_name(f"locales{version}.json").read_bytes().splitlines()[1:-1]
    pairs = (line.rstrip(b",").split(b":", 1) for line in lines)
    return {name[1:-1].decode(): table for name, table in pairs}


def locale_names() -> list[str]:
    return list(_lines())


@cache
def table_of(locale: str) -> dict[str, Any]:
    """A locale's row. What version 0.1 spelt otherwise lies over the English one."""
    if not locale.endswith(FORMERLY):
        return dict(json.loads(_lines()[locale]))
    former = _lines(FORMERLY)
    own = former.get(locale.removesuffix(FORMERLY), b"{}")
    return table_of("en") | dict(json.loads(former[""])) | dict(json.loads(own))


@lru_cache(maxsize=256)
def names_of(locale: str, token: str, pattern: str) -> list[str]:
    """Months from January or days from Monday, in the grammatical case that a pattern asks for."""
    forms: dict[str, str] = table_of(locale)[token]
    return next(names for rule, names in forms.items() if re.search(rule, pattern)).split("|")


def forms_of(locale: str, token: str) -> list[list[str]]:
    """The names in each of their cases, or for `Do` the days of a month."""
    if token == "Do":
        return [[ordinal(locale, day, "D") for day in range(1, 32)]]
    return [names.split("|") for names in table_of(locale)[token].values()]


def ordinal(locale: str, number: int, symbol: str) -> str:
    """`5th` for 5. `symbol` is Moment's letter for what is counted, such as `D` for days."""
    tables = table_of(locale)["ordinals"]
    spellings: dict[str, list[int]] = tables.get(symbol.replace("W", "w"), tables["DDD"])
    key = number if number <= 100 else number % 100 or 100
    spelling = next(one for one, numbers in spellings.items() if key in numbers or not numbers)
    return spelling.replace("#", str(number))


def part_of_day(locale: str, minute: int, token: str) -> str:
    """The word that `A` or `a` stands for. Some languages have six."""
    return [str(word) for start, word in table_of(locale)[token] if start <= minute][-1]


def long_format(locale: str, name: str) -> str:
    """The pattern that a long format such as `LL` stands for. It may hold other long formats."""
    return str(table_of(locale)["formats"]).split("|")[_LONG_FORMATS.index(name)]
