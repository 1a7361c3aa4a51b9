"""Scores passages by the words that they share with a query, in any form and language."""

import math
import re
import unicodedata
from collections.abc import Iterator
from functools import cache, reduce
from typing import NamedTuple

import numpy as np

from ..index.database import memoized
from ..index.languages import languages_of
from ..index.queries import Index
from ..model.languages import ENGLISH, UNKNOWN, Language
from ..model.words import (
    ALPHABETS,
    UNSPACED,
    has_own_stems,
    part_terms,
    spelled_terms,
    stem_of,
    stem_term,
    syllable_pairs,
)
from .arrays import NO_ROWS, Mask, Rows, Scores, is_among, mask_of
from .catalogue import Catalogue, catalogue_of
from .query import Query

_PART = 0.6  # what a word counts for where it is only part of a compound
_FUNCTION_WORD = 0.1
_SHARES = (  # without spaces a word has several terms, which share its weight
    (f"[{ALPHABETS}]{{1,2}}", 0.04),
    (f"[{ALPHABETS}]{{3}}", 0.2),
    ("[ぁ-ゖ]{1,2}", 0.1),  # mostly endings and particles
    (f"[{UNSPACED}]", 0.2),
    (f"[{UNSPACED}]{{2}}", 0.5),
)
_HAN = "\u3005\u3400-\u9fff"
# Without spaces, what a passage has to have whole to share a word with a query.
_UNSPACED_WORDS = (
    f"(?=([{_HAN}]{{2}}))",  # most words are two characters long
    f"(?<![{_HAN}])([{_HAN}](?![{_HAN}])(?:(?![のはがをにでともへや])[ぁ-ゖ])?)",  # 猫, or 食べ
    "([ァ-ヺー]{2,})",  # a loan word, whose syllables mean nothing apart
    f"(?<![{UNSPACED}])([ぁ-ゖー]+)(?![{UNSPACED}])",  # beside other scripts it is mostly endings
    "^([ぁ-ゖー]{3})(?=..)",  # but not at the start of a question
    "(?<![가-힣])([가-힣]{2,}(?=[가-힣]{2})|[가-힣]{1,2})",  # less what may be a particle
    f"(?=([{ALPHABETS}]{{4}}))|^([{ALPHABETS}]{{1,3}})$",
)


class Keywords(NamedTuple):
    """Each term counts once, by its rarity: a term that one passage has counts about 1."""

    matches: Mask  # the passages that share a word with the query
    own: Scores  # the terms in the passage itself
    nearby: Scores  # each term at its nearest occurrence
    note: Scores  # by note, the terms anywhere in it
    total: float  # what a passage with every term would score
    rarity: dict[str, float]  # of each term that the vault has


def keywords(catalogue: Catalogue, query: Query) -> Keywords:
    """The keyword scores for one wording."""
    matches = np.zeros(catalogue.count, bool)
    own, nearby = np.zeros(catalogue.count, np.float32), None
    notes = np.zeros(len(catalogue.files), np.float32)
    saturation = _saturation(catalogue.index)
    rarest, total, rarity, partial = idf(1, catalogue.count), 0.0, {}, {}
    for term, share, rows, parts in query_terms(catalogue, query):
        amounts: Scores | np.float32 = np.float32(1)
        if len(parts):
            amounts = np.array([1, _PART], np.float32).repeat([len(rows), len(parts)])
            rows = np.concatenate([rows, parts])
        weight = share * idf(max(len(rows), 1), catalogue.count) / rarest
        total += weight
        if not len(rows):
            continue
        if share == 1:
            matches[rows] = True
        else:
            partial[term] = rows
        rarity[term] = weight
        own[rows] += weight * amounts
        spread = catalogue.spread(rows, weight * amounts)
        nearby = spread if nearby is None else np.add(nearby, spread, out=nearby)
        hits = np.bincount(catalogue.note[rows], minlength=len(notes)).astype(np.float32)
        notes += share * idf(int(np.count_nonzero(hits)), len(notes)) * hits / (hits + saturation)
    for terms in () if query.text.isascii() else _unspaced_words(query.text, catalogue.index):
        if all(term in partial for term in terms):
            matches[reduce(_in_both, map(partial.__getitem__, terms))] = True
    return Keywords(matches, own, own if nearby is None else nearby, notes, total, rarity)


def query_terms(catalogue: Catalogue, query: Query) -> Iterator[tuple[str, float, Rows, Rows]]:
    """Each term, the share of a word that it is, and the rows that have it whole, and in part."""
    spelled = {term: word for word, term in spelled_terms(query.text)}
    language = stated = query.language
    if language is UNKNOWN:
        language = next((one for one in catalogue.languages if one is not UNKNOWN), ENGLISH)
    function_words = _function_words(language)
    if function_words.issuperset(spelled.values()):
        function_words = frozenset()
    stemmed = _stemmed(catalogue.index)
    terms = query.terms
    if language.code == "vi":
        terms = terms + syllable_pairs(query.text)[: len(terms)]
    for term in dict.fromkeys(terms):
        word, forms, parts = spelled.get(term, term), [term], NO_ROWS
        share = _FUNCTION_WORD if word in function_words else 1.0
        if not term.isascii():
            share *= next((part for runs, part in _SHARES if re.fullmatch(runs, term)), 1)
        elif term.isalpha():
            forms += [stem_term(word, one) for one in stemmed]
            if stated is not ENGLISH:
                parts = _in_compounds(catalogue, word, term)
        rows = catalogue.holding(*forms)
        if len(parts):
            (is_part := mask_of(parts, catalogue.count))[rows] = False
            parts = is_part.nonzero()[0]
        yield term, share, rows, parts


@memoized
def _saturation(index: Index) -> Scores:
    """For each note, the hits at which a term counts half. As in BM25, a long one needs more."""
    return 0.6 + 0.6 * catalogue_of(index).relative_sizes


@memoized
def _stemmed(index: Index) -> list[Language]:
    """The notes' languages in which a word has a stem of its own."""
    return [one for one in catalogue_of(index).languages if has_own_stems(one)]


@cache
def _function_words(language: Language) -> frozenset[str]:
    return frozenset(language.function_words.split())


def _in_both(rows: Rows, others: Rows) -> Rows:
    return rows[is_among(rows, others)]


def _in_compounds(catalogue: Catalogue, word: str, term: str) -> Rows:
    """The passages with a compound that starts or ends with a word, or with the word's own end."""
    joining = [one for one in catalogue.languages if one.has_compounds]
    stems = {term, *(stem_of(word, one) for one in joining)}
    ends = [end for stem in stems if len(stem) >= (4 if joining else 5) for end in part_terms(stem)]
    # A compound is a kind of its last part: a Mietvertrag is a Vertrag.
    heads = [stem_term(word[at:], one) for one in joining for at in range(4, len(word) - 4)]
    rows = catalogue.holding(*ends, ending="*")
    return np.concatenate([rows, catalogue.holding(*heads)]) if heads else rows


def _unspaced_words(text: str, index: Index) -> Iterator[list[str]]:
    """The terms of each stretch of a query that may be a word, in scripts without spaces."""
    text = unicodedata.normalize("NFC", text)
    if re.fullmatch(f"[{_HAN}]{{3,6}}", text) and _is_japanese(index):
        yield re.findall("..", text)  # one word, though a note may put particles between its halves
        return
    matches = (found for pattern in _UNSPACED_WORDS for found in re.finditer(pattern, text))
    for word in {found[found.lastindex or 0] for found in matches}:
        yield [*{word[at : at + 2] for at in range(max(len(word) - 1, 1))}]


def _is_japanese(index: Index) -> bool:
    """Whether the notes' Chinese characters are, nearly all, Japanese."""
    shares = {language.code: share for language, share in languages_of(index)}
    return shares.get("ja", 0) > 4 * shares.get("zh", 0)


def idf(matches: int, total: int) -> float:
    """A term's inverse document frequency, as BM25 has it."""
    return math.log(1 + (total - matches + 0.5) / (matches + 0.5))
