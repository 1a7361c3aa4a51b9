"""Chooses the notes that a prompt recalls, and what of each to pass on."""

from typing import NamedTuple

import numpy as np

from ..context.blocks import without_bookkeeping
from ..index.filters import Filters
from ..index.passages import Flag
from ..index.queries import Index
from ..markdown.properties import Properties
from ..model.parsing.turns import Part, Speaker
from ..search.arrays import Mask, Rows, is_among
from ..search.catalogue import Catalogue, catalogue_of
from ..search.retrieval import allowed_by, fit_to_show
from ..vault.settings import AGENTS, INDEX
from .matching import Match, Matcher
from .prompts import has_subject

_CLOSE = 0.75  # of the best match's evidence, which another needs too
_ALMOST = 0.8  # of the least evidence, which is enough beside a better match
_AMENDS = 0.9  # the evidence that a later note is about the same thing
_NEAR, _MOST = 6, 60  # of the person's passages. Those near the match count even if they are idle
_SPEAKERS: dict[int, Speaker] = {Flag.PERSON: "person", Flag.ASSISTANT: "assistant"}
_SPOKEN = Flag.PERSON | Flag.ASSISTANT


class Record(NamedTuple):
    """What one note has to say, each list with the most wanted first."""

    parts: list[Part]
    context: list[Part]  # which makes sense of those, if there is room


def find_records(
    index: Index, subject: str, project: str | None, conversation_id: str, least: float
) -> list[Record]:
    """The best match and any that come close, or none if it has less than the `least` evidence."""
    if not (catalogue := catalogue_of(index)).count:
        return []
    matcher = Matcher(index, _in_reach(catalogue, project, conversation_id))
    matches = matcher.matches(subject)
    if not matches or (first := matches[0]).evidence < least:
        return []
    sequels = [one for one in matcher.sequels(first) if one.evidence >= _AMENDS]
    chosen = [first, *sequels[:2]]
    enough = max(_ALMOST * least, _CLOSE * first.evidence)
    chosen += [one for one in matches if one.evidence >= enough]
    notes = [catalogue.note[one.rows[0]] for one in chosen]
    distinct = (one for at, one in enumerate(chosen) if notes.index(notes[at]) == at)
    return [_record(matcher, one, project) for one in distinct]


def _in_reach(catalogue: Catalogue, project: str | None, conversation_id: str) -> Mask:
    """The passages in scope, less templates, instructions and the running conversation."""
    index = catalogue.index
    allowed: Mask = catalogue.records["flags"] & Flag.TEMPLATE == 0
    if (in_scope := allowed_by(index, Filters(project))) is not None:
        allowed &= in_scope
    for path, values in index.properties(index.notes_with_property(conversation_id)).items():
        if conversation_id in Properties(values).strings("conversation"):
            allowed[catalogue.rows_of(path)] = False
    for path in AGENTS, INDEX:
        allowed[catalogue.rows_of(path)] = False
    return allowed


def _record(matcher: Matcher, match: Match, project: str | None) -> Record:
    """Of a conversation, what the person said. Of another note, the passages that match."""
    catalogue = matcher.catalogue
    flags, top = catalogue.records["flags"], match.rows[0]
    own = np.flatnonzero(matcher.is_shown & (catalogue.note == catalogue.note[top]))
    # In a note of ours, an entry that starts no turn is a remark that the person added.
    is_captured = any(one.entry.said for one in catalogue.passages(own[:3].tolist()))

    def parts(rows: Rows) -> list[Part]:
        found = []
        for row in rows.tolist():
            for one in fit_to_show(catalogue.index, catalogue.passages([row]), Filters(project)):
                speaker = None if is_captured else _SPEAKERS.get(flags[row] & _SPOKEN)
                if said := one.entry.said:
                    speaker = "person" if said.speaker == "person" else "assistant"
                one = one._replace(entry=without_bookkeeping(one.entry, project))
                found.append(Part(one, speaker))
        return found

    is_remark = (catalogue.records["start"][own] == 0) & (flags[own] & Flag.STARTS_TURN == 0)
    if not len(typed := own[(flags[own] & Flag.PERSON > 0) | (is_remark & is_captured)]):
        rows = match.rows[match.scores[match.rows] >= match.scores[top] / 2]
        lines = catalogue.records["line"]
        return Record(parts(rows[:4]), parts(own[lines[own] == lines[top]][:_NEAR]))
    # What was said near the match comes first, and of that what came after it, which may amend it.
    after = np.arange(len(typed)) - np.searchsorted(typed, top)
    distance = np.maximum(after, -2 * after) - 4 * match.scores[typed]
    distance += 4 * (flags[typed] & Flag.STARTS_TURN == 0)  # the rest of a paste, as like as not
    typed = typed[np.argsort(distance, kind="stable")][:_MOST]
    far = [one for one in parts(typed[_NEAR:]) if _tells(one)]
    # "Yes, do that" needs the words before it, and the reply says what came of it.
    around = np.append(top, np.add.outer(typed[:_NEAR], [-1, 1]))
    around = around[is_among(around, own) & ~is_among(around, typed)]
    wanted = [*parts(typed[:_NEAR]), *parts(around[:1]), *far]
    # A day on which the conversation was only told to go on would pass for its latest word.
    days = {one.excerpt.entry.date for one in parts(match.rows[:1])}
    days |= {x.excerpt.entry.date for x in wanted if x.excerpt.entry.date not in days and _tells(x)}
    both = wanted, parts(around[1:])
    return Record(*([one for one in some if one.excerpt.entry.date in days] for some in both))


def _tells(part: Part) -> bool:
    """Whether it is the person's own, and names something."""
    return part.speaker != "assistant" and has_subject(part.excerpt.words)
