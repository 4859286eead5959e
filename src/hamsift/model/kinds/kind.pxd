from hamsift.features.features cimport Features
from hamsift.model.layer cimport Layer
from hamsift.model.weights cimport Weights

cdef class Kind:
    cdef readonly double alpha
    cdef readonly bint starter
    cdef Weights weights

    cdef Weights weigh(self, Layer layer, Features features)
    cpdef Weights judge(self, Layer layer, Features features)
    cdef bint is_blind(self, Layer layer) noexcept
