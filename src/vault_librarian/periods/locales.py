"""Where weeks start and how they are numbered, which Obsidian takes from its language."""

from datetime import date, timedelta
from functools import lru_cache
from typing import NamedTuple

from .names import locale_names, table_of

WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")

# Obsidian's names for languages that Moment calls something else, or lacks.
_ALIASES = {"cz": "cs", "kh": "km", "no": "nb"}
_ALIASES |= dict.fromkeys(["am", "nan", "or", "sa", "tt"], "en")


class Locale(NamedTuple):
    """A language and its way of counting weeks."""

    name: str  # Moment's for the language: `en`, `en-gb`, `zh-cn`
    first_weekday: int  # 0 is Monday, as in `date.weekday`
    week_one_holds: int = 4  # a day of January. Zero and below count back into December
    zero: str = "0"  # the first of the digits that it writes

    @property
    def language(self) -> str:
        return self.name.partition("-")[0]

    @classmethod
    @lru_cache(maxsize=64)
    def named(cls, name: str, week_start: str | None = None) -> "Locale":
        """The locale that Moment or Obsidian calls `name`, or `iso` for English with ISO weeks.

        As in Moment, a region without rules of its own follows its language. `week_start` is the
        Calendar plugin's setting: a weekday's English name, or `locale` for no change.
        """
        language, _, region = name.strip().lower().replace("_", "-").partition("-")
        if f"{language}-{region}" not in locale_names():
            language = _ALIASES.get(language, language)
        wanted = (f"{language}-{region}", language)
        known = [one for one in locale_names() if one.partition("-")[0] == language]
        if (language, region) == ("iso", ""):
            locale = ISO
        elif known:
            own = next((one for one in wanted if one in known), known[0])
            locale = cls(own, *table_of(own)["week"])
        else:
            raise ValueError(
                f"unknown locale {name!r}: use iso, or a language such as en, en-gb, de or zh-cn"
            )
        weekday = (week_start or "locale").strip().lower()
        if weekday == "locale":
            return locale
        if weekday not in WEEKDAYS:
            raise ValueError(
                f"unknown week start {week_start!r}: use locale, or a weekday such as monday"
            )
        # Moment states week 1 relative to the first weekday, counted from Sunday. Calendar changes
        # only the weekday, so the January day moves too: English from Monday holds January 2.
        first = WEEKDAYS.index(weekday)
        shift = (first + 1) % 7 - (locale.first_weekday + 1) % 7
        return cls(locale.name, first, locale.week_one_holds + shift)

    def speaking(self, name: str, zero: str = "0") -> "Locale":
        """The same weeks, in the words of the Moment locale `name`."""
        return self._replace(name=name, zero=zero)

    def week_start(self, day: date) -> date:
        """The first day of the week that holds `day`."""
        return day - timedelta((day.weekday() - self.first_weekday) % 7)

    def week_of(self, day: date) -> tuple[int, int]:
        """The week-year and week number of `day`."""
        ordinal = day.toordinal()
        year = day.year + 1
        while ordinal < (first := self._week_one(year)):
            year -= 1
        return year, (ordinal - first) // 7 + 1

    def start_of_week(self, year: int, number: int) -> date:
        """The first day of a numbered week. Raises ValueError if the year has no such week."""
        first = self._week_one(year)
        weeks = (self._week_one(year + 1) - first) // 7
        if not 1 <= number <= weeks:
            raise ValueError(f"{year} has no week {number}: its weeks run from 1 to {weeks}")
        return date.fromordinal(first + 7 * (number - 1))

    def _week_one(self, year: int) -> int:
        """The ordinal of week 1's first day; `date` itself cannot hold the years 0 and 10000."""
        past = year - 1
        held = 365 * past + past // 4 - past // 100 + past // 400 + self.week_one_holds
        return held - (held - 1 - self.first_weekday) % 7


ISO = Locale("en", 0, 4)
