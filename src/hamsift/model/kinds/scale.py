# cython: language_level=3
"""How the adaptive kind weighs: Naive Bayes evidence, corrected by what the filter got wrong.

For a feature found in a share s of a layer's spam lessons and h of its ham, with n the harmonic
mean of the two lesson counts:

    evidence = log((alpha/2 + n * s) / (alpha/2 + n * h))
    leverage = |evidence| + least_leverage
    weight   = (trust * bayes * evidence + correction * leverage) / length
    length   = sqrt(least_length + the sum of evidence² + length_per_feature over the features)
    trust    = n / (n + half_trusted_lessons)

The content and the envelope each have their own length, so padding one does not drown the other.
"""

import cython
from cython.cimports.hamsift.features.features import Features, Part, size_of
from cython.cimports.hamsift.features.scratch import Scratch
from cython.cimports.hamsift.model.kinds.scale import UNIT, Constants
from cython.cimports.hamsift.model.layer import Layer
from cython.cimports.hamsift.model.table import Rows
from cython.cimports.hamsift.model.weights import Weights
from cython.cimports.libc.math import fabsf, log, sqrt
from cython.cimports.libc.stdint import int32_t, int64_t
from cython.cimports.libc.string import memcpy, memset
from msgspec.structs import asdict

from hamsift.model.kinds.tuning import Tuning
from hamsift.model.starter import load_starter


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


@cython.cfunc
@cython.exceptval(check=False)
def _balanced_lessons(layer: Layer) -> cython.double:
    """How many lessons of each class a layer is worth: the harmonic mean of its two counts."""
    return 2 / (1.0 / max(layer.spam, 1) + 1.0 / max(layer.ham, 1))


class Scale:
    def __init__(self, alpha: float, starter: bool, tuning: Tuning) -> None:
        self.alpha = alpha
        self.uses_starter = starter
        self.starter: Layer | None = None
        as_struct: Constants = asdict(tuning)
        self.tuning = as_struct
        self.weights = Weights()
        self.rows = Rows()
        self._memory = Scratch()

    def weigh(self, layer: Layer, features: Features) -> Weights:
        self._add_layers(layer, features, False)
        return self.weights

    def survey(self, layer: Layer, features: Features) -> cython.double:
        """The log-odds. Also leaves, for each feature, what a learner needs to know:

        - `rows`, its numbers in this layer;
        - `leverage`, how far a correction of 1 in this layer moves the log-odds;
        - `familiarity`, how many lessons hold it, in this layer and those below.
        """
        self._add_layers(layer, features, True)
        return self.weights.log_odds()

    def trust(self, layer: Layer) -> cython.double:
        """From 0 to 1. While a class has no lesson, each one of the other lowers it."""
        lessons: cython.double = _balanced_lessons(layer)
        if not (layer.spam and layer.ham):
            lessons = 1.0 / (layer.spam + layer.ham) if layer.spam or layer.ham else 0
        return lessons / (lessons + self.tuning.half_trusted_lessons)

    def discount(self, features: Features) -> cython.double:
        """What the content and the envelope each count for: 1 if there is no envelope."""
        envelope: cython.double = size_of(features.envelope)
        return 1 - self.tuning.envelope_discount * envelope / (envelope + 10)

    def _add_layers(self, layer: Layer, features: Features, surveying: cython.bint) -> cython.int:
        size: cython.Py_ssize_t = features.size
        self.weights.clear(size)
        self.familiarity = cython.cast(cython.p_double, self._memory.reserve((8 + 4 + 4) * size))
        self.leverage = cython.cast(cython.p_float, self.familiarity + size)
        self.terms = self.leverage + size
        if surveying:
            memset(self.familiarity, 0, 8 * size)
        if self.uses_starter:
            self._add_starter(layer if layer.below is None else layer.below, features, surveying)
        if layer.below is not None:
            self._add_layer(layer.below, features, surveying)
        return self._add_layer(layer, features, surveying)

    def _add_starter(self, shared: Layer, features: Features, surveying: cython.bint) -> cython.int:
        """The starter reads only the content, and fades as the shared layer gains lessons."""
        lessons: cython.double = _balanced_lessons(shared)
        share: cython.double = 1 - lessons / self.tuning.starter_lessons
        if share <= 0:
            return 0
        if self.starter is None:
            self.starter = load_starter()
        self._look_up(self.starter, features, features.content.stop, surveying)
        self._add_part(self.starter, features.content, share)
        size: cython.double = max(size_of(features.content), 1)
        caution = (
            self.tuning.starter_caution / size + self.tuning.starter_caution_per_feature * size
        )
        self.weights.bias -= share * caution / (1 + lessons / self.tuning.starter_cautious_lessons)
        return 0

    def _add_layer(self, layer: Layer, features: Features, surveying: cython.bint) -> cython.int:
        self._look_up(layer, features, features.size, surveying)
        self._add_part(layer, features.content, self.discount(features))
        self._add_part(layer, features.envelope, self.discount(features))
        self.weights.bias -= self.trust(layer) * self._caution(layer)
        return 0

    def _look_up(
        self, layer: Layer, features: Features, size: cython.Py_ssize_t, surveying: cython.bint
    ) -> cython.int:
        layer.table.gather(features.keys, size, self.rows)
        for i in range(size if surveying else 0):
            self.familiarity[i] += 1.0 * self.rows.spam[i] + self.rows.ham[i]
        return 0

    def _add_part(self, layer: Layer, part: Part, share: cython.double) -> cython.void:
        """The formula at the top. It works in single precision, which vectorises."""
        if not size_of(part):
            return
        rows: Rows = self.rows
        per_spam: cython.float = _balanced_lessons(layer) / max(layer.spam, 1)
        per_ham: cython.float = _balanced_lessons(layer) / max(layer.ham, 1)
        floor: cython.float = self.alpha / 2
        bayes: cython.float = self.trust(layer) * self.tuning.bayes
        least_leverage: cython.float = self.tuning.least_leverage
        unit: cython.float = 1.0 / UNIT
        sixty_four: cython.float = 64
        squares: int64_t = 0  # In 64ths: unlike a sum of floats, one of integers vectorises.
        i: cython.Py_ssize_t
        for i in range(part.start, part.stop):
            evidence: cython.float = _log(
                (floor + rows.spam[i] * per_spam) / (floor + rows.ham[i] * per_ham)
            )
            leverage: cython.float = fabsf(evidence) + least_leverage
            self.leverage[i] = leverage
            self.terms[i] = bayes * evidence + rows.corrections[i] * unit * leverage
            squares += cython.cast(int32_t, evidence * evidence * sixty_four)
        least = self.tuning.least_length + self.tuning.length_per_feature * size_of(part)
        per_length: cython.float = share / sqrt(squares / sixty_four + least)
        for i in range(part.start, part.stop):
            self.weights.of[i] += per_length * self.terms[i]
            self.leverage[i] *= per_length

    def _caution(self, layer: Layer) -> cython.double:
        """With little ham to go by, ordinary words look like spam: this leans the other way."""
        caution: cython.double = self.tuning.caution
        if layer.spam > max(layer.ham, 1):
            caution += self.tuning.lopsided_caution * log(1.0 * layer.spam / max(layer.ham, 1))
        return caution / (1 + layer.ham / self.tuning.cautious_ham_lessons)
