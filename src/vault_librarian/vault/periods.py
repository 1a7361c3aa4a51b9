"""Days and weeks: which one it is, and which note stands for it."""

import posixpath
import re
from contextlib import suppress
from datetime import date, datetime, timedelta
from typing import NamedTuple

from .. import user
from ..errors import InputError, SettingsError
from ..patterns import regex
from ..periods.dates import leading_date
from ..periods.languages import read_date
from ..periods.locales import ISO, Locale
from ..periods.moment import counts_iso_weeks, dated_tail, format_moment, parse_moment
from .privacy import is_within
from .settings import SUMMARY_FORMAT, Settings
from .values import zone_named

_EARLIEST, _LATEST = 2 * 86_400, 2**34  # as timestamps: 1970 and 2514
_NEAR_DAYS = {"yesterday": -1, "today": 0, "tomorrow": 1}
# A conversation's name starts with a date, as a day's may, and ends with its key.
CONVERSATION_KEY = regex(r"\(([0-9a-f]{10})\)\.md\Z")
_ISO_DATE = regex(r"(?<!\d)\d{4}-\d\d-\d\d(?!\d)")


class Week(NamedTuple):
    start: date
    label: str  # such as 2026-W53

    @property
    def end(self) -> date:
        return self.start + timedelta(6)


def is_in_calendar(day: date) -> bool:
    """Whether a date can be a real day. Those near the year 1 or 9999 stand for never."""
    return 1000 < day.year < 9000


class Periods:
    """A vault's calendar: its clock, its weeks, and the paths of daily and weekly notes."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.zone = zone_named(settings.timezone) if settings.timezone else None
        is_default = settings.weekly_format == SUMMARY_FORMAT  # which Obsidian does not count
        try:
            name = settings.week_locale or ("" if is_default else settings.language) or "en"
            locale = Locale.named(name, settings.week_start)
        except ValueError as error:
            raise SettingsError(f"The Calendar plugin has an {error}. Set week_locale.") from error
        self.locale = locale.speaking(settings.language or locale.name, settings.zero)
        is_chosen = bool(settings.week_locale or settings.week_start)
        is_iso = counts_iso_weeks(settings.weekly_format) or (is_default and not is_chosen)
        zero = "0" if is_default else settings.zero
        self.weeks = (ISO if is_iso else locale).speaking(self.locale.name, zero)

    def now(self) -> datetime:
        return user.now(self.zone)

    def today(self) -> date:
        return (self.now() - self.settings.day_starts).date()

    def day_at(self, timestamp: float) -> date:
        """The day of a file's time, clamped: archives hold any time, and Windows refuses some."""
        timestamp = min(max(timestamp, _EARLIEST), _LATEST)
        return (datetime.fromtimestamp(timestamp, self.zone) - self.settings.day_starts).date()

    def day_by_clock(self, time: str) -> date | None:
        """The day that an ISO time on the vault's clock belongs to, if it is a real one."""
        with suppress(ValueError, OverflowError):
            return (datetime.fromisoformat(time) - self.settings.day_starts).date()
        return None

    def week(self, day: date) -> Week:
        year, number = self.weeks.week_of(day)
        return Week(self.weeks.week_start(day), f"{year}-W{number:02}")

    def parse_day(self, text: str | date) -> date:
        if isinstance(text, date):
            return date(text.year, text.month, text.day)
        word = text.strip().lower()
        if word in _NEAR_DAYS:
            return self.today() + timedelta(_NEAR_DAYS[word])
        if (found := leading_date(word)) and is_in_calendar(found[0]):
            return found[0]
        raise InputError(f"{text[:60]!r} is not a date. Write it as YYYY-MM-DD.")

    def parse_week(self, text: str) -> Week:
        word = text.strip().lower().removesuffix(" week")
        if word in ("last", "this"):
            return self.week(self.today() - timedelta(7 if word == "last" else 0))
        try:
            if label := re.fullmatch(r"([1-8]\d{3})[- ]?w(\d\d?)(?:-summary)?", word):
                return self.week(self.weeks.start_of_week(int(label[1]), int(label[2])))
            return self.week(self.parse_day(word))
        except ValueError as error:
            raise InputError(f"{error}.") from error
        except InputError:
            raise InputError(
                f"{text[:60]!r} is not a week. Give one like 2026-W53, a date, this or last."
            ) from None

    def day_name(self, day: date) -> str:
        return format_moment(day, self.settings.daily_format, self.locale)

    def day_path(self, day: date) -> str:
        return posixpath.join(self.settings.daily_folder, f"{self.day_name(day)}.md")

    def week_path(self, week: Week) -> str:
        name = format_moment(week.start, self.settings.weekly_format, self.weeks)
        folder = self.settings.weekly_folder or self.settings.new_weeks_folder
        return posixpath.join(folder, f"{name}.md")

    @property
    def archive_folder(self) -> str:
        return posixpath.join(self.settings.daily_folder, "archive")

    def archive_path(self, path: str, day: date) -> str:
        """Where a daily note goes when it is archived."""
        name = dated_tail(path, self.settings.daily_format)
        return posixpath.join(
            self.archive_folder, "" if "/" in name else str(day.year), f"{name}.md"
        )

    def day_of(self, path: str) -> date | None:
        """The day whose note this is, anywhere below the daily folder. The name may say more."""
        day = None if CONVERSATION_KEY.search(path[-15:]) else self._date_in(path)
        return day if day and is_in_calendar(day) else None

    def is_day_alone(self, path: str) -> bool:
        """Whether a daily note's name is a date and no more, in any language or usual format."""
        pattern = self.settings.daily_format
        name = dated_tail(path, pattern)
        is_usual = (found := leading_date(name.rpartition("/")[2])) is not None and not found[1]
        return is_usual or bool(read_date(name, dated_tail(pattern, pattern), self.locale))

    def _date_in(self, path: str) -> date | None:
        folder, pattern = self.settings.daily_folder, self.settings.daily_format
        if folder and not is_within(path, (folder,)):
            return None
        name = dated_tail(path, pattern)
        pattern = dated_tail(pattern, pattern)
        if (read := read_date(name, pattern, self.locale, prefix=True)) or not folder:
            return read[0] if read else None
        for word in re.finditer(r"(?<=[ _(])\w", name):  # `Trip 05-01-2027`
            if day := parse_moment(name[word.start() :], pattern, self.locale, prefix=True):
                return day
        in_folder = path[len(folder) :]  # `2027-01-05/Standup`
        found = leading_date([name, *_ISO_DATE.findall(in_folder)][-1])
        return found[0] if found else None

    def week_of(self, path: str) -> Week | None:
        folder, pattern = self.settings.weekly_folder, self.settings.weekly_format
        if folder and not is_within(path, (folder,)):
            return None
        read = read_date(dated_tail(path, pattern), dated_tail(pattern, pattern), self.weeks)
        return self.week(read[0]) if read and is_in_calendar(read[0]) else None
