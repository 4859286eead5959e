cimport cython
from libc.stdint cimport uint64_t

from hamsift.features.features cimport Features, Part
from hamsift.features.forms cimport Found, Reach
from hamsift.features.scratch cimport Scratch
from hamsift.features.tokens cimport Tokens

@cython.final
cdef class _Field:
    cdef str prefix
    cdef uint64_t space
    cdef Reach reach
    cdef object text_of

@cython.final
cdef class Extractor:
    cdef Features features
    cdef Found found
    cdef Scratch origins, seen
    cdef bint by_whitespace, distinct, whole
    cdef bint is_first_version
    cdef uint64_t origin  # Who the message says that it is from, for "this very message".
    cdef Tokens tokens
    cdef _Field text, middle, ending
    cdef bint sender_facts
    cdef list facts
    cdef Py_ssize_t kept
    cdef int seen_bits
    cdef list content, envelope
    cdef object header
    cdef dict headers
    cdef list prefixes
    cdef list words

    cpdef Features read(self, message)
    cpdef str name(self, Py_ssize_t index)
    cdef void credit_words(self, double* weights) noexcept
    cdef int _read_words(self, str text) except -1
    cdef str quote(self, Part part)
    cdef str _read_ends(self, str text)
    cdef int _read_envelope(self, message) except -1
    cdef uint64_t _add_fact(self, str fact) except? 0
    cdef int _read_fields(self, list[_Field] some, message) except -1
    cdef Part _read_field(self, _Field field, str text) except *
    cdef void _add_whole(self) noexcept
    cdef int _drop_repeats(self) except -1
    cdef Part _keep_new(self, Part part) noexcept
    cdef int _reserve(self, Py_ssize_t count) except -1
    cdef int _read_headers(self, headers) except -1
