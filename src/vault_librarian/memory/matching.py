"""Finds the one task or decision that some of its words name."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import chain
from typing import Any, TypeVar

from ..errors import AmbiguousError, InputError, NotFoundError
from ..index.filters import Filters
from ..markdown.links import unlink
from ..markdown.note import BULLET, TAG
from ..markdown.text import fold, plural, shorten
from ..model.asides import ASIDE
from ..model.calls import Call
from ..model.entry import Entry, Task, tagged_projects
from ..model.kinds import headline, strip_lead
from ..model.parsing.parser import is_titled
from ..model.tasks.fields import without_fields
from ..model.tasks.logseq import as_unticked
from ..model.words import UNSPACED
from ..patterns import regex
from ..periods.dates import without_date
from .rows import rows_of

Named = TypeVar("Named", Entry, Task)

MAX_BATCH = 200  # entries or tasks in one call
MAX_OFFERED = 4  # calls in one refusal

PLACE = regex(r"(?s)(?P<path>.+?\.md):(?P<line>\d{1,9})(?:\s+(?P<words>.*))?")
# A sub-bullet may be a task or decision of its own, so it does not name the one above it.
_OTHER_ITEM = regex(rf"\n[ \t]*{BULLET}[ \t](?!Why:).*")
# A character of a script that has spaces between its words. `\w` lacks accents and vowel signs.
_LETTER = (
    rf"(?:[^\W_{UNSPACED}\uff66-\uff9f\U00020000-\U0003ffff]"
    r"|[\u0300-\u036f\u0900-\u0963\u0966-\u0dff])"
)
_WITHIN_WORD = regex(  # `3.11`, `2027-01-08` and `C++` are one word each
    rf"(?<={_LETTER})(?:{_LETTER}|\+\+|#(?!\w))|(?<=\d)[-.,:/]\d|(?<=\d[-.,:/])\d"
)
_ENDED = regex(r"(?i)~~|\*\*|[(\[]superseded\b[^)\]]*[)\]]|^superseded:")


class NoMatchError(NotFoundError):
    """Some words name none of the candidates, which may be all entries that pass some filters.

    `retry` gives the same call with other words.
    """

    def __init__(
        self,
        message: str,
        words: str,
        candidates: list[Any] | Filters,
        retry: Callable[[str], Call],
    ) -> None:
        super().__init__(message)
        self.words, self.candidates, self.retry = words, candidates, retry


def matching(
    candidates: Sequence[Named], words: str, *, every: bool = False, exactly: bool = False
) -> list[Named]:
    """The candidates that fit the words best, or with `every`, all that fit in any way.

    To fit `exactly`, the words have to be a candidate's place, or all of its first line.
    """
    tiers = chain(_tiers(candidates, words, exactly), _tiers_as_listed(candidates, words, exactly))
    if every:
        return list(dict.fromkeys(one for tier in tiers for one in tier))
    return next(filter(None, tiers), [])


def fitting_better(ended: Sequence[Named], standing: Sequence[Named], words: str) -> list[Named]:
    """The ended candidates that the words mean, since they fit no standing one as well.

    A standing one that says the same but for its dates is the next of its name, and wins,
    unless a place tells them apart.
    """
    best: list[Named] = matching(list(ended) + list(standing), words)
    if not set(best).isdisjoint(standing):
        return []
    titles = {_titles(one)[0] for one in best if not PLACE.fullmatch(words.strip())}
    return [] if any(_titles(one)[0] in titles for one in matching(standing, words)) else best


def opening(text: str, length: int = 120) -> str:
    """The whole words that a text starts with, which can name it."""
    ends = (at for at in range(length, 0, -1) if not _WITHIN_WORD.match(text, at))
    return text[: next(ends, None)].rstrip()


def with_place(one: Entry | Task) -> str:
    """A candidate as an error lists it: `path:line`, and its first words."""
    text = opening(one.words) if isinstance(one, Entry) and one.said else strip_lead(one.text)
    return opening(f"{one.path}:{one.line} {text}".partition("\n")[0], 200)


def name_among(candidates: Sequence[Named], one: Named) -> str:
    """Words that name this candidate, and no other."""
    words = opening(headline(one.text))
    return words if matching(candidates, words) == [one] else f"{one.path}:{one.line} {words}"


def pick(candidates: Sequence[Named], words: str, noun: str, retry: Callable[[str], Call]) -> Named:
    """The one best fit, or an error that lists the candidates: a write never guesses."""
    if not _plain(strip_lead(words.strip())):
        raise InputError(f"Name the {noun} by some of its words.")
    found: list[Named] = matching(candidates, words)
    if not found:
        raise NoMatchError(f"No {noun} holds {shorten(words, 80)!r}.", words, [*candidates], retry)
    if len(found) > 1:
        message = f"{plural(len(found), noun)} hold that text. Give more of it, or one of these."
        raise AmbiguousError(message, [*map(with_place, found)])
    return found[0]


def _tiers(candidates: Sequence[Named], words: str, exactly: bool) -> Iterator[list[Named]]:
    """The fits, best first: `path:line`, a whole first line, words of it, any text, a heading."""
    wanted = _plain(strip_lead(words.strip()))
    if not wanted:
        return
    if place := PLACE.fullmatch(words.strip()):  # lines move, so any words with it have to agree
        there = [one for one in candidates if one.path == place["path"]]
        agree = matching(there, place["words"], every=True) if place["words"] else there
        on_line = [one for one in agree if one.line == int(place["line"])]
        yield on_line or matching(there, place["words"] or "")
    bare = _plain(as_unticked(f"- {strip_lead(words.strip())}")[2:])  # closing changes a keyword
    clue = max(re.findall(r"\w+", bare), key=len, default="")
    pairs = ((one, _first_line(one.text)) for one in candidates)
    heads = [(one, first, _plain(headline(first))) for one, first in pairs if clue in first]
    yield [one for one, _, head in heads if head == wanted]
    yield [one for one, *_ in heads if wanted in _titles(one)]
    yield [one for one, *_ in heads if bare in _titles(one) and as_unticked(one.text) != one.text]
    if exactly:
        return
    yield [one for one, *x in heads if any(_has(text, wanted) for text in (*x, unlink(x[0])))]
    yield [one for one in candidates if _holds(one, wanted)]
    firsts: dict[tuple[str, int], Named] = {}  # its first paragraph stands for a titled decision
    for one in candidates:
        if isinstance(one, Entry) and _has(_plain(one.heading), wanted) and is_titled(one):
            firsts.setdefault((one.path, one.section_line), one)
    yield list(firsts.values())


def _tiers_as_listed(
    candidates: Sequence[Named], words: str, exactly: bool
) -> Iterator[list[Named]]:
    """The fits of words that were copied from a list, with what that says of their place."""
    if aside := ASIDE.search(words := words.strip()):
        keys, under = set(tagged_projects(aside[0]).split()), aside["under"]
        there = [one for one in candidates if keys <= set(one.projects.split())]
        there = [one for one in there if isinstance(one, Entry) or under in (None, one.under)]
        yield from _tiers(there, words[: aside.start()], exactly)


@lru_cache(maxsize=1 << 15)
def _titles(one: Entry | Task) -> tuple[str, ...]:
    """The forms of its whole first line. The first has no dates, full stop or mark of its end."""
    title = one.title if isinstance(one, Task) else headline(as_unticked(one.text))
    words = without_date(_ENDED.sub("", unlink(without_fields(title))).strip())
    forms = [_plain(x) for x in (words, TAG.sub("", words), title)]
    return *(x.rstrip(".!。") for x in forms), *forms


def _holds(one: Entry | Task, wanted: str) -> bool:
    """Whether its own text has some words. A task's further lines, or a row, may be meant alone."""
    at = _find(_plain(_OTHER_ITEM.sub("", one.text)), wanted)
    if at >= 0 and isinstance(one, Entry):
        return not any(_has(_plain(row.text), wanted) for row in rows_of(one))
    return 0 <= at <= len(_first_line(one.text))


def _has(text: str, wanted: str) -> bool:
    return _find(text, wanted) >= 0


def _find(text: str, wanted: str) -> int:
    """Where some words stand whole in a text, or -1."""
    at = text.find(wanted)
    while at >= 0 and (_WITHIN_WORD.match(text, at) or _WITHIN_WORD.match(text, at + len(wanted))):
        at = text.find(wanted, at + 1)
    return at


@lru_cache(maxsize=1 << 15)  # each name of a batch is sought among the same candidates
def _first_line(text: str) -> str:
    return _plain(text.partition("\n")[0])


def _plain(text: str) -> str:
    return " ".join(fold(text).replace("\\", "").split())
