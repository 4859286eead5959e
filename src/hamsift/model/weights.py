# cython: language_level=3
"""What a model makes of a message: a bias, and one weight for each feature."""

import cython
from cython.cimports.hamsift.features.scratch import Scratch
from cython.cimports.libc.string import memset


class Weights:
    """`of[i]` belongs to the feature at position i."""

    def __init__(self) -> None:
        self._memory = Scratch()

    def clear(self, size: cython.Py_ssize_t) -> cython.int:
        self.of = cython.cast(cython.p_double, self._memory.reserve(8 * size))
        memset(self.of, 0, 8 * size)
        self.size = size
        self.bias = 0
        return 0

    def log_odds(self) -> cython.double:
        total: cython.double = self.bias
        for i in range(self.size):
            total += self.of[i]
        return total
