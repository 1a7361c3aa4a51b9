"""What the hooks need of a vault, whether it is on this machine or hosted."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from ... import user
from ...model.caps import Cap

if TYPE_CHECKING:
    from ...conversations.turns import Conversation
    from ...memory.projects.repositories import RemoteFolder

Location = Path | str
"""A vault's folder, or a hosted vault's URL."""


class HookVault(Protocol):
    """A `conversation` is the client's id for it. With None, nothing is kept about the call."""

    @property
    def location(self) -> Location: ...

    @property
    def saving_seconds(self) -> float:
        """How long a new conversation may wait for the last one's turns to be saved."""

    def context(
        self,
        cwd: Path,
        conversation: str | None,
        cap: Cap | None,
        is_new: bool,
        loads_agents: Callable[[Path, Path], bool],
    ) -> str:
        """The start context. Unless it `is_new`, the conversation still has its reminders."""

    def recall(self, cwd: Path, conversation: str | None, prompt: str) -> str | None:
        """The past records that bear on a prompt, or None if there was no need to look."""

    def origin(self, cwd: Path) -> "str | RemoteFolder | None":
        """How to record the folder that a turn was said in, or None if no turn is to be kept."""

    def save(self, conversation: "Conversation") -> bool:
        """Save turns, and return whether any was new. A `RefusedError` means never."""


def location_of(named: Location | None) -> Location:
    """Where a named vault is, or else the default one."""
    is_url = isinstance(named, str) and named.startswith(("http://", "https://"))
    return str(named) if is_url else user.find_vault(named)


def vault_at(location: Location, client: str) -> HookVault:
    if isinstance(location, str):
        from .hosted import HostedVault

        return HostedVault(location, client)
    from .local import LocalVault

    return LocalVault(location)
