"""Tells whether Codex trusts our hook. It skips one that it does not trust, and says nothing."""

import hashlib
import json
from typing import Any

from .known import Client
from .registration import handlers_in, hook_items, is_ours
from .settings_file import SettingsFile

TRUST_STEP = "Start Codex, type /hooks and trust the hook. Until then Codex skips it silently."
_EVENT = "session_start"


def awaits_trust(client: Client) -> bool:
    if not (client.hook and client.hook.needs_trust):
        return False
    config = SettingsFile.read(client.servers_file)
    for group, item in enumerate(hook_items(SettingsFile.read(client.hook.file), client.hook)):
        for position, handler in enumerate(handlers_in(item)):
            if is_ours(handler):
                key = f"{client.hook.file}:{_EVENT}:{group}:{position}"
                return bool(
                    config.at("hooks", "state", key, "enabled") is False
                    or config.at("hooks", "state", key, "trusted_hash") != _hash(item, handler)
                )
    return True


def _hash(group: dict[str, Any], handler: dict[str, Any]) -> str:
    """What Codex records on trusting a handler. We only compare it: the user gives trust."""
    identity = group | {"event_name": _EVENT, "hooks": [{"async": False} | handler]}
    text = json.dumps(identity, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return f"sha256:{hashlib.sha256(text.encode()).hexdigest()}"
