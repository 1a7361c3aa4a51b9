"""What a template puts in every day or week: its prompts, and its routine of tasks."""

import re
from collections.abc import Iterable
from datetime import date
from functools import lru_cache

from ..index.database import memoized
from ..index.queries import Index
from ..markdown.note import BLOCK_ID, BULLET, Note
from ..markdown.text import fold
from ..model.entry import Entry, Task
from ..model.headings import kind_of_heading
from ..model.kinds import strip_lead
from ..model.tasks.fields import FINISHED_ON
from ..model.tasks.logseq import KEYWORD
from ..patterns import regex
from ..periods.locales import Locale
from ..periods.moment import format_moment
from ..rendering.sources import SLOT, skeletons

_TASK = regex(rf"(?m)^[ \t>]*+{BULLET}[ \t]++(?:\[.\]|{KEYWORD}).*")
_LOGSEQ_STATUS = regex(rf"\A(?:{KEYWORD})")
_WORD_OR_SIGN = regex(rf"[^\W\d_]+|[^\w\s!-~{SLOT}]")


class _Lines:
    """Some texts of a template. One with a tag stands for itself with any date in it."""

    def __init__(self, texts: Iterable[str], locale: Locale) -> None:
        self.locale, self.exact = locale, set(map(_plain, texts))
        self.undated = {self._undated(text) for text in self.exact if SLOT in text} - {()}

    def __contains__(self, text: str) -> bool:
        return (text := _plain(text)) in self.exact or (
            bool(self.undated) and self._undated(text) in self.undated
        )

    def _undated(self, text: str) -> tuple[str, ...]:
        of_dates = _words_of_dates(self.locale)
        return tuple(word for word in _WORD_OR_SIGN.findall(fold(text)) if word not in of_dates)


def is_boilerplate(index: Index, entry: Entry | Task) -> bool:
    """Whether the daily template writes the same text."""
    texts = _texts(index)
    return bool(texts.exact) and _with_mark(entry.text) in texts


def telling_intro(index: Index, entry: Entry) -> str:
    """An entry's intro, unless that only names a kind or is one of the daily template's prompts."""
    if not entry.intro or kind_of_heading(entry.intro, index.vault.settings.headings):
        return ""
    return "" if any(one.endswith(entry.intro) for one in _texts(index).exact) else entry.intro


def is_routine(index: Index, task: Entry | Task) -> bool:
    """Whether the template of the task's day or week writes the same task, ticked or not."""
    for period in ("daily", "weekly"):
        if (lines := _routines(index, period)).exact and _title(task.text) in lines:
            file = index.file(task.path)
            if file and file.role == period:
                return True
    return False


@memoized
def _texts(index: Index) -> _Lines:
    entries = (one for text in _skeletons(index, "daily") for one in _entries(text))
    return _Lines(map(_with_mark, entries), index.vault.periods.locale)


@memoized
def _routines(index: Index, period: str) -> _Lines:
    lines = (line for text in _skeletons(index, period) for line in _TASK.findall(text))
    return _Lines(map(_title, lines), index.vault.periods.locale)


@memoized
def _skeletons(index: Index, period: str) -> list[str]:
    found = list(skeletons(index.vault, period, index.names.resolver.resolve))
    if period == "daily" and (name := index.vault.settings.tasks.logseq_template):
        found += [one.text for one in index.entries_holding(f"template:: {name}")]
    return found


def _entries(text: str) -> list[str]:
    from ..model.parsing.parser import read_entries  # which a vault with no template is spared

    return [entry.text for entry in read_entries(Note(text))]


def _title(task: str) -> str:
    line = _LOGSEQ_STATUS.sub("", strip_lead(task.partition("\n")[0]))
    return FINISHED_ON.sub("", BLOCK_ID.sub("", line))


def _with_mark(text: str) -> str:
    """A text in which any tick, such as `[/]`, is a word, so that it never passes for none."""
    return re.sub(r"\[[^\w\s\[\]]\]", "[x]", text)


def _plain(text: str) -> str:
    return " ".join(text.split())


@lru_cache(maxsize=8)
def _words_of_dates(locale: Locale) -> set[str]:
    days = [date(2001, n, 1) for n in range(1, 13)] + [date(2001, 1, n) for n in range(2, 8)]
    written = " ".join(format_moment(day, "MMMM MMM dddd ddd dd Do LL", locale) for day in days)
    return set(_WORD_OR_SIGN.findall(fold(f"{written} W Q T am pm 年 月 日 년 월 일")))
