"""Reads a workspace's folder in the forms that editors give it."""

import os
import re
from pathlib import Path


def as_folder(given: str) -> Path | None:
    """The folder that a path or a `file:` URI names, if there is one on this machine."""
    if given.lower().startswith("file:"):
        from urllib.parse import unquote

        given = re.sub(r"(?i)^file:(//(localhost)?(?=/|[a-z]:))?", "", unquote(given))
    if os.name == "nt":
        given = re.sub(r"^/(?=[A-Za-z]:)", "", given)  # Cursor sends /c:/Users
    given = os.path.expanduser(given)
    return Path(given).resolve() if os.path.isabs(given) and os.path.isdir(given) else None
