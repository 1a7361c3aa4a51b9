"""The settings that a vault's own Obsidian and plugins hold, under the names that we use."""

import json
import os
import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import Any

from ...errors import SettingsError
from ...model.tasks.settings import task_settings
from ...patterns import regex
from ...periods.locales import ISO
from ...periods.moment import format_moment
from ...system import explain

Fields = dict[str, Any]
"""Some fields of `Settings`."""

_USUAL = ".obsidian"
_FORMATS = {"daily": "YYYY-MM-DD", "weekly": "gggg-[W]ww"}
_TASKS, _TEMPLATER = "obsidian-tasks-plugin", "templater-obsidian"
_OWN_FILES = ("app.json", "core-plugins.json", "community-plugins.json", "daily-notes.json")
# What a folder's name says of it, in the order of trust. Each device may have its own.
_DESKTOP = regex(r"(?i)desktop|laptop|(?<![a-z])(?:pc|mac|win|linux)")
_MOBILE = regex(r"(?i)mobile|phone|pad|tablet|android|ios")
_BACKUP = regex(r"(?i)(?<![a-z])(?:bak|backup|old|orig|copy|trash|git)|conflict| \(?\d")
_DATE_VARIABLE = regex(r"\{\{\s*(?:start_)?date(?::(.*?))?\s*\}\}")


class Configuration:
    """One of Obsidian's configuration folders, which need not exist."""

    def __init__(self, root: Path, name: str) -> None:
        self.root, self.name = root, name
        self.consulted: list[str] = []  # the paths of the files that it has looked for
        self.enabled = _list(self._read("community-plugins.json"))
        self._periodic = self._plugin("periodic-notes")

    def days(self) -> Iterator[Fields]:
        """Each way in which it may make daily notes. Periodic Notes takes over from Daily notes."""
        if periodic := _period(self._periodic, "daily", "day"):
            yield self._days("Periodic Notes", periodic)
        elif core := _mapping(self._read("daily-notes.json")):
            yield self._days("Daily notes", core)
        yield from (self._days("Journals", journal) for journal in self._journals("day"))

    def fields(self, logseq: str | None) -> Fields:
        """All that it sets apart from daily notes."""
        calendar, app = self._plugin("calendar"), _mapping(self._read("app.json"))
        locale, week_start = _word(calendar.get("localeOverride")), _word(calendar.get("weekStart"))
        paths = _word(app.get("newLinkFormat"))
        tasks = self._plugin(_TASKS) if _TASKS in self.enabled else None
        found = {
            "configuration": self.name,
            "template_folder": _path(_mapping(self._read("templates.json")).get("folder"))
            or _path(self._plugin(_TEMPLATER).get("templates_folder")),
            "week_locale": locale != "system-default" and locale,
            "week_start": week_start != "locale" and week_start,
            "ignored": tuple(map(str, _list(app.get("userIgnoreFilters")))),
            "link_paths": paths in ("absolute", "relative") and paths,
            "markdown_links": app.get("useMarkdownLinks") is True,
            "tasks": task_settings(tasks, logseq),
        }
        weekly = _period(self._periodic, "weekly", "week") or _calendar_weeks(calendar)
        if weekly := weekly or next(self._journals("week"), {}):
            return _given(found) | _notes("weekly", weekly)
        return _given(found)

    def folder_templates(self, layout: Fields) -> Fields:
        """The templates that Templater would fill an empty daily or weekly note from."""
        data, found = self._plugin(_TEMPLATER), {}
        for period in _FORMATS if data.get("trigger_on_file_creation", True) else ():
            if (folder := layout.get(f"{period}_folder")) is not None:
                pattern = layout.get(f"{period}_format", _FORMATS[period])
                path = f"{folder}/{format_moment(date(2024, 12, 30), pattern, ISO)}.md".lstrip("/")
                found[f"{period}_template"] = next(_templates_for(path, data), "")
        return _given(found)

    def _days(self, plugin: str, period: dict[str, Any]) -> Fields:
        return _notes("daily", period) | {"days_source": f"{plugin} in {self.name}"}

    def _journals(self, type: str) -> Iterator[dict[str, Any]]:
        """The Journals plugin's journals of days or weeks, in the shape that `_period` returns."""
        for journal in map(_mapping, _mapping(self._plugin("journals").get("journals")).values()):
            path = f"{_path(journal.get('folder'))}/{journal.get('nameTemplate') or '{{date}}'}"
            folder = path.partition("{{")[0].rpartition("/")[0]
            parts = _DATE_VARIABLE.split(path[len(folder) + 1 :])
            if _mapping(journal.get("write")).get("type") == type and "{{" not in str(parts):
                parts[::2] = [re.sub("[A-Za-z]+", r"[\g<0>]", text) for text in parts[::2]]
                parts[1::2] = [one or _text(journal.get("dateFormat")) for one in parts[1::2]]
                template = next(iter(_list(journal.get("templates"))), "")
                yield {"folder": folder, "format": "".join(parts), "template": template}

    def _plugin(self, name: str) -> dict[str, Any]:
        return _mapping(self._read(f"plugins/{name}/data.json")) if name in self.enabled else {}

    def _read(self, name: str) -> Any:
        self.consulted.append(path := f"{self.name}/{name}")
        try:
            with open(f"{self.root}/{path}", "rb") as file:
                return json.loads(file.read().strip() or b"{}")
        except (FileNotFoundError, NotADirectoryError):
            return {}
        except (OSError, ValueError, RecursionError) as error:
            cause = explain(error) if isinstance(error, OSError) else f"{error}. Mend or delete it"
            raise SettingsError(f"Cannot read {path}: {cause}.") from error


def configurations(root: Path) -> list[Configuration]:
    """`.obsidian` and what it was renamed to, the likeliest to be in use first. Never none."""
    names = [
        name
        for name in hidden_names(root)
        if any(os.path.isfile(f"{root}/{name}/{file}") for file in _OWN_FILES)
    ]
    names = [name for name in names if not _BACKUP.search(name)] or names[:1] or [_USUAL]
    if len(names) > 1:
        names.sort(key=lambda n: (not _DESKTOP.search(n), n != _USUAL, bool(_MOBILE.search(n))))
    return [Configuration(root, name) for name in names]


def has_templater(root: Path) -> bool:
    """Whether any device has the plugin, or enables it: its files may not be synced."""
    for folder in (f"{root}/{name}" for name in hidden_names(root)):
        with suppress(OSError), open(f"{folder}/community-plugins.json", "rb") as enabled:
            if _TEMPLATER.encode() in enabled.read().replace(b"\0", b""):
                return True
        if os.path.isdir(f"{folder}/plugins/{_TEMPLATER}"):
            return True
    return False


def hidden_names(root: Path) -> list[str]:
    return sorted(name for name in os.listdir(root) if name[0] == ".")


def _notes(period: str, given: dict[str, Any]) -> Fields:
    """A period's folder, format and template. No folder means the root."""
    pattern = _text(given.get("format")).strip("/").removesuffix(".md")
    template = _path(given.get("template") or given.get("templatePath"))
    fields = {f"{period}_format": pattern or _FORMATS[period], f"{period}_template": template}
    return _given(fields) | {f"{period}_folder": _path(given.get("folder"))}


def _period(periodic: dict[str, Any], old_name: str, new_name: str) -> dict[str, Any]:
    """One enabled period of the Periodic Notes plugin, in either of its layouts."""
    sets = [_mapping(one) for one in _list(periodic.get("calendarSets"))]
    active = [one for one in sets if one.get("id") == periodic.get("activeCalendarSet")] or sets
    period = _mapping(active[0].get(new_name) if active else periodic.get(old_name))
    return period if period.get("enabled") else {}


def _calendar_weeks(calendar: dict[str, Any]) -> dict[str, Any]:
    """The Calendar plugin's weekly notes, in the shape that `_period` returns."""
    weekly = {
        key: calendar.get(f"weeklyNote{key.title()}") for key in ("folder", "format", "template")
    }
    return weekly if calendar.get("showWeeklyNote") or any(weekly.values()) else {}


def _templates_for(path: str, templater: dict[str, Any]) -> Iterator[str]:
    """Templater's templates for a new note: by the deepest folder, and then by the first regex."""
    rules = [_mapping(one) for one in _list(templater.get("folder_templates"))]
    folders = {_path(one["folder"]): one.get("template") for one in rules if one.get("folder")}
    for folder in sorted(folders, key=len, reverse=True):
        is_above = not folder or path.startswith(f"{folder}/")
        if is_above and folders[folder] and templater.get("enable_folder_templates", True):
            yield _path(folders[folder])
    for rule in map(_mapping, _list(templater.get("file_templates"))):
        with suppress(re.error, OverflowError):
            if templater.get("enable_file_templates") and re.search(_text(rule.get("regex")), path):
                yield _path(rule.get("template"))


def _given(fields: Fields) -> Fields:
    return {key: value for key, value in fields.items() if value}


def _mapping(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def _text(value: Any) -> str:
    return value.strip() if isinstance(value, str) else ""


def _word(value: Any) -> str:
    return unicodedata.normalize("NFKC", _text(value)).lower().rstrip(".")


def _path(value: Any) -> str:
    """A path as Obsidian normalises it."""
    parts = re.split(r"[/\\]", re.sub("[\xa0\u202f]", " ", _text(value)))
    return "/".join(part for part in parts if part not in ("", "."))
