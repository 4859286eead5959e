import pytest

from hamsift.errors import InputError
from hamsift.plumbing.batches import batched


@pytest.mark.parametrize(("count", "batches"), [(0, []), (3, [[0, 1], [2]]), (4, [[0, 1], [2, 3]])])
def test_only_the_last_batch_is_short_and_none_is_empty(count, batches):
    assert list(batched(range(count), 2)) == batches


def test_a_batch_ends_at_whichever_limit_comes_first():
    found = batched([4, 6, 99, 1, 1, 1, 8, 1], 3, size=int, full_size=10)
    assert list(found) == [[4, 6], [99], [1, 1, 1], [8, 1]]


@pytest.mark.parametrize(("count", "batches"), [(2, [[0, 1]]), (3, [[0, 1], [2]])])
def test_the_items_before_a_failure_come_first(count, batches):
    def failing():
        yield from range(count)
        raise InputError("torn")

    found = batched(failing(), 2)
    assert [next(found) for _ in batches] == batches
    with pytest.raises(InputError, match="torn"):
        next(found)
