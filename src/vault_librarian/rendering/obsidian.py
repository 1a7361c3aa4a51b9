"""The tags of Obsidian's own templates and its date plugins, such as `{{date+1d:YYYY-MM-DD}}`."""

import re
from datetime import date, datetime, timedelta

from ..patterns import regex
from ..periods.locales import WEEKDAYS, Locale
from ..periods.moment import format_moment
from ..vault.files import Vault

TAG = regex(
    rf"\{{\{{\s*(?P<name>title|date|time|yesterday|tomorrow|{'|'.join(WEEKDAYS)})\s*+"
    r"(?:(?P<count>[+-]\d{1,3})(?P<unit>[yqmwdhs]))?\s*+(?::(?P<format>.{1,200}?))?\}\}",
    re.IGNORECASE,
)
_UNITS = {"y": "years", "w": "weeks", "d": "days", "h": "hours", "m": "minutes", "s": "seconds"}
_MONTHS_IN = {"M": 1, "q": 3, "Q": 3}
_NEAR_DAYS = {"yesterday": -1, "tomorrow": 1}


def expand_tags(text: str, vault: Vault, locale: Locale, day: date, title: str) -> str:
    """A text with each tag replaced by what it stands for in the note of a day."""
    return TAG.sub(lambda tag: _value(vault, locale, day, title, tag), text)


def _value(vault: Vault, locale: Locale, day: date, title: str, tag: re.Match[str]) -> str:
    name, periods = tag["name"].lower(), vault.periods
    if name == "title":
        return title
    if name in WEEKDAYS:
        first = periods.weeks.week_start(day)
        day = first + timedelta((WEEKDAYS.index(name) - first.weekday()) % 7)
    day += timedelta(_NEAR_DAYS.get(name, 0))
    moment = datetime.combine(day, periods.now().timetz())
    if unit := tag["unit"]:
        import pendulum

        step = "months" if unit in _MONTHS_IN else _UNITS[unit.lower()]
        count = int(tag["count"]) * _MONTHS_IN.get(unit, 1)
        moment = pendulum.instance(moment).add(**{step: count})
    usual = "HH:mm" if name == "time" else "YYYY-MM-DD"
    if name in _NEAR_DAYS:
        usual = vault.settings.daily_format
    return format_moment(moment, (tag["format"] or usual).strip(), locale)
