"""Reads a query: its terms, the phrases that must appear as typed, and its rewordings."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from ..errors import InputError
from ..model.languages import ENGLISH, Language, language_of
from ..model.words import UNSPACED, terms_of, unaccented
from ..patterns import regex
from ..vault.periods import Periods
from .dates import Span, spans_in

MAX_REWORDINGS = 5
_MAX_CHARACTERS = 10_000
_MAX_TERMS = 500
_LINE_BREAK = regex(r"(?:\\|<br ?/?>)?\n[ \t>]*|<br ?/?>")  # with a quote's marks
_NEEDLESS_SPACE = f" (?<=[{UNSPACED}，。、] )(?=[{UNSPACED}])"  # slow to compile, so on demand


@dataclass(frozen=True)
class Query:
    text: str
    terms: list[str]  # in order, with repeats
    phrases: list[str]  # those in quotes, in `plain` form
    literal: str | None  # the whole query, if it is to be matched with its symbols, as in C++
    also: tuple["Query", ...] = ()  # its rewordings, whose quotes and symbols do not bind

    @classmethod
    def parse(cls, text: str, also: Sequence[str] = ()) -> "Query":
        """A query. If its text is empty, the first rewording takes its place."""
        also = [also] if isinstance(also, str) else also
        if len(also) > MAX_REWORDINGS:
            raise InputError(f"also takes at most {MAX_REWORDINGS} rewordings. Two are enough.")
        if any(len(one) > _MAX_CHARACTERS for one in (text, *also)):
            raise InputError(f"A query can be at most {_MAX_CHARACTERS:,} characters. Shorten it.")
        first, *others = [*filter(None, dict.fromkeys(map(_tidy, (text, *also))))] or [""]
        return replace(cls._of(first), also=tuple(map(cls._of, others)))

    def dates(
        self, periods: Periods, years: Sequence[int], languages: Iterable[Language] = ()
    ) -> list[Span]:
        """The spans of days that it names, in English, its own language or one of these."""
        own = language_of(self.text)
        return spans_in(self.text, () if own is ENGLISH else {own, *languages}, periods, years)

    @classmethod
    def _of(cls, text: str) -> "Query":
        terms = terms_of(text).split()[:_MAX_TERMS]
        quoted = re.findall(r'(?<![a-zA-Z\d])["“]([^"“”]+)["”]', text)
        phrases = [plain(phrase) for phrase in quoted if phrase.strip()]
        is_literal = not terms or (" " not in text and re.search(r"[!-/:->@\[-`{-~]", text))
        return cls(text, terms, phrases, plain(text) if is_literal and not phrases else None)


def plain(text: str) -> str:
    """The form in which phrases are compared: case, accents and line breaks do not count."""
    text = unaccented(text).replace("’", "'")
    if ">" in text or "\\" in text:
        text = _LINE_BREAK.sub(" ", text)
    text = " ".join(text.split())
    return text if text.isascii() else re.sub(_NEEDLESS_SPACE, "", text)


def _tidy(text: str) -> str:
    return " ".join(text.encode("utf-8", "replace").decode().replace("\0", " ").split())
