# cython: language_level=3
"""Memory that is used again for each message."""

import cython
from cython.cimports.cpython.mem import PyMem_Free, PyMem_Malloc


class Scratch:
    def __init__(self) -> None:
        self.memory = cython.NULL
        self.capacity = 0

    def __dealloc__(self) -> None:
        PyMem_Free(self.memory)

    def reserve(self, size: cython.Py_ssize_t) -> cython.p_void:
        """At least this many bytes. What they held is lost if there were fewer."""
        if size >= self.capacity:
            larger: cython.p_void = PyMem_Malloc(2 * size + 1)
            if not larger:
                raise MemoryError
            PyMem_Free(self.memory)
            self.memory = larger
            self.capacity = 2 * size + 1
        return self.memory
