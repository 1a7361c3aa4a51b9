"""What an entry says, in the parts that tell a rival: its subject, its names and its figures."""

from functools import cached_property, lru_cache

from ..markdown.links import unlink
from ..model.kinds import headline
from ..model.words import UNSPACED, terms_of
from ..patterns import regex
from ..periods.dates import without_date

_MAX_CHARACTERS = 300
_ASIDE = regex(r"(?i) (?:because|since|so that)\b.*|[ ,(]{0,3}(?:\b(?:closes|refs) )?#\d+\)?")
_WORD = regex(rf"[{UNSPACED}]+|[^\W{UNSPACED}]+(?:['’./:-][^\W{UNSPACED}]+)*[+#]*")
_FIGURE = regex(
    r"(?i)\d.*|two|three|four|five|six|seven|eight|nine|ten|twelve|once|twice|daily|nightly"
    r"|(?:second|minute|hour|(?:mon|tues|wednes|thurs|fri|satur|sun)?day|week|month|quarter|year)"
    r"(?:s|ly)?"
)
_ACRONYM = regex("[A-Z]{2,3}s?")  # such as API, which is a subject more often than a choice
_OF_ANY_ENTRY = frozenset(
    terms_of(
        """add always choose chose decided decision default drop each every go goes going instead
        keep kept learned lesson let longer make move must need never new now one only over per
        prefer put rather remove rename replace run set stop support switch take through til use
        via"""
    ).split()
)


class Statement:
    """An entry's first line, less its reason. Most are only ever asked for their `terms`."""

    def __init__(self, entry: str) -> None:
        self.text = _ASIDE.sub("", gist(entry))[:_MAX_CHARACTERS]
        self.terms = key_terms(self.text)

    @cached_property
    def words(self) -> list[str]:
        return _WORD.findall(self.text)

    @cached_property
    def figures(self) -> set[str]:
        """Its numbers and times."""
        return set(terms_of(" ".join(filter(_FIGURE.fullmatch, self.words))).split())

    @cached_property
    def names(self) -> frozenset[str]:
        return key_terms(" ".join(self._capitalised))

    @cached_property
    def subject(self) -> str:
        """Its keywords, less the names and figures, which are what a rival would change."""
        plain = (one for one in self.words if not _FIGURE.fullmatch(one) and key_terms(one))
        return " ".join(one for one in plain if one not in self._capitalised)

    def without(self, other: "Statement") -> str:
        """The words that another statement lacks."""
        theirs = {word.lower() for word in other.words}
        return " ".join(word for word in self.words if word.lower() not in theirs)

    @cached_property
    def _capitalised(self) -> list[str]:
        return [
            word
            for n, word in enumerate(self.words)
            if any(map(str.isupper, word if n else word[1:]))
            if not (_ACRONYM.fullmatch(word) or _FIGURE.fullmatch(word))
        ]


statement = lru_cache(maxsize=4096)(Statement)


def gist(entry: str) -> str:
    """An entry's first line, without links' addresses or a leading date."""
    return without_date(unlink(headline(entry)))


def key_terms(text: str) -> frozenset[str]:
    """A text's terms, less those that any decision or lesson may have."""
    return frozenset(term for term in terms_of(text).split() if term[1:]) - _OF_ANY_ENTRY
