"""The tokens of a Moment format. Each is a field of a date, and a way to spell it."""

import re
from collections.abc import Callable, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from .locales import ISO, Locale
from .names import NAME_TOKENS, names_of, ordinal, part_of_day


class Field:
    """One number that an instant has, such as its month."""

    def __init__(
        self, symbol: str, of: Callable[[datetime, Locale], int], values: Sequence[int] = ()
    ) -> None:
        self.symbol, self.of = symbol, of  # its letter in a format, and how to get it
        self.values = values  # all that it can be, where they are few enough to list


YEAR = Field("Y", lambda t, _: t.year)
QUARTER = Field("Q", lambda t, _: (t.month + 2) // 3, range(1, 5))
MONTH = Field("M", lambda t, _: t.month, range(1, 13))
DAY = Field("D", lambda t, _: t.day, range(1, 32))
DAY_OF_YEAR = Field("DDD", lambda t, _: t.timetuple().tm_yday, range(1, 367))
WEEK_YEAR = Field("g", lambda t, locale: locale.week_of(t)[0])
WEEK = Field("w", lambda t, locale: locale.week_of(t)[1], range(1, 54))
_ISO_YEAR = Field("G", lambda t, _: t.isocalendar().year)
ISO_WEEK = Field("W", lambda t, _: t.isocalendar().week, range(1, 54))
_ISO_WEEKDAY = Field("E", lambda t, _: t.isoweekday(), range(1, 8))
_SINCE_SUNDAY = Field("d", lambda t, _: t.isoweekday() % 7, range(7))
_INTO_WEEK = Field("e", lambda t, locale: (t.weekday() - locale.first_weekday) % 7, range(7))
_ERA = Field("N", lambda t, _: 1, [1])
_TIME_OF_DAY = Field("A", lambda t, _: t.hour * 60 + t.minute, range(0, 1440, 30))
_MILLISECOND = Field("S", lambda t, _: t.microsecond // 1000)
_OFFSET = Field("Z", lambda t, _: _offset_minutes(t))
UNIX_SECONDS = Field("X", lambda t, _: int(t.replace(microsecond=0).timestamp()))
UNIX_MILLIS = Field("x", lambda t, _: UNIX_SECONDS.of(t, ISO) * 1000 + t.microsecond // 1000)
_CLOCK = (
    Field("H", lambda t, _: t.hour, range(24)),
    Field("h", lambda t, _: t.hour % 12 or 12, range(1, 13)),
    Field("k", lambda t, _: t.hour or 24, range(1, 25)),
    Field("m", lambda t, _: t.minute, range(60)),
    Field("s", lambda t, _: t.second, range(60)),
)

YEARS = (YEAR, WEEK_YEAR, _ISO_YEAR)
DAYS_OF_WEEK = (_ISO_WEEKDAY, _SINCE_SUNDAY, _INTO_WEEK)
_WITH_ORDINAL = (QUARTER, MONTH, WEEK, ISO_WEEK, DAY, DAY_OF_YEAR, _SINCE_SUNDAY)
_WITH_PADDING = (MONTH, WEEK, ISO_WEEK, DAY, *_CLOCK)
CALENDAR = {*YEARS, *DAYS_OF_WEEK, *_WITH_ORDINAL}


class Token(NamedTuple):
    """A field, and how to write and read it. Without `regex`, its spellings are looked up."""

    field: Field
    spell: Callable[[int, Locale], str]
    regex: str = ""
    read: Callable[[str], int] = int
    name: str = ""  # of a token that stands for a month's or day's name


def full_year(digits: str) -> int:
    """The year that two digits stand for."""
    return int(digits) + (1900 if int(digits) > 68 else 2000)


def _number(field: Field, width: int = 1, regex: str = "") -> Token:
    return Token(field, lambda n, _: f"{n:0{width}}", regex)


def _ordinal(field: Field, regex: str = "") -> Token:
    def spell(n: int, locale: Locale) -> str:
        return ordinal(locale.name, n, field.symbol)

    return Token(field, spell, regex, lambda text: int(re.sub(r"\D", "", text)))


def name_token(token: str, pattern: str = "") -> Token:
    """The token for a month's or day's name, in the grammatical case that a pattern asks for."""
    field = MONTH if token[0] == "M" else _ISO_WEEKDAY
    return Token(field, lambda n, locale: names_of(locale.name, token, pattern)[n - 1], name=token)


def _two_digit_year(field: Field) -> Token:
    return Token(field, lambda n, _: f"{n % 100:02}", r"\d\d", full_year)


def _fraction(digits: int) -> Token:
    """A fraction of a second. Moment keeps milliseconds, and pads finer ones with zeros."""
    return Token(_MILLISECOND, lambda n, _: f"{n:03}000000"[:digits], rf"\d{{{digits}}}")


def _offset(colon: str) -> Token:
    """An offset from UTC. It is read as 0, since the day is taken as written."""

    def spell(minutes: int, _: Locale) -> str:
        return f"{'-' if minutes < 0 else '+'}{abs(minutes) // 60:02}{colon}{abs(minutes) % 60:02}"

    return Token(_OFFSET, spell, r"z|[+-]\d\d:?\d\d", lambda _: 0)


def _offset_minutes(when: datetime) -> int:
    zoned = when if when.tzinfo else when.astimezone()
    return (zoned.utcoffset() or timedelta()) // timedelta(minutes=1)


TOKENS: dict[str, Token] = {
    **{field.symbol: _number(field) for field in (*_WITH_ORDINAL, *DAYS_OF_WEEK, *_CLOCK)},
    **{field.symbol + "o": _ordinal(field) for field in _WITH_ORDINAL},
    **{field.symbol * 2: _number(field, 2) for field in _WITH_PADDING},
    **{field.symbol * 2: _two_digit_year(field) for field in YEARS},
    **{field.symbol * n: _number(field, n, rf"\d{{{n}}}") for field in YEARS for n in (4, 5)},
    "Y": _number(YEAR, 4, r"\d{4}"),
    "YYYYYY": Token(YEAR, lambda n, _: f"{n:+07}", r"\+\d{6}"),
    **{"y" * width: _number(YEAR, width, rf"\d{{{width},4}}") for width in range(1, 5)},
    "yo": _ordinal(YEAR, r"\d{1,4}(?:st|nd|rd|th|ste|de|er|e|\.|º)?"),
    **dict.fromkeys(["N", "NN", "NNN", "NNNNN"], Token(_ERA, lambda *_: "AD")),
    "NNNN": Token(_ERA, lambda *_: "Anno Domini"),
    **{token: name_token(token) for token in NAME_TOKENS},
    "DDDD": _number(DAY_OF_YEAR, 3),
    "A": Token(_TIME_OF_DAY, lambda n, locale: part_of_day(locale.name, n, "A")),
    "a": Token(_TIME_OF_DAY, lambda n, locale: part_of_day(locale.name, n, "a")),
    **{"S" * digits: _fraction(digits) for digits in range(1, 10)},
    "Z": _offset(":"),
    "ZZ": _offset(""),
    # Zone names are blank in local time without Moment Timezone, which Obsidian does not load.
    **dict.fromkeys(["z", "zz"], Token(_ERA, lambda *_: "")),
    "X": _number(UNIX_SECONDS, regex=r"-?\d{1,12}"),
    "x": _number(UNIX_MILLIS, regex=r"-?\d{1,15}"),
}
