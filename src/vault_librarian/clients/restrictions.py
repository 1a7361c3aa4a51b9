"""What the user has denied a client. That holds until it is lifted, whatever the vault."""

from typing import NamedTuple, Self

from .. import user
from .registration import installed
from .remote import Host


class Restrictions(NamedTuple):
    """What `--read-only` and `--no-recall` ask for.

    They are stored, as a client's settings cannot tell: a token can make its server read-only too,
    and a client with no prompt hook may be from before there was recall.
    """

    is_read_only: bool = False
    has_no_recall: bool = False

    @classmethod
    def of(cls, client: str, read_only: bool | None, recall: bool | None) -> Self:
        """A client's restrictions, with these changes. None leaves one as it is."""
        was_read_only, had_no_recall = _store().read().get(client, cls())
        if launch := installed(client):  # which an earlier version, or the user, may have written
            by_token = launch.is_hosted and Host(str(launch.vault), client).is_read_only()
            was_read_only |= launch.is_read_only and not by_token
            had_no_recall |= launch.jobs == ("capture",)
        return cls(
            was_read_only if read_only is None else read_only,
            had_no_recall if recall is None else not recall,
        )

    def save(self, client: str) -> None:
        if any(self) or client in _store().read():
            with _store().editing() as stored:
                stored[client] = self
                if not any(self):
                    del stored[client]


def _store() -> user.Store:
    return user.Store(user.folder("state") / "clients.json", is_optional=True)
