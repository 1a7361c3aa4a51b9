"""Finds notes that say nearly the same."""

from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from typing import NamedTuple

from ..markdown.resolver import stem
from ..memory.projects.project import FILES
from ..model.calls import call
from ..model.words import words_of
from .findings import Advice, Sketch, trash
from .survey import Survey

ALIKE = 0.8  # the share of two notes' word pairs that both have
SURELY_ALIKE = 0.9

_MIN_LENGTH = 100


class Pair(NamedTuple):
    """Two notes that are alike."""

    lengths: dict[str, int]  # of the two notes' texts, by path
    likeness: float


def near_duplicates(survey: Survey, pairs: list[Pair]) -> Iterator[Sketch]:
    """A finding for one note of each pair. The one to keep is better linked, or longer."""
    backlinks = survey.references.backlinks
    reported, staying = set[str](), set[str]()
    for lengths, likeness in pairs:
        copy, kept = sorted(lengths, key=lambda path: (backlinks[path], lengths[path], -len(path)))
        if reported.isdisjoint(lengths) and copy not in staying and survey.can_edit(copy):
            reported.add(copy)
            staying.add(kept)
            yield Sketch("duplicate", copy, None, partial(_advice, survey, copy, kept, likeness))


def alike_notes(survey: Survey) -> list[Pair]:
    """The pairs of notes in scope that are alike enough, the largest first."""
    from .overlaps import overlapping  # only the process that does this loads NumPy

    index, topics = survey.index, survey.topics.items()
    paths = {x for x, role in topics if role != "project" or x.rpartition("/")[2] not in FILES}
    pairs = overlapping(x for x in index.texts() if x[0] in paths and len(x[1]) >= _MIN_LENGTH)
    texts, found = dict(index.texts({path for pair in pairs for path in pair})), []
    for one, other in pairs:
        likeness = _likeness(texts[one], texts[other])
        if likeness >= SURELY_ALIKE or (likeness >= ALIKE and not _are_siblings(texts, one, other)):
            found.append(Pair({path: len(texts[path]) for path in (one, other)}, likeness))
    return found


def _advice(survey: Survey, copy: str, kept: str, likeness: float) -> Advice:
    message = f"Its text is {likeness:.0%} like that of {kept}."
    if copy in survey.references.sole_targets:
        return f"{message} Both are linked to, so they may be two subjects.", []
    if survey.index.vault.read(copy) == survey.index.vault.read(kept):
        return f"It is the same as {kept}.", [trash(copy)]
    return f"{message} Merge, then delete.", [call("read_note", note=copy), trash(copy)]


def _are_siblings(texts: dict[str, str], one: str, other: str) -> bool:
    """Whether two notes are one pattern filled in for two names, such as Precision and Recall."""
    a, b = (Counter(words_of(texts[path])) for path in (one, other))
    telling = set(words_of(stem(one))) ^ set(words_of(stem(other)))
    return any(max(a[word], b[word]) > 2 * min(a[word], b[word]) for word in telling)


def _likeness(one: str, other: str) -> float:
    """The share of two texts' word pairs that both have."""
    if one == other or (words := words_of(one)) == (others := words_of(other)) != []:
        return 1  # most copies differ in their markup at the most
    a, b = set(pairwise(words)), set(pairwise(others))
    both = len(a & b)
    return both / max(len(a) + len(b) - both, 1)
