"""The commands with which a client starts our server and our hooks."""

import os
import re
import shlex
import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from ..errors import InputError
from ..patterns import regex
from .hooks.vaults import Location
from .known import Moment

Jobs = tuple[str, ...]  # of "recall" and "capture"

_PACKAGE = "vault_librarian"
_HOOKS, _BRIDGE = f"{_PACKAGE}.clients.hooks", f"{_PACKAGE}.server.bridge"
OUR_HOOK = regex(rf"""(?:-m {_PACKAGE}|(?:^|[/\\])librarian(?:\.exe)?["']?) hook\b|-m {_HOOKS} """)
# Some clients clear the environment, and the server would not find the index, the model or a CA.
_PASSED_ON = (
    *("LIBRARIAN_HOME", "LIBRARIAN_EMBEDDINGS", "HF_HOME", "SSL_CERT_FILE", "SSL_CERT_DIR"),
    *("XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME"),
)


def _passed_on() -> dict[str, str]:
    environment = {name: os.environ[name] for name in _PASSED_ON if os.environ.get(name)}
    if home := environment.get("LIBRARIAN_HOME"):
        environment["LIBRARIAN_HOME"] = os.path.abspath(home)
    return environment


@dataclass(frozen=True)
class Launch:
    """How a client starts us, whatever its PATH and working directory. By default, this install."""

    client: str
    vault: Location
    is_read_only: bool = False
    jobs: Jobs = ()
    python: str = field(default_factory=lambda: sys.executable)
    environment: dict[str, str] = field(default_factory=_passed_on)

    @classmethod
    def of_server(cls, client: str, command: list[object]) -> Self | None:
        """The launch that starts a server so, or None if `setup` did not write the command."""
        vault: Location
        match command:
            case [str(python), _, _, _, "serve", "--vault", str(folder), *rest]:
                vault = Path(folder)
            case [str(python), _, _, module, _, str(url), *rest] if module == _BRIDGE:
                vault = url
            case _:
                return None
        return cls(client, vault, "--read-only" in rest, python=python, environment={})

    @property
    def is_hosted(self) -> bool:
        return isinstance(self.vault, str)

    def server(self, workspace: str | None) -> list[str]:
        """The server's command. A hosted vault's is a bridge, so no settings hold the token."""
        words = self._run(_BRIDGE) if self.is_hosted else self._librarian("serve")
        words += ["--workspace", workspace] if workspace else []
        return words + ["--read-only"] * self.is_read_only

    def command_line(self) -> str:
        """What to type in place of `librarian`."""
        return shell_line(self._librarian())

    def start_hooks(self, count: int) -> list[str]:
        """A command for each part of the context."""

        def words(part: str) -> list[str]:
            if self.is_hosted:
                return self._run(_HOOKS, "start", part, str(count))
            numbers = ("--part", part, "--of", str(count)) if count > 1 else ()
            return self._librarian("hook", self.client, *numbers)

        return [shell_line(words(str(part + 1))) for part in range(count)]

    def turn_hooks(self, moment: Moment) -> list[str]:
        """The command for a moment of a turn, if it has a job. One process does all of them."""
        jobs = [job for job in self.jobs if job == "capture" or moment == "prompt"]
        return [shell_line(self._run(_HOOKS, *jobs))] if jobs else []

    def jobs_in(self, commands: list[str]) -> Jobs:
        """The jobs that a prompt's hooks do for this client and vault, from any install."""
        start = f"{shell_line(self._run(_HOOKS)[3:])} "
        return tuple(job for command in commands for job in command.partition(start)[2].split())

    def _librarian(self, *words: str) -> list[str]:
        return [*self._module(_PACKAGE), *words, "--vault", str(self.vault)]

    def _run(self, module: str, *words: str) -> list[str]:
        return [*self._module(module), self.client, str(self.vault), *words]

    def _module(self, name: str) -> list[str]:
        # Clients start us in a project. Without -P, its files could be imported in place of ours.
        return [self.python, "-P", "-m", name]


def shell_line(words: list[str]) -> str:
    """A command as this system's shells read it."""
    return windows_line(words) if sys.platform == "win32" else shlex.join(words)


def windows_line(words: list[str]) -> str:
    """A command that PowerShell, cmd and bash all read alike, as a client may use any of them.

    PowerShell takes a line that starts with a quote for a string, and the `&` that would make it a
    command breaks the other two. So the quotes go inside a path: `C:/Users/"Ana Díaz"/python.exe`.
    """

    def quoted(name: re.Match[str]) -> str:
        if re.search(r'[`"“”„]|\$[^\w ]', name[0]):
            raise InputError(f"Windows' shells cannot all be given the name {name[0]}. Rename it.")
        return '"' + re.sub(r"(?<=[$%])\w", r'"\g<0>"', name[0]) + '"'  # which ends a variable

    words = [word.replace("\\", "/") for word in words]
    return " ".join(re.sub(r"(?<![^/])[\w.:-]*[^\w./:-][^/]*", quoted, word) for word in words)
