"""Writes whose replies advise: after a miss, or after an entry that may have a rival."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from ..errors import NotFoundError
from ..model.kinds import LASTING

if TYPE_CHECKING:
    from collections.abc import Callable

    from ..index.queries import Index
    from ..memory.new_entry import NewEntry
    from ..session import Plan, Session
    from ..vault.draft import Draft
    from ..vault.files import Vault
    from ..vault.writer import Receipt


def write(session: Session, action: str, plan: Plan) -> Receipt:
    """Apply a plan. If its words name nothing, fail with the likeliest candidates."""
    try:
        return session.write(action, plan)
    except NotFoundError as miss:
        from ..memory.matching import NoMatchError

        if not isinstance(miss, NoMatchError):
            raise
        from .candidates import with_candidates

        raise session.read(partial(with_candidates, miss=miss)) from None


def write_entries(session: Session, make: Callable[[Vault], list[NewEntry]]) -> Receipt:
    """Remember what `make` returns, and name any rivals once the lock is free again.

    It runs under the lock, so that two new repositories cannot claim one name.
    """
    from ..memory.remember import remember

    batch: list[NewEntry] = []

    def plan(draft: Draft, index: Callable[[], Index]) -> str:
        batch[:] = make(draft.vault)
        return remember(draft, index, batch)

    receipt = write(session, "remember", plan)
    if not any(one.kind in LASTING and not one.supersedes for one in batch):
        return receipt
    from ..vault.writer import Receipt
    from .rivals import rival_notices

    notices = session.read(lambda index: list(rival_notices(index, batch)))
    return Receipt("\n".join([receipt.message, *notices]), receipt.id, receipt.paths)
