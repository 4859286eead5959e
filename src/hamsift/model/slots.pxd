cimport cython
from libc.stdint cimport int32_t, uint64_t

cdef packed struct Slot:
    uint64_t key
    int32_t spam
    int32_t ham
    int32_t correction

# All that a search needs, as a value that the compiler can keep in registers.
cdef struct Span:
    Slot* items
    uint64_t capacity
    uint64_t scatter

cdef inline Slot* home(Span span, uint64_t key) noexcept nogil:
    # Never the last slot, so that the one after it can be tried without wrapping round.
    return span.items + ((((key * span.scatter) >> 32) * (span.capacity - 1)) >> 32)

cdef inline bint _holds_another(Slot* slot, uint64_t key) noexcept nogil:
    return min(slot.key, slot.key ^ key) != 0

cdef inline Slot* find(Span span, uint64_t key) noexcept nogil:
    # The key's slot, or the free one where it would go: all of that one's numbers are zero.
    cdef Slot* slot = home(span, key)
    slot += _holds_another(slot, key)  # The first step is too common to pay for a branch.
    while _holds_another(slot, key):
        slot += 1
        if slot == span.items + span.capacity:
            slot = span.items
    return slot

@cython.final
cdef class Slots:
    cdef readonly object memory
    cdef readonly Py_ssize_t capacity
    cdef readonly Py_ssize_t used
    cdef readonly uint64_t scatter
    cdef Span span

    cdef void put(self, Slot* slot) noexcept nogil
