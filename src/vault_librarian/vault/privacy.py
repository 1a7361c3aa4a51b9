"""The one rule for what is private. The index only records its verdicts."""

import os
import re
from functools import lru_cache
from pathlib import Path

from ..markdown.conflicts import versions
from ..markdown.limits import excess
from ..markdown.note import Note
from ..markdown.properties import read_properties
from ..markdown.text import fold, normalise
from ..patterns import regex
from .settings import AGENTS, Settings

# Looser than YAML on purpose: a block that is broken, unclosed or a few lines down still counts.
_HEAD = regex(r"\s*(?:={7}\s*)?-{3,}.*\n(?P<lines>(?:(?!---[ \t]*$).*\n?)*+)", re.MULTILINE)
_PRIVATE_KEY = regex(r"""(?im)(?:^|[{,])[ \t-]*["']?private["']?[ \t]*[:：=](.*)""")
_TAG = regex(r"(?i)#private(?![\w-])")  # and those nested in it, such as #private/health
_IN_TAGS = regex(r"""(?im)^tags?:(?:.*\n[ \t-])*?.*?[\s\[,#"']private(?![\w-])""")
_STRAY = regex(r"""(?im)^private: *["']?(?:true|yes|on|1)["']? *$""")
_FALSE = regex(r"""(?i)\s*["']?(?:false|no|off|0)["']?\s*(?:#.*)?""")


def is_private(root: Path, settings: Settings, path: str, text: str | None = None) -> bool:
    """Whether a file is private: by its place, by what it links to, or by its `text` if given."""
    if path == AGENTS:
        return False
    if in_private_place(settings, path) or (text and is_marked_private(path, text)):
        return True
    if not os.path.islink(f"{root}/{path}"):
        return False
    real = Path(os.path.realpath(root / path))
    inside = real.relative_to(root).as_posix() if real.is_relative_to(root) else ".."
    return "/." in f"/{inside}" or in_private_place(settings, inside)


def in_private_place(settings: Settings, path: str) -> bool:
    """The part of the rule that a path alone decides, so that such a file is never opened."""
    if "/private/" in f"/{path.lower()}" or is_within(path, settings.private_folders):
        return True
    visible = settings.visible_folders
    return visible is not None and path != AGENTS and not is_within(path, visible)


def is_wholly_shared(settings: Settings, folder: str) -> bool:
    """Whether no note in a folder, given with its final slash, can be in a private place."""
    return not settings.is_restricted and "/private/" not in f"/{folder.lower()}"


def is_within(path: str, folders: tuple[str, ...]) -> bool:
    """Whether a path is in or at any of the folders, in any letter case."""
    return bool(folders) and f"{fold(path)}/".startswith(_prefixes(folders))


@lru_cache(maxsize=256)
def _prefixes(folders: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(f"{fold(folder)}/" for folder in folders)


def is_marked_private(path: str, saved: str) -> bool:
    """Whether a note has the property or the tag, on either side of a merge conflict."""
    if path == AGENTS or b"private" not in saved.encode("ascii", "ignore").lower():
        return False
    text = normalise(saved)
    if excess(text):  # too costly to parse
        return bool(_TAG.search(text)) or _has_property(text)
    return any(_has_property(one) or _is_marked_in_body(one) for one in versions(text))


def _has_property(text: str) -> bool:
    head = _HEAD.match(text)
    if not head or "private" not in head["lines"].lower():
        return False
    properties = read_properties(text).values
    values = [one for key, one in properties.items() if key.strip().lower() == "private"]
    values = values if properties else _PRIVATE_KEY.findall(head["lines"])
    is_tagged = bool(_IN_TAGS.search(head["lines"]))
    return is_tagged or not all(_FALSE.fullmatch(str(value)) for value in values)


def _is_marked_in_body(text: str) -> bool:
    """Whether a note has the tag, or the property as a merge of two new notes leaves it."""
    if not (_TAG.search(text) or _STRAY.search(text) or _IN_TAGS.search(text)):
        return False
    note = Note(text)
    is_stray = _STRAY.search(note.prose) or _IN_TAGS.search(note.prose)
    return bool(is_stray) or any(_TAG.match(f"#{tag.name}") for tag in note.body_tags)
