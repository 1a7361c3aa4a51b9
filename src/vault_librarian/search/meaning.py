"""Search by meaning. Nothing waits for it: with no model or vectors yet, keywords do the work."""

from functools import cache

import numpy as np

from ..errors import StorageError
from ..index.database import memoized
from ..index.languages import languages_line, languages_of
from ..index.queries import Index
from .arrays import Mask, Rows, Scores, best, is_among
from .catalogue import catalogue_of
from .encoder import Encoder, is_loaded, load_encoder
from .model import ENGLISH, MULTILINGUAL, Model
from .vectors import Vector, Vectors

_MAX_INLINE = 24  # new passages that a search embeds itself, so that a fresh note counts in full
_NEEDS, _KEEPS = 0.1, 0.02  # shares of the notes that are not in English
_load_vectors = cache(Vectors)  # one for each file, kept when the index changes


class Meaning:
    """The vectors of the catalogue's passages, for comparing them with a query's."""

    def __init__(self, index: Index, model: Model) -> None:
        self.model, self.catalogue = model, catalogue_of(index)
        self._folder = model.folder
        self.vectors = _load_vectors(model.vectors_path(index.vault.root))
        self.places: Rows = np.zeros(self.catalogue.count, np.intp)  # of each row in `vectors`
        self.missing: Rows = np.arange(self.catalogue.count)  # the rows that have no vector
        self._matched_keys = self.vectors.keys[:0]
        self._mean: Vector

    @property
    def encoder(self) -> Encoder:
        return load_encoder(self.model, self._folder)

    @property
    def is_here(self) -> bool:
        """Whether the model is loaded, or can be."""
        return is_loaded(self.model, self._folder) or self.model.is_here

    @property
    def share(self) -> float:
        """The fraction of the passages that have a vector."""
        return 1 - len(self.missing) / max(self.catalogue.count, 1)

    def catch_up(self) -> "Meaning":
        """Load any new vectors, and match them to the catalogue's rows by key."""
        self.vectors.catch_up()
        keys = self.vectors.keys
        if keys is not self._matched_keys and len(keys):
            order, wanted = np.argsort(keys), np.ascontiguousarray(self.catalogue.records["key"])
            asked = np.argsort(wanted)  # sorted look-ups stay in the processor's cache
            self.places[asked] = order[np.searchsorted(keys[order], wanted[asked]) % len(keys)]
            self.missing, self._matched_keys = np.flatnonzero(keys[self.places] != wanted), keys
            sample = self.places[wanted % (len(wanted) // 500 + 1) == 0]
            self._mean = self.vectors.values(sample).sum(axis=0) / max(len(sample), 1)
        return self

    def pending(self, limit: int | None = None) -> dict[int, str]:
        """The key and text of each passage with no vector, newest first."""
        records = self.catalogue.records[self.missing]
        rows = self.missing[np.argsort(-records["day"].astype(np.int64), kind="stable")][:limit]
        texts = map(self.catalogue.embedded_text, rows.tolist())
        return dict(zip(self.catalogue.records["key"][rows].tolist(), texts, strict=True))

    def nearest(self, vector: Vector, count: int, allowed: Mask | None = None) -> Rows:
        """The `count` rows that are likeliest to be near `vector`, going by signs alone."""
        closeness = -self.vectors.distances(vector)[self.places]
        closeness[self.missing] = np.iinfo(np.int16).min + 1
        return best(closeness, count, allowed)

    def cosines(self, rows: Rows, vector: Vector) -> Scores:
        """The similarity of each row to `vector`, or 0 for a row that has no vector."""
        cosines: Scores = self.vectors.values(self.places[rows]) @ vector
        if len(self.missing):
            cosines[is_among(rows, self.missing)] = 0
        return cosines

    def typical_cosine(self, vector: Vector) -> float:
        """The mean similarity of `vector` to a sample of the passages."""
        return float(self._mean @ vector)


def model_for(index: Index) -> Model | None:
    """The model that the user chose, or else the one for the notes' languages."""
    return Model.configured(lambda: _suited(index))


@memoized
def _suited(index: Index) -> Model:
    """The model for the notes' languages.

    It takes less to keep the multilingual one than to get it, so that a vault does not swing.
    """
    share = sum(share for language, share in languages_of(index) if language.code != "en")
    is_in_use = MULTILINGUAL.vectors_path(index.vault.root).exists()
    return MULTILINGUAL if share >= (_KEEPS if is_in_use else _NEEDS) else ENGLISH


def current_meaning(index: Index, model: Model) -> Meaning:
    """A model's vectors of the passages, with any that another process has just added."""
    return _meaning(index, model).catch_up()


@memoized
def _meaning(index: Index, model: Model) -> Meaning:
    return Meaning(index, model)


def meaning_of(index: Index) -> tuple[Meaning | None, str | None]:
    """The vectors to search with, if any, and a line for the reply if some are missing."""
    model = model_for(index)
    if model is None:
        return None, None
    meaning = current_meaning(index, model)
    if not (meaning.share and meaning.is_here):
        size = f" ({model.megabytes} MB)" if model.megabytes and not model.is_here else ""
        return None, (
            f"Keywords only: search by meaning is not ready. `librarian index` prepares it{size}."
        )
    try:
        encoder = meaning.encoder
    except StorageError:
        return None, "Keywords only: the model does not load. `librarian doctor` says why."
    if 0 < len(meaning.missing) <= _MAX_INLINE:
        meaning.vectors.add((key, encoder.passage(text)) for key, text in meaning.pending().items())
        meaning.catch_up()
    if meaning.share < 0.95:
        return meaning, f"Meaning covers {meaning.share:.0%} of the notes so far, keywords all."
    return meaning, None


def is_ready(index: Index) -> bool:
    """Whether search by meaning works in full, or is turned off."""
    return Model.configured() is None or meaning_of(index)[1] is None


def status(index: Index) -> str:
    """A sentence that says how much is embedded, or why nothing is."""
    model = model_for(index)
    if model is None:
        return "Search by meaning is turned off."
    if not model.is_here:
        return f"The model {model.download} has not been fetched."
    meaning = current_meaning(index, model)
    try:
        load_encoder(model, model.folder)
    except StorageError as error:
        return str(error)
    count, notes = meaning.catalogue.count, languages_line(index) or ""
    return f"{model.model} has embedded {meaning.share:.0%} of {count:,} passages. {notes}".strip()
