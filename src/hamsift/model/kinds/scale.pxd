cimport cython

from hamsift.features.features cimport Features, Part
from hamsift.features.scratch cimport Scratch
from hamsift.model.layer cimport Layer
from hamsift.model.table cimport Rows
from hamsift.model.weights cimport Weights

cdef enum:
    # Corrections are whole multiples of 1 / UNIT, so a step can be taken back exactly.
    UNIT = 65536

# The fields of Tuning that weighing reads.
cdef struct Constants:
    double bayes, least_leverage, length_per_feature, least_length, envelope_discount
    double half_trusted_lessons, caution, lopsided_caution, cautious_ham_lessons
    double starter_caution, starter_caution_per_feature, starter_cautious_lessons, starter_lessons

@cython.final
cdef class Scale:
    cdef double alpha
    cdef bint uses_starter
    cdef Constants tuning
    cdef Layer starter
    cdef Weights weights
    cdef Rows rows
    cdef float* leverage
    cdef float* terms
    cdef double* familiarity
    cdef Scratch _memory

    cdef Weights weigh(self, Layer layer, Features features)
    cdef double survey(self, Layer layer, Features features) except? -1
    cdef double trust(self, Layer layer) noexcept
    cdef double discount(self, Features features) noexcept
    cdef int _add_layers(self, Layer layer, Features features, bint surveying) except -1
    cdef int _add_starter(self, Layer shared, Features features, bint surveying) except -1
    cdef int _add_layer(self, Layer layer, Features features, bint surveying) except -1
    cdef int _look_up(self, Layer layer, Features features, Py_ssize_t size, bint surveying) except -1
    cdef void _add_part(self, Layer layer, Part part, double share) noexcept
    cdef double _caution(self, Layer layer) noexcept
