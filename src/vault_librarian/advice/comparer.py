"""Compares statements by meaning, if the model is here. It fetches nothing, and awaits nothing."""

from collections.abc import Iterator
from itertools import combinations
from statistics import mean
from typing import TYPE_CHECKING

from ..errors import SettingsError, StorageError
from ..index.filters import Filters
from ..index.queries import Index
from ..model.entry import Entry
from ..model.kinds import Kind
from ..search.model import Model
from .statements import Statement

if TYPE_CHECKING:
    from ..search.meaning import Meaning
    from ..search.vectors import Vector

_NEAREST = 100
# Each model has its own scale of cosines. What it gives these texts counts as 0.
_UNRELATED = ("Boil the rice", "tax return", "The bridge is closed", "violin", "Restart the server")


class Comparer:
    """A model, and a `budget` of texts to embed, which `can_read` keeps callers near."""

    def __init__(self, index: Index, meaning: "Meaning", budget: int) -> None:
        self._index, self._meaning, self._budget = index, meaning, budget
        self._vectors: dict[str, Vector] = {}
        self._zero = mean(self._cosine(*pair) for pair in combinations(_UNRELATED, 2))

    def can_read(self, said: Statement) -> bool:
        """Whether there is budget left, and the model knows the script."""
        has_budget = len(self._vectors) < self._budget
        return has_budget and self._meaning.encoder.can_read(said.subject or said.text)

    def similarity(self, one: str, other: str) -> float:
        """About 0 for unrelated texts, and 1 for the same."""
        return (self._cosine(one, other) - self._zero) / max(1 - self._zero, 0.01)

    def nearest(self, said: Statement, kinds: tuple[Kind, ...]) -> Iterator[Entry]:
        """The entries of some kinds that are nearest, among those that have vectors already."""
        if self._meaning.share:
            catalogue, vector = self._meaning.catalogue, self._vector(said.text)
            ids = (self._index.passages.entries_matching(Filters(kind=kind)) for kind in kinds)
            allowed = catalogue.of_entries(",".join(filter(None, ids)))
            allowed[self._meaning.missing] = False
            rows = self._meaning.nearest(vector, _NEAREST, allowed)
            rows = rows[(-self._meaning.cosines(rows, vector)).argsort(kind="stable")]
            yield from (passage.entry for passage in catalogue.passages(rows.tolist()))

    def _cosine(self, one: str, other: str) -> float:
        return float(self._vector(one) @ self._vector(other))

    def _vector(self, text: str) -> "Vector":
        if text not in self._vectors:
            self._vectors[text] = self._meaning.encoder.passage(text)
        return self._vectors[text]


def comparer_for(index: Index, budget: int) -> Comparer | None:
    """A comparer, or None if the model is off, not fetched or broken. Words then do the work."""
    try:
        if not (model := Model.configured()):
            return None
        from ..search.meaning import current_meaning, meaning_of, model_for

        meaning = meaning_of(index)[0] or current_meaning(index, model_for(index) or model)
        return Comparer(index, meaning, budget) if meaning.model.is_here else None
    except (SettingsError, StorageError):
        return None
