"""Answers a client's start hook with the context. Whatever goes wrong, the client goes on."""

from pathlib import Path

from ...librarian import Librarian
from ...model.caps import Cap
from ...reminders import note_given
from ...vault.settings import AGENTS
from ..known import CLIENTS, HOOK_SECONDS, Hook
from ..registration import hook_commands
from ..settings_file import SettingsFile
from .capture import catch_up
from .events import Event, as_reply, cause_of, is_turned_off, read_event, within, working_directory
from .parts import joint_cap, split, take_part

# With no client named, the reply has to suit them all.
_ANY_CLIENT = Hook(Path(), cap=Cap(10_000, "bytes"), loads_agents=lambda agents, cwd: False)
_SAVING_SECONDS = 3
_WORK_SECONDS = HOOK_SECONDS - 10  # so that we give up, and say so, before the client does


def answer(client: str | None, vault: str | None, part: int, count: int) -> str:
    """The hook's JSON reply, or an empty string if this part has nothing to add."""
    if is_turned_off():
        return ""
    hook = (client and CLIENTS[client]().hook) or _ANY_CLIENT
    event = read_event()
    try:
        text = within(_WORK_SECONDS, lambda: _text(hook, event, vault, part, count))
    except Exception as error:  # a hook that fails is dropped, and the model would never know
        advice = "Tell the user, who can run `librarian doctor`."
        text = f"Memory was not loaded. {cause_of(error)} {advice}" if part == 1 else ""
    return as_reply(hook, text)


def _text(hook: Hook, event: Event, vault: str | None, part: int, count: int) -> str:
    """One part of the context. It is empty if the caller also gets it from its own hook."""
    caller = _caller(event) or hook
    is_borrowed = hook is not _ANY_CLIENT and caller.file != hook.file
    if is_borrowed and hook_commands(SettingsFile.read(caller.file), caller):
        return ""
    cwd = working_directory(event)

    def make() -> list[str]:
        with Librarian(vault) as librarian:
            catch_up(librarian.root, _SAVING_SECONDS)  # the last conversation may have just ended
            context = librarian.for_client(joint_cap(hook.cap, count), cwd).load_context(
                quick=True, instructions=not caller.loads_agents(librarian.root / AGENTS, cwd)
            )
        if isinstance(conversation := event.get("session_id"), str):
            is_new = event.get("source") != "resume"  # which replays its earlier reminders
            note_given(librarian.root, conversation, context.text, anew=is_new)
        return split(context.text, hook.cap, count)

    if count > 1 and event.get("session_id"):
        return take_part(f"{vault} {count} {event}", part, count, make)
    return "".join(make()[part - 1 : part])


def _caller(event: Event) -> Hook | None:
    """The hook of the editor that sent the event, if any. Editors run Claude Code's hooks too."""
    hooks = (describe().hook for describe in CLIENTS.values())
    return next((hook for hook in hooks if hook and hook.identifying_key in event), None)
