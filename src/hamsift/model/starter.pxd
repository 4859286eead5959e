cimport cython
from libc.stdint cimport int8_t, uint8_t, uint16_t, uint64_t

cdef packed struct Entry:
    uint16_t tag
    int8_t weight
    uint8_t ordinary

cdef enum:
    PLACE_BITS = 19
    PLACES = 1 << PLACE_BITS

@cython.final
cdef class Starter:
    cdef bytes data
    cdef Entry* entries

    cdef void gather(self, uint64_t* keys, Py_ssize_t size, float* weights, float* ordinary) noexcept
