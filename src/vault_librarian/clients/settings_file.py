"""A client's settings file, JSON or TOML, edited so that its comments and layout stay."""

import re
import tomllib
from collections.abc import MutableMapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from ..errors import SettingsError
from . import jsonc

_BOM = "\ufeff"


@dataclass(frozen=True)
class SettingsFile:
    """A snapshot of a file. An edit returns a new snapshot, and writes nothing."""

    path: Path
    text: str | None  # None if there is no such file

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            return cls(path, path.read_bytes().decode() if path.exists() else None)
        except UnicodeDecodeError:
            raise SettingsError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None

    def values(self) -> dict[str, Any]:
        try:
            values = tomllib.loads(self._body) if self._is_toml else jsonc.loads(self._body)
        except (ValueError, RecursionError) as error:
            raise SettingsError(f"{self.path} cannot be read: {error}. Fix it.") from error
        if not isinstance(values, dict):
            raise SettingsError(f"{self.path} does not hold an object. Fix it.")
        return values

    def at(self, *keys: str) -> Any:
        """The value under these nested keys, or None."""
        value: Any = self.values()
        for depth, key in enumerate(keys):
            if not isinstance(value, dict):
                raise self.malformed(*keys[:depth])
            if (value := value.get(key)) is None:
                break
        return value

    def with_value(self, keys: tuple[str, ...], value: Any) -> Self:
        """The file with one value set. None removes it, and any table that this leaves empty."""
        if self.at(*keys) == value:
            return self
        if self._is_toml:
            parent, name = keys
            body = _with_toml_table(self._body, parent, name, value)
        else:
            body = jsonc.rewrite(self._body, _with(self.values(), keys, value))
        changed = replace(self, text=_BOM * (self.text or "").startswith(_BOM) + body)
        rest_before, rest_after = (_with(one.values(), keys, None) for one in (self, changed))
        if changed.at(*keys) != value or rest_after != rest_before:
            raise SettingsError(f"{self.path} is laid out in a way that cannot be edited safely.")
        return changed

    def malformed(self, *keys: str) -> SettingsError:
        return SettingsError(f"In {self.path}, {'.'.join(keys)} has the wrong form. Fix it.")

    @property
    def _is_toml(self) -> bool:
        return self.path.suffix == ".toml"

    @property
    def _body(self) -> str:
        """The text to parse: without a byte order mark, and with `{}` if JSON holds no value."""
        body = (self.text or "").removeprefix(_BOM)
        if self._is_toml or not jsonc.is_blank(body):
            return body
        return body + "\n" * (body[-1:] not in "\n") + "{}\n"


def _with(table: dict[str, Any], keys: tuple[str, ...], value: Any) -> dict[str, Any]:
    """A copy of a table with one nested value set, or removed if it is None."""
    if keys[1:]:
        value = _with(table.get(keys[0]) or {}, keys[1:], value) or None
    if value is None:
        return {key: one for key, one in table.items() if key != keys[0]}
    return table | {keys[0]: value}


def _with_toml_table(text: str, parent: str, name: str, table: dict[str, Any] | None) -> str:
    """The TOML text with one table set, or removed if it is None.

    A whole table is added and removed as text, because tomlkit would add it in the midst of dotted
    keys, and remove the next table's comments with it.
    """
    import tomlkit

    document = tomlkit.parse(text)
    siblings = document.get(parent, {})
    if name not in siblings and not isinstance(siblings, tomlkit.items.InlineTable):
        gap = "\n" * (bool(text) + (text[-1:] not in "\n"))
        added = gap + tomlkit.dumps({parent: {name: table}})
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
    """The TOML text without a table and its subtables. Their comments stay."""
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
