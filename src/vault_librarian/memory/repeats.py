"""Tells whether a new entry only says what one that stands already does."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from datetime import timedelta
from functools import lru_cache

from ..index.database import memoized
from ..index.queries import Index
from ..markdown.note import BLOCK_ID, parse
from ..markdown.text import fold
from ..model.entry import Entry, Task, tagged_projects
from ..model.kinds import LASTING, PINNED, PROJECT_TAG, Kind, strip_lead
from ..model.parsing.parser import read_entries
from ..model.secrets import without_secrets
from ..model.tasks.fields import DATES, due_on, without_fields
from ..model.tasks.logseq import as_unticked
from ..patterns import regex
from ..vault.draft import Draft
from .boilerplate import telling_intro
from .decisions import standing
from .new_entry import NewEntry
from .priority import STALE_DAYS
from .tasks import ledger

_TIME = len("12:00 ")  # with which a handoff starts
_BOOKKEEPING = regex(
    r"\n[ \t]+[-*+] (?:Why: |Supersedes \[).*|\\(?=\W)"
    f"|{BLOCK_ID.pattern}|{PROJECT_TAG.pattern}|{PINNED.pattern}",
    re.IGNORECASE | re.MULTILINE,
)


@lru_cache(maxsize=1024)  # each entry of a batch is compared with those before it
def wording(text: str) -> str:
    """An entry's words, less reasons, tags and dates: what it shares with a repeat of it."""
    first, newline, rest = _BOOKKEEPING.sub("", text).partition("\n")
    words = strip_lead(without_fields(first, *DATES) + newline + rest)
    return " ".join(fold(words).split()).rstrip(".!。")


def repeated(
    draft: Draft, index: Callable[[], Index], path: str, new: NewEntry, item: str
) -> Entry | None:
    """The entry that says the same already, for all of the item's projects."""
    since = str(new.day - timedelta(STALE_DAYS))  # a stale task may be written again
    for peer in _namesakes(draft, index, path, new, item):
        is_stale = peer.kind == "task" and peer.date < since and peer.path != path
        is_qualified = peer.intro and telling_intro(index(), peer)  # it may say the opposite
        if not (is_stale or is_qualified or _dates_differ(peer.text, item)):
            return peer
    return None


def due_otherwise(
    draft: Draft, index: Callable[[], Index], path: str, new: NewEntry, item: str
) -> list[Entry]:
    """The entries that say the same but for another due date, oldest first."""
    peers = _namesakes(draft, index, path, new, item) if due_on(item) else ()
    return sorted((x for x in peers if _dates_differ(x.text, item)), key=lambda x: (x.date, x.line))


def without_repeats(new: NewEntry, entries: list[Entry]) -> list[Entry]:
    """The entries less those that say just what the new one does, whatever their project."""
    repeats = set[Entry]()
    for kind in {one.kind for one in entries if new.kind in ("note", one.kind)}:
        task = replace(new, kind="task").as_item()
        words = _words(new, task if kind == "task" else new.text)
        is_in = _finder(words)
        alike = (one for one in entries if one.kind == kind and is_in(fold(one.text)))
        same = (one for one in alike if _words(new, one.text) == words)
        repeats.update(one for one in same if not _dates_differ(one.text, task))
    return [one for one in entries if one not in repeats] if repeats else entries


def as_entries(index: Index, tasks: Iterable[Task]) -> list[Entry]:
    """Those of some tasks that are entries of their own, with the status that the ledger gives."""
    statuses = {(task.path, task.line): task.status for task in tasks}
    entries = (one for one in index.entries_at(statuses) if one.kind == "task")
    return [one._replace(status=statuses[one.key]) for one in entries]


def _namesakes(
    draft: Draft, index: Callable[[], Index], path: str, new: NewEntry, item: str
) -> Iterator[Entry]:
    """The standing entries that have an item's words, for all of its projects."""
    start = _TIME if new.kind == "handoff" else 0
    words, keys = _words(new, item)[start:], tagged_projects(item).split()
    for peer in _peers(draft, index, path, new, item, _finder(words)):
        is_covered = not peer.projects or (keys and set(keys) <= set(peer.projects.split()))
        if is_covered and peer.holds and _words(new, peer.text)[start:] == words:
            yield peer


def _dates_differ(one: str, other: str) -> bool:
    return len({due_on(one), due_on(other)} - {None}) > 1


def _finder(words: str) -> Callable[[str], bool]:
    """A quick test of whether a folded text has each of some words, as a repeat of them must."""
    longest_first = sorted(set(re.findall(r"\w+", words)), key=len, reverse=True)
    return lambda folded: all(map(folded.__contains__, longest_first))


def _peers(
    draft: Draft,
    index: Callable[[], Index],
    path: str,
    new: NewEntry,
    item: str,
    is_in: Callable[[str], bool],
) -> Iterator[Entry]:
    """The entries that an item may repeat: of its day as drafted, then older ones that stand.

    Only a text that it `is_in`, word for word, is parsed or compared.
    """
    saved = draft.read(path) or ""
    kind = entry.kind if (entry := new.read_back(item)) else new.kind
    if is_in(fold(saved)):
        note = parse(without_secrets(saved))
        entries = read_entries(note, path, str(new.day), "note", new.conventions)
        own = [x._replace(projects=tagged_projects(x.text)) for x in entries if x.kind == kind]
        if kind in (*LASTING, "task"):
            yield from own
        else:  # these speak of their own project, and only the latest handoff leads a context
            own = [one for one in own if one.projects == tagged_projects(item)]
            yield from own[-1:] if kind == "handoff" else own
    if kind in (*LASTING, "task"):
        older = _standing_texts(index(), kind)
        yield from (one for one, folded in older if is_in(folded) and one.path != path)


@memoized
def _standing_texts(index: Index, kind: Kind) -> list[tuple[Entry, str]]:
    """What stands of a kind, each with its folded text."""
    if kind == "task":
        entries = as_entries(index, (one for one in ledger(index).current if one.status == "open"))
    else:
        entries = standing(index, kind=kind)
    return [(one, fold(one.text)) for one in entries]


def _words(new: NewEntry, text: str) -> str:
    """The `wording` of a text, less any global filter, and Logseq's keyword and dates."""
    settings = new.conventions.tasks
    text = text.replace(settings.global_filter, "", 1)
    return wording(as_unticked(text) if settings.logseq_keyword else text)
