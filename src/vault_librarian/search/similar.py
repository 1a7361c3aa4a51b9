"""Finds notes like a given one: by meaning where there are vectors, and else by rare words."""

from collections import Counter

import numpy as np

from ..index.passages import Flag
from ..index.queries import Index
from .arrays import Scores, best, mask_of
from .catalogue import Catalogue, catalogue_of
from .meaning import meaning_of

_WORDS = 40
_ALIKE = 0.525  # closeness
_SHARED = 0.2  # of the note's telling words, by weight


def similar_notes(index: Index, path: str) -> list[str]:
    """The paths of up to twenty other notes, the most alike first. Templates are left out."""
    catalogue = catalogue_of(index)
    own = catalogue.rows_of(path)
    if not len(own):
        return []
    meaning, notice = meaning_of(index)
    text = " ".join(passage.text for passage in catalogue.passages(own[:20].tolist()))
    if meaning and not notice and meaning.encoder.can_read(text):
        vector = meaning.vectors.values(meaning.places[own]).mean(axis=0)
        vector /= np.linalg.norm(vector)
        rows = meaning.nearest(vector, 200 + len(own))
        scores = np.zeros(len(catalogue.files), np.float32)
        np.maximum.at(scores, catalogue.note[rows], meaning.cosines(rows, vector))
        is_alike = meaning.model.closeness(scores) >= _ALIKE
    else:
        scores = _by_words(catalogue, int(catalogue.files[catalogue.note[own[0]]]))
        is_alike = scores >= _SHARED
    is_alike[catalogue.note[own[0]]] = False
    is_alike &= (catalogue.records["flags"][catalogue.starts] & Flag.TEMPLATE) == 0
    firsts = catalogue.starts[best(scores, 20, is_alike)]
    return [passage.entry.path for passage in catalogue.passages(firsts.tolist())]


def _by_words(catalogue: Catalogue, file: int) -> Scores:
    """For each note, the share that it has of a file's most telling words."""
    counts = Counter(
        term
        for term in catalogue.index.passages.terms(file)
        if term[1:].isalnum() and term[0].isalnum()
    )
    scores, total = np.zeros(len(catalogue.files), np.float32), 1e-9
    for term, count in counts.most_common(_WORDS):
        notes = mask_of(catalogue.note[catalogue.holding(term)], len(scores)).nonzero()[0]
        weight = np.log(1 + count) * np.log((1 + len(scores)) / max(len(notes), 1))
        scores[notes] += weight
        total += weight
    # A long note shares words with everything.
    length = np.maximum(catalogue.relative_sizes / 4, 1)
    return np.asarray(scores / total / np.sqrt(length), np.float32)
