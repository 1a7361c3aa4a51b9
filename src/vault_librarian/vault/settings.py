"""Settings: the properties of `AGENTS.md`, over Obsidian's and what the notes show.

Privacy fails closed, so anything doubtful here stops the command.
"""

import os
import re
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from .. import user
from ..errors import SettingsError
from ..markdown.limits import excess
from ..markdown.note import Note
from ..markdown.properties import read_properties
from ..markdown.text import fold, normalise
from ..model.conventions import USUAL, Conventions
from ..model.kinds import Kind
from ..model.tasks.settings import TaskSettings
from ..patterns import regex
from ..system import explain
from . import values
from .layout.found import DAILY_FOLDER, DAILY_FORMAT, WEEKLY_FOLDER, read_layout

AGENTS = "AGENTS.md"
INDEX = "INDEX.md"
SUMMARY_FORMAT = "gggg-[W]ww-[summary]"
MIN_BUDGET = 300
MAX_BUDGET = 2_000_000

_PRIVACY_WORDS = regex(
    "(?:private|privacy|visible|readonly)(?:dirs?|directories|paths?|notes|files)?"
    "|(?:hidden|hide|secret|excluded?|ignored?)(?:folders?|dirs?|paths?)"
)
_CUT_SHORT = regex(r"[\0\s-]*|---(?:(?!\n---).)*", re.DOTALL)
_ODD_COLON = regex(r"(?m)^(\w+)(?:：|:[^ \t\n])")
_STRAY_KEY = regex(r"(?im)^[ \t]*((?:private|visible|read.?only).?folders?)[ \t]*[:=]")


class Settings(NamedTuple):
    """A vault's settings. One that `AGENTS.md` can set is annotated with what reads its value."""

    days: Annotated[int, values.whole_number(0, 100_000)] = 5
    budget: Annotated[int, values.whole_number(MIN_BUDGET, MAX_BUDGET)] = 8000
    timezone: Annotated[str | None, values.timezone] = None
    day_starts: Annotated[timedelta, values.time_of_day] = timedelta(0)
    daily_folder: Annotated[str, values.any_folder] = DAILY_FOLDER
    daily_format: Annotated[str, values.moment_format] = DAILY_FORMAT
    weekly_folder: Annotated[str, values.any_folder] = WEEKLY_FOLDER
    weekly_format: Annotated[str, values.moment_format] = SUMMARY_FORMAT
    week_locale: Annotated[str | None, values.locale] = None
    knowledge_folder: Annotated[str, values.named_folder] = "knowledge"
    projects_folder: Annotated[str, values.named_folder] = "projects"
    conversations_folder: Annotated[str, values.named_folder] = "conversations"
    archive_folder: Annotated[str, values.named_folder] = "archive"
    archive_after_days: Annotated[int | None, values.days_or_off] = None
    visible_folders: Annotated[tuple[str, ...] | None, values.folders] = None
    private_folders: Annotated[tuple[str, ...], values.folders] = ()
    read_only_folders: Annotated[tuple[str, ...], values.folders] = ()
    headings: Annotated[tuple[tuple[Kind, str], ...], values.headings] = ()
    git_commit: Annotated[bool, values.flag] = False
    # These come from the notes' names.
    language: str | None = None  # the Moment locale that they are in, if no setting says it
    rival_languages: tuple[str, ...] = ()  # which fit them as well
    zero: str = "0"  # the first of their digits
    new_weeks_folder: str = ""  # where weekly notes may be anywhere
    # These come from Obsidian alone.
    configuration: str = ".obsidian"  # the folder that is read
    sources: tuple[str, ...] = ()  # the hidden paths that bear on these, which no watcher reports
    days_source: str = ""  # which app's settings say where days are
    week_start: str | None = None
    daily_template: str | None = None
    weekly_template: str | None = None
    template_folder: str | None = None
    ignored: tuple[str, ...] = ()
    templater_runs: bool = False
    link_paths: str = "shortest"  # or `relative` or `absolute`
    markdown_links: bool = False
    tasks: TaskSettings = USUAL.tasks

    @property
    def conventions(self) -> Conventions:
        return Conventions(self.headings, self.tasks)

    @property
    def links_by_path(self) -> bool:
        """Whether Obsidian writes new links with their folders."""
        return self.link_paths != "shortest"

    @property
    def is_restricted(self) -> bool:
        """Whether any folder is hidden."""
        return bool(self.private_folders) or self.visible_folders is not None


READERS: dict[str, Callable[[Any], Any]] = {
    name: hint.__metadata__[0]
    for name, hint in Settings.__annotations__.items()
    if hasattr(hint, "__metadata__")
}
_BY_LETTERS = {name.replace("_", ""): name for name in READERS}


def read_settings(root: Path) -> Settings:
    try:
        text = (root / AGENTS).read_bytes().decode()
    except (FileNotFoundError, NotADirectoryError):
        moved = "" if root.exists() else f" If it has moved, set `vault` in {user.config_file()}."
        raise SettingsError(
            f"{root} is not a vault: it has no {AGENTS}. Run `librarian init` there.{moved}"
        ) from None
    except OSError as error:
        raise SettingsError(f"Cannot read {AGENTS}: {explain(error)}.") from error
    except UnicodeDecodeError as error:
        raise SettingsError(f"Cannot read {AGENTS} as UTF-8 text: {error}.") from error
    own = parse_settings(text)
    for folder in own.get("private_folders", ()):
        if not os.path.exists(f"{root}/{folder}") and not exists_in_any_case(root, folder):
            raise SettingsError(
                f"{AGENTS}, line {_line_of('private_folders', text)}: a folder listed in "
                "private_folders does not exist. If it was renamed or moved, update the list. If "
                "it is only kept off this machine, its owner can make an empty one of that name."
            )
    settings = Settings(**read_layout(root, own))
    _guard_privacy(root, settings, is_blank=bool(_CUT_SHORT.fullmatch(normalise(text))))
    _check_conflict_copies(root, settings)
    return settings


@lru_cache(maxsize=32)
def parse_settings(text: str) -> dict[str, Any]:
    """The settings that this text of `AGENTS.md` sets."""
    if cause := excess(text := normalise(text)):
        raise SettingsError(f"{AGENTS} {cause}.")
    if (properties := read_properties(text)).problem:
        odd = _ODD_COLON.search(text, 0, properties.end)
        hint = f" Type a plain colon and a plain space after {odd[1]}." if odd else ""
        raise SettingsError(f"{AGENTS}, {properties.problem}.{hint} Mend it to go on.")
    if "folder" in text[properties.end :].lower():  # or else the parser need not be loaded
        _refuse_stray_key(Note(text))
    settings = {}
    for key, value in properties.values.items():
        name = _BY_LETTERS.get(_letters(key))
        try:
            if key not in READERS:
                _refuse_near_miss(key, value)
            if name and (value not in (None, "") or name == "visible_folders"):
                settings[name] = READERS[name](value)
        except ValueError as error:
            raise SettingsError(f"{AGENTS}, line {_line_of(key, text)}: {key} {error}.") from error
    return settings


def misspelt(key: str) -> str | None:
    """The setting that an unknown property probably means."""
    if _letters(key) in _BY_LETTERS:
        return None
    from difflib import get_close_matches

    close = get_close_matches(_letters(key), _BY_LETTERS, 1, 0.8)
    return _BY_LETTERS[close[0]] if close else None


def _guard_privacy(root: Path, settings: Settings, is_blank: bool) -> None:
    """Refuse an `AGENTS.md` that hid folders and is now empty, as it is half-way through a save."""
    record = user.Store.of_vault(root, "privacy")
    was_restricted = bool(record.read())
    if was_restricted and is_blank:
        raise SettingsError(
            f"{AGENTS} is empty or cut short, and it had privacy settings. Restore them, or "
            "write it anew without them."
        )
    if was_restricted != settings.is_restricted:
        with suppress(OSError), record.editing() as stored:
            stored.clear()
            stored |= {"is_restricted": True} if settings.is_restricted else {}


def _check_conflict_copies(root: Path, settings: Settings) -> None:
    """Refuse to go on while the version of `AGENTS.md` that lost a sync conflict hides more."""
    for name in (one for one in os.listdir(root) if one.startswith("AGENTS") and "onflict" in one):
        other = Settings(**parse_settings((root / name).read_text("utf-8", "replace")))
        shows_less = other.visible_folders not in (None, settings.visible_folders)
        if shows_less or not set(other.private_folders) <= set(settings.private_folders):
            raise SettingsError(
                f"A sync conflict copy of {AGENTS} has other privacy settings. Merge and delete it."
            )


def _refuse_stray_key(note: Note) -> None:
    if stray := _STRAY_KEY.search(note.prose):
        raise SettingsError(
            f"{AGENTS}, line {note.line_at(stray.start())}: {stray[1]} is outside the properties, "
            "which must start with `---` on the first line and end with another `---`."
        )


def _refuse_near_miss(key: str, value: Any) -> None:
    """Raise ValueError if an unknown property looks like an attempt at a privacy setting."""
    meant = _BY_LETTERS.get(_letters(key)) or misspelt(key)
    if meant is None and _PRIVACY_WORDS.fullmatch(_letters(key)) and value is not False:
        meant = "private_folders or visible_folders"
    if meant and meant.endswith("folders"):
        raise ValueError(f"is not a setting. Did you mean {meant}? Rename or remove it")
    if isinstance(value, dict):
        for inner in value:
            if _letters(inner).endswith("folders"):
                raise ValueError(f"holds {inner}, but settings are flat. Move it to the top level")


def _letters(key: str) -> str:
    return re.sub("[^a-z]", "", key.lower())


def _line_of(key: str, text: str) -> int:
    lines = enumerate(text.splitlines(), 1)
    return next((number for number, line in lines if line.lstrip(" \"'").startswith(key)), 1)


def exists_in_any_case(root: Path, folder: str) -> bool:
    places = [root]
    for part in folder.split("/"):
        folders = (place for place in places if place.is_dir())
        places = [one for up in folders for one in up.iterdir() if fold(one.name) == fold(part)]
    return bool(places)
