"""Finds a vault's daily notes by their names, where its settings do not say where they are."""

import re
from collections import defaultdict
from datetime import date

from ..errors import InputError, LibrarianError
from ..periods.formats import Guess, guess_format, is_part_of_date
from ..periods.languages import languages_of
from ..periods.names import locale_names, table_of
from ..vault.files import Vault
from ..vault.layout.names import newest_first
from ..vault.settings import AGENTS, Settings

_SAMPLE = 40  # names that a folder's format is drawn from
_RECENT = 15  # days whose text may tell the language
_HEAD = 600  # characters in which a template puts the date


def daily_settings(vault: Vault, notes: list[str]) -> dict[str, str]:
    """Settings for where most dated notes are, if the configured place has none.

    A format that only the notes tell is written down too, so that it outlasts them.
    """
    settings = vault.settings
    notes = [path for path in notes if not vault.is_private(path) and not vault.is_template(path)]
    if any(map(vault.periods.day_of, notes)):
        is_told = settings.days_source or settings.daily_format == Settings().daily_format
        return {} if is_told else {"daily_format": settings.daily_format}
    configured = settings.daily_format.rpartition("/")[2]
    if not (found := dated_folders(notes, configured)):
        return {}
    folder, (pattern, _, is_ambiguous) = found[0]
    if is_ambiguous:
        raise InputError(
            f"The names in {folder or 'the root'} could be day first or month first. Create "
            f"{AGENTS} with the properties daily_folder and daily_format, then run init again."
        )
    is_told = pattern == settings.daily_format
    return {"daily_folder": folder or "/"} | ({} if is_told else {"daily_format": pattern})


def dated_folders(notes: list[str], likely: str | None = None) -> list[tuple[str, Guess]]:
    """Each folder of notes that are named for days, with their format. The fullest is first."""
    names = defaultdict(list)
    for path in (path.removesuffix(".md") for path in notes if re.search(r"\d\d.*\d", path)):
        parts = path.split("/")
        if re.search(r"\d", parts[-1]) and len(parts[-1]) < 50:
            depth = len(parts) - 1
            while depth and is_part_of_date(parts[depth - 1]):
                depth -= 1
            names["/".join(parts[:depth])].append("/".join(parts[depth:]))
    found = []
    for folder, paths in names.items():
        newest = newest_first(tuple(paths))
        sample = (*newest[:_SAMPLE], *newest[_SAMPLE :: len(newest) // _SAMPLE + 1])
        if guess := guess_format(sample, likely):
            found.append((folder, guess._replace(days=guess.days * len(paths) // len(sample))))

    def days_within(folder: str, guess: Guess) -> int:
        """Counts those below it too, where old days are filed."""
        name = guess.pattern.rpartition("/")[2]
        below = (one for place, one in found if f"{place}/".startswith(f"{folder}/"))
        return sum(one.days for one in below if one.pattern.rpartition("/")[2] == name)

    return sorted(found, key=lambda one: (-days_within(*one), one[0]))


def language_in_text(vault: Vault, notes: list[str]) -> str | None:
    """The language in which most recent daily notes name their own weekday, if not English.

    Templates write it in Obsidian's language, which a vault records nowhere else.
    """
    days = sorted((day, path) for path in notes if (day := vault.periods.day_of(path)))[-_RECENT:]
    heads = [(day, _head(vault, path, _HEAD)) for day, path in reversed(days)]
    dates = [f"{day} {word}" for day, head in heads for word in _weekdays_in(head, day)]
    if len(dates) < max(2, len(heads) / 2):
        return None
    language, *_ = languages_of(tuple(dates), "YYYY-MM-DD dddd", vault.periods.locale)
    return None if language.startswith("en") else language


def counts_weeks_from_monday(vault: Vault, notes: list[str]) -> bool:
    """Whether the days that recent weekly notes mention fit ISO weeks better than English ones."""
    iso = Vault(vault.root, vault.settings._replace(week_locale="iso")).periods
    weeks = sorted((week, path) for path in notes if (week := vault.periods.week_of(path)))
    lead = 0
    for english, path in weeks[-_RECENT:]:
        other = iso.week_of(path) or english
        for day in set(re.findall(r"\d{4}-\d\d-\d\d", _head(vault, path, None))):
            lead += str(other.start) <= day <= str(other.end)
            lead -= str(english.start) <= day <= str(english.end)
    return lead >= 2


def _head(vault: Vault, path: str, length: int | None) -> str:
    try:
        return vault.read(path)[:length]
    except LibrarianError:
        return ""


def _weekdays_in(text: str, day: date) -> list[str]:
    """The day's weekday as the text spells it, if it does."""
    tables = (table_of(name)["dddd"][""] for name in locale_names())
    names = {names.split("|")[day.weekday()] for names in tables}
    pattern = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    return re.findall(rf"(?i)(?<![a-z])(?:{pattern})(?![a-z])", text)[:1]
