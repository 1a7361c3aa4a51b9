"""The headings that give the entries under them a kind. Their words are in `headings.toml`."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from pathlib import Path
from typing import get_args

from ..markdown.decoration import undecorated
from ..patterns import regex
from .kinds import Kind, as_choice

OwnHeadings = tuple[tuple[Kind, str], ...]
"""The `headings` setting: the owner's own names, each with its kind."""

HEADINGS: dict[Kind, str] = {
    "focus": "Focus",
    "decision": "Key Decisions",
    "discovery": "Discoveries",
    "preference": "Preferences",
    "task": "Action Items",
    "note": "Session Notes",
    "handoff": "Handoff",
}
_USUAL = {heading: kind for kind, heading in HEADINGS.items()}

_Words = tuple[str, ...]
# What a phrase means: `@language`, `…`, and its keys in the file, as `=key` too. The first words
# of a phrase are listed as well, with no meaning, so that a search knows when to give up.
_Meanings = dict[_Words, set[str]]

_LONGEST_HEADING = 300  # characters, with its markup
_LETTER = regex(r"[^\W\d_]")
_SIGN = regex(r"[^\w\x00-\x7f]")
_ASIDE = regex(r"(?<=[^\s(（])\s*+[(（][^()（）]*+[)）]|(?<=\S)\s++#\S+")
_BREAK = regex(r"[:：|—–·•]|\s[-/]+\s")


def heading_for(
    kind: Kind, own: OwnHeadings = (), others: Iterable[str] = (), language: str = "en"
) -> str:
    """What to call a new section: as the owner does, in the language of `others`, or in another."""
    for its_kind, name in own:
        if its_kind == kind:
            return name
    named = [one for one in others if kind_of_heading(one)]
    if language != "en" or not _USUAL.keys() >= set(named):
        language = _language_of(named, language)
    if language == "en":
        return HEADINGS[kind]
    return _languages()[language][kind].partition(",")[0].strip("=…").capitalize()


@lru_cache(maxsize=4096)
def kind_of_heading(heading: str, own: OwnHeadings = ()) -> Kind | None:
    """The kind of the entries under a heading, if it names one and says nothing else.

    So `Key decisions made today` has a kind, and `Decision trees` has none.
    """
    if len(heading) > _LONGEST_HEADING:
        return None
    if heading in _USUAL and not own:  # which spares most commands the loading of all the words
        return _USUAL[heading]
    if not (own or _LETTER.search(heading)):  # as does this, for a date
        return None
    text, meanings = undecorated(heading), _meanings(own)
    for kind, name in own:
        if _folded(undecorated(name) or name) == _folded(text or heading):
            return kind
    bare = _ASIDE.sub("", text) if "(" in text or "（" in text or "#" in text else text
    parts = [words for part in _BREAK.split(bare) if (words := _words(part))]
    if not parts or (parts[0][:1] not in meanings and parts[-1][:1] not in meanings):
        return None
    found = _kind_of(sum(parts, ()), meanings)
    if not found:  # `Decisions: billing`, or `Sprint 4 – Decisions`
        found = _with_topic(parts[0], meanings) or _with_topic(parts[-1], meanings)
    if found == "decision" and any("undecided" in one for one in _read(_words(text), meanings)):
        return None
    return found


def as_kind(word: str) -> Kind | None:
    """The kind that a caller means by `Decision`, `todo` or `learnings`. Nothing means none."""
    named = (
        word if word in HEADINGS else kind_of_heading(word) or kind_of_heading(f"{word.strip()}s")
    )
    kind: Kind | None = as_choice("kind", named or word, get_args(Kind))
    return kind


def _language_of(headings: list[str], likeliest: str) -> str:
    """The code of the language that has the most of these headings' phrases."""
    meanings = (one for text in headings for one in _read(_words(undecorated(text)), _meanings(())))
    votes = Counter(role for meaning in meanings for role in meaning)
    return max(_languages(), key=lambda code: (votes[f"@{code}"], code == likeliest))


def _kind_of(words: _Words, meanings: _Meanings) -> Kind | None:
    """The first kind that some words name. Tasks give way, since a checkbox makes one anywhere."""
    kinds = [kind for kind in HEADINGS if f"={kind}" in meanings.get(words, ())]
    for meaning in () if kinds else _read(words, meanings):
        named = [kind for kind in HEADINGS if kind in meaning]
        if not named and "beside" not in meaning:
            return None
        kinds += named
    return min(kinds, key=lambda kind: kind == "task", default=None)


def _with_topic(words: _Words, meanings: _Meanings) -> Kind | None:
    """The kind of a name that may have a topic, as in `Decisions about billing`."""
    if not _phrase(words, 0, meanings)[1]:
        return None
    topic = (at for at in range(len(words)) if "about" in _phrase(words, at, meanings)[1])
    name = words[: next(topic, None)]
    return _kind_of(name, meanings) if any("…" in one for one in _read(name, meanings)) else None


def _read(words: _Words, meanings: _Meanings) -> Iterator[set[str]]:
    """What each phrase of some words means, which for an unknown word is nothing."""
    at = 0
    while at < len(words):
        at, meaning = _phrase(words, at, meanings)
        yield meaning


def _phrase(words: _Words, start: int, meanings: _Meanings) -> tuple[int, set[str]]:
    """The end and meaning of the longest phrase at `start`."""
    longest = start + 1, set[str]()
    for end in range(start + 1, len(words) + 1):
        if (meaning := meanings.get(words[start:end])) is None:
            break
        if meaning:
            longest = end, meaning
    return longest


@lru_cache(maxsize=8)
def _meanings(own: OwnHeadings) -> _Meanings:
    """Every language's phrases in one table, since one heading may mix languages."""
    if own:
        named: _Meanings = {_words(undecorated(name)): {kind} for kind, name in own}
        return _with_starts(_meanings(()) | named)
    meanings: _Meanings = defaultdict(set)
    for code, language in _languages().items():
        for role, phrases in language.items():
            for phrase in map(str.strip, phrases.split(",")):
                meaning = meanings[_words(phrase)]
                meaning |= {f"@{code}", f"={role}" if phrase.startswith("=") else role}
                meaning.update("…" * phrase.endswith("…"))
    return _with_starts(meanings)


def _with_starts(meanings: _Meanings) -> _Meanings:
    starts = (words[:end] for words in meanings for end in range(1, len(words)))
    return {start: set[str]() for start in starts} | meanings


@cache
def _languages() -> dict[str, dict[str, str]]:
    import tomllib

    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))


@cache
def _word() -> re.Pattern[str]:
    """A run of letters, or one character of a script without spaces."""
    from .words import UNSPACED

    return re.compile(rf"[{UNSPACED}]|[^\W\d_{UNSPACED}]+")


def _words(text: str) -> _Words:
    return tuple(_word().findall(_folded(text).replace("'", "").replace("’", "")))


def _folded(text: str) -> str:
    """Text in lower case, with no accents, and the same in every Unicode form."""
    if text.isascii():
        return text.lower()
    letters = unicodedata.normalize("NFKD", text).casefold().replace("ı", "i")
    return unicodedata.normalize("NFC", _SIGN.sub(_unless_accent, letters))


def _unless_accent(sign: re.Match[str]) -> str:
    return "" if unicodedata.category(sign[0])[0] == "M" else sign[0]
