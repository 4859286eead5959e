"""Saves what it can from a damaged SQLite file."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import TypeVar

from hamsift.errors import StoreError
from hamsift.plumbing.spool import Spool
from hamsift.store import records
from hamsift.store.entries import Entry, Lesson, lasts
from hamsift.store.protocol import Remains, Store
from hamsift.store.sqlite_pages import Pages, committed_pages

Value = TypeVar("Value")


@contextmanager
def salvaged(damaged: Store, path: Path, checkpoint: memoryview | None) -> Iterator[Remains]:
    """The lessons come from the file's pages. A forgotten one is not there: it was overwritten."""
    with closing(damaged):  # First, since closing a file drops SQLite's own locks on it.
        state = _if_readable(damaged.state)
        positions, token = _if_readable(damaged.positions), _if_readable(damaged.token)
    with Spool(Lesson) as spool:
        places: dict[int, int] = {}
        for lesson in filter(lasts, _entries_in(Pages(path))):
            if lesson.number not in places:
                places[lesson.number] = spool.add(lesson)
        yield Remains(
            lessons=lambda: (spool.get(places[number]) for number in sorted(places)),
            head=max(state.head if state else 0, max(places, default=0)),
            state=state,
            checkpoint=checkpoint,
            positions=positions or {},
            token=token,
            kept_at=str(path.parent),
        )


def last_number_in_wal(wal: Path) -> int:
    """Of the entries that were committed to a write-ahead log, whether SQLite accepts it or not."""
    found = (entry for page in committed_pages(wal).values() for entry in records.found_in(page))
    return max((entry.number for entry in found), default=0)


def _entries_in(pages: Pages) -> Iterator[Entry]:
    for page in pages:
        for number, blobs in pages.rows(page):
            yield from (records.decode(number, blob) for blob in blobs)
        yield from records.found_in(page)  # Its list of rows may be damaged, and they whole.


def _if_readable(read: Callable[[], Value]) -> Value | None:
    with suppress(StoreError):
        return read()
    return None
