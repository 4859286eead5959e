# cython: language_level=3, infer_types=True
"""What one layer makes of a message: Naive Bayes evidence, corrected by what it got wrong.

For a feature found in a share s of the layer's spam lessons and h of its ham, with n the harmonic
mean of the two lesson counts:

    evidence = log((alpha/2 + n * s) / (alpha/2 + n * h))
    leverage = |evidence| + least_leverage
    term     = trust * bayes * evidence + correction * leverage
    weight   = share * term / length
    length   = sqrt(least_length + the sum of evidence² + length_per_feature over a group)
    trust    = n / (n + half_trusted_lessons)

It works in single precision, and sums whole numbers, because both of those vectorise.
"""

import cython
from cython.cimports.hamsift.features.features import Features, size_of
from cython.cimports.hamsift.features.scratch import Scratch
from cython.cimports.hamsift.model.kinds.opinion import UNIT, Constants, Group
from cython.cimports.hamsift.model.layer import Layer
from cython.cimports.hamsift.model.starter import Starter
from cython.cimports.hamsift.model.table import Rows
from cython.cimports.hamsift.model.weights import Weights
from cython.cimports.libc.math import fabsf, log, sqrt
from cython.cimports.libc.stdint import int32_t, int64_t
from cython.cimports.libc.string import memcpy
from msgspec.structs import asdict

from hamsift.model.kinds.tuning import Tuning

SQUARE_PARTS = cython.declare(cython.float, 64)
TERM_PARTS = cython.declare(cython.float, 1024)


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _log(x: cython.float) -> cython.float:
    """Natural logarithm to six digits. Unlike libm's, it vectorises and is the same everywhere."""
    bits: int32_t = 0
    memcpy(cython.address(bits), cython.address(x), 4)
    exponent: int32_t = (bits - 0x3F3504F3) >> 23  # Leaves x between sqrt(1/2) and sqrt(2).
    bits -= exponent * (1 << 23)
    memcpy(cython.address(x), cython.address(bits), 4)
    one: cython.float = 1
    ln2: cython.float = 0.6931472
    third: cython.float = 1 / 3
    fifth: cython.float = 1 / 5
    t: cython.float = (x - one) / (x + one)
    return exponent * ln2 + (t + t) * (one + t * t * (third + t * t * fifth))


def balanced_lessons(layer: Layer) -> cython.double:
    """How many lessons of each class a layer is worth: the harmonic mean of its two counts."""
    return 2 / (1.0 / max(layer.spam, 1) + 1.0 / max(layer.ham, 1))


class Opinion:
    """Its arrays have an item for each of the first `size` features of the message last seen."""

    def __init__(self, alpha: float, tuning: Tuning) -> None:
        self.alpha = alpha
        as_struct: Constants = asdict(tuning)
        self.tuning = as_struct
        self.share = 0
        self.rows = Rows()
        self._memory = Scratch()

    def ask_starter(
        self, starter: Starter, features: Features, size: cython.Py_ssize_t
    ) -> cython.int:
        """The starter's terms are ready made. Of an envelope it weighs only a few facts."""
        self._resize(size)
        starter.gather(features.keys, size, self.terms, self.ordinary)
        square = cython.cast(int32_t, self.tuning.length_per_feature * SQUARE_PARTS)
        for i in range(size):
            self.squares[i] = 0 if features.envelope.start <= i < features.envelope.stop else square
        return 0

    def look_up(self, layer: Layer, features: Features, size: cython.Py_ssize_t) -> cython.int:
        self._resize(size)
        return layer.table.gather(features.keys, size, self.rows)

    def weigh(self, layer: Layer, ordinary: cython.p_float) -> cython.void:
        """Finds the terms. `ordinary`, if given, puts a floor under h for the features of spam."""
        lessons: cython.double = balanced_lessons(layer)
        per_spam: cython.float = lessons / max(layer.spam, 1)
        per_ham: cython.float = lessons / max(layer.ham, 1)
        per_ordinary: cython.float = lessons * self.tuning.ordinary_boost
        smoothing: cython.float = self.alpha / 2
        bayes: cython.float = self.trust(layer) * self.tuning.bayes
        least_leverage: cython.float = self.tuning.least_leverage
        unit: cython.float = 1.0 / UNIT
        parts: cython.float = SQUARE_PARTS
        least_square = cython.cast(int32_t, self.tuning.length_per_feature * parts)
        spam, ham, corrections = self.rows.spam, self.rows.ham, self.rows.corrections
        terms, leverage, squares = self.terms, self.leverage, self.squares
        in_ham = terms  # n * h, until each term takes its place.
        for i in range(self.size):
            in_ham[i] = ham[i] * per_ham
        for i in range(self.size if ordinary else 0):
            floor: cython.float = ordinary[i] * per_ordinary * (spam[i] > 0)
            # What ordinary mail has as often as spam is no sign of spam, whatever was learned.
            if floor > 0 and floor >= spam[i] * per_spam:
                corrections[i] = min(corrections[i], 0)
            in_ham[i] = max(in_ham[i], floor)
        for i in range(self.size):
            evidence: cython.float = _log(
                (smoothing + spam[i] * per_spam) / (smoothing + in_ham[i])
            )
            leverage[i] = fabsf(evidence) + least_leverage
            squares[i] = cython.cast(int32_t, evidence * evidence * parts) + least_square
            terms[i] = bayes * evidence + corrections[i] * unit * leverage[i]

    def per_length(self, group: Group) -> cython.double:
        """What turns the terms of a group into weights."""
        squares: int64_t = 0
        for part in group.parts:
            for i in range(part.start, part.stop):
                squares += self.squares[i]
        return self.share / sqrt(self.tuning.least_length + squares / SQUARE_PARTS)

    def log_odds(self, group: Group) -> cython.double:
        """The sum of a group's weights, to about two decimals."""
        total: int64_t = 0
        parts: cython.float = TERM_PARTS
        for part in group.parts:
            for i in range(part.start, part.stop):
                total += cython.cast(int32_t, self.terms[i] * parts)
        return self.per_length(group) * total / parts

    def add_to(self, weights: Weights, group: Group) -> cython.void:
        per_length: cython.float = self.per_length(group)
        for part in group.parts:
            for i in range(part.start, part.stop):
                weights.of[i] += per_length * self.terms[i]

    def trust(self, layer: Layer) -> cython.double:
        """From 0 to 1. While a class has no lesson, each one of the other lowers it."""
        lessons: cython.double = balanced_lessons(layer)
        if not (layer.spam and layer.ham):
            lessons = 1.0 / (layer.spam + layer.ham) if layer.spam or layer.ham else 0
        return lessons / (lessons + self.tuning.half_trusted_lessons)

    def bias(self, layer: Layer) -> cython.double:
        """With little ham to go by, ordinary words look like spam: this leans the other way."""
        caution: cython.double = self.tuning.caution
        if layer.spam > max(layer.ham, 1):
            caution += self.tuning.lopsided_caution * log(1.0 * layer.spam / max(layer.ham, 1))
        return -self.trust(layer) * caution / (1 + layer.ham / self.tuning.cautious_ham_lessons)

    def discount(self, features: Features) -> cython.double:
        """What the content and the envelope each count for: 1 if there is no envelope."""
        envelope: cython.double = size_of(features.envelope)
        return 1 - self.tuning.envelope_discount * envelope / (envelope + 10)

    def _resize(self, size: cython.Py_ssize_t) -> cython.int:
        self.size = size
        self.terms = cython.cast(cython.p_float, self._memory.reserve(4 * 4 * size))
        self.leverage = self.terms + size
        self.ordinary = self.leverage + size
        self.squares = cython.cast(cython.pointer[int32_t], self.ordinary + size)
        return 0
