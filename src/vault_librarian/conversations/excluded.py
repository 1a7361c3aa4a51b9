"""The projects whose conversations are never kept: `[capture]` in the user's own config.toml.

The list is not in the vault, where it would give their names away and an assistant could edit it.
"""

import os
import re
from pathlib import Path

from .. import user
from ..errors import SettingsError
from ..memory.projects.repositories import Folder, identities_of, matches, normalised


def exclusions() -> list[str]:
    """The excluded folders and remotes. Anything doubtful is an error, so that nothing is kept."""
    config = user.read_config()
    table = config.pop("capture", {})
    is_misplaced = re.search("(?i)'(?:exclude|capture)':", repr(config))  # a key, at any depth
    match {"exclude": []} if table == {} else table:
        case {"exclude": list(places), **rest} if not (rest or is_misplaced):
            if all(map(_is_place, places)):
                return list(map(normalised, places))
    raise SettingsError(
        f"[capture] in {user.config_file()} takes one key, with whole paths or git remotes: "
        'exclude = ["~/work/client", "github.com/owner/name"]'
    )


def is_excluded(cwd: Folder | None, repo: str | None = None) -> bool:
    """Whether a folder is in an excluded one, or in a clone or worktree of such a repository."""
    if not (places := exclusions()):
        return False
    own = identities_of(cwd, repo)
    return any(
        matches(identity, place)
        or Path(identity.lower()).is_relative_to(place.lower())
        or (not cwd and Path(place).name.lower().endswith(identity.lower()))  # it has only a name
        for place in places
        for identity in own
    )


def _is_place(value: object) -> bool:
    if not isinstance(value, str) or value.startswith("."):
        return False
    return os.path.isabs(place := normalised(value)) or "/" in place
