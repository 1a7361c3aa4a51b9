"""Checks of the vault's layout: what is understood, what is skipped and what cannot be honoured."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import date

from ...index.queries import File
from ...librarian import Librarian
from ...markdown.text import abridged, plural
from ...periods.languages import read_date
from ...periods.locales import ISO
from ...rendering.templates import template_problems
from ...vault.dependencies import is_git_ignored
from ...vault.files import Vault, is_note
from ...vault.git import is_tracked
from ...vault.layout.obsidian import configurations
from ...vault.places import protection
from ...vault.privacy import in_private_place
from ...vault.settings import AGENTS
from ..daily_layout import dated_folders
from ..understood import understood
from .findings import Check, Verdict

_MOST_NAMED = 5
_ENOUGH = 3  # dated notes, to suspect that they are days
_OTHER_NOTES = (".markdown", ".mdx", ".org", ".qmd", ".rmd")
_SKIPS = {
    "link": ("Linked folders are not followed", "Move the notes into the vault to share them."),
    "dependencies": ("Installed packages and build output are not notes", ""),
    "denied": ("These folders cannot be listed", "Give your user the right to read them."),
    "name": ("No link can hold these names", "Rename them."),
    "type": ("Only files that end in .md are notes", ""),
}


def doubts(librarian: Librarian) -> Iterator[Verdict]:
    """All that is amiss or skipped."""
    for check in (_days, _templates, _obsidian, _skipped):
        yield from (verdict for verdict in check(librarian) if verdict[0] != "ok")


def _layout(librarian: Librarian) -> Iterator[Verdict]:
    yield "ok", "\n".join(understood(librarian.session.vault())), ""


def _days(librarian: Librarian) -> Iterator[Verdict]:
    vault, files = librarian.session.read(lambda index: (index.vault, index.files()))
    periods, pattern = vault.periods, vault.settings.daily_format
    today = periods.today()
    set_them = f"Set daily_folder and daily_format in {AGENTS}."
    if reason := protection(vault, periods.day_path(today)):
        yield "note", f"Today's note cannot be written: {reason}.", set_them
    elif periods.day_of(periods.day_path(today)) != today:
        yield "fault", f"A name in the format {pattern} does not tell its day.", set_them
    if rivals := ", ".join(vault.settings.rival_languages):
        found = f"The names so far fit {rivals} as well as {vault.settings.language}."
        yield "note", found, f"If yours is one of those, set week_locale in {AGENTS}."
    notes = defaultdict(list)
    for file in files:
        if file.role == "daily" and periods.is_day_alone(file.path):
            notes[file.day].append(file.path)
    if doubled := [" and ".join(paths) for paths in notes.values() if len(paths) > 1]:
        pairs = abridged(sorted(doubled), _MOST_NAMED, "; ")
        found = f"Some days have two notes, and both are read: {pairs}."
        yield "note", found, "Move the text of one into the other."
    if stray := _stray_days(files):
        yield "note", stray, f"If those are your days: {set_them.replace('Set', 'set')}"


def _stray_days(files: list[File]) -> str | None:
    """Says so if notes that are named for days, and later than any daily note, are not days."""
    latest = max((file.day or "" for file in files if file.role == "daily"), default="")
    others = [file.path for file in files if file.role == "note"]
    for folder, guess in dated_folders(others):
        names = (path[:-3].removeprefix(f"{folder}/") for path in others if path.startswith(folder))
        days = [found[0] for name in names if (found := read_date(name, guess.pattern, ISO))]
        if len(days) >= _ENOUGH and str(max(days, default=date.min)) > latest:
            place = f"{folder}/" if folder else "the vault's root"
            return f"{len(days):,} notes in {place} are named {guess.pattern}, but are not days."
    return None


def _templates(librarian: Librarian) -> Iterator[Verdict]:
    yield from (("note", found, "") for found in template_problems(librarian.session.vault()))


def _obsidian(librarian: Librarian) -> Iterator[Verdict]:
    vault = librarian.session.vault()
    used = vault.settings.configuration
    if others := [one.name for one in configurations(vault.root) if one.name != used]:
        yield "ok", f"Its settings are read from {used}, and not {', '.join(others)}.", ""
    is_relied_on = vault.settings.days_source.endswith(used)
    if is_relied_on and is_git_ignored(vault.root, used) and is_tracked(vault.root):
        found = f"Git ignores {used}, so another clone will not know where the days are."
        yield "note", found, f"Set daily_folder and daily_format in {AGENTS}."
    for one in vault.settings.ignored:
        try:
            re.compile(one[1:-1] if one[:1] == one[-1:] == "/" else "")
        except (re.error, OverflowError):
            found = f"The excluded files {one} are read, as that regex is not understood."
            yield "note", found, "Simplify it, or name the folder."


def _skipped(librarian: Librarian) -> Iterator[Verdict]:
    vault = librarian.session.vault()
    for reason, paths in _skips(vault).items():
        if shown := [_printable(one) for one in paths if not _is_private(vault, one)]:
            cause, fix = _SKIPS[reason]
            found = f"{cause}: {abridged(sorted(shown), _MOST_NAMED)}."
            yield "ok" if reason == "dependencies" else "note", found, fix
    if excluded := librarian.session.read(lambda index: index.files("ignored")):
        yield "ok", f"Excluded from search: {plural(len(excluded), 'note')}.", ""


def _skips(vault: Vault) -> dict[str, list[str]]:
    """The paths that are passed over, by the reason."""
    skips = defaultdict[str, list[str]](list)
    for path in vault.walk(skipped=lambda path, reason: skips[reason].append(path)):
        if path.lower().endswith(_OTHER_NOTES):
            skips["type"].append(path)
        elif not is_note(path) and os.path.isdir(vault.root / path):
            skips["link"].append(path)
    return skips


def _is_private(vault: Vault, path: str) -> bool:
    return in_private_place(vault.settings, f"{path}/")


def _printable(path: str) -> str:
    return path if path.isprintable() else repr(path)


CHECKS: dict[str, Check] = {
    "Layout": _layout,
    "Days": _days,
    "Templates": _templates,
    "Obsidian": _obsidian,
    "Skipped": _skipped,
}
