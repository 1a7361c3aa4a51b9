"""Finds the one task or decision that a piece of its text names."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import Any, TypeVar

from ..errors import AmbiguousError, InputError, NotFoundError
from ..index.filters import Filters
from ..markdown.links import unlink
from ..markdown.note import BULLET, TAG
from ..markdown.text import fold, plural, shorten
from ..model.calls import Call
from ..model.entry import Entry, Task
from ..model.kinds import headline, strip_lead
from ..model.parsing.parser import is_titled
from ..model.tasks.fields import without_fields
from ..patterns import regex

Named = TypeVar("Named", Entry, Task)

MAX_BATCH = 200  # entries or tasks in one call

PLACE = regex(r"(?s)(?P<path>.+?\.md):(?P<line>\d{1,9})(?:\s+(?P<words>.*))?")
# A sub-bullet may be a task or decision of its own, so it does not name the one above it.
_OTHER_ITEM = regex(rf"\n[ \t]*{BULLET}[ \t](?!Why:).*")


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
    tiers = _tiers(candidates, words, exactly)
    if every:
        return list(dict.fromkeys(one for tier in tiers for one in tier))
    return next(filter(None, tiers), [])


def name_among(candidates: Sequence[Named], one: Named) -> str:
    """Words that name this candidate, and no other."""
    words = headline(one.text)[:120].rstrip()
    return words if matching(candidates, words) == [one] else f"{one.path}:{one.line} {words}"


def pick(candidates: Sequence[Named], words: str, noun: str, retry: Callable[[str], Call]) -> Named:
    """The one best fit, or an error that lists the candidates: a write never guesses."""
    if not _plain(strip_lead(words.strip())):
        raise InputError(f"Name the {noun} by a piece of its text.")
    found = matching(candidates, words)
    if not found:
        raise NoMatchError(f"No {noun} holds {shorten(words, 80)!r}.", words, [*candidates], retry)
    if len(found) > 1:
        lines = [f"{one.path}:{one.line} {_first_words(one)}" for one in found]
        message = f"{plural(len(found), noun)} hold that text. Give more of it, or one of these."
        raise AmbiguousError(message, lines)
    return found[0]


def _first_words(one: Entry | Task) -> str:
    if isinstance(one, Entry) and one.said:
        return one.words.partition("\n")[0][:120]
    return strip_lead(one.text).partition("\n")[0]


def _tiers(candidates: Sequence[Named], words: str, exactly: bool) -> Iterator[list[Named]]:
    """The fits, best first: `path:line`, a whole first line, part of it, any text, a heading."""
    wanted = _plain(strip_lead(words.strip()))
    if not wanted:
        return
    if place := PLACE.fullmatch(words.strip()):  # lines move, so any words with it have to agree
        there = [one for one in candidates if one.path == place["path"]]
        there = matching(there, place["words"], every=True) if place["words"] else there
        on_line = [one for one in there if one.line == int(place["line"])]
        yield on_line or (there if place["words"] else [])
    clue = max(re.findall(r"\w+", wanted), key=len, default="")
    pairs = ((one, _first_line(one.text)) for one in candidates)
    heads = [(one, first, _plain(headline(first))) for one, first in pairs if clue in first]
    yield [one for one, _, head in heads if head == wanted]
    yield [one for one, *_ in heads if isinstance(one, Task) and wanted in _bare_titles(one)]
    if exactly:
        return
    yield [one for one, *texts in heads if any(wanted in x for x in (*texts, unlink(texts[0])))]
    yield [one for one in candidates if _holds(one, wanted)]
    firsts: dict[tuple[str, int], Named] = {}  # its first paragraph stands for a titled decision
    for one in candidates:
        if isinstance(one, Entry) and wanted in _plain(one.heading) and is_titled(one):
            firsts.setdefault((one.path, one.section_line), one)
    yield list(firsts.values())


def _bare_titles(task: Task) -> tuple[str, ...]:
    """A task's title, that without its fields, and that without its tags too."""
    words = without_fields(task.title)
    return tuple(map(_plain, (task.title, words, TAG.sub("", words))))


def _holds(one: Entry | Task, wanted: str) -> bool:
    """Whether its own text has some words. A task's further lines may be meant as other tasks."""
    at = _plain(_OTHER_ITEM.sub("", one.text)).find(wanted)
    is_apart = isinstance(one, Task) and at > len(_first_line(one.text))
    return at >= 0 and not is_apart


@lru_cache(maxsize=1 << 15)  # each name of a batch is sought among the same candidates
def _first_line(text: str) -> str:
    return _plain(text.partition("\n")[0])


def _plain(text: str) -> str:
    return " ".join(fold(text).replace("\\", "").split())
