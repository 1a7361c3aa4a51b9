"""Which headings name a kind, as the index recorded. It spares a reply loading all their words."""

from ..model.entry import TRAIL, Entry
from .database import memoized
from .queries import Index


def without_kind(index: Index, entry: Entry) -> Entry:
    """The entry without those of its headings that only name a kind, such as `Decisions`."""
    named = _kind_headings(index, entry.path) if entry.heading else ()
    kept = (one for one in entry.heading.split(TRAIL) if one not in named)
    return entry._replace(heading=TRAIL.join(kept))


@memoized
def _kind_headings(index: Index, path: str) -> list[str]:
    sql = "SELECT heading FROM kind_headings JOIN files ON id = file WHERE path = ?"
    return index._db.column(sql, path)
