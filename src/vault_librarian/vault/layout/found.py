"""Settles a vault's layout: what its apps are set to, and where that leaves a doubt, its notes."""

import os
import re
from contextlib import suppress
from datetime import date
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any

from ...periods.languages import languages_of, read_date, zero_in
from ...periods.locales import ISO, Locale
from ...periods.moment import counts_iso_weeks, dated_tail, parse_moment
from .logseq import logseq_days, read_logseq_config
from .names import dated_names
from .obsidian import Fields, configurations, has_templater, hidden_names

DAILY_FOLDER, DAILY_FORMAT, WEEKLY_FOLDER = "daily", "YYYY-MM-DD", "weekly"

_RECENT = 15  # days that tell which layout is in use
_SUMMARISED = re.compile(rb"librarian:begin summary -->\s+(\d{4}-\d\d-\d\d) to ")
_MOST_BYTES = 200_000
_AGENT_DAYS = "memory"  # where OpenClaw, and agents like it, keep a log for each day


def read_layout(root: Path, own: Fields) -> Fields:
    """The fields of `Settings`: the `own` ones of `AGENTS.md`, over those that are found."""
    logseq, configs = read_logseq_config(root), configurations(root)
    options = [(config, days) for config in configs for days in config.days()]
    if not options:
        options = [(configs[0], _days_without_obsidian(root, logseq))]
    elif logseq is not None:
        options.append((configs[0], logseq_days(logseq)))
    config, days = options[_most_used(root, [days | own for _, days in options])]

    found = {"templater_runs": has_templater(root), **config.fields(logseq), **days, **own}
    found |= _from_names(root, found)
    if "language" in found and "week_locale" not in found and _has_english_summaries(root, found):
        found["week_locale"] = "en"
    if "daily_folder" in own:
        found.pop("days_source", None)
    if found.get("weekly_folder") == "" and "weekly_folder" not in own:
        found["new_weeks_folder"] = "" if _has_weeks_in_root(root, found) else WEEKLY_FOLDER
    found = config.folder_templates(found) | found
    consulted = (path for one in configs for path in one.consulted)
    return found | {"sources": tuple(dict.fromkeys([*hidden_names(root), *consulted]))}


def _days_without_obsidian(root: Path, logseq: str | None) -> Fields:
    """Where another app keeps days, unless there are some in the usual folder."""
    is_agents = os.path.isfile(root / "SOUL.md") or os.path.isdir(root / _AGENT_DAYS)
    if (logseq is None and not is_agents) or dated_names(root, DAILY_FOLDER):
        return {}
    if logseq is not None:
        return logseq_days(logseq)
    days = {"daily_folder": _AGENT_DAYS, "daily_format": DAILY_FORMAT}
    is_in_use = os.path.isfile(root / "SOUL.md") or _recent_days(root, days)
    return days | {"days_source": "the agent's workspace"} if is_in_use else {}


def _most_used(root: Path, options: list[Fields]) -> int:
    """Which of some layouts has most of the latest days. The first wins a tie."""
    if len({(one.get("daily_folder"), one.get("daily_format")) for one in options}) == 1:
        return 0
    days = [_recent_days(root, one) for one in options]
    latest = set(sorted(set().union(*days))[-_RECENT:])
    return max(range(len(options)), key=lambda n: len(days[n] & latest))


def _recent_days(root: Path, layout: Fields) -> set[date]:
    folder, pattern = _place(layout)
    return _days_named(dated_names(root, folder, pattern)[: 4 * _RECENT], pattern)


@lru_cache(maxsize=32)
def _days_named(names: tuple[str, ...], pattern: str) -> set[date]:
    return {found[0] for name in names if (found := read_date(name, pattern, ISO))}


def _place(layout: Fields) -> tuple[str, str]:
    return layout.get("daily_folder", DAILY_FOLDER), layout.get("daily_format", DAILY_FORMAT)


def _from_names(root: Path, layout: Fields) -> Fields:
    """The format if nothing sets it, and the language and digits, by the notes' names."""
    folder, pattern = _place(layout)
    names, found = dated_names(root, folder, pattern), dict[str, Any]()
    if "daily_format" not in layout:
        found["daily_format"] = pattern = _format_of(names)
    if not re.search("MMM|dd|o|[Ll]", pattern) and "MMM" in layout.get("weekly_format", ""):
        folder, pattern = layout.get("weekly_folder", WEEKLY_FOLDER), layout["weekly_format"]
        names = dated_names(root, folder, pattern)
    if names and (zero := zero_in(names)) != "0":
        found["zero"] = zero
    with suppress(ValueError):  # an unknown locale, which `Periods` reports
        locale = Locale.named(layout.get("week_locale") or "en", layout.get("week_start"))
        best, *rivals = _languages(names if locale.language == "en" else (), pattern, locale)
        if best != locale.name:
            found |= {"language": best, "rival_languages": tuple(rivals)}
    return found


@lru_cache(maxsize=32)
def _format_of(names: tuple[str, ...]) -> str:
    recent = names[:_RECENT]
    if 2 * sum(bool(parse_moment(name, DAILY_FORMAT, ISO)) for name in recent) >= len(recent):
        return DAILY_FORMAT
    from ...periods.formats import guess_format

    # Older names tell `M` from `MM`, and the day from the month.
    guess = guess_format(sample := (*recent, *names[_RECENT :: len(names) // _RECENT + 1]))
    if guess and not guess.is_ambiguous and 3 * guess.days > len(sample):
        return guess.pattern
    return DAILY_FORMAT


@lru_cache(maxsize=32)
def _languages(names: tuple[str, ...], pattern: str, locale: Locale) -> tuple[str, ...]:
    """The languages that the names fit best. They may be filed otherwise than the format says."""
    if not any(name.count("/") == pattern.count("/") for name in names[:_RECENT]):
        names = tuple(dated_tail(name, pattern) for name in names)
        pattern = dated_tail(pattern, pattern)
    return languages_of(names, pattern, locale)


def _has_english_summaries(root: Path, layout: Fields) -> bool:
    """Whether the latest summary is of an English week. Version 0.1 knew no other by itself."""
    folder, pattern = layout.get("weekly_folder", WEEKLY_FOLDER), layout.get("weekly_format", "")
    if not pattern or counts_iso_weeks(pattern):
        return False
    folder = folder or ("" if _has_weeks_in_root(root, layout) else WEEKLY_FOLDER)
    english = Locale.named("en", layout.get("week_start"))
    weeks = (
        (name, read_date(name, pattern, english)) for name in dated_names(root, folder, pattern)
    )
    for name, start in islice(((name, read[0]) for name, read in weeks if read), _RECENT):
        with suppress(OSError), open(root / folder / f"{name}.md", "rb") as note:
            if stated := _SUMMARISED.search(note.read(_MOST_BYTES)):
                return stated[1].decode() == str(start)
    return False


def _has_weeks_in_root(root: Path, layout: Fields) -> bool:
    pattern = layout["weekly_format"]
    return bool(_days_named(dated_names(root, "", pattern), pattern))
