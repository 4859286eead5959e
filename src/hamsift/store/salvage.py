"""Saves what it can from a damaged SQLite file."""

import mmap
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import TypeVar

from hamsift.errors import StoreError
from hamsift.plumbing.spool import Spool
from hamsift.store import records
from hamsift.store.entries import Lesson, lasts
from hamsift.store.protocol import Remains, Store
from hamsift.store.scanning import entries

Value = TypeVar("Value")


@contextmanager
def salvaged(damaged: Store, path: Path, model: memoryview | None) -> Iterator[Remains]:
    """Asks SQLite, and then searches the files for the records that SQLite cannot reach."""
    with closing(damaged), Spool(Lesson) as spool:
        state = _if_readable(damaged.state)
        positions, token = _if_readable(damaged.positions), _if_readable(damaged.token)
        places: dict[int, int] = {}
        unreadable, reached = set(), 0
        with suppress(StoreError):
            for entry in entries(damaged):
                if isinstance(entry, Lesson) and lasts(entry):
                    places[entry.number] = spool.add(entry)
                else:
                    unreadable.add(entry.number)
                reached = entry.number
        damaged.close()  # Closing any other descriptor of its file would drop SQLite's locks.
        for lesson in _searched(path):
            # One that SQLite passed over without complaint has been forgotten.
            wanted = lesson.number in unreadable or lesson.number > reached
            if wanted and lesson.number not in places:
                places[lesson.number] = spool.add(lesson)
        yield Remains(
            lambda: (spool.get(places[number]) for number in sorted(places)),
            max(state.head if state else 0, max(places, default=0)),
            state,
            model,
            positions or {},
            token,
            str(path.parent),
        )


def _if_readable(read: Callable[[], Value]) -> Value | None:
    with suppress(StoreError):
        return read()
    return None


def _searched(path: Path) -> Iterator[Lesson]:
    for part in path, Path(f"{path}-wal"):
        if part.exists() and part.stat().st_size:
            with part.open("rb") as file, mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as data:
                yield from (e for e in records.found_in(data) if isinstance(e, Lesson) and lasts(e))
