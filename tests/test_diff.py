"""The one diff, which undo, list properties and the placing of turns share."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from vault_librarian.markdown.diff import gaps, narrow_gaps

LISTS = st.lists(st.sampled_from("aabcdefg"), max_size=14)


@pytest.mark.parametrize("find", [gaps, narrow_gaps])
@given(old=LISTS, new=LISTS)
def test_filling_each_gap_gives_the_new_list(find, old, new):
    patched = old.copy()
    for gone, added in reversed(list(find(old, new))):
        assert gone or added
        patched[gone.start : gone.stop] = new[added.start : added.stop]
    assert patched == new


def test_narrow_gaps_leave_repeats_where_they_are():
    old, new = ["yes", "yes"], ["a", "yes", "b", "yes", "c"]
    assert list(gaps(old, new)) == [(range(2), range(5))]
    assert [(gone.start, len(gone), *added) for gone, added in narrow_gaps(old, new)] == [
        (0, 0, 0),
        (1, 0, 2),
        (2, 0, 4),
    ]
