# cython: language_level=3
"""The default kind. scale.py has how it weighs; this is how it learns. A lesson

1. adds its counts;
2. takes a gradient step, in proportion to the error made on it:

       error       = sigmoid(margin - the log-odds in favour of its label, less the bias)
       correction += ± rate * error * trust / discount * the feature's leverage on the log-odds

3. insists, if it is still in doubt: corrects its rarest features, which other messages lack.
"""

import cython
from cython.cimports.hamsift.features.features import Features
from cython.cimports.hamsift.model.kinds.kind import Kind
from cython.cimports.hamsift.model.kinds.scale import UNIT, Scale
from cython.cimports.hamsift.model.layer import Layer
from cython.cimports.hamsift.model.weights import Weights
from cython.cimports.libc.math import exp, log
from cython.cimports.libc.stdint import int64_t
from msgspec import Struct

from hamsift.model.kinds.tuning import TUNING, Tuning


class Undo(Struct, array_like=True, gc=False):
    """The size of each correction that a lesson made, in units."""

    step: int = 0
    on_rare: int = 0
    on_whole: int = 0


@cython.cclass
class Adaptive(Kind):
    default_alpha, default_threshold = 0.05, 0.96
    layered = corrects = True
    longest_run = TUNING.longest_run
    undo_type = Undo

    scale: Scale
    tuning = cython.declare(object)

    def __init__(self, alpha: float, starter: bool = False, tuning: Tuning = TUNING) -> None:
        super().__init__(alpha, starter)
        self.scale = Scale(alpha, starter, tuning)
        self.tuning = tuning

    @cython.cfunc
    def weigh(self, layer: Layer, features: Features) -> Weights:
        return self.scale.weigh(layer, features)

    def learn(
        self, layer: Layer, features: Features, spam: bool, copies: int, threshold: float
    ) -> Undo | None:
        sign: cython.int = 1 if spam else -1
        lead: cython.double = sign * self.scale.survey(layer, features)
        # The bias is deliberate caution, so it is no error for a step to work against.
        error = 1 / (1 + exp(lead - sign * self.scale.weights.bias - self.tuning.margin))
        pace = self.scale.trust(layer) / self.scale.discount(features)
        layer.count(features, spam, copies)
        step: int64_t = 0
        if layer.history.meet(spam, self.longest_run) and error >= self.tuning.least_error:
            step = int(sign * self.tuning.rate * error * pace * UNIT)
            self._step(layer, features, step)
        in_doubt = lead < self._doubted(spam, threshold)
        if insisted := in_doubt and self.insist(layer, features, spam, threshold):
            return Undo(step, insisted.on_rare, insisted.on_whole)
        return Undo(step) if step else None

    def insist(self, layer: Layer, features: Features, spam: bool, threshold: float) -> Undo | None:
        sign: cython.int = 1 if spam else -1
        lead: cython.double = sign * self.scale.survey(layer, features)
        doubted: cython.double = self._doubted(spam, threshold)
        if lead >= doubted:
            return None
        gap: cython.double = sign * (doubted + self.tuning.insistence - lead)
        # Until there is ham to go by, a word that is rare in the lessons may be a common one.
        spread: cython.double = self.scale.trust(layer) * self.scale.trust(layer) if spam else 1
        undo = Undo(0, int(gap * spread * UNIT), int(gap * (1 - spread) * UNIT))
        self._move_rare(layer, features, undo.on_rare)
        self._move_whole(layer, features, undo.on_whole)
        return undo

    def unlearn(
        self, layer: Layer, features: Features, spam: bool, copies: int, undo: Undo | None
    ) -> None:
        """Retraces `learn` backwards: exactly, unless later lessons have moved these features."""
        undo = undo or Undo()
        if undo.on_rare or undo.on_whole:
            self.scale.survey(layer, features)
            self._move_rare(layer, features, -undo.on_rare)
            self._move_whole(layer, features, -undo.on_whole)
        layer.count(features, spam, -copies)
        if undo.step:
            self.scale.survey(layer, features)
            self._step(layer, features, -undo.step)

    @cython.cfunc
    def _doubted(self, spam: cython.bint, threshold: cython.double) -> cython.double:
        """The log-odds in favour of its label below which a lesson is insisted on."""
        usual: cython.double = self.tuning.spam_doubted if spam else -self.tuning.ham_doubted
        crossing: cython.double = (1 if spam else -1) * log(threshold / (1 - threshold))
        return max(usual, crossing + self.tuning.clearance)

    # Each of these corrects by the leverage that the last survey found.

    @cython.cfunc
    def _step(self, layer: Layer, features: Features, units: int64_t) -> cython.int:
        for i in range(features.size):
            _correct(layer, features, i, units * self.scale.leverage[i])
        return 0

    @cython.cfunc
    def _move_rare(self, layer: Layer, features: Features, units: int64_t) -> cython.int:
        """Moves the log-odds by exactly this much, mostly through the rarest features."""
        effect: cython.double = 0
        for i in range(features.size):
            effect += self._rarity(i) * self.scale.leverage[i]
        for i in range(features.size if effect else 0):
            _correct(layer, features, i, units * self._rarity(i) / effect)
        return 0

    @cython.cfunc
    def _move_whole(self, layer: Layer, features: Features, units: int64_t) -> cython.int:
        """Moves the log-odds of this very content by this much."""
        for i in range(features.whole.start, features.whole.stop):
            _correct(layer, features, i, units / self.scale.leverage[i])
        return 0

    @cython.cfunc
    @cython.exceptval(check=False)
    def _rarity(self, i: cython.Py_ssize_t) -> cython.double:
        """Zero for a feature that the layer lacks, since it has no correction to change."""
        lessons: cython.double = self.scale.familiarity[i]
        return 1 / (lessons * lessons) if self.scale.rows.spam[i] or self.scale.rows.ham[i] else 0


@cython.cfunc
def _correct(
    layer: Layer, features: Features, i: cython.Py_ssize_t, units: cython.double
) -> cython.int:
    return layer.table.add(features.keys[i], 0, 0, cython.cast(int64_t, units))
