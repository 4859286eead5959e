cimport cython

from hamsift.features.scratch cimport Scratch

@cython.final
cdef class Weights:
    cdef double* of
    cdef Py_ssize_t size
    cdef readonly double bias
    cdef Scratch _memory

    cdef int clear(self, Py_ssize_t size) except -1
    cpdef double log_odds(self) noexcept
