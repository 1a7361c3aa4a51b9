"""Shows a passage on one line, from where it has the most of what was asked for."""

from ..markdown.text import shorten
from ..model.entry import Excerpt, unindented
from ..model.words import unaccented
from ..search.query import Query

_LENGTH = 280
_LEAD = 40  # characters ahead of a word that was asked for


def preview(excerpt: Excerpt, query: Query) -> str:
    """A passage's words. A turn has its speaker in place of its callout."""
    entry, label = excerpt.entry, ""
    if said := entry.said:
        label, text = f"- {said.name}, {said.time[-5:]}: ", excerpt.words
    elif "^d-" in entry.text:
        from .pack import without_bookkeeping

        text = unindented(excerpt._replace(entry=without_bookkeeping(entry, None)).shown)
    else:
        text = unindented(excerpt.shown)
    if len(text := " ".join(text.split())) > _LENGTH:
        start = 0 if entry.kind == "decision" else _best_start(text, query)
        text = "…" * bool(start) + shorten(text[start:], _LENGTH)
    return label + text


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
