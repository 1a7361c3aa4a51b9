"""Finds notes that say nearly the same."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import partial
from itertools import combinations, pairwise

from ..markdown.resolver import stem
from ..memory.projects import FILES
from ..model.calls import call
from ..model.words import words_of
from ..patterns import regex
from .findings import Advice, Sketch, trash
from .scope import Survey

ALIKE = 0.8  # the share of two notes' word pairs that both have
SURELY_ALIKE = 0.9

_MIN_LENGTH = 100
_MIN_CLAUSE = 12
_COMMON = 6  # a clause that more notes have comes from a template
_CLAUSE = regex(rf"[^\n.,;:!?。，；：！？]{{{_MIN_CLAUSE},}}")


def near_duplicates(survey: Survey) -> Iterator[Sketch]:
    """Pairs of like notes, the largest first. The one to keep is better linked, or longer."""
    texts = _texts(survey)
    reported, staying = set[str](), set[str]()
    for pair in _candidates(texts):
        copy, kept = sorted(
            pair, key=lambda path: (survey.backlinks[path], len(texts[path]), -len(path))
        )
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
    if copy in survey.sole_targets:
        return f"{message} Both are linked to, so they may be two subjects.", []
    if survey.index.vault.read(copy) == survey.index.vault.read(kept):
        return f"It is the same as {kept}.", [trash(copy)]
    return f"{message} Merge, then delete.", [call("read_note", note=copy), trash(copy)]


def _texts(survey: Survey) -> dict[str, str]:
    """What each note says, beyond what a template put there."""
    paths = {
        file.path
        for file in survey.topics
        if file.role != "project" or file.path.rpartition("/")[2] not in FILES
    }
    texts = survey.texts.items()
    return {path: text for path, text in texts if path in paths and len(text) >= _MIN_LENGTH}


def _candidates(texts: dict[str, str]) -> list[tuple[str, str]]:
    """The pairs with many clauses in common, since comparing every pair would take minutes."""
    copies, holders = defaultdict(list), defaultdict[str, list[str]](list)
    sizes: dict[str, int] = {}
    for path, text in texts.items():
        copies[text].append(path)
    for text, paths in copies.items():
        clauses = set(_CLAUSE.findall(text))
        sizes |= dict.fromkeys(paths, sum(map(len, clauses)))
        for clause in clauses:
            holders[clause] += paths
    shared: Counter[tuple[str, str]] = Counter()
    for clause, paths in holders.items():
        if 1 < len(paths) <= _COMMON:
            for pair in combinations(sorted(paths), 2):
                shared[pair] += len(clause)
    found = [(a, b) for (a, b), size in shared.items() if 3 * size >= max(sizes[a], sizes[b])]
    return sorted(found, key=lambda pair: (-shared[pair], pair))


def _are_siblings(texts: dict[str, str], one: str, other: str) -> bool:
    """Whether two notes are one pattern filled in for two names, such as Precision and Recall."""
    a, b = (Counter(words_of(texts[path])) for path in (one, other))
    telling = set(words_of(stem(one))) ^ set(words_of(stem(other)))
    return any(max(a[word], b[word]) > 2 * min(a[word], b[word]) for word in telling)


def _likeness(one: str, other: str) -> float:
    if one == other:
        return 1
    a, b = (set(pairwise(words_of(text))) for text in (one, other))
    return len(a & b) / max(len(a | b), 1)
