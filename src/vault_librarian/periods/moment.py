"""Writes and reads Moment.js date formats, which name Obsidian's notes.

A token is a field of the date and a way to spell it. Parsing looks the spellings up, then returns
only a day that has every field it read, so the two directions cannot drift apart. Digits are read
in any script.
"""

import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from functools import lru_cache
from typing import NamedTuple

from ..patterns import regex
from .locales import ISO, Locale
from .names import NAME_TOKENS, forms_of, long_format, names_of, ordinal, part_of_day, table_of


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
    regex, tokens = _compile(pattern, locale, prefix)
    if not (match := regex.match(fold_date(text))):
        return None
    found: dict[_Field, int] = {}
    for token, spelling in zip(tokens, match.groups(), strict=True):
        value = token.read(spelling)
        if found.setdefault(token.field, value) != value:
            return None
    for day, checked in _candidates(found, locale):
        instant = datetime.combine(checked, time())
        if all(field.of(instant, locale) == found[field] for field in _CALENDAR & found.keys()):
            return day
    return None


def tokens_in(pattern: str) -> list[str]:
    """A pattern's tokens, with long formats spelt out as in English."""
    parts = _PART.finditer(_expand(pattern, ISO))
    return [part["name"] for part in parts if part["name"] in _TOKENS and not part["escape"]]


def names_a_year(pattern: str) -> bool:
    return bool(re.search("[YGgLl]", _LITERAL.sub("", pattern)))


def dated_tail(path: str, pattern: str) -> str:
    """The last segments of a note's path, as many as the format needs to name a year."""
    segments = pattern.split("/")[::-1]
    count = next((n for n, segment in enumerate(segments, 1) if names_a_year(segment)), 1)
    return "/".join(path.removesuffix(".md").split("/")[-count:])


def counts_iso_weeks(pattern: str) -> bool:
    return "W" in _LITERAL.sub("", pattern)


@dataclass(frozen=True, eq=False)
class _Field:
    """One number that an instant has, such as its month."""

    symbol: str  # its letter in a format
    of: Callable[[datetime, Locale], int]
    values: Sequence[int] = ()  # all that it can be, where they are few enough to list


_YEAR = _Field("Y", lambda t, _: t.year)
_QUARTER = _Field("Q", lambda t, _: (t.month + 2) // 3, range(1, 5))
_MONTH = _Field("M", lambda t, _: t.month, range(1, 13))
_DAY = _Field("D", lambda t, _: t.day, range(1, 32))
_DAY_OF_YEAR = _Field("DDD", lambda t, _: t.timetuple().tm_yday, range(1, 367))
_WEEK_YEAR = _Field("g", lambda t, locale: locale.week_of(t)[0])
_WEEK = _Field("w", lambda t, locale: locale.week_of(t)[1], range(1, 54))
_ISO_YEAR = _Field("G", lambda t, _: t.isocalendar().year)
_ISO_WEEK = _Field("W", lambda t, _: t.isocalendar().week, range(1, 54))
_ISO_WEEKDAY = _Field("E", lambda t, _: t.isoweekday(), range(1, 8))
_SINCE_SUNDAY = _Field("d", lambda t, _: t.isoweekday() % 7, range(7))
_INTO_WEEK = _Field("e", lambda t, locale: (t.weekday() - locale.first_weekday) % 7, range(7))
_ERA = _Field("N", lambda t, _: 1, [1])
_TIME_OF_DAY = _Field("A", lambda t, _: t.hour * 60 + t.minute, range(0, 1440, 30))
_MILLISECOND = _Field("S", lambda t, _: t.microsecond // 1000)
_OFFSET = _Field("Z", lambda t, _: _offset_minutes(t))
_UNIX_SECONDS = _Field("X", lambda t, _: int(t.replace(microsecond=0).timestamp()))
_UNIX_MILLIS = _Field("x", lambda t, _: _UNIX_SECONDS.of(t, ISO) * 1000 + t.microsecond // 1000)
_CLOCK = (
    _Field("H", lambda t, _: t.hour, range(24)),
    _Field("h", lambda t, _: t.hour % 12 or 12, range(1, 13)),
    _Field("k", lambda t, _: t.hour or 24, range(1, 25)),
    _Field("m", lambda t, _: t.minute, range(60)),
    _Field("s", lambda t, _: t.second, range(60)),
)

_YEARS = (_YEAR, _WEEK_YEAR, _ISO_YEAR)
_WEEKDAYS = (_ISO_WEEKDAY, _SINCE_SUNDAY, _INTO_WEEK)
_WITH_ORDINAL = (_QUARTER, _MONTH, _WEEK, _ISO_WEEK, _DAY, _DAY_OF_YEAR, _SINCE_SUNDAY)
_WITH_PADDING = (_MONTH, _WEEK, _ISO_WEEK, _DAY, *_CLOCK)
_CALENDAR = {*_YEARS, *_WEEKDAYS, *_WITH_ORDINAL}


class _Token(NamedTuple):
    """A field, and how to write and read it. Without `regex`, its spellings are looked up."""

    field: _Field
    spell: Callable[[int, Locale], str]
    regex: str = ""
    read: Callable[[str], int] = int
    name: str = ""  # of a token that stands for a month's or day's name


def _number(field: _Field, width: int = 1, regex: str = "") -> _Token:
    return _Token(field, lambda n, _: f"{n:0{width}}", regex)


def _ordinal(field: _Field, regex: str = "") -> _Token:
    def spell(n: int, locale: Locale) -> str:
        return ordinal(locale.name, n, field.symbol)

    return _Token(field, spell, regex, lambda text: int(re.sub(r"\D", "", text)))


def _name(token: str, pattern: str = "") -> _Token:
    field = _MONTH if token[0] == "M" else _ISO_WEEKDAY
    return _Token(field, lambda n, locale: names_of(locale.name, token, pattern)[n - 1], name=token)


def _two_digit_year(field: _Field) -> _Token:
    def read(text: str) -> int:
        return int(text) + (1900 if int(text) > 68 else 2000)

    return _Token(field, lambda n, _: f"{n % 100:02}", r"\d\d", read)


def _fraction(digits: int) -> _Token:
    """A fraction of a second. Moment keeps milliseconds, and pads finer ones with zeros."""
    return _Token(_MILLISECOND, lambda n, _: f"{n:03}000000"[:digits], rf"\d{{{digits}}}")


def _offset(colon: str) -> _Token:
    """An offset from UTC. It is read as 0, since the day is taken as written."""

    def spell(minutes: int, _: Locale) -> str:
        return f"{'-' if minutes < 0 else '+'}{abs(minutes) // 60:02}{colon}{abs(minutes) % 60:02}"

    return _Token(_OFFSET, spell, r"z|[+-]\d\d:?\d\d", lambda _: 0)


def _offset_minutes(when: datetime) -> int:
    zoned = when if when.tzinfo else when.astimezone()
    return (zoned.utcoffset() or timedelta()) // timedelta(minutes=1)


_TOKENS: dict[str, _Token] = {
    **{field.symbol: _number(field) for field in (*_WITH_ORDINAL, *_WEEKDAYS, *_CLOCK)},
    **{field.symbol + "o": _ordinal(field) for field in _WITH_ORDINAL},
    **{field.symbol * 2: _number(field, 2) for field in _WITH_PADDING},
    **{field.symbol * 2: _two_digit_year(field) for field in _YEARS},
    **{field.symbol * n: _number(field, n, rf"\d{{{n}}}") for field in _YEARS for n in (4, 5)},
    "Y": _number(_YEAR, 4, r"\d{4}"),
    "YYYYYY": _Token(_YEAR, lambda n, _: f"{n:+07}", r"\+\d{6}"),
    **{"y" * width: _number(_YEAR, width, rf"\d{{{width},4}}") for width in range(1, 5)},
    "yo": _ordinal(_YEAR, r"\d{1,4}(?:st|nd|rd|th|ste|de|er|e|\.|º)?"),
    **dict.fromkeys(["N", "NN", "NNN", "NNNNN"], _Token(_ERA, lambda *_: "AD")),
    "NNNN": _Token(_ERA, lambda *_: "Anno Domini"),
    **{token: _name(token) for token in NAME_TOKENS},
    "DDDD": _number(_DAY_OF_YEAR, 3),
    "A": _Token(_TIME_OF_DAY, lambda n, locale: part_of_day(locale.name, n, "A")),
    "a": _Token(_TIME_OF_DAY, lambda n, locale: part_of_day(locale.name, n, "a")),
    **{"S" * digits: _fraction(digits) for digits in range(1, 10)},
    "Z": _offset(":"),
    "ZZ": _offset(""),
    # Zone names are blank in local time without Moment Timezone, which Obsidian does not load.
    **dict.fromkeys(["z", "zz"], _Token(_ERA, lambda *_: "")),
    "X": _number(_UNIX_SECONDS, regex=r"-?\d{1,12}"),
    "x": _number(_UNIX_MILLIS, regex=r"-?\d{1,15}"),
}

_LITERAL = regex(r"\[.*?\]")
_BRACKETED_OR_ESCAPE = r"\[(?P<literal>[^\[]*)\]|(?P<escape>\\)?"
_TOKEN = "|".join(sorted(_TOKENS, key=len, reverse=True))
_LONG_FORMAT = regex(_BRACKETED_OR_ESCAPE + "(?P<name>LTS?|L{1,4}|l{1,4})")
_PART = regex(_BRACKETED_OR_ESCAPE + f"(?P<name>[Hh]mm(?:ss)?|{_TOKEN}|.)", re.DOTALL)


@lru_cache(maxsize=256)
def _split(pattern: str, locale: Locale) -> tuple[_Token | str, ...]:
    """A pattern as tokens and literal text."""
    parts: list[_Token | str] = []
    for match in _PART.finditer(pattern := _expand(pattern, locale)):
        name = match["name"]
        if name is None:
            parts.append(match["literal"])
        elif match["escape"] or name == "\\":
            parts.append(name.replace("\\", ""))
        elif name[1:] in ("mm", "mmss"):  # one token only so that a backslash escapes it whole
            parts += [_TOKENS[piece] for piece in (name[0], name[1:3], name[3:]) if piece]
        elif name in NAME_TOKENS:
            parts.append(_name(name, pattern))
        else:
            parts.append(_TOKENS.get(name, name))
    return tuple(parts)


def _expand(pattern: str, locale: Locale) -> str:
    """Spell out the long formats, such as `LL`."""

    def spelt_out(found: re.Match[str]) -> str:
        if not (name := found["name"]) or found["escape"]:
            return found[0]
        return _expand(long_format(locale.name, name), locale)

    return _LONG_FORMAT.sub(spelt_out, pattern)


def fold_date(text: str) -> str:
    """Remove what does not tell dates apart: case, accent encoding and the script of digits."""
    if text.isascii():
        return text.lower()
    composed = unicodedata.normalize("NFC", text).casefold()
    return re.sub(r"[^\D0-9]", lambda digit: str(int(digit[0])), composed).replace("،", ",")


@lru_cache(maxsize=256)
def _compile(pattern: str, locale: Locale, prefix: bool) -> tuple[re.Pattern[str], list[_Token]]:
    """A regex for folded text, and the token that reads each of its groups."""
    regex, tokens = "", []
    for part in _split(pattern, locale):
        if isinstance(part, str):
            regex += re.escape(fold_date(part))
        else:
            tokens.append(part if part.regex else _with_lookup(part, locale))
            regex += f"({tokens[-1].regex})"
    return re.compile(regex + (r"(?!\d)" if prefix else r"\Z")), tokens


def _with_lookup(token: _Token, locale: Locale) -> _Token:
    """The token, reading by a table of all its spellings."""
    values = {fold_date(token.spell(n, locale)): n for n in token.field.values}
    # A name is read in any grammatical case, and with or without an abbreviation's dot.
    for form in forms_of(locale.name, token.name) if token.name else ():
        for n, spelling in enumerate(map(fold_date, form), 1):
            values.setdefault(spelling, n)
            if locale.language != "en" and token.name not in ("MMMM", "dddd"):
                values.setdefault(spelling[:-1] if spelling.endswith(".") else f"{spelling}.", n)
    regex = "|".join(map(re.escape, sorted(values, key=len, reverse=True)))
    return token._replace(regex=regex, read=values.__getitem__)


def _candidates(found: Mapping[_Field, int], locale: Locale) -> Iterator[tuple[date, date]]:
    """Days the fields could name, likeliest first, each with a day that must have those fields."""
    for field, per_second in ((_UNIX_SECONDS, 1), (_UNIX_MILLIS, 1000)):
        if field in found:
            with suppress(ValueError, OverflowError, OSError):
                day = date.fromtimestamp(found[field] // per_second)
                yield day, day
            return
    stated = next((found[field] for field in _YEARS if field in found), None)
    if stated is None:
        return
    # Around New Year a day's calendar year and its week-year differ by one.
    years = (stated, stated + 1, stated - 1)
    names_a_day = _DAY_OF_YEAR in found or (_DAY in found and _MONTH in found)
    if not names_a_day and (_WEEK in found or _ISO_WEEK in found):
        yield from _week_candidates(found, years, locale)
        return
    for year in years:
        with suppress(ValueError, OverflowError):
            if _DAY_OF_YEAR in found:
                day = date(year, 1, 1) + timedelta(found[_DAY_OF_YEAR] - 1)
            elif found.keys().isdisjoint([_YEAR, _MONTH, _QUARTER]):
                day = (locale if _WEEK_YEAR in found else ISO).start_of_week(year, 1)
            else:
                month = found.get(_MONTH, 3 * found.get(_QUARTER, 1) - 2)
                day = date(year, month, found.get(_DAY, 1))
            yield day, day


def _week_candidates(
    found: Mapping[_Field, int], years: Sequence[int], locale: Locale
) -> Iterator[tuple[date, date]]:
    weeks, field = (locale, _WEEK) if _WEEK in found else (ISO, _ISO_WEEK)
    starts = []
    for year in years:
        with suppress(ValueError):
            starts.append(weeks.start_of_week(year, found[field]))
    names_a_day = any(field in found for field in _WEEKDAYS)
    # A week is named after its first day. Failing that, accept a name made from a later one:
    # `YYYY-[W]WW` calls the week of 2025-12-29 "2026-W01" from its Thursday on.
    for offset in range(7):
        for start in starts:
            with suppress(OverflowError):
                day = start + timedelta(offset)
                yield (day if names_a_day else start), day
