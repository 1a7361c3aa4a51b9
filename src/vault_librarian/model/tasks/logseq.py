"""Logseq's tasks: blocks that start with a keyword, and have their dates on the lines below."""

import re
from datetime import date, datetime
from itertools import count

from ...markdown.text import Splice, line_end, splice
from ...patterns import regex
from ...periods.locales import WEEKDAYS
from ..kinds import Status
from .fields import own_end

KEYWORDS: dict[str, Status] = {
    **dict.fromkeys(("TODO", "DOING", "LATER", "NOW", "WAITING", "WAIT", "IN-PROGRESS"), "open"),
    "DONE": "done",
    "CANCELED": "cancelled",
    "CANCELLED": "cancelled",
}
KEYWORD = rf"(?:{'|'.join(KEYWORDS)})(?= )"
BOOKKEEPING = regex(  # the lines of a block that are not its words
    r"\n[ \t]*+(?:(?:SCHEDULED|DEADLINE): <|[\w-]++:: |:LOGBOOK:|CLOCK: \[|\* State \"|:END:).*"
)

_AT_REST = {"DOING": "TODO", "NOW": "LATER"}
_UNITS = {"h": "hours", "d": "days", "w": "weeks", "m": "months", "y": "years"}
_REPEATING = regex(
    r"(?:SCHEDULED|DEADLINE): <(?P<when>(?P<day>\d{4}-\d\d-\d\d) \w+"
    r"(?: (?P<hour>\d\d?):(?P<minute>\d\d))?)"
    r" (?P<kind>[.+]?\+)(?P<n>[1-9]\d{0,3})(?P<unit>[hdwmy])>"
)
_RUNNING = regex(r"(?m)CLOCK: \[(\d{4}-\d\d-\d\d) \w+ (\d\d:\d\d(?::\d\d)?)\]$")


def as_unticked(text: str) -> str:
    """The words of some blocks, less all that closing a task changes."""
    return re.sub(rf"(?<=- ){KEYWORD} ", "", BOOKKEEPING.sub("", text))


def deadline(day: date) -> str:
    return f"DEADLINE: <{_stamp(day)}>"


def closed(block: str, at: int, status: Status, now: datetime, day: date | None) -> tuple[str, str]:
    """A block whose keyword is `at`, once closed on a `day`, and the date on which it repeats.

    As in Logseq, a running clock stops, and a task that repeats stays open with later dates.
    """
    own, children = block[: own_end(block)], block[own_end(block) :]
    keyword = own[at:].partition(" ")[0]
    indent = "\n" + re.sub(r"\S", " ", own[:at])
    own = _RUNNING.sub(lambda clock: _stopped(clock, now), own)
    repeats = [_moved(one, now) for one in _REPEATING.finditer(own) if status == "done"]
    if repeats:
        state = f'{indent}* State "DONE" from "{keyword}" [{_stamp(now)} {now:%H:%M}]'
        end = re.search(r"\n[ \t]*:END:", own)
        log = state if end else f"{indent}:LOGBOOK:{state}{indent}:END:"
        place, new = end.start() if end else len(own), _AT_REST.get(keyword, keyword)
    else:
        log = f"{indent}completed:: {day}" if day else ""
        dates = re.compile(r"(?:\n[ \t]*(?:SCHEDULED|DEADLINE): .*)*").match(own, line_end(own, 0))
        place, new = dates.end() if dates else 0, "DONE" if status == "done" else "CANCELED"
    splices = [Splice(at, at + len(keyword), new), Splice(place, place, log), *repeats]
    return splice(own, splices) + children, min((one.text[:10] for one in repeats), default="")


def _moved(found: re.Match[str], now: datetime) -> Splice:
    """A date one step on (`+`), one step from now (`.+`), or as many as pass now (`++`)."""
    from dateutil.relativedelta import relativedelta

    hour, minute = int(found["hour"] or 0), int(found["minute"] or 0)
    start = datetime.fromisoformat(found["day"]).replace(hour=hour, minute=minute)
    step = relativedelta(**{_UNITS[found["unit"]]: int(found["n"])})  # type: ignore[arg-type]
    if found["kind"] == ".+":
        start = now if found["unit"] == "h" else datetime.combine(now, start.time())
    first = max((now - start) // (start + step - start) * 9 // 10, 1)
    later = (start + step * n for n in count(first if found["kind"] == "++" else 1))
    moment = next(one for one in later if found["kind"] != "++" or one > now)
    clock = f" {moment.hour:0{len(found['hour'])}}:{moment:%M}" if found["hour"] else ""
    return Splice(*found.span("when"), _stamp(moment) + clock)


def _stopped(clock: re.Match[str], now: datetime) -> str:
    seconds = max(int((now - datetime.fromisoformat(f"{clock[1]} {clock[2]}")).total_seconds()), 0)
    spent = f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}"
    return f"{clock[0]}--[{_stamp(now)} {now:%H:%M:%S}] =>  {spent}"


def _stamp(day: date) -> str:
    return f"{day:%Y-%m-%d} {WEEKDAYS[day.weekday()][:3].title()}"
