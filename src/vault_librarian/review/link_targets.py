"""Guesses the note that a broken link means. No guess is better than a doubtful one."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from ..markdown.resolver import name_of
from ..markdown.text import fold
from ..patterns import regex
from .scope import Survey

_TYPO_LENGTH = 6  # a shorter name with one letter changed is another word
_MARKS = regex(r"[^\w+]|_")
_ABBREVIATED = regex(r"(?P<full>(?P<initial>\w).+)\((?P<short>(?P=initial)\w{1,5})\)")


class LinkTargets:
    def __init__(self, survey: Survey) -> None:
        self.survey = survey
        roles = ("note", "project", "file")
        self.paths = {file.path for file in survey.files if file.role in roles}

    def likely_target(self, name: str) -> str | None:
        """The one file that the surest kind of likeness finds."""
        letters = _letters(name)
        found = (
            self._by_name.get(name)
            or self._by_letters.get(letters)
            or self._by_other_name.get(letters)
            or {path for slip in _slips(letters) for path in self._by_slip.get(slip, ())}
        )
        return min(found) if letters and len(found) == 1 else None

    @cached_property
    def _by_name(self) -> dict[str, set[str]]:
        paths = defaultdict(set)
        for path in self.paths:
            paths[name_of(path)].add(path)
        return paths

    @cached_property
    def _by_letters(self) -> dict[str, set[str]]:
        paths = defaultdict[str, set[str]](set)
        for name, named in self._by_name.items():
            paths[_letters(name)] |= named
        return paths

    @cached_property
    def _by_other_name(self) -> dict[str, set[str]]:
        """The notes by each alias, and by either half of a name like `Binary tree (BT)`."""
        paths = defaultdict(set)
        for path, alias in self.survey.index.names.aliases():
            if path in self.paths:
                paths[_letters(alias)].add(path)
        for name, named in self._by_name.items():
            if name.endswith(")") and (halves := _ABBREVIATED.fullmatch(name)):
                for half in (halves["full"], halves["short"]):
                    paths[_letters(half)] |= named
        return paths

    @cached_property
    def _by_slip(self) -> dict[str, list[str]]:
        paths: dict[str, list[str]] = defaultdict(list)
        for letters, named in self._by_letters.items():
            for slip in _slips(letters):
                paths[slip] += named
        return paths


def _letters(name: str) -> str:
    return _MARKS.sub("", fold(name))


def _slips(letters: str) -> Iterator[str]:
    """The name, whole and less each letter in turn. Two names one typo apart share one of these.

    A changed initial, digit or ideograph is no typo: it names something else.
    """
    if len(letters) >= _TYPO_LENGTH:
        yield letters
        for at, letter in enumerate(letters):
            if at and letter.islower():
                yield letters[:at] + letters[at + 1 :]
