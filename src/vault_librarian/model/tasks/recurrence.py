"""The next day of a rule such as `every 2 weeks on Friday`, as the Tasks plugin finds it."""

from calendar import monthrange
from collections import defaultdict, deque
from collections.abc import Iterator
from datetime import date, datetime, time
from typing import Any

from dateutil import rrule
from dateutil.relativedelta import relativedelta

from ...patterns import regex
from ...periods.dates import MONTHS, leading_date
from ...periods.locales import WEEKDAYS

_MONTHS = MONTHS.split()
_UNITS = {
    "minute": rrule.MINUTELY,
    "hour": rrule.HOURLY,
    "day": rrule.DAILY,
    "week": rrule.WEEKLY,
    "month": rrule.MONTHLY,
    "year": rrule.YEARLY,
}
_ORDINALS = {"first": 1, "second": 2, "third": 3}
_SPELLINGS = {
    **{name[:cut]: name for name in WEEKDAYS for cut in (2, 3, None)},
    **{name[:cut]: name for name in _MONTHS for cut in (3, None)},
    **{unit + ending: unit for unit in (*_UNITS, "weekday") for ending in ("", "s")},
    **{word: word for word in ("every", "on", "the", "last", ",", *_ORDINALS)},
    "tues": "tuesday",
    "thur": "thursday",
    "sept": "september",
    "in": "on",
    "and": ",",
    "or": ",",
}
_WORD = regex(
    rf" *([1-9]\d{{0,3}}(?:st|nd|rd|th)?|{'|'.join(sorted(_SPELLINGS, key=len, reverse=True))})"
)
_LIMIT = regex(r" (?:un)?til (?P<until>.*)| for (?P<count>[1-9]\d{0,3})")


def next_day(rule: str, reference: date | None, today: date) -> date | None:
    """The day of the occurrence after `reference`, or None if the series ends.

    Raises ValueError if the text is no rule, or no day fits it.
    """
    text = (typed := rule.lower()).removesuffix(" when done")
    start = datetime.combine(reference if reference and text == typed else today, time())
    frequency, interval, by = _Rule(text).read()
    following: datetime | None
    try:
        if frequency in (rrule.MONTHLY, rrule.YEARLY) and not by:  # a short month is not skipped
            following = start + relativedelta(months=interval * (12, 1)[frequency])
        else:
            days = rrule.rrule(frequency, start, interval, rrule.MO, **by)
            following = days.after(datetime.combine(start, time.max))
    except (IndexError, OverflowError) as error:
        raise ValueError(rule) from error
    if following is None:
        raise ValueError(rule)
    return following.date() if _is_within_limit(text, following.date()) else None


def _is_within_limit(rule: str, day: date) -> bool:
    """Whether a rule reaches a day. The plugin counts no occurrences, but for the one at hand."""
    if not (limit := _LIMIT.search(rule)):
        return True
    if limit["count"]:
        return limit["count"] != "1"
    if not (last := leading_date(limit["until"])):
        raise ValueError(rule)
    return day <= last[0]


class _Rule:
    """The words of a rule. As in the plugin, it ends at the first that does not belong."""

    def __init__(self, text: str) -> None:
        self.words = deque(_words(text))
        self.by: dict[str, Any] = defaultdict(list)

    def read(self) -> tuple[Any, int, dict[str, Any]]:
        """The frequency, the interval and the other arguments of an `rrule`."""
        if not self._take("every"):
            raise ValueError("no rule")
        interval = self._number() or 1
        if self._take("weekday"):
            return rrule.WEEKLY, interval, {"byweekday": range(5)}
        if unit := self._take(*_UNITS):
            frequency = _UNITS[unit]
            if unit in ("week", "month", "year"):
                self._days()
        elif weekdays := self._list(*WEEKDAYS):
            frequency, self.by["byweekday"] = rrule.WEEKLY, weekdays
            self._days()
        elif months := self._list(*_MONTHS):
            frequency, self.by["bymonth"] = rrule.YEARLY, [month + 1 for month in months]
            self._days()
        else:
            raise ValueError("no period")
        longest = max(monthrange(2000, month)[1] for month in self.by.get("bymonth", [1]))
        if min(map(abs, self.by.get("bymonthday", [1]))) > longest:
            raise ValueError("no such day")  # which `rrule` would seek for 8,000 years
        return frequency, interval, self.by

    def _days(self) -> None:
        """Read what may follow a period, such as `on the 1st and last Friday in March`."""
        is_listed = any([self._take("on"), self._take("the")])
        while is_listed and self._day():
            is_listed = bool(self._take(",", "on", "the"))

    def _day(self) -> bool:
        nth = self._ordinal()
        if name := self._take(*WEEKDAYS):
            self.by["byweekday"].append(rrule.weekday(WEEKDAYS.index(name), nth))
        elif nth:
            self.by["bymonthday"].append(nth)
            self._take("day")
        elif self._take("weekday"):
            self.by["byweekday"] += range(5)
        elif name := self._take(*_MONTHS):
            self.by["bymonth"].append(_MONTHS.index(name) + 1)
        elif self._take("week"):
            while number := self._number():
                self.by["byweekno"].append(number)
                self._take(",")
        else:
            return False
        return True

    def _list(self, *names: str) -> list[int]:
        """The places among `names` of those that come next, with commas between."""
        found = []
        while name := self._take(*names):
            found.append(names.index(name))
            if not self._take(","):
                return found
        if found:
            raise ValueError("a list is cut short")
        return found

    def _ordinal(self) -> int | None:
        if self._take("last"):
            return -1
        word = self.words[0] if self.words else ""
        if not (word in _ORDINALS or (word[:1].isdigit() and not word.isdigit())):
            return None
        number = _ORDINALS.get(self.words.popleft()) or int(word[:-2])
        return -number if self._take("last") else number

    def _number(self) -> int | None:
        return int(self.words.popleft()) if self.words and self.words[0].isdigit() else None

    def _take(self, *wanted: str) -> str | None:
        return self.words.popleft() if self.words and self.words[0] in wanted else None


def _words(text: str) -> Iterator[str]:
    at, last = 0, ""
    while found := _WORD.match(text, at):
        at, word = found.end(), _SPELLINGS.get(found[1], found[1])
        if word != "," or last != ",":
            yield (last := word)
