"""Dates as people type them. Forms that could mean two days, such as 03/04/2026, are not dates."""

import re
from datetime import date

from ..patterns import regex
from .locales import WEEKDAYS

MONTHS = "january february march april may june july august september october november december"
_MONTH_NUMBERS = {
    spelling: number
    for number, name in enumerate(MONTHS.split(), 1)
    for spelling in (name, name[:3], name[:4])
}
_DATE = regex(
    rf"(?:(?:{'|'.join(day[:3] for day in WEEKDAYS)})[a-z]*,? )?(?:"
    r"(?P<y1>\d{4})[-/.年](?P<m1>\d\d?)[-/.月](?P<d1>\d\d?)日?"  # 2026-03-14
    r"|(?P<d2>\d\d?)(?:st|nd|rd|th|\.)?[ -](?P<m2>[a-z]{3,9})\.?,?[ -](?P<y2>\d{4})"  # 14 Mar 2026
    r"|(?P<m3>[a-z]{3,9})\.? (?P<d3>\d\d?)(?:st|nd|rd|th)?,? (?P<y3>\d{4})"  # March 14, 2026
    r"|(?P<d4>\d\d?)\.(?P<m4>\d\d?)\.(?P<y4>\d{4})"  # 14.3.2026
    r")(?!\d)",
    re.IGNORECASE | re.ASCII,
)


def leading_date(text: str) -> tuple[date, str] | None:
    """The date that `text` starts with, and the rest of it."""
    found = _DATE.match(text)
    if not found:
        return None
    parts = {name[0]: value for name, value in found.groupdict().items() if value}
    try:
        month = _MONTH_NUMBERS.get(parts["m"].lower()) or int(parts["m"])
        return date(int(parts["y"]), month, int(parts["d"])), text[found.end() :]
    except ValueError:
        return None


def without_date(text: str) -> str:
    """A text less any date that it starts with, as in `2026-03-14: Use Rust`."""
    return dated[1].lstrip(":-–— ") if (dated := leading_date(text)) else text
