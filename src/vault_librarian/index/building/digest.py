"""Reads a batch of files, and gathers all that the index keeps of them."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cache
from typing import NamedTuple

from ...errors import NotFoundError, UnreadableError
from ...markdown.text import normalise
from ...vault.files import is_note
from ..database import Row
from ..queries import File
from ..stamps import UNSURE, before_reading
from .passage_rows import passage_rows
from .reading import Reading, Surroundings
from .rows import TABLES, canvas_links

_MAX_AT_ONCE = 100_000  # characters. A parsed note takes many times its size in memory
_JSON = json.JSONEncoder(ensure_ascii=False, check_circular=False)

_Text = tuple[File, str, float]  # with the time when it was last modified


class Record(NamedTuple):
    """What the table `files` keeps of one file."""

    file: File
    stamp: int
    is_unwatched: bool
    properties: str | None = None


class Digest(NamedTuple):
    """All that the index keeps of some files."""

    records: dict[int, Record]  # by id, in the order of the files
    tables: dict[str, list[Row]]


def digest(
    around: Surroundings, files: list[File], drafted: Mapping[str, str] | None = None
) -> Digest:
    """The digest of files on disk, or of their `drafted` texts, which are never searched.

    Each step is taken for many notes before the next, which suits the processor's caches.
    """
    digest, drafted = Digest({}, defaultdict(list)), drafted or {}
    for texts in _load(around, files, drafted, digest.records):
        readings = list(_parse(around, texts, digest))
        for table, rows_of in TABLES.items():
            digest.tables[table] += [row for read in readings for row in rows_of(read)]
        searched = [one for one in readings if one.is_searched and one.file.path not in drafted]
        for passages, wordings in map(passage_rows, searched):
            digest.tables["passages"].append(passages)
            digest.tables["wordings"].append(wordings)
    return digest


def _load(
    around: Surroundings, files: list[File], drafted: Mapping[str, str], records: dict[int, Record]
) -> Iterator[list[_Text]]:
    """Record each file, and yield the texts of the visible ones, as many at a time as are safe."""
    vault, texts, size = around.vault, list[_Text](), 0

    @cache
    def private_among(*paths: str) -> set[str]:
        return set(filter(vault.hides, paths))

    for id, path, _, role, day, original, *_ in files:
        versions = around.versions.get(path, [path])
        role = vault.role_of(path)[0] if role == "conflict" else role
        file = File(id, path, "visible", role if versions[0] == path else "conflict", day, original)
        stamp, modified, is_linked = before_reading(vault, path)
        record = records[id] = Record(file, stamp, is_linked)
        try:
            text = vault.read(path) if path not in drafted else drafted[path]
            is_private = path in drafted and vault.is_private(path, text)
        except NotFoundError:
            text, is_private = "", True
        except UnreadableError as error:
            text, is_private = "", False
            records[id] = _unreadable(record, error)
        if is_private or (versions[1:] and private_among(*versions) - {path}):
            records[id] = record._replace(file=file._replace(state="private"))
        elif records[id] is record:
            texts.append((file, text, modified))
            if (size := size + len(text)) > _MAX_AT_ONCE:
                yield texts
                texts, size = [], 0
    yield texts


def _parse(around: Surroundings, texts: list[_Text], digest: Digest) -> Iterator[Reading]:
    """Read each note, and record what was learnt of it. A canvas has only links."""
    for file, text, modified in texts:
        record = digest.records[file.id]
        try:
            if not is_note(file.path):
                digest.tables["links"] += list(canvas_links(file, text))
                continue
            text = normalise(around.vault.tidied(file.path, file.role, text))
            read = Reading(around, file, text, modified)
        except (ValueError, RecursionError) as error:
            fault = UnreadableError(f"{file.path} cannot be parsed: {error}.")
            digest.records[file.id] = _unreadable(record, fault)
            continue
        properties = _JSON.encode(values) if (values := read.note.properties.values) else None
        digest.records[file.id] = Record(_with_facts(read), *record[1:3], properties)
        yield read


def _unreadable(record: Record, error: UnreadableError) -> Record:
    file = record.file._replace(state="unreadable", problem=str(error))
    may_pass = isinstance(error.__cause__, OSError)  # as for a file that a cloud drive evicted
    return Record(file, UNSURE, True) if may_pass else record._replace(file=file)


def _with_facts(read: Reading) -> File:
    """The file, with what was learnt from reading it."""
    file, problem = read.file, read.note.properties.problem
    if read.conflict_line:
        problem = f"line {read.conflict_line}: a merge conflict. Neither side is loaded"
    return File(
        *file[:6],
        date=read.date,
        title=read.title,
        problem=f"{file.path}, {problem}." if problem and file.role != "template" else None,
        size=len(read.saved),
        has_regions=bool(read.regions),
        is_unchecked=None in [region.key for region in read.regions],
        conflict_line=read.conflict_line,
        secret_line=read.secret_line,
        owners=" ".join(sorted(read.ownership.by_property)),
    )
