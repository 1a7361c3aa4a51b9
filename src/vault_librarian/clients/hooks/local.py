"""The hooks' work on a vault on this machine. A server does the same for its clients' hooks."""

import os
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from ...model.caps import Cap
from ..known import ANY_CLIENTS_CAP

if TYPE_CHECKING:
    from ...conversations.turns import Conversation
    from ...index.queries import Index
    from ...librarian import Librarian
    from ...memory.projects.repositories import Folder


class LocalVault:
    """A `HookVault` in a folder. Each job imports only what it needs."""

    saving_seconds = 3

    def __init__(self, root: Path) -> None:
        self.location = root

    def context(
        self,
        cwd: Path,
        conversation: str | None,
        cap: Cap | None,
        is_new: bool,
        loads_agents: Callable[[Path, Path], bool],
    ) -> str:
        from ...index.scan import Scan

        scan = Scan.start(self.location)
        from ...librarian import Librarian
        from ...vault.settings import AGENTS

        with Librarian(self.location) as librarian:
            librarian.session.scan = scan
            instructions = not loads_agents(librarian.root / AGENTS, cwd)
            return start_context(librarian.for_client(cap, cwd), conversation, is_new, instructions)

    def recall(self, cwd: Path, conversation: str | None, prompt: str) -> str | None:
        from ...reminders.prompts import has_subject

        if not has_subject(prompt):
            return None
        from ...index.scan import Scan

        scan = Scan.start(self.location)  # before there is a thread at work
        from ...search.model import start_loading

        start_loading(self.location)
        from ...session import Session

        session = Session(self.location)
        session.scan = scan
        job = partial(reminder, cwd=cwd, conversation=conversation, prompt=prompt)
        return session.read(job, only=lambda file: False)  # a backlog is others'

    def origin(self, cwd: Path) -> str:
        return str(cwd)

    def save(self, conversation: "Conversation") -> bool:
        from ...conversations.saving import capture

        return bool(capture(self.location, conversation).paths)


def start_context(
    librarian: "Librarian", conversation: str | None, is_new: bool, instructions: bool = True
) -> str:
    """The context for a conversation, whose reminders will not repeat it."""
    from ...reminders.given import note_given

    text = librarian.load_context(quick=True, instructions=instructions).text
    if conversation is not None:
        note_given(librarian.root, conversation, text, anew=is_new)
    return text


def reminder(index: "Index", cwd: "Folder | None", conversation: str | None, prompt: str) -> str:
    """The past records of a folder's project that bear on a prompt."""
    from ...memory.projects.scope import scope
    from ...reminders.reminder import remind

    project = scope(index.vault, None, cwd)
    id = os.urandom(8).hex() if conversation is None else conversation
    text = remind(index, prompt, project.name if project else None, id, ANY_CLIENTS_CAP)
    if conversation is None:
        forget_given(index.vault.root, id)
    return text


def forget_given(root: Path, conversation: str) -> None:
    """Treat a conversation as one that has been given nothing yet."""
    from ...reminders.given import store_of

    with suppress(OSError):
        store_of(root, conversation).delete()
