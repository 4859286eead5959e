# cython: language_level=3
"""What a model makes of a message: a bias, a weight for each feature, and two allowances."""

import cython
from cython.cimports.hamsift.features.features import Part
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
        self.bias = self.passage_penalty = self.ordinary = 0
        self.passage = Part(0, 0)
        return 0

    def hold(self, index: cython.Py_ssize_t, log_odds: cython.double) -> cython.void:
        """Has one feature make up what the total lacks of these log-odds, on their side of 0."""
        lack: cython.double = log_odds - self.log_odds()
        if lack * log_odds > 0:
            self.of[index] += lack

    def log_odds(self) -> cython.double:
        total: cython.double = self.bias + self.passage_penalty + self.ordinary
        for i in range(self.size):
            total += self.of[i]
        return total
