"""The hooks' work on a hosted vault: what is sent to its server, and how long a turn may wait."""

import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ... import user
from ...errors import RefusedError, SettingsError
from ...memory.projects.repositories import RemoteFolder
from ...model.caps import Cap
from ..remote import FOLDER_KEY, Host, UnreachableError, encoded

if TYPE_CHECKING:
    from ...conversations.turns import Conversation, Turn

MAX_TEXT = 50_000  # characters of a prompt or a turn
MAX_TURNS = 200  # in a request
_BATCH_BYTES = 500_000  # well within what proxies allow by default
WAIT_SECONDS = 1.3  # for a whole turn. Starting its hooks takes the rest of two seconds
_SAME_TURN_SECONDS = 10  # a prompt so soon after the start has been waiting for that too
_SENDING_SECONDS = 30  # nobody waits for this
_KEPT_SECONDS = 30 * 86_400


class HostedVault:
    """A `HookVault` behind a URL. Its time runs from when it is made."""

    saving_seconds = 0.5

    def __init__(self, url: str, client: str) -> None:
        self.location, self._host = url, Host(url, client)
        self._started = time.monotonic()
        # For a conversation: when it last waited, how long its next prompt has waited already,
        # and whether the reply was missed.
        self._waits = user.Store(
            user.folder("cache") / f"{user.vault_key(url)}-waits.json", False, is_optional=True
        )

    def context(
        self,
        cwd: Path,
        conversation: str | None,
        cap: Cap | None,
        is_new: bool,
        loads_agents: Callable[[Path, Path], bool],
    ) -> str:
        params = {"conversation": conversation, "cap": cap and cap._asdict(), "is_new": is_new}
        text = None
        try:
            text = self._ask("librarian/context", cwd, params, WAIT_SECONDS)
        finally:
            self._note(conversation, time.monotonic() - self._started, text is None)
        return text

    def recall(self, cwd: Path, conversation: str | None, prompt: str) -> str | None:
        from ...conversations.cleaning import cleaned, shortened
        from ...conversations.excluded import is_excluded

        if is_excluded(cwd) or not (prompt := shortened("person", cleaned("person", prompt))):
            return None
        then, waited, was_missed = self._waits.read().get(conversation or "", (0, 0, False))
        seconds = WAIT_SECONDS - waited * (time.time() - then < _SAME_TURN_SECONDS)
        # The server counts a reply as given, though it came too late.
        params = {"conversation": conversation, "prompt": prompt, "was_missed": was_missed}
        text = None
        try:
            text = self._ask("librarian/recall", cwd, params, seconds)
        finally:
            if then or text is None:
                self._note(conversation, 0, text is None)
        return text

    def origin(self, cwd: Path) -> RemoteFolder | None:
        """Looked up now, since a worktree may be gone by the time that the server is back."""
        return None if self._host.is_read_only() else RemoteFolder.of(cwd)

    def save(self, conversation: "Conversation") -> bool:
        from ...conversations.excluded import is_excluded

        folder, is_saved = conversation.cwd, False
        if not isinstance(folder, RemoteFolder) or is_excluded(folder):  # as it may be by now
            return False
        about = {"source": conversation.source, "conversation": conversation.id}
        for turns in _batches(conversation.turns):
            params = about | {"turns": turns} | naming(folder)
            result = self._host.request("librarian/capture", params, _SENDING_SECONDS)
            if result["refusal"]:
                raise RefusedError(result["refusal"])
            is_saved |= result["is_saved"]
        return is_saved

    def _ask(self, method: str, cwd: Path, params: dict[str, Any], seconds: float) -> str:
        params = params | naming(RemoteFolder.of(cwd))
        if (left := self._started + seconds - time.monotonic()) <= 0:
            raise UnreachableError(f"{self.location} has used up this turn's time.")
        return str(self._host.request(method, params, left)["text"])

    def _note(self, conversation: str | None, waited: float, was_missed: bool) -> None:
        if conversation is None:
            return
        with self._waits.editing() as waits:
            for id, (then, *_) in list(waits.items()):
                if id == conversation or then < time.time() - _KEPT_SECONDS:
                    del waits[id]
            if waited or was_missed:
                waits[conversation] = (time.time(), waited, was_missed)


def naming(folder: RemoteFolder) -> dict[str, Any]:
    """The parameters that say which folder a request is from. An excluded one goes as hashes."""
    from ...conversations.excluded import is_excluded

    try:
        is_hidden = is_excluded(folder)
    except SettingsError:  # the list has a mistake, so any folder may be meant
        is_hidden = True
    return {"_meta": {FOLDER_KEY: (folder.hashed() if is_hidden else folder)._asdict()}}


def _batches(turns: "list[Turn]") -> Iterator[list[dict[str, Any]]]:
    """The turns in their order, as many at a time as a request holds."""
    from ...conversations.cleaning import shortened

    batch: list[dict[str, Any]] = []
    size = 0
    for turn in turns:
        text = turn.text if len(turn.text) <= MAX_TEXT else shortened(turn.speaker, turn.text)
        batch.append({"speaker": turn.speaker, "text": text, "time": turn.time, "id": turn.id})
        size += len(encoded(batch[-1]))
        if size > _BATCH_BYTES or len(batch) == MAX_TURNS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
