cimport cython

from hamsift.features.features cimport Features
from hamsift.model.kinds.opinion cimport Constants, Group, Opinion
from hamsift.model.layer cimport Layer
from hamsift.model.starter cimport Starter
from hamsift.model.weights cimport Weights

@cython.final
cdef class Scale:
    cdef bint uses_starter
    cdef Constants tuning
    cdef Starter starter
    cdef Weights weights
    cdef Opinion of_starter, of_shared, of_layer
    cdef bint is_guarded

    cdef Weights weigh(self, Layer layer, Features features)
    cdef Weights survey(self, Layer layer, Features features)
    cdef int _ask(self, Layer layer, Features features, Py_ssize_t size) except -1
    cdef int _ask_starter(self, Features features, Py_ssize_t size) except -1
    cdef void _add(self, Group group) noexcept
    cdef double _log_odds(self, Group group) noexcept
    cdef double _penalty(self) noexcept
    cdef double _find_worst(self, Features features, Group* worst) noexcept
    cdef int _spare_ordinary(self, Layer layer, Features features) except -1
