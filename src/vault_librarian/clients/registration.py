"""Reads and edits our entries in a client's settings: the server, and the hooks' handlers."""

import hashlib
import json
import os
import re
import shlex
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from ..errors import ConflictError
from .known import CLIENTS, Client, Hook, Moment
from .settings_file import SettingsFile

NAME = "vault-librarian"
TRUST_STEP = "Start Codex, type /hooks and trust our hooks. Until then Codex skips them silently."
# Clients start us in the user's project. Without -P, its files could be imported in place of ours.
_MODULE = ["-P", "-m", "vault_librarian"]
_TURN_HOOK = "vault_librarian.clients.hooks"
_OUR_HOOK = re.compile(
    rf"""(?:-m vault_librarian|(?:^|[/\\])librarian(?:\.exe)?["']?) hook\b|-m {_TURN_HOOK} """
)
# Some clients clear the environment, and the server would not find the index or the model.
_PASSED_ON = (
    *("LIBRARIAN_HOME", "LIBRARIAN_EMBEDDINGS", "HF_HOME"),
    *("XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME"),
)


@dataclass(frozen=True)
class Launch:
    """How a client starts us, whatever its PATH and working directory."""

    python: str
    vault: Path
    is_read_only: bool
    environment: dict[str, str]
    recalls: bool = False
    captures: bool = False

    @classmethod
    def of_this_install(cls, vault: Path, is_read_only: bool) -> Self:
        environment = {name: os.environ[name] for name in _PASSED_ON if os.environ.get(name)}
        if home := environment.get("LIBRARIAN_HOME"):
            environment["LIBRARIAN_HOME"] = os.path.abspath(home)
        return cls(sys.executable, vault, is_read_only, environment)

    @classmethod
    def of_entry(cls, entry: dict[str, Any]) -> Self | None:
        """The launch that a server entry describes, or None if `setup` did not write it."""
        match entry:
            case {"command": str(python), "args": [_, _, _, "serve", "--vault", str(vault), *rest]}:
                return cls(python, Path(vault), "--read-only" in rest, {})
        return None

    def arguments(self, *words: str) -> list[str]:
        return [*_MODULE, *words, "--vault", str(self.vault)]

    def shell_line(self, *words: str) -> str:
        return _shell_words([self.python, *self.arguments(*words)])

    def turn_commands(self, client: str, moment: Moment) -> list[str]:
        """The command for a moment of a turn, if it has a job. One process does all of them."""
        jobs = ["recall"] * (self.recalls and moment == "prompt") + ["capture"] * self.captures
        line = _shell_words([self.python, "-P", "-m", _TURN_HOOK, client, str(self.vault), *jobs])
        return [line] if jobs else []


def _shell_words(words: list[str]) -> str:
    if sys.platform == "win32":  # bash, PowerShell and cmd all take forward slashes
        words = [word.replace("\\", "/") for word in words]
        return " ".join(word if shlex.quote(word) == word else f'"{word}"' for word in words)
    return shlex.join(words)


def server_entry(file: SettingsFile, client: Client) -> dict[str, Any]:
    """Our entry among the client's servers. It is empty if there is none."""
    entry = file.at(client.servers_key, NAME) or {}
    if not isinstance(entry, dict) or not isinstance(entry.get("env", {}), dict):
        raise file.malformed(client.servers_key, NAME)
    return entry


def with_server(file: SettingsFile, client: Client, launch: Launch | None) -> SettingsFile:
    """Add, update or, with no launch, remove our entry. What the user added to it stays."""
    entry, keys = server_entry(file, client), (client.servers_key, NAME)
    if entry and "command" not in entry:  # it holds an address, and a token that is shown once
        if launch is None:
            return file
        raise ConflictError(f"{file.path} has a remote server named {NAME}. Rename or remove it.")
    if launch is None:
        return file.with_value(keys, None)
    arguments = launch.arguments("serve") + ["--read-only"] * launch.is_read_only
    entry = {**client.server_options, **entry, "command": launch.python, "args": arguments}
    if launch.environment:
        entry["env"] = entry.get("env", {}) | launch.environment
    return file.with_value(keys, entry)


def hook_commands(file: SettingsFile, hook: Hook) -> list[str]:
    """The commands of ours that the hook runs."""
    handlers = (one for item in _hook_items(file, hook) for one in _handlers_in(item))
    return [one["command"] for one in handlers if _is_ours(one)]


def installed_jobs(name: str, vault: Path) -> list[str]:
    """Which of "recall" and "capture" a client's hooks do for this vault.

    The command is the only record of consent, so the two cannot disagree.
    """
    hook = CLIENTS[name]().turn_hooks.get("prompt")
    commands = hook_commands(SettingsFile.read(hook.file), hook) if hook else []
    start = f"{_shell_words([_TURN_HOOK, name, str(vault)])} "
    return [job for command in commands for job in command.partition(start)[2].split()]


def with_hook(file: SettingsFile, hook: Hook, commands: list[str]) -> SettingsFile:
    """Make these our commands. Others' keep their positions, by which Codex records its trust."""
    if hook_commands(file, hook) == commands:
        return file
    handlers = [{"type": "command", "command": command, **hook.options} for command in commands]
    group = {"matcher": hook.matcher} if hook.matcher else {}
    ours = [group | {"hooks": handlers}] if hook.matcher is not None and handlers else handlers
    items = []
    for item in _hook_items(file, hook):
        others = [one for one in _handlers_in(item) if not _is_ours(one)]
        if others == _handlers_in(item):
            items.append(item)
        elif others:
            items.append(item | {"hooks": others})
        elif ours:
            items.append(ours.pop(0))
    for key, value in hook.preamble.items():
        file = file.with_value((key,), file.at(key) or value)
    return file.with_value(("hooks", hook.event), items + ours or None)


def awaits_trust(client: Client) -> bool:
    """Whether the client is Codex, and skips a hook of ours because the user has not trusted it."""
    if not (client.hook and client.hook.needs_trust):
        return False
    config = SettingsFile.read(client.servers_file)
    hooks = (client.hook, *client.turn_hooks.values())
    hashes = dict(pair for hook in hooks for pair in _trust_hashes(hook))
    return not hashes or any(
        config.at("hooks", "state", key, "enabled") is False
        or config.at("hooks", "state", key, "trusted_hash") != digest
        for key, digest in hashes.items()
    )


def _trust_hashes(hook: Hook) -> Iterator[tuple[str, str]]:
    """Codex's key for each of our handlers, and the hash that it has there once it is trusted."""
    event = re.sub("(?<=.)(?=[A-Z])", "_", hook.event).lower()
    for group, item in enumerate(_hook_items(SettingsFile.read(hook.file), hook)):
        for position, handler in enumerate(_handlers_in(item)):
            if _is_ours(handler):
                yield f"{hook.file}:{event}:{group}:{position}", _trust_hash(event, item, handler)


def _trust_hash(event: str, group: dict[str, Any], handler: dict[str, Any]) -> str:
    """The hash that Codex records for a trusted handler. We compare it, and never write it."""
    identity = group | {"event_name": event, "hooks": [{"async": False} | handler]}
    text = json.dumps(identity, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return f"sha256:{hashlib.sha256(text.encode()).hexdigest()}"


def _hook_items(file: SettingsFile, hook: Hook) -> list[Any]:
    """All that the event runs, ours or not: groups of handlers, or bare ones."""
    items = file.at("hooks", hook.event) or []
    if not isinstance(items, list):
        raise file.malformed("hooks", hook.event)
    return items


def _handlers_in(item: Any) -> list[Any]:
    is_group = isinstance(item, dict) and isinstance(item.get("hooks"), list)
    return item["hooks"] if is_group else [item]


def _is_ours(handler: Any) -> bool:
    return isinstance(handler, dict) and bool(_OUR_HOOK.search(str(handler.get("command"))))
