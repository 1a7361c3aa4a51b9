"""Which headings name a kind, as the index recorded. It spares a reply loading all their words."""

from ..model.entry import TRAIL, Entry
from ..model.kinds import PROJECT_TAG
from .database import memoized
from .queries import Index


def without_kind(index: Index, entry: Entry) -> Entry:
    """The entry without those of its headings that only name a kind, such as `Decisions`."""
    named = _kind_headings(index, entry.path) if entry.heading else ()
    trail = entry.heading.split(TRAIL)
    kept = (" ".join(PROJECT_TAG.findall(one)) if one in named else one for one in trail)
    return entry._replace(heading=TRAIL.join(filter(None, kept)))


def as_listed(index: Index, entry: Entry) -> Entry:
    """The entry for a list of its kind, where an intro such as `Decisions:` says nothing either."""
    is_label = entry.intro and entry.intro in _kind_headings(index, entry.path)
    return without_kind(index, entry._replace(intro="") if is_label else entry)


@memoized
def _kind_headings(index: Index, path: str) -> list[str]:
    sql = "SELECT heading FROM kind_headings JOIN files ON id = file WHERE path = ?"
    return index._db.column(sql, path)
