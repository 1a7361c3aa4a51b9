"""Work that is shared among child processes comes back in order, or fails with one error."""

import operator
import os
from contextlib import closing

import pytest

from vault_librarian.errors import StorageError
from vault_librarian.index.building.workers import Pool


def parallel_map(function, shared, items):
    with closing(Pool("operator")) as pool:
        yield from pool.map(function, shared, items)


@pytest.mark.parametrize("count", [0, 1, 1234])
def test_results_come_in_order(count):
    assert list(parallel_map(operator.add, 7, range(count))) == list(range(7, 7 + count))


def test_a_worker_that_dies_is_an_error():
    with pytest.raises(StorageError, match="died"):
        list(parallel_map(operator.call, os._exit, [1]))


def test_workers_end_quietly_when_the_caller_stops_early(capfd):
    results = parallel_map(operator.mul, "x", [10_000] * 100_000)
    assert len(next(results)) == 10_000
    results.close()
    assert capfd.readouterr() == ("", "")
