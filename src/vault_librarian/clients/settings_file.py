"""A client's settings file, JSON or TOML, as plain values that can be changed in place."""

import tomllib
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from ..errors import SettingsError
from . import jsonc

_BOM = "\ufeff"


@dataclass(frozen=True)
class SettingsFile:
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
        except ValueError as error:
            raise SettingsError(f"{self.path} cannot be read: {error}. Mend it.") from error
        if not isinstance(values, dict):
            raise SettingsError(f"{self.path} does not hold an object. Mend it.")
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
            from .toml_tables import with_table

            parent, name = keys
            body = with_table(self._body, parent, name, value)
        else:
            body = jsonc.rewrite(self._body, _with(self.values(), keys, value))
        changed = replace(self, text=_BOM * (self.text or "").startswith(_BOM) + body)
        rest_before, rest_after = (_with(one.values(), keys, None) for one in (self, changed))
        if changed.at(*keys) != value or rest_after != rest_before:
            raise SettingsError(f"{self.path} is laid out in a way that cannot be edited safely.")
        return changed

    def malformed(self, *keys: str) -> SettingsError:
        return SettingsError(f"In {self.path}, {'.'.join(keys)} has the wrong form. Mend it.")

    @property
    def _is_toml(self) -> bool:
        return self.path.suffix == ".toml"

    @property
    def _body(self) -> str:
        body = (self.text or "").removeprefix(_BOM)
        if self._is_toml or not jsonc.is_blank(body):
            return body
        return body + "\n" * (body[-1:] not in "\n") + "{}\n"


def _with(table: dict[str, Any], keys: tuple[str, ...], value: Any) -> dict[str, Any]:
    if keys[1:]:
        value = _with(table.get(keys[0]) or {}, keys[1:], value) or None
    if value is None:
        return {key: one for key, one in table.items() if key != keys[0]}
    return table | {keys[0]: value}
