import os
import signal
from itertools import islice

import pytest

from hamsift.errors import HamsiftError, InputError
from hamsift.plumbing import pool


@pytest.fixture(autouse=True)
def _two_cores(monkeypatch):
    monkeypatch.setattr(pool, "cores", lambda: 2)


def one_by_one(work, items):
    return pool.on_every_core(lambda batch: work(*batch), items, size=lambda _: pool.BATCH_BYTES)


def spread(work, count):
    return list(one_by_one(work, range(count)))


def test_a_small_input_forks_nothing():
    assert set(spread(lambda _: os.getpid(), pool.BATCHES_BEFORE_FORKING)) == {os.getpid()}


def test_a_large_input_is_shared_and_keeps_its_order():
    results = spread(lambda number: (number, os.getpid()), 50)
    assert [number for number, _ in results] == list(range(50))
    assert len({pid for _, pid in results}) > 2


def test_items_and_results_larger_than_a_pipe_do_not_deadlock():
    items = [bytes([number]) * 3_000_000 for number in range(24)]
    assert list(one_by_one(bytes, items)) == items


def test_reading_stays_only_a_few_batches_ahead():
    numbers = iter(range(1000))
    assert list(islice(one_by_one(int, numbers), 100)) == list(range(100))
    assert next(numbers) < 105


def test_giving_up_early_leaves_no_child():
    results = one_by_one(lambda _: os.getpid(), range(1000))
    children = set(islice(results, 50)) - {os.getpid()}
    results.close()
    assert len(children) == 3
    for child in children:
        with pytest.raises(ProcessLookupError):
            os.kill(child, 0)


def test_a_childs_error_reaches_the_parent():
    def work(number):
        if number == 20:
            raise InputError("twenty")

    with pytest.raises(InputError, match="twenty"):
        spread(work, 50)


def test_a_killed_child_is_an_error_rather_than_a_gap():
    with pytest.raises(HamsiftError, match="was killed"):
        spread(lambda number: number == 20 and os.kill(os.getpid(), signal.SIGKILL), 50)
