"""Shows a passage on one line, from where it has the most of what was asked for."""

from ..markdown.text import shorten
from ..model.entry import Excerpt
from ..model.words import unaccented
from ..search.query import Query

_LENGTH = 280
_ABOVE = 120
_LEAD = 40  # characters ahead of a word that was asked for


def preview(excerpt: Excerpt, query: Query) -> str:
    """A passage's words, after those that they stand under. A turn has its speaker instead."""
    if "^d-" in excerpt.entry.text:
        from .blocks import without_bookkeeping

        excerpt = excerpt._replace(entry=without_bookkeeping(excerpt.entry, None))
    entry, start, end = excerpt
    if entry.kind != "decision" and len(" ".join(excerpt.words.split())) > _LENGTH:
        excerpt = Excerpt(entry, start + _best_start(entry.text[start:end], query), end)
    label = f"- {said.name}, {said.time[-5:]}: " if (said := entry.said) else ""
    above, words = excerpt.above(), []
    at = 0 if above else start  # a passage that needs nothing above it may start unmarked
    for part in (*above, excerpt):
        length = _LENGTH if part is excerpt else _ABOVE
        words.append("…" * (part.start > at) + shorten(part.words, length))
        at = part.end
    return label + " ".join(words)


def _best_start(text: str, query: Query) -> int:
    """Where a preview has to start to show the most of what was asked for."""
    plain = unaccented(text)
    wanted = {*query.phrases, *filter(None, [query.literal])} or set(query.terms)
    places = [at for word in wanted if (at := plain.find(word.removesuffix("i") or word)) >= 0]
    reach = _LENGTH - _LEAD - 20
    if max(places, default=0) < reach:
        return 0
    starts = [0, *(max(at - _LEAD, 0) for at in sorted(places))]
    start = max(starts, key=lambda start: sum(start <= at < start + reach for at in places))
    space = text.find(" ", start, start + 20)
    return space + 1 if start and space > 0 else start
