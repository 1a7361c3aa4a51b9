"""The guards on every write: where it may put a file, and what it may put in one."""

import os
import re

from ..errors import InputError, RefusedError
from ..markdown.limits import excess
from ..markdown.properties import read_properties
from ..markdown.text import fold, normalise
from ..model.secrets import find_secrets
from ..patterns import regex
from .dependencies import dependency_above
from .files import MAX_NOTE_BYTES, TOO_LARGE, Vault
from .privacy import is_within
from .settings import AGENTS, Settings

TRASH = ".trash"
MAX_NAME_BYTES = 240

_UNFIT = regex(r'[\\:*"<>|?#^\[\]\x00-\x1f\x7f\ud800-\udfff]|%%')
_DEVICE = regex(r"(?:con|prn|aux|nul|com[1-9¹²³]|lpt[1-9¹²³]) *(?:\..*)?", re.IGNORECASE)
_TEMPLATER_TAG = regex(r"<%.*?(?:%>|\Z)", re.DOTALL)


def in_trash(path: str) -> bool:
    return path.startswith(f"{TRASH}/")


def is_device(name: str) -> bool:
    """Whether Windows keeps a name for a device."""
    return bool(_DEVICE.fullmatch(name))


def check_name(path: str) -> None:
    """Refuse a new path that Obsidian could not link to, or Windows could not hold."""
    for name in path.split("/"):
        if unfit := _UNFIT.search(name):
            raise InputError(f"A name cannot hold {unfit[0]!r}: it breaks links or Windows.")
        if name != name.strip() or name.endswith(".") or is_device(name):
            raise InputError(f"Windows cannot hold the name {name!r}. Choose another.")
        if len(name.encode()) > MAX_NAME_BYTES:
            raise InputError(f"A name can be at most {MAX_NAME_BYTES} bytes long.")
    if any(find_secrets(path)):
        raise RefusedError("That name looks like a secret. Choose another.")


def check_place(vault: Vault, path: str, *, trash: bool = False) -> None:
    """Refuse to change what stands at this path, if it is not ours to change."""
    if reason := protection(vault, path, trash=trash):
        raise RefusedError(f"Cannot write there: {reason}.")


def protection(vault: Vault, path: str, *, trash: bool = False) -> str | None:
    """Why a path may not be written, if it may not. Only moves may reach into the `trash`."""
    parts = path.replace("\\", "/").split("/")
    if "" in parts or ".." in parts or os.path.isabs(path) or re.search("[\0\ud800-\udfff]", path):
        return "give a path inside the vault, from its root"
    # Windows has further ways to reach one place by another's name: junctions, PRIVAT~1, `private.`
    full = os.path.join(os.path.realpath(vault.root), "") + os.sep.join(parts)
    if "." not in parts and os.path.normcase(os.path.realpath(full)) != os.path.normcase(full):
        return "that path passes through a symbolic link"
    if trash and parts[0] == TRASH:
        return None
    if any(part.startswith(".") for part in parts):
        return "names that start with a dot are hidden from Obsidian"
    if fold(path) == fold(AGENTS) or vault.is_template(path):
        return f"only the vault's owner edits {AGENTS} and the templates"
    if vault.is_private(path):
        return "that place is private, or outside visible_folders"
    if is_within(path, vault.settings.read_only_folders):
        return f"{path} is in one of the read_only_folders"
    if folder := dependency_above(vault.root, vault.settings, path):
        return f"{folder} is for installed packages or build output, and is never read"
    agents = f"{vault.root}/{AGENTS}"
    if os.path.islink(agents) and fold(os.path.realpath(agents)) == fold(full):
        return f"{AGENTS} is a link to that note"
    return None


def screen(settings: Settings, old: str, new: str) -> str:
    """The text to save in place of `old`: readable, and with no new secret or Templater code."""
    try:
        size = len(new.encode())
    except UnicodeEncodeError:
        raise InputError("The text is not valid Unicode. Send it as UTF-8.") from None
    if cause := TOO_LARGE if size > MAX_NOTE_BYTES else excess(normalise(new)):
        raise InputError(f"Nothing was written: with that text, the note {cause}.")
    known = set(old.split("\n"))
    for what, secret in find_secrets("\n".join(one for one in new.split("\n") if one not in known)):
        if secret not in old:
            raise RefusedError(
                f"Nothing was written: the text holds what looks like {what}. Notes are "
                "synced and sent to models, so note where the secret is kept instead."
            )
    if not settings.templater_runs or not _adds_code(old, new):
        return new
    safe = "\n".join(one if one in known else one.replace("<%", r"<\%") for one in new.split("\n"))
    if _adds_code(old, safe) or _properties(safe) != _properties(new):
        raise RefusedError("Nothing was written: Templater would run that text. Leave out `<% %>`.")
    return safe


def _adds_code(old: str, new: str) -> bool:
    tags = set(_TEMPLATER_TAG.findall(new)) - set(_TEMPLATER_TAG.findall(old))
    return new.count("<%") > old.count("<%") or any(tag.endswith("%>") for tag in tags)


def _properties(saved: str) -> object:
    return read_properties(normalise(saved)).values
