"""Reads and edits our entries in a client's settings: the server, and the hooks' handlers."""

import hashlib
import json
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from ..errors import ConflictError
from .known import CLIENTS, Client, Hook
from .launch import OUR_HOOK, Jobs, Launch
from .settings_file import SettingsFile

NAME = "vault-librarian"
TRUST_STEP = "Start Codex, type /hooks and trust our hooks. Until then Codex skips them silently."


def installed(name: str) -> Launch | None:
    """How `setup` has connected a client, if it has."""
    client = CLIENTS[name]()
    entry = server_entry(SettingsFile.read(client.servers_file), client)
    values = [entry.get(key) for key in dict.fromkeys(client.server_keys[:2])]
    words = [word for one in values for word in (one if isinstance(one, list) else [one])]
    launch = Launch.of_server(name, words)
    return launch and replace(launch, jobs=installed_jobs(launch))


def installed_jobs(launch: Launch) -> Jobs:
    """Which of "recall" and "capture" the client's hooks now do for the launch's vault.

    The command is the only record of consent, so the two cannot disagree.
    """
    hook = CLIENTS[launch.client]().turn_hooks.get("prompt")
    return launch.jobs_in(installed_commands(hook)) if hook else ()


def installed_commands(hook: Hook) -> list[str]:
    return hook_commands(SettingsFile.read(hook.file), hook)


def server_entry(file: SettingsFile, client: Client) -> dict[str, Any]:
    """Our entry among the client's servers. It is empty if there is none."""
    entry = file.at(client.servers_key, NAME) or {}
    if not isinstance(entry, dict) or not isinstance(entry.get(client.server_keys[2], {}), dict):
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
    (program, arguments, environment), words = client.server_keys, launch.server(client.workspace)
    command = (
        {program: words} if program == arguments else {program: words[0], arguments: words[1:]}
    )
    entry = {**client.server_options, **entry, **command}
    if launch.environment:
        entry[environment] = entry.get(environment, {}) | launch.environment
    return file.with_value(keys, entry)


def hook_commands(file: SettingsFile, hook: Hook) -> list[str]:
    """The commands of ours that the hook runs."""
    handlers = (one for item in _hook_items(file, hook) for one in _handlers_in(item))
    return [one["command"] for one in handlers if _is_ours(one)]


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
    file = file.with_value(("hooks", hook.event), items + ours or None)
    is_spent = file.path.name.startswith(NAME) and file.values().keys() <= hook.preamble.keys()
    return replace(file, text=None) if is_spent else file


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
    return isinstance(handler, dict) and bool(OUR_HOOK.search(str(handler.get("command"))))
