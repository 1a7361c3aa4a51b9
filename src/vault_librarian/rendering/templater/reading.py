"""Reads a date as `moment(text, format)` does.

Unlike `periods.moment.parse_moment`, which tells a daily note from other notes, this is forgiving:
each token takes the next thing that fits it, and what is missing comes from the clock.
"""

import re
from datetime import date, datetime, time, timedelta

from ...patterns import regex
from ...periods.dates import leading_date
from ...periods.fields import full_year
from ...periods.locales import ISO, Locale
from ...periods.moment import spelt_out
from ...periods.names import NAME_TOKENS, forms_of

_TOKEN = regex(r"\[[^\[\]]*+\]|Do|([YGgMDdWwHhms])\1{0,3}|.", re.DOTALL)
_DIGITS = dict.fromkeys("YGg", 4) | dict.fromkeys("MDWwHhkmsEed", 2) | {"Q": 1, "DDD": 3}
_ISO_TIME = r"[T ]\d\d(?::\d\d(?::\d\d(?:\.\d+)?)?)?(?:Z|[+-][\d:]+)?"
_ISO_FORMATS = {
    rf"\d{{4}}-\d\d-\d\d(?:{_ISO_TIME})?": "YYYY-MM-DD HH:mm:ss",
    r"\d{4}-?W\d\d(?:-?\d)?": "GGGGWWE",
    r"\d{4}(?:-\d\d)?|\d{8}": "YYYYMMDD",
}


def parse_leniently(text: str, pattern: str | None, locale: Locale, today: date) -> datetime | None:
    """The time that a text names, or None."""
    if not pattern:
        pattern = next((one for iso, one in _ISO_FORMATS.items() if re.fullmatch(iso, text)), None)
    if not pattern:
        found = leading_date(text)
        return datetime.combine(found[0], time()) if found else None
    if not (fields := _fields(text, spelt_out(pattern, locale), locale)):
        return None
    try:
        day = _day(fields, locale, today)
        hour = fields.get("H", fields.get("h", 0))
        hour = hour % 12 + 12 * fields["A"] if "A" in fields else hour
        when = datetime.combine(day, time(hour, fields.get("m", 0), fields.get("s", 0)))
    except (ValueError, OverflowError):
        return None
    return when if fields.get("d", day.isoweekday()) % 7 == day.isoweekday() % 7 else None


def _fields(text: str, pattern: str, locale: Locale) -> dict[str, int]:
    """The number that each token finds, by the token's letter."""
    fields = {}
    for token in (found[0] for found in _TOKEN.finditer(pattern)):
        field = "DDD" if token.startswith("DDD") else token[0].replace("a", "A")
        digits = 2 if token in ("YY", "GG", "gg") else _DIGITS.get(field)
        if names := _names(token, locale):
            wanted = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
        else:
            wanted = rf"\d{{1,{digits}}}" if digits else re.escape(token.strip("[]"))
        if found := re.search(wanted, text, re.IGNORECASE):
            text = text[found.end() :]
            if names:
                fields[field] = names[found[0].lower()]
            elif digits:
                is_short_year = field in "YGg" and len(found[0]) == 2
                fields[field] = full_year(found[0]) if is_short_year else int(found[0])
    return fields


def _names(token: str, locale: Locale) -> dict[str, int]:
    """The words that a token such as `MMM` may be, short or long, each with its number."""
    if token in ("a", "A"):
        return {"am": 0, "pm": 1}
    alike = [one for one in NAME_TOKENS if token in NAME_TOKENS and one[0] == token[0]]
    forms = (form for one in alike for form in forms_of(locale.name, one))
    return {name.lower(): number for form in forms for number, name in enumerate(form, 1)}


def _day(fields: dict[str, int], locale: Locale, today: date) -> date:
    year = fields.get("Y", today.year)
    if "DDD" in fields:
        return date(year, 1, 1) + timedelta(fields["DDD"] - 1)
    if fields.keys() & set("MDQ") or not fields.keys() & set("GWEgwed"):
        month = fields.get("M", 3 * fields["Q"] - 2 if "Q" in fields else None)
        if month is None and "Y" not in fields:
            return today.replace(day=fields.get("D", today.day))
        return date(year, 1 if month is None else month, fields.get("D", 1))
    if fields.keys() & set("GWE"):
        year = fields.get("G", fields.get("Y", ISO.week_of(today)[0]))
        return date.fromisocalendar(year, fields.get("W", 1), fields.get("E", 1))
    year, week = locale.week_of(today)
    start = locale.start_of_week(fields.get("g", fields.get("Y", year)), fields.get("w", week))
    into_week = (fields["d"] - start.isoweekday()) % 7 if "d" in fields else fields.get("e", 0)
    return start + timedelta(into_week)
