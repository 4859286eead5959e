cimport cython

from hamsift.features.features cimport Part
from hamsift.features.scratch cimport Scratch

@cython.final
cdef class Weights:
    cdef double* of
    cdef Py_ssize_t size
    cdef readonly double bias
    cdef Part passage  # The first half of the passage that decided, if one did.
    cdef double passage_penalty
    cdef double ordinary  # What was taken off for being like ordinary good mail.
    cdef Scratch _memory

    cdef int clear(self, Py_ssize_t size) except -1
    cdef void hold(self, Py_ssize_t index, double log_odds) noexcept
    cpdef double log_odds(self) noexcept
