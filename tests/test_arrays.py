"""Search's shortcuts on arrays give what the plain ways would."""

import numpy as np
import pytest

from vault_librarian.search.arrays import best_first, best_of, is_among


@pytest.mark.parametrize("size", [0, 1, 9, 10, 11, 700, 9000])
@pytest.mark.parametrize("distinct", [1, 3, 10_000])
def test_the_best_rows_are_those_that_a_full_sort_gives(size, distinct):
    chance = np.random.default_rng(size)
    rows, scores = np.arange(size) * 2, chance.integers(0, distinct, size).astype(np.float32)
    ties = chance.permutation(2 * size)
    in_order = sorted(rows.tolist(), key=lambda row: (-scores[row // 2], ties[row]))
    assert best_of(rows, scores, 10, ties).tolist() == in_order[:10]
    assert list(best_first(rows, scores, ties)) == in_order


@pytest.mark.parametrize("size", [0, 1, 50])
def test_membership_is_numpys(size):
    values, others = np.arange(-5, 105), np.random.default_rng(size).integers(0, 100, size)
    assert is_among(values, others).tolist() == np.isin(values, others).tolist()
