"""A vault as it stands on disk: its settings, its files, and the part that each note plays."""

import hashlib
import io
import os
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from functools import cached_property, partial
from pathlib import Path
from typing import Literal

from ..errors import NotFoundError, UnreadableError
from ..markdown.limits import excess
from ..markdown.text import fold, normalise
from ..patterns import regex
from ..system import explain, patiently
from .dependencies import dependency_above, is_dependency_name
from .periods import Periods
from .privacy import in_private_place, is_marked_private, is_private, is_wholly_shared, is_within
from .settings import AGENTS, INDEX, Settings, read_settings
from .walking import Listing, Skipped, is_junction, is_plain, listings, silently

MAX_NOTE_BYTES = 5_000_000
TOO_LARGE = f"is over the limit of {MAX_NOTE_BYTES // 10**6} MB. Split it"
TEMPLATES = "templates"
OWN_FOLDER = ".librarian"  # which has the lock and the history
FORGOTTEN = "Forgotten"  # the note that lists the conversations which are not to be saved again

Role = Literal[
    "agents",
    "daily",
    "weekly",
    "project",
    "index",
    "note",
    "conversation",
    "template",
    "conflict",
    "ignored",
    "file",
]

_CONFLICT = regex(
    r"\.sync-conflict-|[_ -]conflict-\d{8}|(?:\.conflict| \(conflict\))\.md$|\([^()]*"
    r"(?:conflicted copy|case conflict|(?:[ck]onfli[ck]?t|冲突|競合)[^()]*\d{4}-\d\d)[^()]*\)",
    re.I,
)
_LOGSEQ_BACKUPS = regex("(?:^|/)logseq/(?:bak|version-files)/")
_NUMBERED_COPY = regex(r"(.*?)(?: \d| ?\(\d\)| copy|-(?:DESKTOP|LAPTOP)-\w+)\.md")


def revision_of(text: str) -> str:
    """A short hash that tells one version of a text from another."""
    return hashlib.sha256(text.encode()).hexdigest()[:10]


def is_note(path: str) -> bool:
    return path[-3:].lower() == ".md"


def has_text(path: str) -> bool:
    return path.endswith((".md", ".canvas")) or is_note(path)


class Vault:
    """A vault's folder, with its settings at one moment."""

    def __init__(self, root: Path, settings: Settings) -> None:
        self.root, self.settings = root, settings

    @classmethod
    def open(cls, root: Path) -> "Vault":
        return cls(root, read_settings(root))

    @cached_property
    def periods(self) -> Periods:
        return Periods(self.settings)

    def walk(self, folder: str = "", skipped: Skipped = silently) -> Iterator[str]:
        """Every file that Obsidian would list, but for those in linked and dependency folders."""
        return (prefix + name for prefix, names in self.listings(folder, skipped) for name in names)

    def listings(self, folder: str = "", skipped: Skipped = silently) -> Iterator[Listing]:
        """What `walk` finds, a folder at a time."""
        is_dependency = partial(is_dependency_name, self.root, self.settings)
        return listings(self.root, is_dependency, folder, skipped)

    def at(self, path: str) -> Iterator[str]:
        """What `walk` would list at a path: the file itself, a folder's files, or nothing."""
        full = f"{self.root}/{path}"
        if not (is_plain(path) and os.path.lexists(full) and self._is_spelt_so(path)):
            return
        if "/" in path and os.path.realpath(parent := (self.root / path).parent) != str(parent):
            return
        is_file = not os.path.isdir(full) or os.path.islink(full)
        if dependency_above(self.root, self.settings, path if is_file else f"{path}/"):
            return
        if is_file:
            yield path
        elif not is_junction(full):
            yield from self.walk(path)

    def has_pending_write(self) -> bool:
        """Whether a write is under way on any machine, or was cut short."""
        with suppress(OSError):
            names = os.listdir(f"{self.root}/{OWN_FOLDER}")
            return any(name.startswith("pending.") for name in names)
        return False

    def is_private(self, path: str, text: str | None = None) -> bool:
        return is_private(self.root, self.settings, path, text)

    def is_opened(self, path: str) -> bool:
        """Whether the index opens a file, if only to find that it is marked private."""
        return has_text(path) and not in_private_place(self.settings, path)

    def opened_in(self, prefix: str, names: list[str]) -> set[str]:
        """Those of a folder's files that it opens."""
        if is_wholly_shared(self.settings, prefix):
            return set(filter(has_text, names))
        return {name for name in names if self.is_opened(prefix + name)}

    def hides(self, path: str) -> bool:
        """Whether there is a private note at a path, going by its place or its text."""
        try:
            self.read(path)
        except (NotFoundError, UnreadableError) as error:
            return isinstance(error, NotFoundError) and os.path.lexists(self.root / path)
        return False

    def read(self, path: str) -> str:
        """A visible note's saved text, copies and all. Replies use `generated.views.read_note`."""
        missing = NotFoundError("There is no such note.")  # which a private note is too
        if self.is_private(path) or not os.path.isfile(full := f"{self.root}/{path}"):
            raise missing
        try:
            with patiently(lambda: open(full, "rb", io.DEFAULT_BUFFER_SIZE), 0.1) as file:
                size = os.fstat(file.fileno()).st_size
                data = file.read(min(size, MAX_NOTE_BYTES) + 1)
        except OSError as error:
            raise UnreadableError(f"{path} cannot be read: {explain(error)}.") from error
        try:
            text, cause = data.decode(), None
            if data[:200].count(0) > min(size, 200) // 4:
                raise UnicodeError("UTF-16 without a byte-order mark")
        except UnicodeError:  # all but its privacy property is lost on us
            text = data.decode("ascii", "ignore").replace("\0", "")
            cause = "is not UTF-8 text. Save it as UTF-8"
        if size > MAX_NOTE_BYTES:
            cause = TOO_LARGE
        if is_marked_private(path, text):
            raise missing
        if cause := cause or excess(normalise(text)):
            raise UnreadableError(f"{path} {cause}.")
        return text

    def role_of(self, path: str) -> tuple[Role, date | None]:
        """What a file is to us and, for a daily or weekly note, its first day."""
        if path == AGENTS:
            return "agents", None
        if not is_note(path):
            return "file", None
        if any(pattern.search(path) for pattern in self._ignored):
            return "ignored", None
        if self.is_template(path):
            return "template", None
        week = self.periods.week_of(path)
        day = None if week else self.periods.day_of(path)
        if _CONFLICT.search(path):
            return "conflict", day
        if is_within(path, (self.settings.conversations_folder,)):
            return "ignored" if path.endswith(f"/{FORGOTTEN}.md") else "conversation", None
        if week:
            return "weekly", week.start
        if self.project_of(path):
            return "project", None
        if day:
            return "daily", day
        return "index" if path == INDEX else "note", None

    def original_of(self, path: str, day: date | None) -> str | None:
        """The note that this one is a conflict copy of, if that note exists."""
        if found := is_note(path) and _CONFLICT.search(path):
            return path[: found.start()].rstrip() + ".md"
        if day and (copy := _NUMBERED_COPY.fullmatch(path)):
            return f"{copy[1]}.md"
        # A sync tool that copies files, and deletes none, brings an archived day back.
        archived = day and self.periods.archive_path(path, day)
        return archived if archived and archived != path else None

    def tidied(self, path: str, role: Role, saved: str) -> str:
        """A note as the index reads it: less what git's merges have doubled."""
        if not self.settings.git_commit:
            return saved
        from ..model.merging import is_appended, without_leftovers

        return without_leftovers(saved) if is_appended(role, path) else saved

    def project_of(self, path: str) -> str | None:
        """The name of the project whose folder holds this path."""
        folder = self.settings.projects_folder
        if not is_within(path, (folder,)):
            return None
        inside = path.split("/")[folder.count("/") + 1 :]
        return inside[0] if len(inside) > 1 else None

    def is_template(self, path: str) -> bool:
        settings = self.settings
        folders = (TEMPLATES, *filter(None, [settings.template_folder]))
        files = filter(None, [settings.daily_template, settings.weekly_template])
        name = fold(path).removesuffix(".md")
        return is_within(path, folders) or any(name == fold(f).removesuffix(".md") for f in files)

    def _is_spelt_so(self, path: str) -> bool:
        """Whether a path has this letter case on disk. Some systems answer to any."""
        names = path.split("/")
        return sys.platform == "linux" or all(
            name in os.listdir(self.root.joinpath(*names[:n])) for n, name in enumerate(names)
        )

    @cached_property
    def _ignored(self) -> list[re.Pattern[str]]:
        """Obsidian's excluded files: `/a regex/`, or the start of a path."""
        patterns = [_LOGSEQ_BACKUPS]
        for one in self.settings.ignored:
            is_regex = len(one) > 2 and one[0] == one[-1] == "/"
            try:
                patterns.append(re.compile(one[1:-1] if is_regex else "^" + re.escape(one), re.I))
            except (re.error, OverflowError):  # Obsidian skips a bad one too
                continue
        return patterns
