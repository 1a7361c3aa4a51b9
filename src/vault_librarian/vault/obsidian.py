"""The settings that a vault's own Obsidian and plugins hold, under the names that we use."""

import json
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..errors import SettingsError
from ..model.tasks.settings import task_settings
from ..system import explain
from .logseq import logseq_days, read_logseq_config

_PLUGIN_WEEK_FORMAT = "gggg-[W]ww"
_TASKS = "obsidian-tasks-plugin"
_TEMPLATER = "templater-obsidian"


def read_obsidian_settings(root: Path) -> dict[str, Any]:
    """The fields of `Settings` that the vault's Obsidian configuration sets."""
    hidden = sorted(f"{root}/{name}" for name in os.listdir(root) if name[0] == ".")
    # Each device may have its own folder, and its own switch for running Templater on new notes.
    settings: dict[str, Any] = {"templater_runs": True} if any(map(_has_templater, hidden)) else {}
    if (logseq := read_logseq_config(root)) is not None:
        settings |= logseq_days(logseq) | {"tasks": task_settings(None, logseq)}
    folder = _config_folder(root, hidden)
    if folder is None:
        return settings

    def read(name: str) -> Any:
        try:
            with open(f"{folder}/{name}", "rb") as file:
                return json.loads(file.read().strip() or b"{}")
        except FileNotFoundError:
            return {}
        except (OSError, ValueError, RecursionError) as error:
            where = f"{os.path.basename(folder)}/{name}"
            cause = explain(error) if isinstance(error, OSError) else f"{error}. Mend or delete it"
            raise SettingsError(f"Cannot read {where}: {cause}.") from error

    enabled = _list(read("community-plugins.json"))

    def plugin(name: str) -> dict[str, Any]:
        return _mapping(read(f"plugins/{name}/data.json")) if name in enabled else {}

    settings["tasks"] = task_settings(plugin(_TASKS) if _TASKS in enabled else None, logseq)
    calendar, periodic = plugin("calendar"), plugin("periodic-notes")
    daily = _period(periodic, "daily", "day") or _mapping(read("daily-notes.json"))
    weekly = _period(periodic, "weekly", "week") or _calendar_weeks(calendar)
    locale = calendar.get("localeOverride")
    found = {
        "daily_format": daily.get("format"),
        "daily_template": _path(daily.get("template") or daily.get("templatePath")),
        "weekly_template": _path(weekly.get("template") or weekly.get("templatePath")),
        "template_folder": _path(_mapping(read("templates.json")).get("folder"))
        or _path(plugin(_TEMPLATER).get("templates_folder")),
        "week_locale": None if locale == "system-default" else locale,
        "week_start": None if calendar.get("weekStart") == "locale" else calendar.get("weekStart"),
    }
    settings |= {key: one for key, one in found.items() if one and type(one) is str}
    if daily:
        settings["daily_folder"] = _path(daily.get("folder"))
    if weekly:
        settings["weekly_folder"] = _path(weekly.get("folder"))
        settings["weekly_format"] = str(weekly.get("format") or _PLUGIN_WEEK_FORMAT)
    app = _mapping(read("app.json"))
    if ignored := _list(app.get("userIgnoreFilters")):
        settings["ignored"] = tuple(map(str, ignored))
    if app.get("newLinkFormat") in ("absolute", "relative"):
        settings["link_paths"] = app["newLinkFormat"]
    if app.get("useMarkdownLinks") is True:
        settings["markdown_links"] = True
    return settings


def _has_templater(folder: str) -> bool:
    """Whether a folder holds the plugin, or enables it: its files may not be synced."""
    with suppress(OSError), open(f"{folder}/community-plugins.json", "rb") as enabled:
        if f'"{_TEMPLATER}"'.encode() in enabled.read():
            return True
    return os.path.isdir(f"{folder}/plugins/{_TEMPLATER}")


def _config_folder(root: Path, hidden: list[str]) -> str | None:
    """`.obsidian`, or what the user renamed it to."""
    if os.path.isdir(usual := f"{root}/.obsidian"):
        return usual
    return next((folder for folder in hidden if os.path.isfile(f"{folder}/app.json")), None)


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


def _mapping(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def _path(value: Any) -> str:
    return value.strip().strip("/") if isinstance(value, str) else ""
