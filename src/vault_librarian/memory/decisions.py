"""Which entries stand, and what has replaced one that does not."""

import re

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
            is_named = re.compile(rf"(?m)\s{re.escape(anchor)}\s*$").search
            return next((one for one in index.entries_in(path) if is_named(one.text)), None)
    return None
