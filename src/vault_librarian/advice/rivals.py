"""Finds the standing entry that a new one may reverse or repeat."""

from collections.abc import Iterable, Iterator
from functools import cache
from itertools import islice

from ..index.queries import Index
from ..markdown.text import shorten
from ..memory.decisions import standing
from ..memory.matching import matching, opening
from ..memory.new_entry import NewEntry
from ..memory.remember import call_to_supersede
from ..memory.repeats import wording
from ..model.entry import Entry
from ..model.kinds import LASTING, Kind, headline
from .comparer import Comparer, comparer_for
from .likeness import Peers
from .statements import Statement, statement

_MAX_NOTICES = 10
_MAX_EMBEDDED = 400  # texts in one call. The rest of a large batch goes by words
_NOMINATED = 8  # peers by words, and as many by their stored vectors
_COMPARED = 24  # with the newest making up the number
_SCORED = 4
_USUAL = 0.2  # the similarity of the next nearest peers, where a subject is not crowded
_LEAD = 0.4  # a peer that is this much nearer than they are stands out of any crowd
_CROWDED = 30  # off the score, for each unit of similarity beyond those


def rival_notices(index: Index, batch: Iterable[NewEntry]) -> Iterator[str]:
    """For each of the entries just written that has a likely rival, a line with the call for it."""
    batch = [new for new in batch if new.kind in LASTING]
    written = {wording(new.as_item()) for new in batch}
    comparer = cache(lambda: comparer_for(index, _MAX_EMBEDDED))

    @cache
    def peers_of(project: str | None, kinds: tuple[Kind, ...]) -> Peers:
        entries = (one for kind in kinds for one in standing(index, project, kind))
        others = (one for one in entries if wording(one.text) not in written)
        return Peers(sorted(others, key=lambda one: one.date))

    notices = 0
    for new in (one for one in batch if not one.supersedes):
        kinds = _kinds_beside(new.kind)
        peers = peers_of(new.project.name if new.project else None, kinds)
        if peers.entries and (rival := _rival(statement(new.text), kinds, peers, comparer())):
            if (notices := notices + 1) > _MAX_NOTICES:
                yield "More of these have likely rivals. Run review."
                return
            yield _notice(index, new, rival)


def _kinds_beside(kind: Kind) -> tuple[Kind, ...]:
    return (kind,) if kind == "discovery" else ("decision", "preference")


def _rival(
    new: Statement, kinds: tuple[Kind, ...], peers: Peers, comparer: Comparer | None
) -> Entry | None:
    nominated = peers.sharing_words(new, _NOMINATED)
    if comparer and comparer.can_read(new):
        keys = {one.key: one for one in peers.entries}
        nearest = (keys[one.key] for one in comparer.nearest(new, kinds) if one.key in keys)
        nominated += islice(nearest, _NOMINATED)
        nominated = list(dict.fromkeys(nominated + peers.entries[: -_COMPARED - 1 : -1]))
        scores = _by_meaning(new, nominated[:_COMPARED], peers, comparer)
    else:
        scores = {one: peers.likeness(one, new) for one in nominated}
    best = max(scores, key=scores.__getitem__, default=None)
    return best if best and scores[best] > 0 else None


def _by_meaning(
    new: Statement, nominated: list[Entry], peers: Peers, comparer: Comparer
) -> dict[Entry, float]:
    """The scores of the nearest. Where many are near, they share a field and not a question."""
    readable = [one for one in nominated if comparer.can_read(statement(one.text))]
    scores = {one: peers.likeness(one, new) for one in nominated if one not in readable}
    near = {one: comparer.similarity(statement(one.text).text, new.text) for one in readable}
    nearest = sorted(near, key=near.__getitem__, reverse=True)
    for peer in nearest[:_SCORED]:
        others = [near[one] for one in nearest if one != peer][:_SCORED]
        crowding = max(sum(others) / _SCORED - max(_USUAL, near[peer] - _LEAD), 0)
        scores[peer] = peers.likeness(peer, new, comparer.similarity) - _CROWDED * crowding
    return scores


def _notice(index: Index, new: NewEntry, rival: Entry) -> str:
    """A line with the call that supersedes a rival: by its place too, if others have its words."""
    words = opening(headline(rival.text))
    lasting = [one for kind in LASTING for one in index.entries_of_kind(kind)]
    named = matching(lasting, words, every=True)
    if [one for one in named if wording(one.text) != wording(new.text)] != [rival]:
        words = f"{rival.path}:{rival.line} {words}"
    about = [rival.date or rival.path]
    if rival.projects != (new.project.key if new.project else ""):
        about.append(f"for {', '.join(rival.projects.split()) or 'all projects'}")
    return (
        f"This stands too: “{shorten(headline(rival.text), 160)}” ({', '.join(about)}). If the "
        f"new one replaces it: {call_to_supersede(new, words)}"
    )
