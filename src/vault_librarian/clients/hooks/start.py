"""Answers a client's start hook with the context. Whatever goes wrong, the client goes on."""

from functools import partial
from itertools import takewhile
from pathlib import Path

from ...model.caps import Cap
from ..known import ANY_CLIENTS_CAP, CLIENTS, HOOK_SECONDS, Hook
from .capture import catch_up
from .copilot import note_started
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

FAILURE = "Memory was not loaded."
# With no client named, the reply has to suit them all.
_ANY_CLIENT = Hook(Path(), cap=ANY_CLIENTS_CAP, loads_agents=lambda agents, cwd: False)
_WORK_SECONDS = HOOK_SECONDS - 10  # so that we give up, and say so, before the client does


def answer(client: str | None, named: str | None, part: int, count: int) -> str:
    """The hook's JSON reply, or an empty string if this part has nothing to add."""
    if is_turned_off():
        return ""
    hook = (client and CLIENTS[client]().hook) or _ANY_CLIENT
    event = read_event()
    caller = _caller(client, event) or hook

    def text() -> str:
        if _is_outranked(hook, caller):
            return ""
        vault = vault_at(location_of(named), client or "")
        make = partial(_parts, vault, event, hook.cap, count, caller)
        if count > 1 and event.get("session_id"):
            return take_part(f"{named} {count} {event}", part, count, make)
        return "".join(make()[part - 1 : part])

    try:
        return as_reply(hook, within(_WORK_SECONDS, text), caller)
    except Exception as error:
        return as_reply(hook, _failure(error) if part == 1 else "", caller)
    finally:
        if hook.races_prompt and hook.has_sent(event):
            note_started(str(event.get("session_id")))


def _parts(vault: HookVault, event: Event, cap: Cap | None, count: int, caller: Hook) -> list[str]:
    """The context in parts. A failure is a part too, so that the other hooks do not try again."""
    id = event.get("session_id")
    conversation = id if isinstance(id, str) and not is_probe() else None
    is_new = not (event.get("source") == "resume" and caller.replays)
    try:
        catch_up(vault.location, vault.saving_seconds)  # the last conversation may have just ended
        cwd = working_directory(event)
        text = vault.context(cwd, conversation, joint_cap(cap, count), is_new, caller.loads_agents)
    except Exception as error:
        return [_failure(error)]
    return split(text, cap, count)


def _failure(error: Exception) -> str:
    """What to say instead. A hook that fails is dropped, and the model would never know."""
    advice = "Tell the user, who can run `librarian doctor`, unless load_context works now."
    return f"{FAILURE} {cause_of(error)} {advice}"


def _caller(client: str | None, event: Event) -> Hook | None:
    """The hook of the client that sent the event, if that client may have borrowed this one."""
    for name, describe in CLIENTS.items():
        hook = describe().hook
        if hook and client in (None, name, *hook.borrows) and hook.has_sent(event):
            return hook
    return None


def _is_outranked(hook: Hook, caller: Hook) -> bool:
    """Whether the caller gets the context from its own hook, or one that it would rather borrow."""
    if hook is _ANY_CLIENT or caller.file == hook.file:
        return False
    from ..registration import installed_commands

    hooks = filter(None, (caller, *(CLIENTS[name]().hook for name in caller.borrows)))
    return any(map(installed_commands, takewhile(lambda one: one.file != hook.file, hooks)))
