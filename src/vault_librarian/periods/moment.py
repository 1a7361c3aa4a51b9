"""Writes and reads Moment.js date formats, which name Obsidian's notes.

Parsing looks up the spellings that formatting writes, then returns only a day that has every field
it read, so the two directions cannot drift apart. Digits are read in any script.
"""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from functools import lru_cache

from ..patterns import regex
from . import fields
from .fields import TOKENS, Field, Token, name_token
from .locales import ISO, Locale
from .names import NAME_TOKENS, forms_of, long_format, table_of

_LITERAL = regex(r"\[.*?\]")
_BRACKETED = regex(r"\[([^\[]*)\]")
_LONG_FORMAT = regex(r"\[[^\[]*\]|\\?(?:LTS?|L{1,4}|l{1,4})")
# Each of these is several tokens, which one backslash escapes together.
_TIMES = ("Hmmss", "hmmss", "Hmm", "hmm")
_LONGEST = 9  # letters in a token


def format_moment(when: date | datetime, pattern: str, locale: Locale) -> str:
    """Write `when` as Moment would. A date means its midnight, and no zone means the system's."""
    instant = when if isinstance(when, datetime) else datetime.combine(when, time())
    text = "".join(
        part if isinstance(part, str) else part.spell(part.field.of(instant, locale), locale)
        for part in _split(pattern, locale)
    )
    if locale.zero != "0":
        text = text.translate({ord("0") + n: ord(locale.zero) + n for n in range(10)})
    return text.replace(",", table_of(locale.name)["comma"])


def parse_moment(text: str, pattern: str, locale: Locale, *, prefix: bool = False) -> date | None:
    """The day that `text` names, or None unless it fits `pattern` strictly, case aside.

    A week, month, quarter or year gives its first day; `W` weeks start on Monday in any locale.
    A pattern without a year names no day. With `prefix`, anything but a digit may follow the date.
    """
    compiled, tokens = _compile(pattern, locale, prefix)
    if not (match := compiled.match(fold_date(text))):
        return None
    found: dict[Field, int] = {}
    for token, spelling in zip(tokens, match.groups(), strict=True):
        value = token.read(spelling)
        if found.setdefault(token.field, value) != value:
            return None
    stated = fields.CALENDAR & found.keys()
    for day, checked in _candidates(found, locale):
        instant = datetime.combine(checked, time())
        if all(field.of(instant, locale) == found[field] for field in stated):
            return day
    return None


def tokens_in(pattern: str) -> list[str]:
    """A pattern's tokens, with long formats spelt out as in English."""
    return [text for text, is_token in _scan(spelt_out(pattern, ISO)) if is_token]


def spelt_out(pattern: str, locale: Locale) -> str:
    """A pattern with each long format, such as `LL`, replaced by what it stands for."""

    def replacement(found: re.Match[str]) -> str:
        is_literal = found[0][0] in "[\\"
        return found[0] if is_literal else spelt_out(long_format(locale.name, found[0]), locale)

    return _LONG_FORMAT.sub(replacement, pattern) if "l" in pattern.lower() else pattern


def names_a_year(pattern: str) -> bool:
    return bool(re.search("[YGgLl]", _LITERAL.sub("", pattern)))


def dated_tail(path: str, pattern: str) -> str:
    """The last segments of a note's path, as many as the format needs to name a year."""
    segments = pattern.split("/")[::-1]
    count = next((n for n, segment in enumerate(segments, 1) if names_a_year(segment)), 1)
    return "/".join(path.removesuffix(".md").split("/")[-count:])


def counts_iso_weeks(pattern: str) -> bool:
    return "W" in _LITERAL.sub("", pattern)


def fold_date(text: str) -> str:
    """Remove what does not tell dates apart: case, accent encoding and the script of digits."""
    if text.isascii():
        return text.lower()
    composed = unicodedata.normalize("NFC", text).casefold()
    return re.sub(r"[^\D0-9]", lambda digit: str(int(digit[0])), composed).replace("،", ",")


def _scan(pattern: str) -> Iterator[tuple[str, bool]]:
    """Each token or literal text in a pattern, and whether it is a token."""
    at = 0
    while at < len(pattern):
        if pattern[at] == "[" and (bracketed := _BRACKETED.match(pattern, at)):
            yield bracketed[1], False
            at = bracketed.end()
            continue
        is_escaped = pattern[at] == "\\"
        ahead = pattern[at + is_escaped : at + is_escaped + _LONGEST]
        starts = (ahead[:length] for length in range(_LONGEST, 0, -1))
        text = next(one for one in starts if one in TOKENS or one in _TIMES or len(one) < 2)
        at += is_escaped + len(text)
        if is_escaped:
            yield text.replace("\\", ""), False
        elif text in _TIMES:
            yield from ((one, True) for one in (text[0], text[1:3], text[3:]) if one)
        else:
            yield text, text in TOKENS


@lru_cache(maxsize=256)
def _split(pattern: str, locale: Locale) -> list[Token | str]:
    """A pattern as tokens and literal text."""
    pattern = spelt_out(pattern, locale)
    tokens = TOKENS | {one: name_token(one, pattern) for one in NAME_TOKENS}
    return [tokens[text] if is_token else text for text, is_token in _scan(pattern)]


@lru_cache(maxsize=256)
def _compile(pattern: str, locale: Locale, prefix: bool) -> tuple[re.Pattern[str], list[Token]]:
    """A regex for folded text, and the token that reads each of its groups."""
    source, tokens = "", []
    for part in _split(pattern, locale):
        if isinstance(part, str):
            source += re.escape(fold_date(part))
        else:
            tokens.append(part if part.regex else _with_lookup(part, locale))
            source += f"({tokens[-1].regex})"
    return re.compile(source + (r"(?!\d)" if prefix else r"\Z")), tokens


def _with_lookup(token: Token, locale: Locale) -> Token:
    """The token, reading by a table of all its spellings."""
    values = {fold_date(token.spell(n, locale)): n for n in token.field.values}
    # A name is read in any grammatical case, and with or without an abbreviation's dot.
    for form in forms_of(locale.name, token.name) if token.name else ():
        for n, spelling in enumerate(map(fold_date, form), 1):
            values.setdefault(spelling, n)
            if locale.language != "en" and token.name not in ("MMMM", "dddd"):
                values.setdefault(spelling[:-1] if spelling.endswith(".") else f"{spelling}.", n)
    longest_first = "|".join(map(re.escape, sorted(values, key=len, reverse=True)))
    return token._replace(regex=longest_first, read=values.__getitem__)


def _candidates(found: Mapping[Field, int], locale: Locale) -> Iterator[tuple[date, date]]:
    """Days the fields could name, likeliest first, each with a day that must have those fields."""
    for field, per_second in ((fields.UNIX_SECONDS, 1), (fields.UNIX_MILLIS, 1000)):
        if field in found:
            with suppress(ValueError, OverflowError, OSError):
                day = date.fromtimestamp(found[field] // per_second)
                yield day, day
            return
    stated = next((found[field] for field in fields.YEARS if field in found), None)
    if stated is None:
        return
    # Around New Year a day's calendar year and its week-year differ by one.
    years = (stated, stated + 1, stated - 1)
    names_a_day = fields.DAY_OF_YEAR in found or (fields.DAY in found and fields.MONTH in found)
    if not names_a_day and (fields.WEEK in found or fields.ISO_WEEK in found):
        yield from _week_candidates(found, years, locale)
        return
    for year in years:
        with suppress(ValueError, OverflowError):
            if fields.DAY_OF_YEAR in found:
                day = date(year, 1, 1) + timedelta(found[fields.DAY_OF_YEAR] - 1)
            elif found.keys().isdisjoint([fields.YEAR, fields.MONTH, fields.QUARTER]):
                day = (locale if fields.WEEK_YEAR in found else ISO).start_of_week(year, 1)
            else:
                month = found.get(fields.MONTH, 3 * found.get(fields.QUARTER, 1) - 2)
                day = date(year, month, found.get(fields.DAY, 1))
            yield day, day


def _week_candidates(
    found: Mapping[Field, int], years: Sequence[int], locale: Locale
) -> Iterator[tuple[date, date]]:
    weeks, field = (locale, fields.WEEK) if fields.WEEK in found else (ISO, fields.ISO_WEEK)
    starts = []
    for year in years:
        with suppress(ValueError):
            starts.append(weeks.start_of_week(year, found[field]))
    names_a_day = any(field in found for field in fields.DAYS_OF_WEEK)
    # A week is named after its first day. Failing that, accept a name made from a later one:
    # `YYYY-[W]WW` calls the week of 2025-12-29 "2026-W01" from its Thursday on.
    for offset in range(7):
        for start in starts:
            with suppress(OverflowError):
                day = start + timedelta(offset)
                yield (day if names_a_day else start), day
