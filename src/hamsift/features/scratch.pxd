cimport cython

@cython.final
cdef class Scratch:
    cdef void* memory
    cdef Py_ssize_t capacity

    cdef void* reserve(self, Py_ssize_t size) except NULL
