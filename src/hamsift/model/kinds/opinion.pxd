cimport cython
from libc.stdint cimport int32_t

from hamsift.features.features cimport Features, Part
from hamsift.features.scratch cimport Scratch
from hamsift.model.layer cimport Layer
from hamsift.model.starter cimport Starter
from hamsift.model.table cimport Rows
from hamsift.model.weights cimport Weights

cdef enum:
    # Corrections are whole multiples of 1 / UNIT, so a step can be taken back exactly.
    UNIT = 65536

# The fields of Tuning that weighing reads.
cdef struct Constants:
    double bayes, least_leverage, length_per_feature, least_length, envelope_discount
    double half_trusted_lessons, caution, lopsided_caution, cautious_ham_lessons
    double starter_caution, starter_cautious_lessons, starter_lessons
    double ordinary_boost, ordinary_allowance, sureness, sure_lessons
    double passage_penalty
    int passage_features, reported_sender

# Features that are weighed together, and so share a length. Any of its parts may be empty.
cdef struct Group:
    Part[3] parts

cdef inline Group group_of(Part part) noexcept:
    cdef Group group
    group.parts[0] = part
    group.parts[1] = group.parts[2] = Part(0, 0)
    return group

cdef double balanced_lessons(Layer layer) noexcept

@cython.final
cdef class Opinion:
    cdef double alpha
    cdef Constants tuning
    cdef double share
    cdef Py_ssize_t size
    cdef Rows rows
    cdef float* terms
    cdef float* leverage
    cdef float* ordinary
    cdef int32_t* squares
    cdef Scratch _memory

    cdef int ask_starter(self, Starter starter, Features features, Py_ssize_t size) except -1
    cdef int look_up(self, Layer layer, Features features, Py_ssize_t size) except -1
    cdef void weigh(self, Layer layer, float* ordinary) noexcept
    cdef double per_length(self, Group group) noexcept
    cdef double log_odds(self, Group group) noexcept
    cdef void add_to(self, Weights weights, Group group) noexcept
    cdef double trust(self, Layer layer) noexcept
    cdef double bias(self, Layer layer) noexcept
    cdef double discount(self, Features features) noexcept
    cdef int _resize(self, Py_ssize_t size) except -1
