"""Fills a budget with pieces, paying for each heading that a piece brings with it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, groupby

from ..markdown.note import BULLET
from .pieces import Cost, Part, Piece

GAP = "[…]"

_ITEM = re.compile(rf"[ \t]*{BULLET}[ \t]")
_FENCE = re.compile(r"(?m)^(```+|~~~+)(?!.*`)")
_PATIENCE = 40  # pieces in a row that do not fit, before a claim gives up


@dataclass
class Packing:
    cost: Cost
    labels: Mapping[str, str]  # what follows a note's path in its heading
    room: int
    spent: Counter[Part] = field(default_factory=Counter)
    _taken: dict[tuple[str, int], list[Piece]] = field(default_factory=lambda: defaultdict(list))
    _headings: set[tuple[object, ...]] = field(default_factory=set)
    _order: dict[tuple[Part, str], int] = field(default_factory=dict)

    def fill(self, claim: Sequence[Piece], allowance: float, *, is_document: bool = False) -> None:
        """Take what fits, in order. A document's sections lose their end, and get no holes."""
        floor, misses = self.room - min(self.room, allowance), 0
        cut: set[tuple[str, int]] = set()
        for piece in claim:
            section = piece.path, piece.section_line
            if section in cut or self.holds(piece):
                continue
            if self._take(piece, self.room - floor):
                misses = 0
            elif (misses := misses + 1) > _PATIENCE:
                return
            elif is_document:
                cut.add(section)

    def has_room_for(self, pieces: Iterable[Piece]) -> bool:
        """Not counting their headings."""
        prices = (self._price(piece) for piece in pieces if not self.holds(piece))
        return all(total <= self.room for total in accumulate(prices))

    def holds(self, piece: Piece) -> bool:
        """Whether these words are in already, under whichever part."""
        return any(_covers(other, piece) for other in self._taken.get(piece.entry, ()))

    @property
    def pieces(self) -> list[Piece]:
        """In the order shown: days newest first, and other notes as they were first taken."""
        parts = list(Part)

        def place(piece: Piece) -> tuple[int, ...]:
            note = self._order[piece.part, piece.path]
            return parts.index(piece.part), note, piece.entry_line, piece.position

        return sorted((piece for same in self._taken.values() for piece in same), key=place)

    def reserve_order(self, pieces: Sequence[Piece]) -> None:
        """Show the notes of these pieces in this order, whichever is taken first."""
        for piece in pieces:
            self._order.setdefault((piece.part, piece.path), len(self._order))

    def render(self) -> str:
        blocks: list[str] = []
        shown: tuple[object, ...] = ()
        was_item = False
        for _, group in groupby(self.pieces, lambda piece: (piece.part, piece.entry)):
            pieces = list(group)
            headings = dict(self._headings_of(pieces[0]))
            new = [text for key, text in headings.items() if key not in shown]
            shown, text = tuple(headings), _joined(pieces)
            is_item = bool(_ITEM.match(text))
            is_close = (is_item and was_item and not new) or (new and new[0].startswith("###"))
            blocks.append("".join(["\n" if is_close else "\n\n", *new, text]))
            was_item = is_item
        return "".join(blocks)

    def _take(self, piece: Piece, available: float) -> bool:
        same = self._taken[piece.entry]
        within = [other for other in same if _covers(piece, other)]
        if any(_overlaps(piece, other) for other in same if other not in within):
            return False
        if within:  # it takes their place
            piece = piece._replace(part=within[0].part)
        headings = {
            key: text for key, text in self._headings_of(piece) if key not in self._headings
        }
        price = sum(self.cost(f"\n{text}") for text in headings.values()) + self._price(piece)
        price -= sum(map(self._price, within))
        if price > available:
            return False
        same[:] = [*(other for other in same if other not in within), piece]
        self._headings.update(headings)
        self.reserve_order([piece])
        self.room -= price
        self.spent[piece.part] += price
        return True

    def _price(self, piece: Piece) -> int:
        if piece.run[1] > 1:
            neighbours = self._taken[piece.entry]
            is_joined = any(abs(other.position - piece.position) == 1 for other in neighbours)
            return self.cost(f"{piece.text.rstrip()}\n" if is_joined else f"{_joined([piece])}\n\n")
        return self.cost(_joined([piece]) + ("\n" if _ITEM.match(piece.text) else "\n\n"))

    def _headings_of(self, piece: Piece) -> Iterator[tuple[tuple[object, ...], str]]:
        part, path = piece.part, piece.path
        yield (part,), f"# {part.value}{f' ({path})' if part is Part.AGENTS else ''}\n"
        if path and part is not Part.AGENTS:
            yield (part, path), f"## {path}{self.labels.get(path, '')}\n"
        if piece.heading:
            yield (part, path, piece.section_line), f"### {piece.heading}\n"


def _covers(piece: Piece, other: Piece) -> bool:
    """Whether one piece of an entry has all the words of another."""
    if piece.run[1] > 1 and other.run[1] == piece.run[1]:
        return piece.run == other.run
    return piece.text == other.text or " ".join(other.text.split()) in " ".join(piece.text.split())


def _overlaps(piece: Piece, other: Piece) -> bool:
    """Whether two pieces from different cuts of one entry have a line in common."""
    if piece.run[1] == other.run[1]:
        return False
    lines = set(filter(None, map(str.strip, piece.text.split("\n"))))
    return not lines.isdisjoint(map(str.strip, other.text.split("\n")))


def _joined(pieces: list[Piece]) -> str:
    """The pieces of one entry, with a mark wherever some of it is missing."""
    if all(piece.run[1] == 1 for piece in pieces):
        text = "\n".join(piece.text for piece in pieces)
    else:
        text, expected = "", 0
        for piece in pieces:
            if piece.run[0] != expected:
                text = f"{text} {GAP} " if text else f"{GAP} "
            text += piece.text
            expected = piece.run[0] + 1
        text = text.rstrip() + ("" if expected == pieces[-1].run[1] else f" {GAP}")
    fences = _FENCE.findall(text) if "```" in text or "~~~" in text else []
    is_open = fences and sum(fence.startswith(fences[0]) for fence in fences) % 2
    return f"{text}\n{fences[0]}" if is_open else text
