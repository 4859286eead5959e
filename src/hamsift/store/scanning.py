"""Goes through a whole log, a page at a time, without holding up those who write to it."""

from collections.abc import Iterable, Iterator

from hamsift.plumbing.logs import warn
from hamsift.store.entries import Damaged, Entry, Lesson, lasts
from hamsift.store.protocol import DamagedStoreError, Store

PAGE = 100
NUMBERS_SHOWN = 10


def entries(store: Store, *, backwards: bool = False) -> Iterator[Entry]:
    number = 2**62 if backwards else 0
    while page := store.read(number, PAGE, backwards=backwards)[1]:
        yield from page
        number = page[-1].number


def lessons(store: Store, *, newest_first: bool = False) -> Iterator[Lesson]:
    """Every lesson that can be read. A warning names those that cannot."""
    losses = Losses(store)
    try:
        yield from losses.lessons_among(entries(store, backwards=newest_first))
    finally:
        losses.warn()


class Losses:
    """What some work on a store had to leave out."""

    def __init__(self, store: Store, missing: int = 0) -> None:
        self._name = store.name
        self.missing = missing
        self.damaged: list[int] = []
        self.readable = 0

    def __bool__(self) -> bool:
        return self.unreadable > 0

    def __str__(self) -> str:
        numbers = ", ".join(map(str, self.damaged[:NUMBERS_SHOWN]))
        numbers += ", ..." if len(self.damaged) > NUMBERS_SHOWN else ""
        parts = [f"{len(self.damaged):,} damaged (number {numbers})"] if self.damaged else []
        parts += [f"{self.missing:,} missing"] if self.missing else []
        return f"{' and '.join(parts)} of {self.readable + self.unreadable:,} records"

    @property
    def unreadable(self) -> int:
        return len(self.damaged) + self.missing

    def lessons_among(self, some: Iterable[Entry]) -> Iterator[Lesson]:
        for entry in some:
            if isinstance(entry, Damaged):
                self.damaged.append(entry.number)
            elif lasts(entry):
                self.readable += 1
                yield entry

    def warn(self) -> None:
        if self:
            warn(f"left out {self} in {self._name}: run `hamsift check`")

    def refuse_if_most(self) -> None:
        """A model or a backup of what little is left must not take the place of a good one."""
        if self.unreadable > max(self.readable, 1):
            raise DamagedStoreError(self._name, f"it has {self}")
