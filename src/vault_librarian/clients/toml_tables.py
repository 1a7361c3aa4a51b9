"""Adds, changes or removes one table of a TOML text, and leaves the rest as it is."""

import re
from collections.abc import MutableMapping
from typing import Any

import tomlkit
from tomlkit.items import InlineTable


def with_table(text: str, parent: str, name: str, table: dict[str, Any] | None) -> str:
    """A whole table is added and removed as text.

    tomlkit would add it in the midst of dotted keys, and remove the next table's comments with it.
    """
    document = tomlkit.parse(text)
    siblings = document.get(parent, {})
    if name not in siblings and not isinstance(siblings, InlineTable):
        added = "\n" * (bool(text) + (text[-1:] not in "\n")) + tomlkit.dumps(
            {parent: {name: table}}
        )
        return text + (added.replace("\n", "\r\n") if "\r\n" in text else added)
    if table is None and (rest := _without_section(text, parent, name)) != text:
        return rest
    if table is None:
        del siblings[name]
    else:
        _update(siblings, {name: table})
    return tomlkit.dumps(document)


def _update(old: MutableMapping[str, Any], new: dict[str, Any]) -> None:
    for key, value in new.items():
        if isinstance(value, dict) and key in old:
            _update(old[key], value)
        elif old.get(key) != value:
            old[key] = value


def _without_section(text: str, parent: str, name: str) -> str:
    """Drop its headers and those of its subtables, with their keys. Comments stay."""
    header = re.compile(rf"""\s*\[\s*{parent}\s*\.\s*["']?{re.escape(name)}["']?\s*[.\]]""")
    kept: list[str] = []
    is_inside = False
    for line in re.split(r"(?<=\n)", text):
        if line.lstrip().startswith("["):
            is_inside = bool(header.match(line))
            if is_inside and kept and kept[-1].isspace():
                kept.pop()
        if not is_inside or line.lstrip()[:1] in ("", "#"):
            kept.append(line)
    return "".join(kept)
