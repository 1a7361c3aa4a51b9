"""Picks what says most from days without our headings. No model is involved.

An entry is worth its unusual words. It counts for more if it reads as a sentence, reports an event
or a reason, or touches a subject that comes up elsewhere in the week; and for less if it is a list
of figures, says that nothing happened, or is written every day.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from functools import cached_property

from ..markdown.links import LINK
from ..markdown.note import BLOCK_ID
from ..markdown.text import shorten
from ..model.entry import Entry
from ..model.kinds import PROJECT_TAG, strip_lead
from ..model.words import keywords_of
from ..patterns import regex
from .quoting import as_opening, unlinked

LENGTH = 240  # in bytes

_READ = 2000  # characters of an entry
_CANDIDATES = 60
_LEAST_WORTH = 0.1  # of the best pick's

_NOT_PROSE = ("```", "~~~", "|", "$$", "<")
_CLUTTER = regex(r"!\[\[.*?\]\]|!\[.*?\]\(.*?\)|(?<![(<])<?https?://[^\s)>]+>?")
_EMPHASIS = regex(r"(?<![\w`])(\*\*|==)(?=\S)([^`\n]*?\S)\1")
_LABELS = regex(r"\A(?:#\S+ +|\w+:: +)+")
_SEPARATOR = regex(r", | [·|] |、")
_ASIDE = regex(r" ?(?:\([^()]{20,}\)|（[^（）]{10,}）)")
_SENTENCE_END = regex(r"[.!?](?= [^a-z]|$)|[。！？]")
_CLAUSE_END = regex(r"[;,] | [—→] |[，；]")
_CODE = regex(r"`[^`]*`|(?<![!-~])[!-~]*[/_=@$0-9][!-~]*")
_NAME = regex(r"(?<=\s)[A-Z][a-z]+\b")
_LETTERS = regex(r"[^\W\d_]+")
_NEWS = regex(
    r"\b(?:because|cause[ds]?|turns out|found|learn(?:ed|t)|reali[sz]ed|agreed|chose|fix(?:e[ds])?"
    r"|(?:shipp|launch|releas|renam|migrat|resolv|patch|finish|sign)(?:ed|ion)|launch|bug|broke|"
    r"outage|incident|security|deadline|first|headline|idea)\b"
    r"|因为|所以|原因|发现|决定|判断|结论|关键|核心|本质|想法|放弃|解决|学到|意识到",
    re.IGNORECASE,
)
_NO_NEWS = regex(
    r"(?:^|[:;] )(?:no|none|nothing|0|n/a|ok|skipped|unchanged|clean)\b|\b(?:clean|skipped):",
    re.IGNORECASE,
)


class Highlight:
    """An entry that a summary could quote."""

    def __init__(self, entry: Entry, words: str, topic: str) -> None:
        self.entry = entry
        self.words = words  # as much of it as is quoted
        self.topic = topic  # its heading, where that tells it from the others

    def after(self, intro: str) -> str:
        """Its words, after its topic and any intro."""
        return f"{self.topic}: " * bool(self.topic) + as_opening(intro) + self.words

    @cached_property
    def terms(self) -> frozenset[str]:
        """Its keywords, less code and names, which are rare without being news."""
        return keywords_of(_NAME.sub(" ", _CODE.sub(" ", self.words)))

    @cached_property
    def routine(self) -> str:
        """What a line that is written every day keeps, whatever its figures: place and opening."""
        opening = _LETTERS.findall(self.words[:60].lower().partition(": ")[0])[:3]
        return f"{self.entry.heading}|{' '.join(word[:6] for word in opening)}"

    @cached_property
    def quality(self) -> float:
        """How much it reads like a whole sentence with news in it."""
        words, size = self.words, len(self.words.encode())
        letters = sum(map(len, _LETTERS.findall(_CODE.sub("", words))))
        factors = [
            min(1, letters / (0.72 * len(words))) ** 3,
            min(1, size / 50),
            0.15 if _NO_NEWS.search(words) else 1.6 if _NEWS.search(words) else 1,
            0.2 if len(_SEPARATOR.findall(words)) > max(2, size / 30) else 1,
            0.6 if words.endswith("…") else 1,
            0.6 if LINK.fullmatch(strip_lead(self.entry.text).strip()) else 1,
        ]
        return math.prod(factors)


def on_one_line(text: str) -> str:
    """An entry without links or emphasis, and with its children run on."""
    text = unlinked(_EMPHASIS.sub(r"\2", PROJECT_TAG.sub("", BLOCK_ID.sub("", text))))
    first, *rest = (strip_lead(line).strip() for line in text.split("\n"))
    for line in filter(None, rest):
        first += f"; {line}" if first[-1:].isalnum() and line[0].isupper() else f" {line}"
    return _LABELS.sub("", " ".join(first.split()))


def trimmed(text: str, size: int) -> str:
    """The text in at most `size` bytes, cut between sentences if it can be."""
    if len(text.encode()) <= size:
        return text
    text = _ASIDE.sub("", text).strip() or text
    fits = len(text.encode()[:size].decode(errors="ignore"))
    if fits == len(text):
        return text
    ends = [end.end() for end in _SENTENCE_END.finditer(text) if fits * 0.4 < end.end() <= fits]
    if ends:
        return text[: ends[-1]]
    ends = [end.start() for end in _CLAUSE_END.finditer(text, fits // 2, fits)]
    return text[: ends[-1]] + "…" if ends else shorten(text, fits - 1)


def most_telling(topics: Mapping[Entry, str], size: int) -> Iterator[Highlight]:
    """Highlights of some entries with their topics, best first.

    Each takes at most `size` bytes, and is unlike those before it.
    """
    candidates = list(_candidates(topics, size))
    days: dict[str, set[str]] = defaultdict(set)
    places: dict[str, set[str]] = defaultdict(set)
    for one in candidates:
        days[one.routine].add(one.entry.path)
        for term in one.terms:
            days[term].add(one.entry.path)
            places[term].add(one.routine)
    weights = {term: min(len(at), 2) / len(days[term]) ** 1.5 for term, at in places.items()}
    most_days = max(3, len({one.entry.path for one in candidates}) // 2 + 1)
    picked: Counter[str] = Counter()

    def worth(one: Highlight) -> float:
        novelty = sum(sorted(weights[term] for term in one.terms))  # in an order that is fixed
        if len(days[one.routine]) >= most_days:  # it recurs, so it has to be real news
            novelty = novelty / 2 if novelty >= max(3, 0.6 * len(one.terms)) else 0
        repeats = 2 * picked[one.routine] + picked[one.topic] / 2 + picked[one.entry.path] / 3
        return float(novelty**0.6 * one.quality / (1 + repeats))

    left = sorted(candidates, key=worth, reverse=True)[:_CANDIDATES]
    least = _LEAST_WORTH * worth(left[0]) if left else 0
    while left and worth(best := max(left, key=worth)) > least:
        yield best
        left.remove(best)
        picked.update(filter(None, [best.routine, best.topic, best.entry.path]))
        weights |= dict.fromkeys(best.terms, 0)


def _candidates(topics: Mapping[Entry, str], size: int) -> Iterator[Highlight]:
    headings = Counter(entry.heading for entry in topics)
    has_many_days = len({entry.path for entry in topics}) > 1
    for entry, topic in topics.items():
        is_prose = not entry.text.lstrip().startswith(_NOT_PROSE)
        if is_prose and (words := on_one_line(_CLUTTER.sub("", entry.text[:_READ]))):
            is_usual = has_many_days and 2 * headings[entry.heading] > len(topics)
            is_telling = not is_usual and len(topic) <= 40
            yield Highlight(entry, trimmed(words, size), topic if is_telling else "")
