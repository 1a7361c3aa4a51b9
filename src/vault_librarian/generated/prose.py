"""A week's prose: the one derived text that is stored, since no rule can write it again.

Its footer links to the notes that it was written from, and has a checksum of their clauses: the
XOR of a hash of each. While all those clauses are still there, whatever was added among them,
some of the present hashes XOR to the checksum, and Gaussian elimination finds that out. So the
note alone tells, on any machine, whether its prose may be shown, in about one bit a clause.
"""

import re
from binascii import a2b_base64, b2a_base64
from collections.abc import Iterable
from functools import reduce
from operator import xor
from typing import NamedTuple

from ..errors import InputError
from ..index.queries import Index
from ..markdown.escaping import as_text
from ..markdown.links import LINK, target_of
from ..markdown.note import BLOCK_ID, BULLET, TAG
from ..model.kinds import strip_lead
from ..model.regions import FOOTER
from ..model.tasks.fields import FINISHED_ON
from ..model.tasks.logseq import as_unticked
from ..patterns import regex
from ..vault.files import revision_of
from ..vault.periods import Week
from .week import WeekNotes, notes_of

MAX_PROSE = 20_000

_CAUTION = "(May name a decision since superseded.) "
_HASHES = regex(r"<!-- (?P<revision>\w{10})(?: (?P<checksum>(?:[\w+/]{4})+))? -->", re.ASCII)
_WRAP = regex(rf"\n(?![ \t>]*(?:{BULLET}\s|Supersede|\||$))[ \t>]*", re.MULTILINE)
_MEANINGFUL = regex(r"[^\W_]|[$€£¥%]|(?<=\d)[.,](?=\d)|(?<!\S)-(?=\d)|[<>](?= ?\d)|(?<=\w)\++")
_ROOM = 192  # bits, and so clauses, that a checksum leaves for additions
_MARGIN = 32  # bits that have to stay free, or any checksum would seem to fit
_MOST_BITS = 1500


class Basis(NamedTuple):
    """What prose is written from, which may not be how the week stands by the time it is stored."""

    sources: dict[str, str]  # the date of each note, by path
    revision: str  # changes with the week's own words, but not when a task is ticked later
    checksum: str

    @classmethod
    def of(cls, index: Index, notes: WeekNotes) -> "Basis":
        clauses = _clauses(index, notes.week, notes.sources)
        size = (min(len(clauses), _MOST_BITS) + _ROOM) // 24 * 3  # bytes that need no padding
        checksum = reduce(xor, _hashes(clauses, size), 0).to_bytes(size)
        return cls(notes.sources, _revision(notes), b2a_base64(checksum, newline=False).decode())


def with_footer(index: Index, path: str, words: str, basis: Basis) -> str:
    """Prose as it is stored."""
    if not 0 < len(words.strip()) <= MAX_PROSE:
        raise InputError(f"A summary needs 1 to {MAX_PROSE:,} characters. The old one stays.")
    sources = ", ".join(index.names.link(*one, source=path) for one in basis.sources.items())
    hashes = f"<!-- {basis.revision} {basis.checksum} -->"
    return f"{as_text(words)}\n\n*Written from {sources or 'this note'}.* {hashes}"


def sources_of(index: Index, path: str, prose: str) -> list[str | None]:
    """The notes that a footer links to, with None for each that is not visible."""
    return [index.names.resolve(target, path) for target in footer_targets(prose)]


def footer_targets(prose: str) -> list[str]:
    links = LINK.finditer("".join(FOOTER.findall(prose)).replace("\\", ""))
    return [target_of(link[0]) or "" for link in links]


def is_backed(index: Index, path: str, week: Week, prose: str) -> bool:
    """Whether all the words that some prose was written from are still visible."""
    footers = FOOTER.findall(prose)  # a merge may have joined two machines' prose
    if len(footers) > 1:
        return all(is_backed(index, path, week, footer) for footer in footers)
    sources, hashes = sources_of(index, path, prose), _HASHES.search(prose)
    if not hashes or None in sources:
        return False
    if not hashes["checksum"]:
        return hashes["revision"] in _earlier_revisions(notes_of(index, week))
    checksum = a2b_base64(hashes["checksum"])
    present = _hashes(_clauses(index, week, filter(None, sources)), len(checksum))
    rest = int.from_bytes(checksum)
    if rest == reduce(xor, present, 0):
        return True
    return len(present) + _MARGIN <= 8 * len(checksum) and _is_xor_of_some(rest, present)


def is_up_to_date(prose: str, notes: WeekNotes) -> bool:
    """Whether the week has the same words as when the prose was written."""
    return _revision(notes) in prose


def as_shown(index: Index, week: Week, prose: str) -> str:
    """Backed prose, with a checksum if it had none, and a caution if a decision is reversed."""
    notes = notes_of(index, week)
    if (hashes := _HASHES.search(prose)) and not hashes["checksum"]:
        checksum = Basis.of(index, notes).checksum
        prose = prose.replace(hashes[0], f"<!-- {hashes['revision']} {checksum} -->")
    return with_caution(prose) if needs_caution(prose, notes) else prose


def needs_caution(prose: str, notes: WeekNotes) -> bool:
    """Whether a decision of the week may have been reversed since the prose was written."""
    has_reversal = any(entry.status == "superseded" for entry in notes.entries)
    return has_reversal and not is_up_to_date(prose, notes)


def with_caution(prose: str) -> str:
    """The prose with a caution on each paragraph and item, since a search may show one alone."""
    start = rf"(?m)(?:^{BULLET} |(?:\A|(?<=\n\n))(?!{BULLET} ))(?=\S)"
    exempt = rf"(?!```|~~~|\||[*_]Written from |{re.escape(_CAUTION)})"
    return re.sub(start + exempt, rf"\g<0>{_CAUTION}", prose)


def _clauses(index: Index, week: Week, sources: Iterable[str]) -> set[str]:
    """The clauses of the week's days and of other notes' tasks, as bare words.

    What ticking, reversing, renaming or reformatting changes is left out.
    """
    own = {entry.path for entry in notes_of(index, week).entries}
    found = set()
    for entry in (entry for path in sources for entry in index.entries_in(path)):
        if entry.path in own or (
            (entry.kind == "task" or re.search(r"\[.\] ", entry.text)) and not entry.said
        ):
            text = LINK.sub(lambda link: link["label"] or "", entry.text.replace("\\", ""))
            text = as_unticked(text) if index.vault.settings.tasks.logseq_keyword else text
            text = TAG.sub("", FINISHED_ON.sub("", BLOCK_ID.sub("", text)))
            for line in map(strip_lead, _WRAP.sub(" ", text).split("\n")):
                for clause in re.split(r"[.,;:!?][\s*_~]| - |[()\[\]—–。，；：！？]", line):
                    found.add("".join(_MEANINGFUL.findall(clause.casefold())))
    return found - {""}


def _hashes(clauses: set[str], size: int) -> list[int]:
    from hashlib import shake_128  # it loads OpenSSL, and most weeks have no prose

    return [int.from_bytes(shake_128(clause.encode()).digest(size)) for clause in clauses]


def _is_xor_of_some(target: int, numbers: list[int]) -> bool:
    pivots: dict[int, int] = {}  # by their highest bit
    for number in (*numbers, target):
        while number.bit_length() in pivots:
            number ^= pivots[number.bit_length()]
        if number:
            pivots[number.bit_length()] = number
    return number == 0


def _revision(notes: WeekNotes) -> str:
    """A hash of the week's words. A decision that was struck in a list counts as changed."""
    words = [
        entry.text + "~" * (entry.status == "superseded" and "upersede" not in entry.text)
        for entry in notes.entries
        if entry.kind != "task"
    ]
    titles = [talk.title for talk in notes.talks]
    return revision_of(repr([words, [task.key for task in notes.completed], *titles]))


def _earlier_revisions(notes: WeekNotes) -> set[str]:
    """The revisions that a week may have had, before later entries, ticks or reversals.

    Prose of format 1 has no checksum, so only these can show that its words are still there.
    """
    now = [entry.text for entry in notes.entries if entry.kind != "task"]
    reversal = r"(?s) \^d-\w+(.*)\n[ \t]*- Superseded by [^\n]*"
    keys = [task.key for task in notes.completed]
    return {
        revision_of(repr([words[: len(words) - added], keys[: len(keys) - ticked]]))
        for words in (now, [re.sub(reversal, r"\1", text) for text in now])
        for added in range(min(len(words), 30) + 1)
        for ticked in range(min(len(keys), 10) + 1)
    }
