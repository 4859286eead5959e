# cython: language_level=3, infer_types=True
"""The default kind. scale.py has how it weighs; this is how it learns. A lesson

1. adds its counts;
2. takes a gradient step, where `lead` is the log-odds in favour of its label, less the bias:

       error       = sigmoid(margin - lead)
       credence    = exp(lead + surprise), up to 1
       agreement   = its sender's lessons with this label / (1 + all its sender's lessons)
       belief      = max(credence, agreement)²
       correction += ± rate * error * belief * trust / share * the feature's leverage

3. is remembered: the very same message keeps that verdict, whatever is learned later.
"""

import cython
from cython.cimports.hamsift.features.features import Features, Part
from cython.cimports.hamsift.model.kinds.kind import Kind
from cython.cimports.hamsift.model.kinds.opinion import UNIT, Opinion, group_of
from cython.cimports.hamsift.model.kinds.scale import Scale
from cython.cimports.hamsift.model.layer import Layer
from cython.cimports.hamsift.model.slots import Slot
from cython.cimports.hamsift.model.weights import Weights
from cython.cimports.libc.math import exp, log
from cython.cimports.libc.stdint import int64_t
from msgspec import Struct

from hamsift.model.kinds.first_release import FirstRelease
from hamsift.model.kinds.tuning import TUNING, Tuning


class Undo(Struct, array_like=True, gc=False):
    """What a lesson changed beyond its counts. The corrections are in units."""

    step: int = 0
    memory: int = 0
    revived: bool = False
    """Whether it counted the very message again, because that had been pruned."""


@cython.cclass
class Adaptive(Kind):
    default_alpha, default_threshold = 0.05, 0.96
    layered = corrects = True
    longest_run = TUNING.longest_run
    undo_type = Undo

    scale: Scale
    tuning = cython.declare(object)
    first_release = cython.declare(object)
    remembered_spam: cython.double
    remembered_ham: cython.double

    def __init__(self, alpha: float, starter: bool = False, tuning: Tuning = TUNING) -> None:
        super().__init__(alpha, starter)
        self.scale = Scale(alpha, starter, tuning)
        self.tuning = tuning
        self.first_release = FirstRelease(alpha, starter)
        self.remembered_spam, self.remembered_ham = tuning.remembered_spam, tuning.remembered_ham

    @cython.cfunc
    def weigh(self, layer: Layer, features: Features) -> Weights:
        if layer.is_first_release:
            return self.first_release.weigh(layer, features)
        weights: Weights = self.scale.weigh(layer, features)
        memory: cython.double = self._memory(layer, features)
        if not memory and layer.below is not None:
            memory = self._memory(layer.below, features)
        if memory:
            weights.hold(features.whole.start, memory)
        return weights

    def learn(
        self, layer: Layer, features: Features, spam: bool, copies: int, threshold: float
    ) -> Undo | None:
        sign: cython.int = 1 if spam else -1
        weights: Weights = self.scale.survey(layer, features)
        # The bias is deliberate caution, so it is no error for a step to work against.
        lead: cython.double = sign * (weights.log_odds() - weights.bias)
        bias: cython.double = weights.bias
        error = _sigmoid(self.tuning.margin - lead)
        belief = self._belief(layer, features, spam, lead)
        pace = self.scale.of_layer.trust(layer) / self.scale.of_layer.share
        layer.count(features, spam, copies)
        step: int64_t = 0
        if layer.history.meet(spam, self.longest_run) and error >= self.tuning.least_error:
            step = int(sign * self.tuning.rate * error * belief * pace * UNIT)
            self._step(layer, features, step)
        revived: cython.bint = not copies and self._revive(layer, features, spam)
        memory: int64_t = self._remember(layer, features, sign, threshold, lead + sign * bias)
        return Undo(step, memory, revived) if step or memory or revived else None

    def unlearn(
        self, layer: Layer, features: Features, spam: bool, copies: int, undo: Undo | None
    ) -> None:
        """Retraces `learn` backwards: exactly, unless later lessons have moved these features."""
        undo = undo or Undo()
        for i in range(features.whole.start, features.whole.stop):
            taken: int64_t = -undo.revived
            layer.table.add(features.keys[i], taken * spam, taken * (not spam), -undo.memory)
        layer.count(features, spam, -copies)
        if undo.step:
            self.scale.survey(layer, features)
            self._step(layer, features, -undo.step)

    @cython.cfunc
    def _belief(
        self, layer: Layer, features: Features, spam: cython.bint, lead: cython.double
    ) -> cython.double:
        """A lesson that defies all the others is probably a slip, unless it keeps coming."""
        surprise: cython.double = self.tuning.spam_surprise if spam else self.tuning.ham_surprise
        sender: Slot = layer.table.get(features.sender)[0]
        agreeing: cython.double = sender.spam if spam else sender.ham
        return max(exp(min(lead + surprise, 0)), agreeing / (1.0 + sender.spam + sender.ham)) ** 2

    @cython.cfunc
    def _step(self, layer: Layer, features: Features, units: int64_t) -> cython.int:
        """Corrects each feature by the leverage that the last survey found."""
        opinion: Opinion = self.scale.of_layer
        parts = cython.declare(Part[2], [features.content, features.envelope])
        for part in parts:
            pace: cython.double = units * opinion.per_length(group_of(part))
            for i in range(part.start, part.stop):
                if not features.whole.start <= i < features.whole.stop:
                    change = cython.cast(int64_t, pace * opinion.leverage[i])
                    layer.table.add(features.keys[i], 0, 0, change)
        return 0

    @cython.cfunc
    @cython.exceptval(check=False)
    def _memory(self, layer: Layer, features: Features) -> cython.double:
        """The log-odds that this very message must reach, if the layer was taught it; else 0.

        Its correction says which label came last, and holds any log-odds beyond the usual.
        """
        if features.whole.start == features.whole.stop:
            return 0
        slot: cython.pointer[Slot] = layer.table.get(features.keys[features.whole.start])
        noted: cython.double = 1.0 * slot.correction / UNIT
        if slot.spam and (noted > 0 or not slot.ham):
            return max(self.remembered_spam, noted)
        return min(self.remembered_ham, noted) if slot.ham else 0

    @cython.cfunc
    def _revive(self, layer: Layer, features: Features, spam: cython.bint) -> cython.bint:
        """A lesson that is given again adds no counts, but its memory needs one to exist."""
        for i in range(features.whole.start, features.whole.stop):
            slot: Slot = layer.table.get(features.keys[i])[0]
            if not (slot.spam if spam else slot.ham):
                layer.table.add(features.keys[i], spam, not spam, 0)
                return True
        return False

    @cython.cfunc
    def _remember(
        self,
        layer: Layer,
        features: Features,
        sign: cython.int,
        threshold: cython.double,
        lead: cython.double,
    ) -> int64_t:
        """Makes the memory clear the teacher's threshold. Returns the change to its correction.

        A memory that the verdict depends on always gets a correction, which saves it from pruning.
        """
        usual: cython.double = self.remembered_spam if sign > 0 else self.remembered_ham
        crossing: cython.double = log(threshold / (1 - threshold))
        wanted: cython.double = max(sign * usual, sign * crossing + self.tuning.clearance)
        change: int64_t = 0
        for i in range(features.whole.start, features.whole.stop):
            if min(lead, sign * self._memory(layer, features)) < wanted:
                change = int(sign * wanted * UNIT) - layer.table.get(features.keys[i]).correction
                layer.table.add(features.keys[i], 0, 0, change)
        return change


@cython.cfunc
@cython.exceptval(check=False)
def _sigmoid(x: cython.double) -> cython.double:
    return 1 / (1 + exp(-x))
