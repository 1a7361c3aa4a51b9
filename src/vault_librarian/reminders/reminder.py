"""Makes the reminder for a prompt: generous once, and then strict."""

from typing import TYPE_CHECKING

from ..model.caps import Cap
from .given import given_to
from .prompts import subject_of

if TYPE_CHECKING:
    from ..index.queries import Index

_FIRST, _LATER = (1500, 1.0), (500, 1.4)  # the most tokens, and the least evidence


def remind(
    index: "Index", prompt: str, project: str | None, conversation_id: str, cap: Cap | None = None
) -> str:
    """The past records that bear on a prompt and are new to its conversation, or an empty string.

    Args:
        project: The name of the project in scope, or None for all.
        conversation_id: The client's own id for the running conversation.
    """
    if not (subject := subject_of(prompt)):
        return ""
    from .records import find_records

    with given_to(index.vault.root, conversation_id) as given:
        (budget, least), given.is_prompted = _LATER if given.is_prompted else _FIRST, True
        if not (records := find_records(index, subject, project, conversation_id, least)):
            return ""
        from ..context.pack import cost_within
        from .reply import reply

        return reply(records, given.hashes, cost_within(budget, cap), budget, index.vault.root)
