cimport cython
from libc.stdint cimport uint64_t

from hamsift.features.forms cimport KEY_MARK
from hamsift.features.scratch cimport Scratch

# Some of a message's features, by their positions in `Features.keys`.
cdef struct Part:
    Py_ssize_t start, stop

cdef inline Py_ssize_t size_of(Part part) noexcept:
    return part.stop - part.start

cdef inline uint64_t whole_key(uint64_t* keys, Py_ssize_t size, uint64_t more) noexcept:
    cdef uint64_t total = more + KEY_MARK + 1  # So that it differs from a lone feature.
    for i in range(size):
        total += keys[i]
    return total | KEY_MARK

@cython.final
cdef class Features:
    cdef readonly object scheme
    cdef uint64_t* keys
    cdef Py_ssize_t size
    cdef Part content  # What a reader sees. It holds the next four parts.
    cdef Part opening, ending  # The words and pairs at each end of the text, in their order.
    cdef Part fields  # The subject, links and attachments.
    cdef Part whole  # The last: one feature that only the very same message has, or none.
    cdef Part envelope  # How it came: the sender, the headers and the MIME structure.
    cdef Part middle  # The rest of a long text. It is weighed, but a lesson does not teach it.
    cdef uint64_t sender  # The key of the envelope's feature for the From address, or 0.
    cdef Scratch _memory

    cdef int reserve(self, Py_ssize_t count) except -1
    cdef bytes _bytes(self, Part part)
    cdef Part _append(self, bytes keys) noexcept
