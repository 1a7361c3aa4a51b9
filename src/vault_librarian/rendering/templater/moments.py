"""Moment.js's dates, with the arithmetic that templates use. They serve for `Date` too."""

import math
from calendar import isleap, monthrange
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import Any

from ...patterns import regex
from ...periods.locales import ISO, Locale
from ...periods.moment import format_moment
from .reading import parse_leniently
from .values import Instance, UnknownError, to_int, to_number, to_text

_MAX_FORMAT = 500  # characters
_MONTHS_IN = {"year": 12, "quarter": 3, "month": 1}
_SECONDS_IN = {"week": 604_800, "day": 86_400, "hour": 3600, "minute": 60, "second": 1}
_SECONDS_IN |= {"isoweek": _SECONDS_IN["week"]}
_SHORT = {"y": "year", "Q": "quarter", "M": "month", "w": "week", "W": "isoweek", "d": "day"}
_SHORT |= {"D": "date", "h": "hour", "m": "minute", "s": "second"}
# What can be read and set: its token in a format, what Moment adds to that, and its unit.
_FIELDS = {
    "year": ("YYYY", 0, "year"),
    "weekyear": ("gggg", 0, ""),
    "isoweekyear": ("GGGG", 0, ""),
    "quarter": ("Q", 0, "quarter"),
    "month": ("M", -1, "month"),
    "week": ("w", 0, "week"),
    "isoweek": ("W", 0, "week"),
    "dayofyear": ("DDD", 0, "day"),
    "date": ("D", 0, "day"),
    "day": ("d", 0, "day"),
    "weekday": ("e", 0, "day"),
    "isoweekday": ("E", 0, "day"),
    "hour": ("H", 0, "hour"),
    "minute": ("m", 0, "minute"),
    "second": ("s", 0, "second"),
}
_OF_DATE = regex(r"[gs]et(?:UTC)?(?:Full)?(Year|Month|Date|Day|Hours|Minutes|Seconds)")
_PERIOD = regex(r"([+-]?)P" + "".join(rf"(?:([+-]?\d{{1,9}}){unit})?" for unit in "YMWD"))


@dataclass
class Clock:
    """The time that counts as now, and the language that dates are written in."""

    now: datetime
    locale: Locale
    title: str
    start: datetime  # of the day or week that the title names

    def moment(self, value: Any = None, pattern: Any = None, *more: Any) -> "Moment":
        """`moment(value, format, language, strict)`. The note's name always gives its own day."""
        if isinstance(value, Moment):
            return replace(value)
        language = next((one for one in more if isinstance(one, str)), None)
        locale = Locale.named(language) if language else self.locale
        if value is None:
            return Moment(self.now, locale, self)
        if isinstance(value, float):
            return Moment(datetime.fromtimestamp(value / 1000, self.now.tzinfo), locale, self)
        if not isinstance(value, str) or len(value) > _MAX_FORMAT:
            raise UnknownError
        is_strict = any(one is True for one in (pattern, *more))
        for one in pattern[:20] if isinstance(pattern, list) else [pattern]:
            one = _format(one) if isinstance(one, str) else None
            when = parse_leniently(value, one, locale, self.now.date())
            if when and not (is_strict and one and format_moment(when, one, locale) != value):
                return Moment(when.replace(tzinfo=self.now.tzinfo), locale, self)
        return Moment(self.start if value == self.title and not is_strict else None, locale, self)

    def date(self, *parts: Any) -> "Moment":
        """`new Date(…)`."""
        if len(parts) < 2:
            return self.moment(*parts)
        made = self.moment().start_of("year")
        for name, part in zip(("year", "month", "date", "hour", "minute"), parts, strict=False):
            made.field(name, part)
        return made

    def use_language(self, name: Any) -> None:
        self.locale = Locale.named(to_text(name))


@dataclass(eq=False)
class Moment(Instance):
    """A time, which its methods change in place as Moment's do. An invalid one has no `time`."""

    time: datetime | None
    locale: Locale
    clock: Clock

    @property
    def when(self) -> datetime:
        if self.time is None:
            raise UnknownError
        return self.time

    def member(self, name: str) -> Any:
        if name in _METHODS:
            return partial(_METHODS[name], self)
        of_date = _OF_DATE.fullmatch(name)
        if _unit(name := of_date[1] if of_date else name) not in _FIELDS:
            raise UnknownError
        return partial(self.field, name)

    def as_text(self) -> str:
        return format_moment(self.when, "ddd MMM DD YYYY HH:mm:ss [GMT]ZZ", ISO)

    def as_number(self) -> float:
        return float(int(self.when.timestamp() * 1000))

    def format(self, pattern: Any = None) -> str:
        return format_moment(self.when, _format(pattern or "YYYY-MM-DDTHH:mm:ssZ"), self.locale)

    def field(self, name: Any, new: Any = None) -> Any:
        """Read or set a field. As in Moment, day 8 of one week is in the next."""
        token, shift, unit = _FIELDS[_unit(name)]
        old = int(format_moment(self.when, token, self.locale)) + shift
        if isinstance(new, str) and new.isalpha():  # a weekday's or a month's name
            new = self.clock.moment(new, "MMMM" if unit == "month" else "dddd").field(name)
        return float(old) if new is None else self.add(float(to_int(new) - old), unit)

    def add(self, count: Any, unit: Any = None, *, sign: int = 1) -> "Moment":
        """Add a count of some unit, several as in `{days: 1}`, or a period such as `P-1M`."""
        if isinstance(count, str) and count.isalpha() and unit is not None:
            count, unit = unit, count  # the order of Moment's early versions
        amounts = {_unit(name): number for name, number in _amounts(count, unit).items()}
        for name in sorted(amounts, key=lambda name: name not in _MONTHS_IN):
            when, number = self.when, sign * to_number(amounts[name])
            if math.isnan(number):  # which Moment passes over
                continue
            if name in _MONTHS_IN:
                year, month = divmod(_months(when) + round(number * _MONTHS_IN[name]), 12)
                day = min(when.day, monthrange(year, month + 1)[1])
                self.time = when.replace(year=year, month=month + 1, day=day)
            else:
                self.time = when + timedelta(seconds=number * _SECONDS_IN[name])
        return self

    def start_of(self, name: Any) -> "Moment":
        when, unit = self.when.replace(microsecond=0), _span(name)
        since_midnight = when.hour * 3600 + when.minute * 60 + when.second
        when -= timedelta(seconds=since_midnight % _SECONDS_IN.get(unit, 86_400))
        if unit in _MONTHS_IN:
            when = when.replace(month=when.month - (when.month - 1) % _MONTHS_IN[unit], day=1)
        elif _SECONDS_IN[unit] > 86_400:
            first = ISO if unit == "isoweek" else self.locale
            when -= timedelta((when.weekday() - first.first_weekday) % 7)
        self.time = when
        return self

    def end_of(self, name: Any) -> "Moment":
        return self.start_of(name).add(1.0, _span(name)).add(-0.001, "second")

    def diff(self, since: Any, name: Any = None, is_exact: Any = False) -> float:
        """The time from another moment to this one, in whole units unless `is_exact`."""
        other = self.clock.moment(since)
        if name is None:
            return self.as_number() - other.as_number()
        if (unit := _unit(name)) not in _MONTHS_IN:
            count = (self.when - other.when).total_seconds() / _SECONDS_IN[unit]
            return count if is_exact else float(int(count))
        if is_exact:
            raise UnknownError
        months = _months(self.when) - _months(other.when)
        reached = other.add(float(months), "month").when
        months += (months < 0 and reached < self.when) - (months > 0 and reached > self.when)
        return float(int(months / _MONTHS_IN[unit]))

    def is_ordered(self, other: Any = None, unit: Any = None, *, signs: tuple[int, ...]) -> bool:
        """Whether this is before (-1), the same as (0) or after (1) another, to some unit."""
        pair = replace(self), replace(self.clock.moment(other), locale=self.locale)
        one, two = (each.start_of(unit).when if unit else each.when for each in pair)
        return (one > two) - (one < two) in signs

    def set_locale(self, name: Any) -> "Moment":
        self.locale = Locale.named(to_text(name))
        return self


def _format(pattern: Any) -> str:
    if not isinstance(pattern, str) or len(pattern) > _MAX_FORMAT:
        raise UnknownError
    return pattern


def _unit(name: Any) -> str:
    return _SHORT.get(name) or to_text(name).lower().removesuffix("s")


def _span(name: Any) -> str:
    """A unit as a length of time, for which `date` means a day."""
    return _unit(name).replace("date", "day")


def _months(when: datetime) -> int:
    return when.year * 12 + when.month - 1


def _amounts(count: Any, unit: Any) -> dict[Any, Any]:
    if unit is not None:
        return {unit: count}
    if isinstance(count, dict):
        return count
    if isinstance(count, str) and (period := _PERIOD.fullmatch(count)):
        sign, *numbers = period.groups("0")
        return {x: int(n) * int(f"{sign}1") for x, n in zip("yMwd", numbers, strict=True)}
    return {"second": to_number(count) / 1000}


_METHODS: dict[str, Callable[..., Any]] = {
    "add": Moment.add,
    "subtract": partial(Moment.add, sign=-1),
    "clone": lambda moment: replace(moment),
    "toDate": lambda moment: replace(moment),
    "daysInMonth": lambda moment: monthrange(moment.when.year, moment.when.month)[1],
    "diff": Moment.diff,
    "endOf": Moment.end_of,
    "startOf": Moment.start_of,
    "format": Moment.format,
    "get": Moment.field,
    "set": Moment.field,
    "isAfter": partial(Moment.is_ordered, signs=(1,)),
    "isBefore": partial(Moment.is_ordered, signs=(-1,)),
    "isSame": partial(Moment.is_ordered, signs=(0,)),
    "isSameOrAfter": partial(Moment.is_ordered, signs=(0, 1)),
    "isSameOrBefore": partial(Moment.is_ordered, signs=(-1, 0)),
    "isBetween": lambda moment, first, last, unit=None, ends="()": (
        moment.is_ordered(first, unit, signs=(0, 1) if ends[0] == "[" else (1,))
        and moment.is_ordered(last, unit, signs=(-1, 0) if ends[1] == "]" else (-1,))
    ),
    "isoWeeksInYear": lambda moment: moment.when.replace(month=12, day=28).isocalendar().week,
    "isLeapYear": lambda moment: isleap(moment.when.year),
    "isValid": lambda moment: moment.time is not None,
    "local": lambda moment: moment,
    "locale": Moment.set_locale,
    "toISOString": lambda one: format_moment(
        one.when.astimezone(UTC), "Y-MM-DDTHH:mm:ss.SSS[Z]", ISO
    ),
    "toString": Moment.as_text,
    "unix": lambda moment: moment.as_number() // 1000,
    "getTime": Moment.as_number,
    "valueOf": Moment.as_number,
}
