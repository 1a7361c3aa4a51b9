"""The one tokeniser: a text's words, and the terms that are indexed and searched for."""

import re
import unicodedata
from array import array
from codecs import utf_16_le_decode, utf_16_le_encode
from collections.abc import Callable
from functools import cache
from itertools import pairwise

from ..patterns import regex
from .languages import ENGLISH, UNKNOWN, Language, script_of

# Scripts written without spaces. They are indexed by single characters and by pairs.
ALPHABETS = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"  # such as Thai, which needs triples too
UNSPACED = f"{ALPHABETS}\u3005\u3040-\u30fa\u30fc-\u30ff\u3400-\u9fff\uac00-\ud7af"

_STOP_WORDS = frozenset(ENGLISH.function_words.split())
_STOP_CHARACTER = regex("[的了是在我你他她它们这那有和与就都也不一个么什吗呢为以]")
_RUN = regex(f"([{UNSPACED}]+)[，。、：；（）“”！？]*")
_TRIPLE = regex(f"(?=([{ALPHABETS}]{{3}}))")
_ALPHABET = regex(f"[{ALPHABETS}]")
_MARKS = b"!\"$%&'()*,-./:;<=>?@[\\]^_`{|}~"  # all but those of C++ and C#
_ASCII_WORDS = bytes.maketrans(_MARKS, b" " * len(_MARKS)).lower()
_PLAIN_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})
_ACCENTS = "\u0300-\u036f\u0591-\u05c7\u064b-\u0652"
_WORD = regex(rf"((?:[^\W_]+|[{_ACCENTS}\u0900-\u0963\u0966-\u0dff])+)(\+\+|#(?!\w))?")
_MAY_BE_ACCENTED = regex(
    r"[\u3040-\u30ff][\u3099\u309a]|[\xc0-\u0dff\u1100-\u1fff\ufb00-\ufdff\uff10-\uff19\uff21-\uff9f]+"
)
_ANY_WORD = regex(rf"[{UNSPACED}]|[^\W_{UNSPACED}]+")
_ASCII_WORD = regex("[a-z0-9]+")  # the same, and far quicker to compile
_ACCENT = regex(f"[{_ACCENTS}]")
_STEMMED_AS = {"Ukrainian": "Russian", "Persian": "Arabic"}  # one word cannot tell them apart
_MAX_WORD = 60
_MIN_COMPOUND = 8  # letters
_MAX_REMEMBERED = 50_000


class _Spellings(dict[bytes, str]):
    """The terms of each word as it is typed. Most recur, which makes indexing quick."""

    def __init__(self, language: Language) -> None:
        self.language = language

    def __missing__(self, typed: bytes) -> str:
        if len(self) > _MAX_REMEMBERED:
            self.clear()
        terms = []
        for word, term in spelled_terms(typed.decode()):
            terms.append(term)
            if self.language is not ENGLISH:
                terms += _further_terms(word, term, self.language)
        joined = self[typed] = " ".join(terms)
        return joined


_spellings = cache(_Spellings)


def terms_of(text: str, language: Language = ENGLISH) -> str:
    """A text's stemmed words, without accents or stop words, with spaces between.

    A word has one term that is the same in any text. Another language than English adds its own
    stem of the word, and terms by which the parts of a compound are found.
    """
    unspaced = ""
    if not text.isascii() and len(pieces := _RUN.split(unicodedata.normalize("NFC", text))) > 1:
        text, unspaced = " ".join(pieces[::2]), _unspaced_terms(pieces[1::2])
    if language.code == "vi":
        unspaced += f" {' '.join(syllable_pairs(text))}"
    spellings = _spellings(ENGLISH if language.letters else language)
    words = text.encode().translate(_ASCII_WORDS).split()
    return " ".join(map(spellings.__getitem__, words)) + unspaced


def _unspaced_terms(runs: list[str]) -> str:
    """The characters, pairs and triples of some runs of a script without spaces."""
    joined = "".join(runs)
    characters = _STOP_CHARACTER.sub("", joined).replace("", " ")
    # Each pair is laid out in an array, since a string for each would take twice as long.
    pairs = array("H", b" \0") * (3 * (len(joined) - len(runs)))
    pairs[0::3] = array("H", utf_16_le_encode("".join([run[:-1] for run in runs]))[0])
    pairs[1::3] = array("H", utf_16_le_encode("".join([run[1:] for run in runs]))[0])
    triples = _TRIPLE.findall(" ".join(runs)) if _ALPHABET.search(joined) else ()
    return f"{characters}{utf_16_le_decode(pairs)[0]}{' '.join(triples)}"


def spelled_terms(text: str) -> list[tuple[str, str]]:
    """Each word in lower case with its term, less stop words. Latin letters stem as English."""
    if text.isascii() and text.isalnum():  # one plain word, as most that are indexed are
        word = text[:_MAX_WORD].lower()
        return [] if word in _STOP_WORDS else [(word, _stemmer("English")(word))]
    pairs = []
    for word, sign in _WORD.findall(text.casefold()):
        if sign and len(word) == 1:  # C++, F#
            pairs.append((word + sign, word + sign))
        elif (bare := unaccented(word := word[:_MAX_WORD])).isascii():
            if bare and bare not in _STOP_WORDS:
                pairs.append((word, _stemmer("English")(bare)))
        else:  # these stemmers need letters such as й whole
            word = _ACCENT.sub("", word)
            stem = _stemmer(_STEMMED_AS.get(name := script_of(word).name, name))(word)
            pairs.append((word, unaccented(stem) or bare))
    return pairs


def syllable_pairs(text: str) -> list[str]:
    """Terms for Vietnamese, whose spaces part syllables, and most of whose words have two."""
    return list(map("·".join, pairwise(words_of(unaccented(text)))))


def has_own_stems(language: Language) -> bool:
    """Whether a language's words get a `stem_term`. Another script has its stem as the term."""
    return not (language is ENGLISH or language.letters or _stemmer(language.name) is str)


def stem_term(word: str, language: Language) -> str:
    """The term that a word shares with its other forms, in a language with Latin letters."""
    return f"{language.code}·{stem_of(word, language)}"


def stem_of(word: str, language: Language) -> str:
    return unaccented(_stemmer(language.name)(word))


def part_terms(stem: str) -> list[str]:
    """A stem forwards and backwards, so that both ends of a compound are prefixes of its terms."""
    return [f"‹{stem}", f"›{stem[::-1]}"]


def words_of(text: str) -> list[str]:
    """Every word in lower case, in order. In a script without spaces, each character is one."""
    return (_ASCII_WORD if text.isascii() else _ANY_WORD).findall(text.casefold())


def keywords_of(text: str) -> frozenset[str]:
    """The terms that tell what a text is about: no figures, and no single characters."""
    return frozenset(term for term in terms_of(text).split() if term[1:] and term.isalpha())


def label_term(terms: list[str]) -> str:
    """The term for the label that an entry starts with, as in `Owner: the platform team`."""
    return "§" + "".join(terms)


def unaccented(text: str) -> str:
    """The text in lower case and without accents."""
    text = text.casefold()
    return text if text.isascii() else _MAY_BE_ACCENTED.sub(_plain, text)


def _further_terms(word: str, term: str, language: Language) -> list[str]:
    if not (term.isascii() and term.isalpha()):
        return []
    terms = [stem_term(word, language)] if has_own_stems(language) else []
    if len(word) >= _MIN_COMPOUND and (language.has_compounds or language is UNKNOWN):
        stems = dict.fromkeys([term, stem_of(word, language)] if terms else [term])
        terms += [part for stem in stems for part in part_terms(stem)]
    return terms


@cache
def _stemmer(language: str) -> Callable[[str], str]:
    name = language.lower()
    try:
        import Stemmer
    except ModuleNotFoundError:  # it has no wheel here, so the same rules run in pure Python
        from snowballstemmer import algorithms, stemmer

        # Each word gets a stemmer of its own, since threads would share one's cursor.
        return (lambda word: stemmer(name).stemWord(word)) if name in algorithms() else str
    return Stemmer.Stemmer(name, 0).stemWord if name in Stemmer.algorithms() else str


def _plain(letters: re.Match[str]) -> str:
    bare = _ACCENT.sub("", unicodedata.normalize("NFKD", letters[0]))
    return unicodedata.normalize("NFC", bare).translate(_PLAIN_LETTERS)
