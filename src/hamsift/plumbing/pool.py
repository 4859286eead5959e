"""Spreads work over every core in batches, and gives back the results in order."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing
from itertools import chain, islice
from typing import TypeVar

from hamsift.plumbing.batches import batched

Item = TypeVar("Item")
Result = TypeVar("Result")

BATCH_ITEMS = 512
BATCH_BYTES = 1 << 17
BATCHES_BEFORE_FORKING = 16
MAX_CHILDREN = 16
"""About as many as one reading process can feed."""


def cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def on_every_core(
    work: Callable[[list[Item]], Result], items: Iterable[Item], size: Callable[[Item], int]
) -> Iterator[Result]:
    """Gives `work(batch)` for each batch of the items, whose bytes `size` tells.

    `work` runs in forked children once the input proves large. Each holds one batch at a time, so
    memory is bounded. If reading fails, the results for the items before the failure come first.
    """
    batches = batched(items, BATCH_ITEMS, size=size, full_size=BATCH_BYTES)
    yield from map(work, islice(batches, BATCHES_BEFORE_FORKING if cores() > 1 else None))
    if first := next(batches, None):
        yield from _in_children(work, chain([first], batches))


def _in_children(work: Callable[[Item], Result], batches: Iterator[Item]) -> Iterator[Result]:
    from hamsift.plumbing.processes import ForkedChild  # Too slow to import for one message.

    # One more than the cores, because each one waits a moment between batches.
    count = min(cores() + 1, MAX_CHILDREN)
    with ExitStack() as stack:
        idle = [stack.enter_context(closing(ForkedChild(work))) for _ in range(count)]
        busy = deque[ForkedChild]()
        while True:
            try:
                batch = next(batches)
            except StopIteration:
                break
            except Exception:
                yield from (child.result() for child in busy)
                raise
            finished = [] if idle else [busy[0].result()]
            child = idle.pop() if idle else busy.popleft()
            child.give(batch)  # Before the result is passed on, which may take a while.
            busy.append(child)
            yield from finished
        yield from (child.result() for child in busy)
