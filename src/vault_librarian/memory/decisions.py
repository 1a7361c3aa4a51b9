"""Which entries stand, and what has replaced one that does not."""

import re

from ..index.database import memoized
from ..index.queries import Index
from ..markdown.links import LINK, target_of
from ..model.entry import Entry, in_scope
from ..model.kinds import Kind


def standing(index: Index, project: str | None = None, kind: Kind = "decision") -> list[Entry]:
    """The entries of a kind in scope that are not superseded, oldest first."""
    entries = index.entries_of_kind(kind)
    return [one for one in entries if not one.status and in_scope(one.projects, project)]


def pins(index: Index, project: str | None) -> list[Entry]:
    """What loads in every conversation: the preferences and pinned entries in scope that hold."""
    pinned = (one for one in index.pinned() if one.holds)
    entries = {*pinned, *standing(index, project, "preference")}
    return sorted(one for one in entries if in_scope(one.projects, project))


def successor(index: Index, decision: Entry) -> Entry | None:
    """The decision that a superseded one links to as its replacement."""
    remark = re.search(r"(?i)superseded by\W*?(\[.*)", decision.text)
    for link in LINK.finditer(remark[1] if remark else ""):
        target = target_of(link[0]) or ""
        path, anchor = index.names.resolve(target, decision.path), target.partition("#")[2]
        if path and anchor.startswith("^"):
            return _by_block_id(index, path).get(anchor)
    return None


def last_successor(index: Index, decision: Entry) -> Entry | None:
    """What stands in place of a superseded entry, after any number of reversals."""
    ends, chain = _chain_ends(index), []
    last: Entry | None = decision
    while last and last.status == "superseded" and last not in ends:
        ends[last] = None  # for now, since links typed by hand can go round in a circle
        chain.append(last)
        last = successor(index, last)
    end = last and ends.get(last, last)
    ends.update(dict.fromkeys(chain, end))
    return end


@memoized
def _chain_ends(index: Index) -> dict[Entry, Entry | None]:
    """The last successors found so far, so that no link is followed twice."""
    return {}


@memoized
def _by_block_id(index: Index, path: str) -> dict[str, Entry]:
    """A note's entries by their ids. Of several with one id, the first counts."""
    entries = reversed(index.entries_in(path))
    return {id: one for one in entries for id in re.findall(r"(?m)\s(\^\S+)(?=\s*$)", one.text)}
