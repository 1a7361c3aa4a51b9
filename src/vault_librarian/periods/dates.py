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
_MONTH = rf"(?:{'|'.join(_MONTH_NUMBERS)})\b"
_DATE = regex(
    rf"""(?:(?:{"|".join(day[:3] for day in WEEKDAYS)})[a-z]*,?[ ])?
    (?: (?P<y1>\d{{4}})[-/.年](?P<m1>\d\d?)[-/.月](?P<d1>\d\d?)日?
      | (?P<d2>\d\d?)(?:st|nd|rd|th|\.)?[ -](?P<m2>{_MONTH})\.?,?[ -](?P<y2>\d{{4}})
      | (?P<m3>{_MONTH})\.?[ ](?P<d3>\d\d?)(?:st|nd|rd|th)?,?[ ](?P<y3>\d{{4}})
      | (?P<d4>\d\d?)\.(?P<m4>\d\d?)\.(?P<y4>\d{{4}})
    )(?!\d)""",
    re.IGNORECASE | re.VERBOSE | re.ASCII,
)


def leading_date(text: str) -> tuple[date, str] | None:
    """The date that `text` starts with, and the rest of it."""
    found = _DATE.match(text)
    if not found:
        return None
    parts = {name[0]: value for name, value in found.groupdict().items() if value}
    month = _MONTH_NUMBERS.get(parts["m"].lower()) or int(parts["m"])
    try:
        return date(int(parts["y"]), month, int(parts["d"])), text[found.end() :]
    except ValueError:
        return None
