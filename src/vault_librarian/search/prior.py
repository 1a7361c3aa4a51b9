"""What a passage scores before any query: its size, its place, its kind and its age."""

from datetime import date
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..index.database import memoized
from ..index.passages import Flag
from ..index.queries import Index
from .arrays import Scores, mask_of
from .catalogue import Catalogue, catalogue_of
from .weights import PRIOR

Signals = dict[str, NDArray[Any]]  # each has a value for the same rows, and a weight of that name

_FLAGS = ("asks", "about", "template", "superseded", "fragment", "assistant", "person")
_LONG_AGO = date(2020, 1, 1).toordinal()
_DAY = np.float32(4e-6)  # just enough that ties go to the newer passage


@memoized
def prior(index: Index) -> Scores:
    """Each passage's score before any query."""
    catalogue = catalogue_of(index)
    records, by_flags = catalogue.records, weighed(flag_traits(np.arange(256)), PRIOR)
    scores: Scores = weighed(size_traits(catalogue), PRIOR) + by_flags.take(records["flags"])
    scores += (np.maximum(records["day"], _LONG_AGO) - _LONG_AGO).astype(np.float32) * _DAY
    return scores


def size_traits(catalogue: Catalogue) -> Signals:
    """The signals of each passage's size and place. Floors keep a stub from gaining by its size."""
    sizes = (catalogue.records["end"] - catalogue.records["start"]).astype(np.float32)
    return {
        "note_size": np.log(np.maximum(catalogue.sizes, 500)).take(catalogue.note),
        "size": np.log(np.maximum(sizes, 50)),
        "first": mask_of(catalogue.starts, catalogue.count),
    }


def flag_traits(flags: NDArray[Any]) -> Signals:
    return {name: flags & getattr(Flag, name.upper()) > 0 for name in _FLAGS}


def weighed(signals: Signals, weights: dict[str, float]) -> Scores:
    """The weighted sum of those signals that have a weight. At least one must."""
    first, *rest = [np.float32(weights[key]) * x for key, x in signals.items() if key in weights]
    return np.asarray(sum(rest, first), np.float32)
