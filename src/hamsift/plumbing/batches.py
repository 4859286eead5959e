"""Groups a stream of items into lists of bounded size."""

import sys
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

Item = TypeVar("Item")


def batched(
    items: Iterable[Item],
    most_items: int,
    *,
    size: Callable[[Item], int] = lambda _: 0,
    full_size: int = sys.maxsize,
) -> Iterator[list[Item]]:
    """A batch ends at `most_items`, or with the item that brings its sizes to `full_size`.

    No batch is empty. If reading fails, the items before the failure still come first.
    """
    batch: list[Item] = []
    room = full_size
    try:
        for item in items:
            batch.append(item)
            room -= size(item)
            if room <= 0 or len(batch) == most_items:
                yield batch
                batch, room = [], full_size
    except Exception:
        if batch:
            yield batch
        raise
    if batch:
        yield batch
