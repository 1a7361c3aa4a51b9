"""The findings that the owner wants to hear no more of. They are in a note, so that they sync."""

import re
from contextlib import suppress
from functools import partial

from ..errors import NotFoundError, UnreadableError
from ..markdown.edits import append
from ..vault.draft import Draft
from ..vault.files import Vault
from .findings import Found

_OPENING = "%% `librarian review` leaves these findings out. Delete a line to get one back. %%\n"


def dismissals_path(vault: Vault) -> str:
    return f"{vault.settings.knowledge_folder}/Dismissed findings.md"


def dismissed(vault: Vault) -> set[str]:
    with suppress(NotFoundError, UnreadableError):
        return set(re.findall(r"\b[a-z2-7]{6}\b", vault.read(dismissals_path(vault))))
    return set()


def dismiss(draft: Draft, findings: list[Found], ids: list[str]) -> str:
    """Note some findings as dismissed: by id and kind alone, so that no note's words are copied."""
    path, kinds = dismissals_path(draft.vault), {one.id: one.kind for one in findings}
    ids = list(dict.fromkeys(re.findall(r"\w+", " ".join(ids).lower())))
    if unknown := set(ids) - kinds.keys() - dismissed(draft.vault):
        raise NotFoundError(f"No finding has the id {min(unknown)[:20]}. Run review for the ids.")
    if lines := [f"- {id} %% {kinds[id]} %%" for id in ids if id in kinds]:
        path = path if draft.read(path) is not None else draft.create(path, _OPENING)
        draft.edit(path, partial(append, text="\n".join(lines)))
    return f"Dismissed {', '.join(ids)}, in {path}."
