"""Picks the entries that say most from days without our headings. No model is involved."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from ..index.records import Entry
from ..markdown.kinds import strip_lead
from ..markdown.links import unlink

LENGTH = 200  # how much of an entry is weighed, and then quoted

_NOISE = re.compile(r"https?://\S+|\S*[/_=]\S*|`[^`]*`|<[^>]*>")
_WORDS = re.compile(r"(?=([\u3040-\u9fff\uac00-\ud7af]{2}))|\b([^\W\d_\u3040-\u9fff]{4,})\b")


def gist(entry: Entry) -> str:
    """An entry as one line, its children run on."""
    lines = (strip_lead(line).strip() for line in unlink(entry.text).split("\n"))
    return " ".join(filter(None, lines))


def most_telling(entries: Sequence[Entry]) -> Iterator[Entry]:
    """Best first: many words that the week's other days lack, and that no earlier pick has."""
    entries = [
        entry for entry in entries if not entry.text.lstrip().startswith(("```", "~~~", "|", "$$"))
    ]
    words = {entry: _words(gist(entry)[:LENGTH]) for entry in entries}
    days_with: dict[str, set[str]] = defaultdict(set)
    for entry in entries:
        for word in (*words[entry], _routine(entry)):
            days_with[word].add(entry.path)
    most_days = max(3, len({entry.path for entry in entries}) // 2 + 1)
    fresh = {word: 1 / len(days) ** 2 for word, days in days_with.items()}
    picked: Counter[tuple[str, str]] = Counter()

    def worth(entry: Entry) -> float:
        novelty = sum(fresh[word] for word in words[entry])
        if len(days_with[_routine(entry)]) >= most_days:  # it recurs, so it has to be real news
            is_news = novelty >= max(5, 0.6 * len(words[entry]))
            novelty = novelty / 2 if is_news else 0
        return novelty / (1 + picked[entry.path, entry.heading] + picked[entry.path, "*"] / 3)

    left = sorted(entries, key=worth, reverse=True)[:100]
    while left and worth(best := max(left, key=worth)) >= 0.5:
        yield best
        left.remove(best)
        picked.update([(best.path, best.heading), (best.path, "*")])
        fresh |= dict.fromkeys(words[best], 0)


def _words(text: str) -> list[str]:
    return sorted({pair or word for pair, word in _WORDS.findall(_NOISE.sub(" ", text).lower())})


def _routine(entry: Entry) -> str:
    """What a line that is written every day keeps, whatever its figures: its place and opening."""
    opening = re.sub(r"[\W\d_]+", " ", gist(entry)[:60].lower().partition(": ")[0])
    return f"{entry.heading}|{' '.join(opening.split()[:3])}"
