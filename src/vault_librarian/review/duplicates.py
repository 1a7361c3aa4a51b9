"""Finds notes that say nearly the same."""

from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import pairwise

from ..markdown.resolver import stem
from ..memory.projects import FILES
from ..model.calls import call
from ..model.words import words_of
from .findings import Advice, Sketch, trash
from .overlaps import overlapping
from .scope import Survey

ALIKE = 0.8  # the share of two notes' word pairs that both have
SURELY_ALIKE = 0.9

_MIN_LENGTH = 100


def near_duplicates(survey: Survey) -> Iterator[Sketch]:
    """Pairs of like notes, the largest first. The one to keep is better linked, or longer."""
    pairs = _candidates(survey)
    texts = dict(survey.index.texts({path for pair in pairs for path in pair}))
    backlinks, reported, staying = survey.references.backlinks, set[str](), set[str]()
    for pair in pairs:
        copy, kept = sorted(pair, key=lambda path: (backlinks[path], len(texts[path]), -len(path)))
        if reported.intersection(pair) or copy in staying or not survey.can_edit(copy):
            continue
        likeness = _likeness(texts[copy], texts[kept])
        if likeness < ALIKE or (likeness < SURELY_ALIKE and _are_siblings(texts, copy, kept)):
            continue
        reported.add(copy)
        staying.add(kept)
        yield Sketch("duplicate", copy, None, partial(_advice, survey, copy, kept, likeness))


def _advice(survey: Survey, copy: str, kept: str, likeness: float) -> Advice:
    message = f"Its text is {likeness:.0%} like that of {kept}."
    if copy in survey.references.sole_targets:
        return f"{message} Both are linked to, so they may be two subjects.", []
    if survey.index.vault.read(copy) == survey.index.vault.read(kept):
        return f"It is the same as {kept}.", [trash(copy)]
    return f"{message} Merge, then delete.", [call("read_note", note=copy), trash(copy)]


def _candidates(survey: Survey) -> list[tuple[str, str]]:
    """The pairs of notes that are worth comparing."""
    topics = survey.topics.items()
    paths = {x for x, role in topics if role != "project" or x.rpartition("/")[2] not in FILES}
    texts = survey.index.texts()
    return overlapping(one for one in texts if one[0] in paths and len(one[1]) >= _MIN_LENGTH)


def _are_siblings(texts: dict[str, str], one: str, other: str) -> bool:
    """Whether two notes are one pattern filled in for two names, such as Precision and Recall."""
    a, b = (Counter(words_of(texts[path])) for path in (one, other))
    telling = set(words_of(stem(one))) ^ set(words_of(stem(other)))
    return any(max(a[word], b[word]) > 2 * min(a[word], b[word]) for word in telling)


def _likeness(one: str, other: str) -> float:
    if one == other:
        return 1
    a, b = (set(pairwise(words_of(text))) for text in (one, other))
    both = len(a & b)
    return both / max(len(a) + len(b) - both, 1)
