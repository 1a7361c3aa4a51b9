"""Reads a query: its terms, the phrases that must appear as typed, and its rewordings."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ..errors import InputError
from ..model.languages import ENGLISH, Language, language_of
from ..model.words import UNSPACED, terms_of, unaccented
from ..patterns import regex
from ..vault.periods import Periods
from .dates import Span, spans_in

MAX_REWORDINGS = 5
_MAX_CHARACTERS = 10_000
_MAX_TERMS = 500
_QUOTED = regex(r'(?<![a-zA-Z\d])["“]([^"“”]+)["”]')
_SYMBOL = regex(r"[!-/:->@\[-`{-~]")
_LINE_BREAK = regex(r"(?:\\|<br ?/?>)?\n[ \t>]*|<br ?/?>")  # with a quote's marks
_NEEDLESS_SPACE = regex(f" (?<=[{UNSPACED}，。、] )(?=[{UNSPACED}])")


class Query(NamedTuple):
    """One wording of what is asked, with any others."""

    text: str
    language: Language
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
        return cls._of(first, tuple(map(cls._of, others)))

    def dates(
        self, periods: Periods, years: Sequence[int], languages: Iterable[Language] = ()
    ) -> list[Span]:
        """The spans of days that it names, in English, its own language or one of these."""
        languages = () if self.language is ENGLISH else (self.language, *languages)
        return spans_in(self.text, languages, periods, years)

    @classmethod
    def _of(cls, text: str, also: tuple["Query", ...] = ()) -> "Query":
        terms = terms_of(text).split()[:_MAX_TERMS]
        phrases = [plain(phrase) for phrase in _QUOTED.findall(text) if phrase.strip()]
        is_literal = not terms or (" " not in text and _SYMBOL.search(text))
        literal = plain(text) if is_literal and not phrases else None
        return cls(text, language_of(text), terms, phrases, literal, also)


def plain(text: str) -> str:
    """The form in which phrases are compared: case, accents and line breaks do not count."""
    text = unaccented(text).replace("’", "'")
    if ">" in text or "\\" in text:
        text = _LINE_BREAK.sub(" ", text)
    text = " ".join(text.split())
    return text if text.isascii() else _NEEDLESS_SPACE.sub("", text)


def _tidy(text: str) -> str:
    return " ".join(text.encode("utf-8", "replace").decode().replace("\0", " ").split())
