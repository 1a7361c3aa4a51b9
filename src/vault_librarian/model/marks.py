"""Marks: generated lines that the person ticked or struck through, and so meant for the source."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple, TypeVar

from ..markdown.links import target_of, unlink
from ..markdown.note import BULLET
from ..patterns import regex
from ..periods.dates import without_date
from .entry import Entry, Task
from .kinds import LEAD, headline
from .regions import SOURCE, Region
from .tasks.fields import finished_on

_MOST_INTRO = 180  # characters, with the bullet and markup before it
_CHILD = regex(rf"\n[ \t]*{BULLET}[ \t]")

Original = TypeVar("Original", Entry, Task)


class Mark(NamedTuple):
    target: str  # the link to the source
    words: str  # of the original, perhaps cut short
    box: str  # the checkbox's character, or nothing for a strike
    finished: str | None


def marks_in(region: Region) -> Iterator[Mark]:
    for line, *_ in region.items:
        if line.role == "mark" and (source := SOURCE.search(line.text)):
            box = re.search(r"\[(.)\]", LEAD.findall(line.text)[0])
            words = re.sub(r"(?i)[(\[]?superseded[)\]:]", "", line.text[: source.start()])
            yield Mark(source_of(line.text), words, box[1] if box else "", finished_on(line.text))


def source_of(line: str) -> str:
    """The target of a copy's link to its source, or nothing."""
    source = SOURCE.search(line)
    return (source and target_of(source[1].replace("\\", ""))) or ""


def original_of(mark: Mark, candidates: Iterable[Original]) -> Original | None:
    """The task or decision that a mark was copied from, whatever intro the copy starts with."""
    starts = [0, *(colon.end() for colon in re.finditer(": ", mark.words[:_MOST_INTRO]))]
    texts = {x: _letters(x.title if isinstance(x, Task) else x.text) for x in candidates}
    for rest in (mark.words[start:] for start in starts):
        words, is_cut = _letters(rest), "…" in rest
        for candidate, own in texts.items():
            if words and (own == words or (is_cut and own.startswith(words))):
                return candidate
    return None


def is_twin(line: str, marks: list[Mark]) -> bool:
    """Whether a generated line only says of a decision what one of the marks says."""
    words = line.partition("- Superseded: ")[2]
    own = words and (source_of(line), _letters(SOURCE.sub("", words)))
    return any(own == (mark.target, _letters(mark.words)) for mark in marks)


def statement(text: str) -> str:
    """An entry on one line, without its children, bullet, checkbox and bookkeeping."""
    return " ".join(map(headline, _CHILD.split(text, 1)[0].split("\n")))


def _letters(text: str) -> str:
    words = unlink(statement(text)).replace("~~", "").casefold().strip()
    return "".join(re.findall(r"[^\W_]", without_date(words)))
