cimport cython
from libc.stdint cimport int64_t

from hamsift.features.features cimport Features
from hamsift.model.table cimport Table

@cython.final
cdef class Layer:
    cdef readonly Table table
    cdef readonly int64_t spam, ham
    cdef readonly object history
    cdef readonly object undos
    cdef readonly Layer below
    cdef bint is_first_release

    cpdef int count(self, Features features, bint spam, int64_t copies) except -1
