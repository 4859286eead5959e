cimport cython
from libc.stdint cimport uint32_t, uint64_t

from hamsift.features.scratch cimport Scratch

cdef enum:
    MAX_CHARS = 49152
    # A token's shape is its length times LETTER, plus the roles of its characters.
    LETTER = 256
    ROLES = LETTER - 1
    STEM_LETTERS = 4

cdef struct Token:
    uint64_t hash
    uint32_t end
    uint32_t shape

cdef inline uint32_t length_of(Token* token) noexcept:
    return token.shape // LETTER

cdef inline uint32_t start_of(Token* token) noexcept:
    return token.end - length_of(token)

cdef uint64_t hash_text(str text) noexcept

@cython.final
cdef class Tokens:
    cdef uint32_t[MAX_CHARS + STEM_LETTERS] chars
    cdef Token* items
    cdef Scratch _memory
    cdef Py_ssize_t size
    cdef Py_ssize_t length
    cdef Py_ssize_t gained

    cdef void clear(self) noexcept
    cdef int scan(self, str text, Py_ssize_t limit) except -1
    cdef Py_ssize_t _copy_ascii(self, str text, Py_ssize_t limit) noexcept
    cdef Py_ssize_t _copy_visible(self, str text, Py_ssize_t at, Py_ssize_t stop) except -1
    cdef bint _ends_in_european(self, Py_ssize_t at) noexcept
    cdef void _split(self, Py_ssize_t stop) noexcept
    cdef uint64_t hash_chars(self, Py_ssize_t start, int count) noexcept
    cdef str spelling(self, Py_ssize_t start, Py_ssize_t end)
