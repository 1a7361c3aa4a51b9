"""Finds out which language a date is written in, since a vault does not record Obsidian's."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from datetime import date
from functools import cache, lru_cache

from ..patterns import regex
from .locales import Locale
from .moment import fold_date, format_moment, parse_moment, tokens_in
from .names import FORMERLY, NAME_TOKENS, forms_of, locale_names, long_format, table_of

# Of languages that spell the names at hand alike, the first is taken. The rest follow by name.
_LIKELIEST = "en zh-cn de fr es ru ja ko pt-br it zh-tw nl pl tr uk sv da nb cs"
_WORD_TOKENS = (*NAME_TOKENS, "Do")  # those that are spelt by language
_NUMBERS = regex(r"\d+")
_READS, _WRITES = 4, 5  # points for a locale that can read a name, and for one that writes it so
_RECENT = 15  # names that decide. Older ones only break a tie


def read_date(
    text: str, pattern: str, locale: Locale, *, prefix: bool = False
) -> tuple[date, Locale] | None:
    """The day that `text` names in the locale or else in any language, and that language."""
    if day := parse_moment(text, pattern, locale, prefix=prefix):
        return day, locale
    former = [locale.language + FORMERLY] * (locale.language != "en")
    for name in (*former, *_candidates(text, pattern)):
        if day := parse_moment(text, pattern, other := locale.speaking(name), prefix=prefix):
            return day, other
    return None


@lru_cache(maxsize=32)
def languages_of(texts: tuple[str, ...], pattern: str, locale: Locale) -> tuple[str, ...]:
    """The Moment locale that wrote most of these dates, which come newest first.

    `locale` wins a tie. Any others follow that fit as well, and would name another day otherwise.
    """
    recent, zero = texts[:_RECENT], zero_in(texts)
    if zero == "0" and not _word_tokens(pattern):
        return (locale.name,)
    known = {_NUMBERS.sub("", text) for text in recent}  # only new words tell more
    older = [
        text
        for words, text in {_NUMBERS.sub("", one): one for one in texts[_RECENT:]}.items()
        if words not in known
    ]
    # German has August and September too, so the months before them have to fit as well.
    if zero == "0" and _all_fit([*recent, *older[:2]], pattern, locale):
        return (locale.name,)
    named = Counter(name for text in recent for name in _candidates(text, pattern))
    least = max(named.values(), default=0) / 3
    names = [locale.name, *(name for name in _by_likelihood() if named[name] > least)]
    if zero != "0":
        names = [one for one in _by_likelihood() if table_of(one)["zero"] == zero] or names
    for sample in (recent, older[: 2 * _RECENT]):
        if len(names) > 1:
            votes = _votes(sample, pattern, [locale.speaking(name, zero) for name in names])
            names = [name for name in votes if votes[name] == max(votes.values())]
    if re.search(r"D\.? MMM", pattern):  # Danes put a dot after the day, and the Dutch do not
        names.sort(key=lambda name: ("D. " in long_format(name, "LL")) != ("D. " in pattern))
    spellings = {name: [forms_of(name, one) for one in _word_tokens(pattern)] for name in names}
    return tuple(one for one in names if one == names[0] or spellings[one] != spellings[names[0]])


def zero_in(texts: Sequence[str]) -> str:
    """The zero of the script whose digits most of the newest texts have."""
    digits = [found[0] for text in texts[:_RECENT] if (found := re.search(r"\d", text))]
    zeros = [chr(ord(digit) - int(digit)) for digit in digits]
    return max(zeros, key=zeros.count, default="0")


def words_in(text: str) -> Iterator[tuple[str, str]]:
    """Each folded month, weekday or ordinal, in any language, that is in a text, and its token."""
    folded = fold_date(text)
    for token in _WORD_TOKENS:
        yield from ((word, token) for word in _speakers(token) if word in folded)


def _all_fit(texts: Sequence[str], pattern: str, locale: Locale) -> bool:
    return all(_fit(text, pattern, locale)[0] == _WRITES for text in texts)


def _fit(text: str, pattern: str, locale: Locale) -> tuple[int, date | None]:
    """The points for a locale that writes a text so, or only reads it, and the day."""
    day = parse_moment(text, pattern, locale)
    if not day:
        return 0, None
    return _WRITES if format_moment(day, pattern, locale) == text else _READS, day


def _votes(texts: Sequence[str], pattern: str, locales: list[Locale]) -> dict[str, int]:
    """How well each locale fits. English, which programs fall back on, loses a day with two."""
    fits = {one.name: [_fit(text, pattern, one) for text in texts] for one in locales}
    english = fits.get("en", [(0, None)] * len(texts))
    foreign = {day for own in fits.values() for n, (_, day) in enumerate(own) if not english[n][0]}
    is_counted = [day is None or day not in foreign for _, day in english]
    return {
        name: sum(points for (points, _), counts in zip(own, is_counted, strict=True) if counts)
        for name, own in fits.items()
    }


def _candidates(text: str, pattern: str) -> list[str]:
    """The locales that have a word in the text for each name in the pattern."""
    if not (tokens := _word_tokens(pattern)) or not re.search(r"\d\d", text):
        return []
    folded = fold_date(text)
    speakers = [
        {name for word, names in _speakers(token).items() if word in folded for name in names}
        for token in tokens
    ]
    return [name for name in _by_likelihood() if all(name in one for one in speakers)]


@lru_cache(maxsize=256)
def _word_tokens(pattern: str) -> list[str]:
    return [token for token in tokens_in(pattern) if token in _WORD_TOKENS]


@cache
def _speakers(token: str) -> dict[str, list[str]]:
    """For each folded word, the locales that have it. Of those that agree in all, the first."""
    speakers, seen = defaultdict(list), set()
    for name in _by_likelihood():
        table = table_of(name)
        spellings = (*(table[one][""] for one in NAME_TOKENS), str(table["ordinals"]))
        if spellings not in seen:
            seen.add(spellings)
            for word in fold_date("|".join(map("|".join, forms_of(name, token)))).split("|"):
                speakers[word.rstrip(".")].append(name)
    return speakers


@cache
def _by_likelihood() -> list[str]:
    return list(dict.fromkeys([*_LIKELIEST.split(), *locale_names()]))
