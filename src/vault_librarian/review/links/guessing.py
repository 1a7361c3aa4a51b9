"""Guesses the note that a broken link means. No guess is better than a doubtful one."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import chain

from ...index.queries import Index
from ...markdown.resolver import name_of
from ...markdown.text import fold
from ...patterns import regex
from ...vault.files import Role

_TYPO_LENGTH = 6  # a shorter name with one letter changed is another word
_MARKS = regex(r"[^\w+]+")
_ABBREVIATED = regex(r"(?P<full>(?P<initial>\w).+)\((?P<short>(?P=initial)\w{1,5})\)")

_Paths = dict[str, list[str]]  # by some form of their names


def likely_targets(index: Index, roles: dict[str, Role]) -> dict[str, str]:
    """For each name that links give, the one file that the surest kind of likeness finds."""
    names = [name for name in index.linked_names() if "|" not in name]
    paths = {path for path, role in roles.items() if role in ("note", "project", "file")}
    by_name: _Paths = defaultdict(list)
    for path in paths:
        by_name[name_of(path)].append(path)
    by_letters: _Paths = defaultdict(list)
    for name, named in by_name.items():
        by_letters[_letters(name)] += named
    by_other_name = _by_other_name(index, paths, by_name)

    found, typos = {}, {}
    for name in names:
        letters = _letters(name)
        alike = by_name.get(name) or by_letters.get(letters) or by_other_name.get(letters)
        if letters and alike:
            found[name] = set(alike)
        else:
            typos[name] = _slips(letters)
    found.update(_one_typo_away(typos, by_letters))
    return {name: named.pop() for name, named in found.items() if len(named) == 1}


def _by_other_name(index: Index, paths: set[str], by_name: _Paths) -> _Paths:
    """The notes by each alias, and by either half of a name like `Binary tree (BT)`."""
    found = defaultdict(list)
    for path, alias in index.names.aliases():
        if path in paths:
            found[_letters(alias)].append(path)
    for name, named in by_name.items():
        if name.endswith(")") and (halves := _ABBREVIATED.fullmatch(name)):
            for half in (halves["full"], halves["short"]):
                found[_letters(half)] += named
    return found


def _one_typo_away(
    slips_by_name: dict[str, list[str]], by_letters: _Paths
) -> Iterator[tuple[str, set[str]]]:
    """Each name, with the files that share one of its slips."""
    wanted, by_slip = set(chain(*slips_by_name.values())), defaultdict[str, list[str]](list)
    shapes = {(slip[0], len(slip) + more) for slip in wanted for more in (0, 1)}
    for letters, named in by_letters.items():
        if (letters[:1], len(letters)) in shapes:
            for slip in wanted.intersection(_slips(letters)):
                by_slip[slip] += named
    for name, slips in slips_by_name.items():
        yield name, {path for slip in by_slip.keys() & slips for path in by_slip[slip]}


def _letters(name: str) -> str:
    return _MARKS.sub("", fold(name)).replace("_", "")


def _slips(letters: str) -> list[str]:
    """The name, whole and less each letter in turn. Two names one typo apart share one of these.

    A changed initial, digit or ideograph is no typo: it names something else.
    """
    if len(letters) < _TYPO_LENGTH:
        return []
    places = (at for at, letter in enumerate(letters) if at and letter.islower())
    return [letters, *[letters[:at] + letters[at + 1 :] for at in places]]
