"""The settings of a vault that is a Logseq graph, from `logseq/config.edn`."""

import os
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from ...periods.moment import names_a_year

# Logseq writes formats in Java's letters, and Obsidian in Moment's.
_AS_MOMENT = {"yyyy": "YYYY", "yy": "YY", "dd": "DD", "do": "Do", "d": "D", "EEEE": "dddd"}
_AS_MOMENT |= dict.fromkeys(["E", "EE", "EEE"], "ddd")


def read_logseq_config(root: Path) -> str | None:
    """The text of a graph's configuration without its comments, or None if it is no graph."""
    with suppress(OSError):
        text = (root / "logseq/config.edn").read_text("utf-8", "replace")
        return re.sub(r'("(?:[^"\\]|\\.)*+"?)|;.*', lambda found: found[1] or "", text)
    return "" if os.path.isdir(root / "logseq") and os.path.isdir(root / "journals") else None


def logseq_days(config: str) -> dict[str, Any]:
    """Where a graph keeps its journals, as fields of `Settings`."""

    def value(key: str) -> str:
        found = re.search(rf':{key}\s+"([^"\n]*)"', config)
        return found[1].strip(" /") if found else ""

    name = re.sub(
        r"do|([a-zA-Z])\1*",
        lambda token: _AS_MOMENT.get(token[0], token[0]),
        value("journal/file-name-format"),
    )
    return {
        "daily_folder": value("journals-directory") or "journals",
        "daily_format": name if names_a_year(name) else "YYYY_MM_DD",
        "days_source": "Logseq",
    }
