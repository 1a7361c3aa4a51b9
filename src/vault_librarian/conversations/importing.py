"""Imports a source's conversations, a batch at a time, and reports what became of each file."""

import os
import zipfile
import zlib
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from ..errors import InputError, LibrarianError, NotFoundError
from ..index.queries import Index
from ..markdown.text import abridged, plural
from ..model.secrets import without_secrets
from ..session import Session
from ..vault.draft import Draft
from ..vault.periods import Periods
from ..vault.privacy import is_within
from ..vault.writer import Receipt
from . import auto_memory, claude_code, codex, exports, gemini
from .auto_memory import Topic
from .excluded import exclusions
from .finding import log_saved
from .records import RECORD_LIMIT
from .saving import Saver, check_folder, made_clean
from .sources import Importable
from .turns import Conversation

_Found = Conversation | Topic

BATCH = 500  # conversations in one write, which holds the vault's lock
_BATCH_CHARACTERS = 30_000_000
_MOST_NAMED = 30
TRANSCRIPT_READERS = {"claude-code": claude_code.read, "codex": codex.read, "gemini": gemini.read}
# What a file that is damaged, or of another kind, makes its reader raise.
_FAULTS = (OSError, ValueError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error)


class _Client(NamedTuple):
    """Where a client keeps its files."""

    variable: str  # moves its folder
    folder: str  # in the home
    pattern: str  # of the files within that
    endings: tuple[str, ...]


_CLIENTS = {
    "claude-code": _Client("CLAUDE_CONFIG_DIR", ".claude", "projects/*/*", (".jsonl",)),
    "auto-memory": _Client("CLAUDE_CONFIG_DIR", ".claude", "projects/*/memory/*", (".md",)),
    "codex": _Client("CODEX_HOME", ".codex", "*sessions/**/rollout-*", (".jsonl", ".jsonl.zst")),
    "gemini": _Client("GEMINI_CLI_HOME", "", ".gemini/tmp/*/chats/session-*", (".jsonl", ".json")),
}


def files_of(source: Importable, path: Path | None = None) -> list[Path]:
    """A source's files: in a path, or else where its client keeps them. No sub-agent's."""
    client = _CLIENTS.get(source)
    if path and path.is_file():
        return [path]
    if path and not path.is_dir():
        raise NotFoundError(f"There is no file or folder {path}.")
    if path:
        found = list(path.rglob("*"))
    elif client:
        folder = Path(os.environ.get(client.variable) or Path.home() / client.folder)
        found = list(folder.expanduser().glob(client.pattern))
    else:
        raise InputError(f"Name the export, a zip or its JSON: `librarian import {source} PATH`.")
    if source == "claude-code":
        found = [one for one in found if not one.name.startswith("agent-")]
    elif source == "auto-memory":
        found = [one for one in found if one.parent.name == "memory"] or found
    elif not client:
        found = [one for one in found if exports.FILE_NAME.fullmatch(one.name)] or found
    endings = client.endings if client else (".json", ".zip")
    return sorted(one for one in found if one.name.lower().endswith(endings) and one.is_file())


@dataclass
class Import:
    """One run of `import`."""

    session: Session
    source: Importable
    since: str | None  # an ISO day
    dry_run: bool
    cwd: Path | None
    counts: Counter[str] = field(default_factory=Counter)
    problems: list[str] = field(default_factory=list)

    def run(self, path: Path | None) -> Receipt:
        vault, ids, paths = self.session.vault(), list[str](), list[str]()
        exclusions()  # a doubtful list stops the whole run
        if self.source != "auto-memory":
            check_folder(vault)
        if not (files := files_of(self.source, path)):
            place = f"in {path}" if path else "where its client keeps them. Give a PATH"
            raise NotFoundError(f"Found no files of {self.source} {place}.")
        found = (one for file in self.session.progress(files, "Reading") for one in self._in(file))
        for batch, is_last in _batches(found):
            receipt = self._save(batch, is_last)
            ids += [receipt.id] if receipt.id else []
            paths += receipt.paths
        if self.problems and not self.counts.total():
            raise InputError("\n".join(["Nothing was imported.", *self._problem_lines()]))
        lines = [*self._count_lines(), *self._problem_lines()]
        if len(ids) > 1:
            lines.append(f"Undo ids of the earlier batches: {', '.join(ids[:-1])}")
        return Receipt("\n".join(lines), ids[-1] if ids else None, tuple(paths))

    def _in(self, file: Path) -> Iterator[_Found]:
        """What is to be saved of a file. If it holds nothing, that is recorded with the cause."""
        has_any = False
        try:
            for one in self._read(file):
                if one is None:  # a sub-agent's transcript, or an index
                    has_any = True
                elif (last := _last_time(one, file)) is not None:
                    has_any = True
                    if self.since and str(self._periods.day_at(last)) < self.since:
                        self.counts["old"] += 1
                    else:
                        yield one
            if not has_any:
                cause = f"it has no typed prompt in a form that {self.source} is known to write"
                raise ValueError(cause if file.stat().st_size else "it is empty")
        except MemoryError:
            self.problems.append(f"{file}: there is not enough memory to read it.")
        except _FAULTS as error:
            self.problems.append(f"{file}: {getattr(error, 'strerror', None) or error}.")

    @cached_property
    def _periods(self) -> Periods:
        return self.session.vault().periods

    def _read(self, file: Path) -> Iterator[_Found | None]:
        if self.source == "auto-memory":
            yield auto_memory.read(file, self.cwd)
        elif self.source in TRANSCRIPT_READERS:
            conversation = TRANSCRIPT_READERS[self.source](file)
            if conversation and (lines := conversation.too_large):
                numbers = abridged([f"{line:,}" for line in lines])
                self.problems.append(f"line {numbers} of {file}: over {RECORD_LIMIT}.")
            yield conversation and made_clean(conversation)
        else:
            yield from map(made_clean, exports.read(file, self.source))

    def _save(self, batch: list[_Found], is_last: bool) -> Receipt:
        counts, problems, hashes = Counter[str](), list[str](), list[str]()

        def plan(draft: Draft, _: Callable[[], Index] | None = None) -> str:
            saver = Saver(draft)
            counts.clear()  # a plan may run again
            problems.clear()
            for one in self.session.progress(batch, "Importing"):
                try:
                    added = (
                        auto_memory.add(saver, one) if isinstance(one, Topic) else saver.add(one)
                    )
                except LibrarianError as error:
                    problems.append(f"{one.id}: {error}")
                else:
                    counts["out" if added is None else "new" if added else "same"] += 1
                    counts["turns"] += added or 0
            hashes[:] = saver.hashes
            # An update indexes the batch an extra time, so it waits unless a list gains a line.
            folder = (draft.vault.settings.conversations_folder,)
            adds_no_line = all(is_within(path, folder) for path in draft.changes)
            draft.has_current_regions = adds_no_line and not is_last
            return ""

        if self.dry_run:
            receipt = Receipt(plan(Draft(self.session.vault())))
        else:
            receipt = self.session.write("import", plan)
            log_saved(self.session.root, receipt.id, hashes)
        self.counts += counts
        self.problems += problems
        return receipt

    def _count_lines(self) -> Iterator[str]:
        counts, is_memory = self.counts, self.source == "auto-memory"
        whole, part = ("note", "paragraph") if is_memory else ("conversation", "turn")
        verb = "Dry run: nothing was changed. A real run would add" if self.dry_run else "Added"
        added = f"{verb} {plural(counts['turns'], part)}, in {plural(counts['new'], whole)}."
        yield added if counts["new"] else "Nothing is new."
        for key, state in (
            ("same", "Up to date"),
            ("old", f"Ended before {self.since}"),
            ("out", "Kept out, as forgotten, deleted, private, read-only or excluded"),
        ):
            if counts[key]:
                yield f"{state}: {plural(counts[key], whole)}."

    def _problem_lines(self) -> Iterator[str]:
        yield from (f"Skipped {without_secrets(one)}" for one in self.problems[:_MOST_NAMED])
        if more := len(self.problems[_MOST_NAMED:]):
            yield f"Skipped {more:,} more. Import one folder at a time to see them."


def _batches(found: Iterator[_Found]) -> Iterator[tuple[list[_Found], bool]]:
    """As much at a time as one write takes, and whether that is the last of it."""
    batch, size = list[_Found](), 0
    for one in found:
        if len(batch) == BATCH or size > _BATCH_CHARACTERS:
            yield batch, False
            batch, size = [], 0
        batch.append(one)
        size += sum(map(len, one.parts)) if isinstance(one, Topic) else one.characters
    if batch:
        yield batch, True


def _last_time(one: _Found, file: Path) -> float | None:
    """When something was last added to, or None if the person has no part in it."""
    if isinstance(one, Topic):
        return one.modified if one.parts else None
    if not any(turn.speaker == "person" for turn in one.turns):
        return None
    times = (turn.time.timestamp() for turn in one.turns if turn.time)
    return max(times, default=file.stat().st_mtime)
