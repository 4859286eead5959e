# cython: language_level=3
"""A flat, open-addressed block of slots that can live in a mapped file."""

from __future__ import annotations

import mmap
import os

import cython
from cython.cimports.hamsift.features.forms import KEY_MARK
from cython.cimports.hamsift.model.slots import Slot, Span, find
from cython.cimports.libc.stdint import int32_t, uint64_t

SLOT_BYTES = cython.sizeof(Slot)
HUGE_PAGE_BYTES = 2 << 20


class Slots:
    """A block must always keep a free slot, at which a search for an absent key ends."""

    def __init__(self, memory: memoryview, used: int, scatter: int) -> None:
        view = cython.declare(cython.const[cython.uchar][::1], memory)
        self.memory = memory
        self.capacity = len(memory) // SLOT_BYTES
        self.used = used
        self.scatter = scatter
        items = cython.cast(cython.pointer[Slot], cython.address(view[0]))
        self.span = Span(items, self.capacity, scatter)

    @staticmethod
    def empty(capacity: int, scatter: int = 0) -> Slots:
        """`scatter` places the keys. It is secret, so that no text can be written to collide."""
        memory = mmap.mmap(-1, capacity * SLOT_BYTES, mmap.MAP_PRIVATE)
        if len(memory) >= HUGE_PAGE_BYTES and os.path.isdir("/sys/kernel/mm/transparent_hugepage"):  # noqa: PTH112
            memory.madvise(mmap.MADV_HUGEPAGE)
        return Slots(memoryview(memory), 0, scatter or int.from_bytes(os.urandom(8)) | 1)

    def put(self, slot: cython.pointer[Slot]) -> cython.void:
        place: cython.pointer[Slot] = find(self.span, slot.key)
        self.used += place.key == 0
        place[0] = slot[0]

    def census(self) -> tuple[int, int, int]:
        """Counts the slots that are taken, and sums their spam and their ham counts."""
        taken: cython.longlong = 0
        spam: cython.longlong = 0
        ham: cython.longlong = 0
        with cython.nogil:
            for i in range(self.capacity):
                taken += self.span.items[i].key != 0
                spam += self.span.items[i].spam
                ham += self.span.items[i].ham
        return taken, spam, ham


def expand(packed: bytes, counts: int32_t[::1], corrections: int32_t[::1]) -> Slots:
    """A block from the seven byte columns of an export, and what their bytes stand for."""
    columns: cython.p_uchar = packed
    size: cython.Py_ssize_t = len(packed) // 7
    slots: Slots = Slots.empty(2 * size + 2)
    slot = cython.declare(Slot)
    slot.key = KEY_MARK
    i: cython.Py_ssize_t
    column: cython.Py_ssize_t
    for i in range(size):
        for column in range(4):
            slot.key += cython.cast(uint64_t, columns[column * size + i]) << (56 - 8 * column)
        slot.spam = counts[columns[4 * size + i]]
        slot.ham = counts[columns[5 * size + i]]
        slot.correction = corrections[columns[6 * size + i]]
        slots.put(cython.address(slot))
    return slots
