cimport cython
from libc.stdint cimport uint64_t

from hamsift.features.scratch cimport Scratch

# Some of a message's features, by their positions in `Features.keys`.
cdef struct Part:
    Py_ssize_t start, stop

cdef inline Py_ssize_t size_of(Part part) noexcept:
    return part.stop - part.start

@cython.final
cdef class Features:
    cdef readonly object scheme
    cdef uint64_t* keys
    cdef Py_ssize_t size
    cdef Part content  # What a reader sees: the text, the subject, links and attachments.
    cdef Part whole  # The end of the content: one feature that only the same content has, or none.
    cdef Part envelope  # How it came: the headers and the MIME structure.
    cdef Scratch _memory

    cdef int reserve(self, Py_ssize_t count) except -1
    cdef bytes _bytes(self, Part part)
    cdef Part _append(self, bytes keys) noexcept
