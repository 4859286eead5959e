"""Compares a store's index of names with its log, for a migration, a check or a repair."""

from collections.abc import Iterator

from hamsift.plumbing.batches import batched
from hamsift.store.protocol import Index, Store
from hamsift.store.scanning import Losses, entries

NAMES_AT_ONCE = 2000


class Comparison:
    """Go through `unindexed` first, and then `stray`. Lessons may be taught meanwhile."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._head = store.state().head
        # Hashes, since a million names would take a great deal of memory.
        self._unmatched = {hash(item) for item in store.index() if item[1] <= self._head}
        self.losses = Losses(store)

    def unindexed(self) -> Iterator[tuple[str, int]]:
        """The names that lessons have, and the index lacks."""
        for lesson in self.losses.lessons_among(entries(self._store)):
            for item in [(name, lesson.number) for name in lesson.names]:
                if hash(item) in self._unmatched:
                    self._unmatched.remove(hash(item))
                elif lesson.number <= self._head:
                    yield item

    def stray(self) -> list[tuple[str, int]]:
        """The names in the index that lead to no readable lesson of that name."""
        if not self._unmatched:
            return []
        return [item for item in self._store.index() if hash(item) in self._unmatched]

    def lessons_lost(self, stray: Index) -> int:
        """How many lessons the index knows of, that are no longer in the log at all."""
        return len({number for _, number in stray}.difference(self.losses.damaged))


def complete_index(store: Store) -> None:
    """Ends a migration. If that is interrupted, the next process to open the store repeats it."""
    comparison = Comparison(store)
    for some in batched(comparison.unindexed(), NAMES_AT_ONCE):
        store.reindex(some, [])
    store.recount(missing=comparison.lessons_lost(comparison.stray()))
