# cython: language_level=3
"""The table: for each feature, its spam count, its ham count and its learned correction.

Changes go to a private block on top of the read-only base that a checkpoint provides, so
processes share the base's memory. Slow work only reads these blocks, without the GIL, and then
swaps a new one in: a reader never waits for it.
"""

from __future__ import annotations

from collections.abc import Iterator

import cython
from cython.cimports.hamsift.features.forms import KEY_MARK
from cython.cimports.hamsift.features.native import prefetch
from cython.cimports.hamsift.features.scratch import Scratch
from cython.cimports.hamsift.model.slots import Slot, Slots, Span, find, home
from cython.cimports.libc.stdint import int32_t, int64_t, uint64_t
from cython.cimports.libc.stdlib import llabs

MIN_SLOTS = 1024
MAX_LOAD = cython.declare(cython.double, 0.7)
KEPT_WHEN_PRUNING = 0.75
MAX_COUNT = cython.declare(int64_t, 2**31 - 1)

# Ranks order features by usefulness: 8 bits of worth, then 8 bits of the key to break ties.
RANKS = cython.declare(cython.int, 1 << 16)
CORRECTION_PER_COUNT = cython.declare(int64_t, 1 << 12)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _rank(slot: cython.pointer[Slot]) -> uint64_t:
    worth: int64_t = llabs(slot.correction) // CORRECTION_PER_COUNT + slot.spam + slot.ham
    return (min(worth, 255) << 8) | ((slot.key >> 8) & 255)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _in_use(slot: cython.pointer[Slot]) -> cython.bint:
    return (slot.spam | slot.ham) != 0


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _gather(
    span: Span,
    keys: cython.pointer[uint64_t],
    size: cython.Py_ssize_t,
    mask: uint64_t,
    rows: Rows,
    on_top: cython.bint,
) -> cython.void:
    """Copies a block's numbers into the rows. One that is on top leaves alone what it lacks."""
    slot: cython.pointer[Slot]
    for i in range(size):
        slot = home(span, keys[i] & mask)
        prefetch(slot)
        prefetch(cython.address(slot[1].correction))
    for i in range(size):
        slot = find(span, keys[i] & mask)
        kept: int32_t = -cython.cast(int32_t, on_top & (slot.key == 0))
        rows.spam[i] = slot.spam | (rows.spam[i] & kept)
        rows.ham[i] = slot.ham | (rows.ham[i] & kept)
        rows.corrections[i] = slot.correction | (rows.corrections[i] & kept)


class Rows:
    """The table's numbers for the features of one message, in columns."""

    def __init__(self) -> None:
        self._memory = Scratch()

    def resize(self, size: cython.Py_ssize_t) -> cython.int:
        self.spam = cython.cast(cython.pointer[int32_t], self._memory.reserve(3 * 4 * size))
        self.ham = self.spam + size
        self.corrections = self.ham + size
        return 0


class Table:
    """A feature is in the table while it has a count. At most `max_slots` slots are ever needed."""

    def __init__(
        self,
        max_slots: int,
        base: Slots | None = None,
        totals: tuple[int, int] = (0, 0),
        key_bits: int = 64,
    ) -> None:
        self.top = Slots.empty(min(MIN_SLOTS, max_slots), base.scatter if base else 0)
        self.base = base
        self.max_slots = max_slots
        self.limit = int(max_slots * MAX_LOAD)
        self.size = base.used if base else 0
        self.spam_total, self.ham_total = totals
        self.version = 0
        self._histograms: dict[str, dict[int, int]] = {}
        self.key_bits = key_bits
        self.key_mask = ((1 << 64) - (1 << (64 - key_bits))) | KEY_MARK

    @property
    def bytes(self) -> int:
        """The memory that the slots take."""
        return len(self.top.memory) + (len(self.base.memory) if self.base else 0)

    def get(self, key: uint64_t) -> cython.pointer[Slot]:
        slot: cython.pointer[Slot] = find(self.top.span, key)
        return slot if slot.key or self.base is None else find(self.base.span, key)

    def counts(self, key: int) -> tuple[int, int]:
        """A feature's spam and ham counts."""
        slot: cython.pointer[Slot] = self.get(key & self.key_mask)
        return slot.spam, slot.ham

    def gather(
        self, keys: cython.pointer[uint64_t], size: cython.Py_ssize_t, rows: Rows
    ) -> cython.int:
        """Fills the rows with the numbers of these keys."""
        rows.resize(size)
        if self.base is None:
            _gather(self.top.span, keys, size, self.key_mask, rows, False)
            return 0
        _gather(self.base.span, keys, size, self.key_mask, rows, False)
        if self.top.used:
            _gather(self.top.span, keys, size, self.key_mask, rows, True)
        return 0

    def add(self, key: uint64_t, spam: int64_t, ham: int64_t, correction: int64_t) -> cython.int:
        """Changes a feature's numbers, after `make_room`. No count goes below zero."""
        place: cython.pointer[Slot] = find(self.top.span, key)
        old: Slot = place[0] if place.key or self.base is None else find(self.base.span, key)[0]
        new: Slot = old
        new.key = key
        new.spam = max(0, min(spam + old.spam, MAX_COUNT))
        new.ham = max(0, min(ham + old.ham, MAX_COUNT))
        new.correction = max(-MAX_COUNT, min(correction + old.correction, MAX_COUNT))
        if not _in_use(cython.address(old)):
            if not _in_use(cython.address(new)) or self.size >= self.limit:
                return 0
            self.size += 1
        elif not _in_use(cython.address(new)):
            new.correction = 0
            self.size -= 1
        self.top.used += place.key == 0
        place[0] = new
        self.version += 1
        self.spam_total += cython.cast(int64_t, new.spam) - old.spam
        self.ham_total += cython.cast(int64_t, new.ham) - old.ham
        if self._histograms:
            self._tally(old.spam, old.ham, -1)
            self._tally(new.spam, new.ham, 1)
        return 0

    def histogram(self, label: str) -> dict[int, int]:
        """How many features have each count in a class. Kept up to date once asked for."""
        if not self._histograms:
            self._histograms = {"spam": {}, "ham": {}}
            for _, spam, ham, _ in self.entries():
                self._tally(spam, ham, 1)
        return self._histograms[label]

    def _tally(self, spam: int, ham: int, change: int) -> None:
        if spam or ham:
            for label, count in ("spam", spam), ("ham", ham):
                histogram: dict[int, int] = self._histograms[label]
                histogram[count] = histogram.get(count, 0) + change

    def entries(self) -> Iterator[tuple[int, int, int, int]]:
        """Each feature's key, spam count, ham count and correction."""
        position: cython.Py_ssize_t = 0
        while slot := self._next(cython.address(position)):
            yield slot.key, slot.spam, slot.ham, slot.correction

    def _next(self, position: cython.pointer[cython.Py_ssize_t]) -> cython.pointer[Slot]:
        """Walks the features: those on top, then those of the base that nothing covers."""
        slot: cython.pointer[Slot]
        while position[0] < self.top.capacity:
            slot = self.top.span.items + position[0]
            position[0] += 1
            if _in_use(slot):
                return slot
        while self.base is not None and position[0] < self.top.capacity + self.base.capacity:
            slot = self.base.span.items + position[0] - self.top.capacity
            position[0] += 1
            if _in_use(slot) and not find(self.top.span, slot.key).key:
                return slot
        return cython.NULL

    def make_room(self, count: cython.Py_ssize_t) -> cython.int:
        """Lets `count` more features be added or changed.

        Pruning depends only on what the table holds, never on how that is laid out, so every
        process that learns the same lessons drops the same features.
        """
        count = min(count, self.limit)
        if self.size + min(count, self.limit // 8) > self.limit:
            self._prune()
        load: cython.double = MAX_LOAD if self.top.capacity == self.max_slots else 0.5
        if self.top.used + count > self.top.capacity * load:
            self._grow(count)
        return 0

    def _grow(self, count: int) -> None:
        needed = self.top.used + count
        allowed = 0 if self.base is None else min(self.base.capacity // 2, self.max_slots // 7)
        if 2 * needed < allowed:
            self.top = self._copied(min(4 * needed, allowed), False, 0)
        else:
            self.top, self.base = self._copied(4 * (self.size + count), True, 0), None

    def _prune(self) -> None:
        ranked: cython.longlong[::1] = memoryview(bytearray(8 * RANKS)).cast("q")
        position: cython.Py_ssize_t = 0
        with cython.nogil:
            while slot := self._next(cython.address(position)):
                ranked[_rank(slot)] += 1
        least: cython.Py_ssize_t = 0
        kept: cython.Py_ssize_t = self.size
        while kept > self.limit * KEPT_WHEN_PRUNING:
            kept -= ranked[least]
            least += 1
        pruned: Slots = self._copied(self.max_slots, True, least)
        _, *totals = pruned.census()
        self.top, self.base, self.size, self._histograms = pruned, None, kept, {}
        self.spam_total, self.ham_total = totals
        self.version += 1

    def copy(self) -> Table:
        """A table that later changes leave alone. Quick while there are few on top of a base."""
        totals = self.spam_total, self.ham_total
        if self.base is None:
            return Table(self.max_slots, self.flat(), totals, self.key_bits)
        twin: Table = Table(self.max_slots, self.base, totals, self.key_bits)
        twin.top, twin.size = self._copied(self.top.capacity, False, 0), self.size
        return twin

    def flat(self) -> Slots:
        """Every feature in one half-empty block."""
        if self.base is not None and not self.top.used:
            return self.base
        return self._copied(2 * self.size + 1, True, 0)

    def _copied(
        self, capacity: cython.Py_ssize_t, with_base: cython.bint, least: uint64_t
    ) -> Slots:
        target: Slots = Slots.empty(min(capacity, self.max_slots), self.top.scatter)
        position: cython.Py_ssize_t = 0
        with cython.nogil:
            if with_base:
                while slot := self._next(cython.address(position)):
                    if _rank(slot) >= least:
                        target.put(slot)
            else:
                for position in range(self.top.capacity):
                    if self.top.span.items[position].key:
                        target.put(self.top.span.items + position)
        return target
