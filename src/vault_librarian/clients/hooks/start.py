"""Answers a client's start hook with the context. Whatever goes wrong, the client goes on."""

from functools import partial
from pathlib import Path

from ...model.caps import Cap
from ..known import CLIENTS, HOOK_SECONDS, Hook
from .capture import catch_up
from .events import (
    Event,
    as_reply,
    cause_of,
    is_probe,
    is_turned_off,
    read_event,
    within,
    working_directory,
)
from .parts import joint_cap, split, take_part
from .vaults import HookVault, location_of, vault_at

# With no client named, the reply has to suit them all.
_ANY_CLIENT = Hook(Path(), cap=Cap(10_000, "bytes"), loads_agents=lambda agents, cwd: False)
_WORK_SECONDS = HOOK_SECONDS - 10  # so that we give up, and say so, before the client does


def answer(client: str | None, named: str | None, part: int, count: int) -> str:
    """The hook's JSON reply, or an empty string if this part has nothing to add."""
    if is_turned_off():
        return ""
    hook = (client and CLIENTS[client]().hook) or _ANY_CLIENT
    event = read_event()

    def text() -> str:
        if _has_its_own(caller := _caller(event) or hook, hook):
            return ""
        vault = vault_at(location_of(named), client or "")
        make = partial(_parts, vault, event, hook.cap, count, caller)
        if count > 1 and event.get("session_id"):
            return take_part(f"{named} {count} {event}", part, count, make)
        return "".join(make()[part - 1 : part])

    try:
        return as_reply(hook, within(_WORK_SECONDS, text))
    except Exception as error:
        return as_reply(hook, _failure(error) if part == 1 else "")


def _parts(vault: HookVault, event: Event, cap: Cap | None, count: int, caller: Hook) -> list[str]:
    """The context in parts. A failure is a part too, so that the other hooks do not try again."""
    id = event.get("session_id")
    conversation = id if isinstance(id, str) and not is_probe() else None
    is_new = event.get("source") != "resume"  # which replays its earlier reminders
    try:
        catch_up(vault.location, vault.saving_seconds)  # the last conversation may have just ended
        cwd = working_directory(event)
        text = vault.context(cwd, conversation, joint_cap(cap, count), is_new, caller.loads_agents)
    except Exception as error:
        return [_failure(error)]
    return split(text, cap, count)


def _failure(error: Exception) -> str:
    """What to say instead. A hook that fails is dropped, and the model would never know."""
    advice = "Tell the user, who can run `librarian doctor`."
    return f"Memory was not loaded. {cause_of(error)} {advice}"


def _caller(event: Event) -> Hook | None:
    """The hook of the editor that sent the event, if any. Editors run Claude Code's hooks too."""
    hooks = (describe().hook for describe in CLIENTS.values())
    return next((hook for hook in hooks if hook and hook.identifying_key in event), None)


def _has_its_own(caller: Hook, hook: Hook) -> bool:
    """Whether the caller has borrowed this hook, and gets the context from its own as well."""
    if hook is _ANY_CLIENT or caller.file == hook.file:
        return False
    from ..registration import hook_commands
    from ..settings_file import SettingsFile

    return bool(hook_commands(SettingsFile.read(caller.file), caller))
