"""What belongs to the user and to no vault: folders, configuration, the clock and small state.

Whatever runs a program or holds a secret is kept here, since a vault can come from anywhere.
"""

import hashlib
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import datetime, tzinfo
from pathlib import Path
from typing import Any, Literal

import platformdirs

from .errors import SettingsError
from .system import discard, patiently

HOSTS = "hosts.json"  # the token of each hosted vault, among the state

_unsaved: dict[Path, bytes] = {}  # the content of each optional store that could not be written


def folder(kind: Literal["config", "cache", "state"]) -> Path:
    """One of our folders: in `LIBRARIAN_HOME`, or else where this system keeps such files."""
    if home := os.environ.get("LIBRARIAN_HOME"):
        return Path(home, kind)
    return Path(getattr(platformdirs, f"user_{kind}_dir")("vault-librarian", appauthor=False))


def vault_key(root: Path | str) -> str:
    """A file name that stands for one vault, given its folder or, if it is hosted, its URL."""
    return hashlib.sha256(os.fsencode(root)).hexdigest()[:16]


def turn_queue(root: Path | str) -> Path:
    """The folder in which a vault's captured turns wait to be saved."""
    return folder("state") / f"{vault_key(root)}-turns"


def config_file() -> Path:
    return folder("config") / "config.toml"


def read_config() -> dict[str, Any]:
    if not (path := config_file()).exists():
        return {}
    import tomllib  # a hook is told its vault, and may never need this

    try:
        return tomllib.loads(path.read_text("utf-8-sig"))
    except ValueError as error:
        raise SettingsError(f"{path} is not valid TOML: {error}. Mend or delete it.") from error


def find_vault(named: str | os.PathLike[str] | None) -> Path:
    """The folder of the named vault, or else of the default one."""
    return vault_name(named).resolve()


def vault_name(named: str | os.PathLike[str] | None) -> Path:
    """The path of that vault as it was given, which may lead through symbolic links."""
    chosen = named or os.environ.get("LIBRARIAN_VAULT") or read_config().get("vault")
    if not chosen and Store(folder("state") / HOSTS).read():
        raise SettingsError("No vault is set here but a hosted one. Run the command on its server.")
    if not chosen:
        raise SettingsError(
            "No vault is set. Run `librarian init PATH`, pass --vault, or set LIBRARIAN_VAULT."
        )
    return Path(chosen).expanduser().absolute()


def adopt_as_default(root: Path) -> bool:
    """Make this the default vault unless there is one, and return whether it now is."""
    import tomlkit

    if "vault" in read_config():
        return False
    path = config_file()
    config = tomlkit.parse(path.read_text("utf-8-sig") if path.exists() else "")
    config["vault"] = str(root)
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    path.write_text(tomlkit.dumps(config), "utf-8")
    return True


def now(zone: tzinfo | None = None) -> datetime:
    """The time in a zone, by default the system's. `LIBRARIAN_NOW` fixes it."""
    fixed = os.environ.get("LIBRARIAN_NOW")
    try:
        moment = datetime.fromisoformat(fixed) if fixed else datetime.now(zone)
    except ValueError:
        raise SettingsError(f"LIBRARIAN_NOW must be an ISO instant, not {fixed!r}.") from None
    return moment.replace(tzinfo=moment.tzinfo or zone).astimezone(zone)


class Store:
    """A small JSON object in a file that only the user can read. It is replaced atomically.

    Args:
        is_durable: Wait for the disk, which a cache need not.
        is_optional: Where it cannot be written, it lasts as long as the process.
    """

    def __init__(self, path: Path, is_durable: bool = True, is_optional: bool = False) -> None:
        self.path, self.is_durable, self.is_optional = path, is_durable, is_optional

    @classmethod
    def of_vault(cls, root: Path | str, name: str, *, is_durable: bool = True) -> "Store":
        """Some state that this machine keeps about one vault."""
        return cls(folder("state") / f"{vault_key(root)}-{name}.json", is_durable, is_optional=True)

    def read(self) -> dict[str, Any]:
        """The object, which is empty if the file is missing or damaged."""
        import json  # a scan starts without it

        with suppress(FileNotFoundError, NotADirectoryError, ValueError, TypeError, *self._excused):
            return dict(json.loads(_unsaved.get(self.path) or patiently(self.path.read_bytes)))
        return {}

    def write(self, values: dict[str, Any]) -> None:
        """Save the object without a lock, for a file that no other process writes."""
        import json

        self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._save(json.dumps(values).encode())

    def delete(self) -> None:
        """Remove the file and its lock, for state that nothing else is editing."""
        discard(self.path)
        self.path.with_suffix(".lock").unlink(missing_ok=True)

    @contextmanager
    def editing(self) -> Iterator[dict[str, Any]]:
        """The object to change in place, while other processes wait. An empty one has no file."""
        import json

        from locket import lock_file  # which loads in a tenth of `filelock`'s time

        with ExitStack() as stack:
            with suppress(*self._excused):
                self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                stack.enter_context(lock_file(self.path.with_suffix(".lock"), retry_period=0.002))
            yield (values := self.read())
            content = json.dumps(values, indent=2).encode()
            try:
                if values:
                    self._save(content)
                else:
                    discard(self.path)
                _unsaved.pop(self.path, None)
            except self._excused:
                _unsaved[self.path] = content

    @property
    def _excused(self) -> tuple[type[OSError], ...]:
        return (OSError,) if self.is_optional else ()

    def _save(self, content: bytes) -> None:
        staged = self.path.with_suffix(".new")
        with open(staged, "wb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(content)
            if self.is_durable:
                file.flush()
                os.fsync(file.fileno())
        patiently(lambda: staged.replace(self.path))
