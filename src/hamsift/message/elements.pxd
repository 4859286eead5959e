cimport cython

from hamsift.message.scan cimport Buffer
from hamsift.message.styles cimport Look

@cython.final
cdef class Element:
    cdef bytes name
    cdef bint is_block, is_void, is_code, is_hidden, is_unclosed, is_drawn_text, overrides_direction
    cdef tuple siblings, parents
    cdef Py_ssize_t depth

cdef enum:
    MAX_OPEN_ELEMENTS = 512

cdef struct Level:
    Look look
    Py_ssize_t namesake_depth

@cython.final
cdef class Page:
    cdef dict elements
    cdef set facts
    cdef list stack
    cdef Level[MAX_OPEN_ELEMENTS + 1] levels
    cdef Buffer seen, hidden, text
    cdef Element table, paragraph, line_break, anchor
    cdef bint is_reversed
    cdef Element element(self, bytes name)
    cdef Look inherited_look(self, Element element) noexcept
    cdef int open(self, Element element, Look look) except -1
    cdef int close(self, Element element) except -1
    cdef int close_implied(self, Element element) except -1
    cdef int pop(self) except -1
    cdef int close_all(self) except -1
    cdef int add_edge(self, Look* look) except -1
    cdef int mark_direction(self) except -1
    cdef int follow(self) except -1
    cdef Level* innermost(self) noexcept
