"""Reads each type of setting as people type it. A ValueError says what the value must be."""

import re
from collections.abc import Callable
from datetime import timedelta, tzinfo
from typing import Any

from ..errors import InputError
from ..model.headings import as_kind
from ..model.kinds import Kind
from ..periods.locales import Locale
from ..periods.moment import names_a_year


def whole_number(least: int, most: int) -> Callable[[Any], int]:
    def read(value: Any) -> int:
        digits = re.sub(r"[,_ ](?=\d{3}\b)", "", str(value).strip())
        if not digits.isdecimal() or not least <= int(digits) <= most:
            raise ValueError(f"must be a whole number from {least} to {most:,}, not {value!r}")
        return int(digits)

    return read


def days_or_off(value: Any) -> int | None:
    is_off = str(value).lower() in ("off", "false", "no", "never", "0")
    return None if is_off else whole_number(1, 100_000)(value)


def flag(value: Any) -> bool:
    word = str(value).lower()
    if word not in ("true", "yes", "on", "false", "no", "off"):
        raise ValueError(f"must be true or false, not {value!r}")
    return word in ("true", "yes", "on")


def timezone(value: Any) -> str:
    from zoneinfo import available_timezones

    name = _unquoted(value)
    try:
        return str(zone_named(name))
    except (KeyError, ValueError, OSError):
        for known in available_timezones():
            if known.lower() == name.lower().replace(" ", "_"):
                return known
    raise ValueError(f"must be a name such as Europe/Berlin, not {value!r}")


def zone_named(name: str) -> tzinfo:
    from zoneinfo import ZoneInfo  # slow to load, and most vaults go by the system's zone

    return ZoneInfo(name)


def time_of_day(value: Any) -> timedelta:
    time = re.fullmatch(r"([01]?\d|2[0-3])(?::([0-5]\d)(?::00)?)?", str(value).strip())
    if not time:
        raise ValueError(f'must be a time such as "04:00", not {value!r}')
    return timedelta(hours=int(time[1]), minutes=int(time[2] or 0))


def moment_format(value: Any) -> str:
    if not isinstance(value, str) or not names_a_year(value):
        raise ValueError(
            f'must be a Moment format with a year, such as "YYYY-MM-DD", not {value!r}'
        )
    if re.search("%[a-zA-Z]|^[^Hhk]*mm|MM[-._/]dd(?!d)", re.sub(r"\[.*?\]", "", value)):
        raise ValueError("must be in Moment's letters, with MM for the month and DD for the day")
    return _unquoted(value).removesuffix(".md")


def locale(value: Any) -> str:
    try:
        Locale.named(str(value))
    except ValueError:
        raise ValueError(f"must be iso or a locale such as en or de, not {value!r}") from None
    return str(value)


def any_folder(value: Any) -> str:
    if type(value) not in (str, int):
        raise ValueError("must name folders as plain text")
    parts = [part for part in re.split(r"[/\\]", _unquoted(value)) if part not in ("", ".")]
    if any(part.startswith(".") or re.search(r"[*?:]|\[\[", part) for part in parts):
        raise ValueError("must name folders by their path in the vault, with no wildcard or dot")
    return "/".join(parts)


def named_folder(value: Any) -> str:
    if not (folder := any_folder(value)):
        raise ValueError("must name a folder, not the vault's root")
    return folder


def folders(value: Any) -> tuple[str, ...]:
    if value in (None, ""):
        return ()
    if isinstance(value, str) and re.search("[,，、]", value):
        raise ValueError("has a comma, so it could be one folder or several. Write a list: [a, b]")
    return tuple(map(named_folder, value if isinstance(value, list) else [value]))


def headings(value: Any) -> tuple[tuple[Kind, str], ...]:
    """Each kind with a heading of the owner's. A list of `kind: heading` is read like a mapping,
    since Obsidian's property editor can edit only lists."""
    pairs = []
    for item in value if isinstance(value, list) else [value]:
        if isinstance(item, str) and ":" in item:
            item = dict([item.split(":", 1)])
        if not isinstance(item, dict):
            raise ValueError("must give each kind its headings, such as {decision: [Agreed]}")
        for word, given in item.items():
            try:
                kind = as_kind(str(word))
            except InputError as error:
                raise ValueError(f"has {word!r}, but a {str(error).rstrip('.')}") from None
            for heading in given if isinstance(given, list) else [given]:
                if not kind or type(heading) not in (str, int) or not str(heading).strip("# \n"):
                    raise ValueError(f"must give {word!r} headings as plain text")
                pairs.append((kind, " ".join(_unquoted(heading).lstrip("# ").split())))
    # `decision: Agreed, Settled` is one text to YAML, and most likely two headings to its owner.
    parts = [(kind, one) for kind, own in pairs if ", " in own for one in own.split(", ")]
    return (*pairs, *parts)


def _unquoted(value: Any) -> str:
    """A text without the curly quotes that phones type, which YAML does not know."""
    text = str(value).strip()
    return text[1:-1] if text[1:] and text[0] in "“„‘«" and text[-1] in "”“’»" else text
