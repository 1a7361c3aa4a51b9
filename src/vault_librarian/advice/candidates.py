"""Turns a miss into a choice: the entries that some words likeliest mean, each with its call."""

from itertools import islice

from ..errors import NotFoundError
from ..index.filters import Filters
from ..index.queries import Index
from ..markdown.text import fold
from ..memory.matching import MAX_OFFERED, NoMatchError, name_among
from ..model.entry import Entry, Task
from ..model.kinds import Kind
from ..search.query import Query
from ..search.retrieval import retrieve

_RANKED = 500


def with_candidates(index: Index, miss: NoMatchError) -> NotFoundError:
    """The error to show for a miss. Where search ranks too few, the newest make up the list."""
    if isinstance(miss.candidates, Filters):
        candidates = likeliest = _ranked(index, miss.words, miss.candidates, with_neighbours=False)
    else:
        candidates = list(reversed(miss.candidates))
        kinds: set[Kind] = {"task" if isinstance(one, Task) else one.kind for one in candidates}
        filters = Filters(kind=kinds.pop() if len(kinds) == 1 else None)
        found = _ranked(index, miss.words, filters, with_neighbours=bool(candidates))
        ranks = {entry.key: rank for rank, entry in enumerate(found)}
        likeliest = sorted(candidates, key=lambda one: ranks.get(_entry_key(one), _RANKED))
    likeliest.sort(key=lambda one: fold(miss.words) not in fold(one.text))  # as part of a word
    calls = [f"- {miss.retry(name_among(candidates, one))}" for one in likeliest[:MAX_OFFERED]]
    advice = " If you mean one of these:" * bool(calls)
    return NotFoundError("\n".join([f"{miss} Nothing was written.{advice}", *calls]))


def _ranked(index: Index, words: str, filters: Filters, *, with_neighbours: bool) -> list[Entry]:
    """The entries that a search for some words finds, best first."""
    query = Query.parse(words[:1000].replace('"', " "))
    found, _ = retrieve(index, query, filters, with_neighbours=with_neighbours)
    return list({x.entry.key: x.entry for x in islice(found, _RANKED) if x.entry.line}.values())


def _entry_key(one: Entry | Task) -> tuple[str, int]:
    return (one.path, one.entry_line) if isinstance(one, Task) else one.key
