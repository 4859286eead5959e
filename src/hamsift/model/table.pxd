cimport cython
from libc.stdint cimport int32_t, int64_t, uint64_t

from hamsift.features.scratch cimport Scratch
from hamsift.model.slots cimport Slot, Slots

@cython.final
cdef class Rows:
    cdef int32_t* spam
    cdef int32_t* ham
    cdef int32_t* corrections
    cdef Scratch _memory

    cdef int resize(self, Py_ssize_t size) except -1

@cython.final
cdef class Table:
    cdef readonly Slots top
    cdef readonly Slots base
    cdef readonly Py_ssize_t max_slots
    cdef readonly Py_ssize_t limit
    cdef readonly Py_ssize_t size
    cdef readonly int64_t spam_total
    cdef readonly int64_t ham_total
    cdef readonly int64_t version
    cdef readonly int key_bits
    cdef uint64_t key_mask
    cdef dict _histograms

    cdef Slot* get(self, uint64_t key) noexcept nogil
    cdef int gather(self, uint64_t* keys, Py_ssize_t size, Rows rows) except -1
    cdef int add(self, uint64_t key, int64_t spam, int64_t ham, int64_t correction) except -1
    cpdef int make_room(self, Py_ssize_t count) except -1
    cdef Slots _copied(self, Py_ssize_t capacity, bint with_base, uint64_t least)
    cdef Slot* _next(self, Py_ssize_t* position) noexcept nogil
