# cython: language_level=3, infer_types=True
"""How the adaptive kind weighs a message. It adds up the opinions of the starter and the layers:

    content  = the larger of: the content as a whole; its worst passage, less a penalty
    log-odds = bias + content + envelope

The content and the envelope each have their own length, so padding one does not drown the other.

Being unlike the ham lessons does not make a mail spam. So mail that leans to spam is weighed a
second time, as if ordinary good mail had been taught as ham, and the lower result counts.
"""

import cython
from cython.cimports.hamsift.features.features import Features, Part, size_of
from cython.cimports.hamsift.model.kinds.opinion import (
    Constants,
    Group,
    Opinion,
    balanced_lessons,
    group_of,
)
from cython.cimports.hamsift.model.layer import Layer
from cython.cimports.hamsift.model.starter import Starter
from cython.cimports.hamsift.model.weights import Weights
from msgspec.structs import asdict

from hamsift.model.kinds.tuning import Tuning
from hamsift.model.starter import load_starter


class Scale:
    """An opinion that was not asked for has a share of 0."""

    def __init__(self, alpha: float, starter: bool, tuning: Tuning) -> None:
        self.uses_starter = starter
        self.starter: Starter | None = None
        as_struct: Constants = asdict(tuning)
        self.tuning = as_struct
        self.weights = Weights()
        self.of_starter = Opinion(alpha, tuning)
        self.of_shared = Opinion(alpha, tuning)
        self.of_layer = Opinion(alpha, tuning)

    def weigh(self, layer: Layer, features: Features) -> Weights:
        self._ask(layer, features, features.size)
        content: Group = group_of(features.content)
        self._find_worst(features, cython.address(content))
        if size_of(content.parts[1]):
            self.weights.passage = content.parts[1]
            self.weights.passage_penalty = -self._penalty(features)
        self._add(content)
        self._add(group_of(features.envelope))
        if self.is_guarded and self.weights.log_odds() > 0:
            self._spare_ordinary(layer, features)
        return self.weights

    def survey(self, layer: Layer, features: Features) -> Weights:
        """Weighs only what a lesson teaches: the content as a whole, and the envelope."""
        self._ask(layer, features, features.envelope.stop)
        self._add(group_of(features.content))
        self._add(group_of(features.envelope))
        return self.weights

    def _ask(self, layer: Layer, features: Features, size: cython.Py_ssize_t) -> cython.int:
        """Finds the bias, and each opinion of the first `size` features."""
        self.weights.clear(features.size)
        shared: Layer = layer if layer.below is None else layer.below
        lessons: cython.double = balanced_lessons(shared)
        self.of_starter.share = (
            max(1 - lessons / self.tuning.starter_lessons, 0) * self.uses_starter
        )
        if self.of_starter.share:
            self._ask_starter(features, size)
            fading: cython.double = 1 + lessons / self.tuning.starter_cautious_lessons
            self.weights.bias -= self.of_starter.share * self.tuning.starter_caution / fading

        # Few lessons give mild scores. They can be made surer where ordinary mail is spared.
        self.is_guarded = self.uses_starter and size_of(features.envelope) > 0
        share: cython.double = self.of_layer.discount(features)
        if self.is_guarded:
            sureness: cython.double = self.tuning.sureness * self.of_layer.trust(shared)
            share *= 1 + sureness / (1 + lessons / self.tuning.sure_lessons)
        self.of_shared.share = 0
        if layer.below is not None:
            self.weights.bias += _ask_layer(self.of_shared, layer.below, features, size, share)
        self.weights.bias += _ask_layer(self.of_layer, layer, features, size, share)
        return 0

    def _ask_starter(self, features: Features, size: cython.Py_ssize_t) -> cython.int:
        if self.starter is None:
            self.starter = load_starter()
        return self.of_starter.ask_starter(self.starter, features, size)

    def _add(self, group: Group) -> cython.void:
        if self.of_starter.share:
            self.of_starter.add_to(self.weights, group)
        if self.of_shared.share:
            self.of_shared.add_to(self.weights, group)
        self.of_layer.add_to(self.weights, group)

    def _log_odds(self, group: Group) -> cython.double:
        total: cython.double = self.of_layer.log_odds(group)
        if self.of_shared.share:
            total += self.of_shared.log_odds(group)
        if self.of_starter.share:
            total += self.of_starter.log_odds(group)
        return total

    def _penalty(self, features: Features) -> cython.double:
        """Any long text has a passage that looks worse than the rest of it."""
        if not size_of(features.envelope):
            return self.tuning.lone_passage_penalty
        return self.tuning.passage_penalty * max(self.of_layer.share, self.of_starter.share)

    def _find_worst(self, features: Features, worst: cython.pointer[Group]) -> cython.double:
        """Replaces the content with any passage that beats it by the penalty. Gives the lead.

        The text is cut into blocks. A passage is two neighbours, with the subject and links.
        """
        text = cython.declare(Part[3], [features.opening, features.middle, features.ending])
        length: cython.Py_ssize_t = size_of(text[0]) + size_of(text[1]) + size_of(text[2])
        if length <= self.tuning.passage_features:
            return 0
        whole: cython.double = self._log_odds(worst[0]) + self._penalty(features)
        lead: cython.double = 0
        passage: Group = group_of(features.fields)
        for part in text:
            blocks: cython.Py_ssize_t = 2 * size_of(part) + self.tuning.passage_features - 1
            blocks //= self.tuning.passage_features
            for block in range(blocks):
                passage.parts[1] = passage.parts[2]
                passage.parts[2].start = part.start + size_of(part) * block // blocks
                passage.parts[2].stop = part.start + size_of(part) * (block + 1) // blocks
                if size_of(passage.parts[1]):
                    its_lead: cython.double = self._log_odds(passage) - whole
                    if its_lead > lead:
                        worst[0], lead = passage, its_lead
        return lead

    def _spare_ordinary(self, layer: Layer, features: Features) -> cython.int:
        """The second weighing, in which the starter never fades. It can only make mail unsure."""
        reports: cython.long = layer.table.get(features.sender).spam
        if layer.below is not None:
            reports += layer.below.table.get(features.sender).spam
        if reports >= self.tuning.reported_sender:
            return 0
        if not self.of_starter.share:
            self._ask_starter(features, features.size)
        self.of_starter.share = 1
        second: cython.double = self.tuning.ordinary_allowance + self.of_layer.bias(layer)
        self.of_layer.weigh(layer, self.of_starter.ordinary)
        if layer.below is not None:
            second += self.of_shared.bias(layer.below)
            self.of_shared.weigh(layer.below, self.of_starter.ordinary)
        content: Group = group_of(features.content)
        second += self._log_odds(content) + self._log_odds(group_of(features.envelope))
        second += self._find_worst(features, cython.address(content))
        self.weights.ordinary = min(max(second, 0) - self.weights.log_odds(), 0)
        return 0


@cython.cfunc
@cython.exceptval(-1, check=True)
def _ask_layer(
    opinion: Opinion,
    layer: Layer,
    features: Features,
    size: cython.Py_ssize_t,
    share: cython.double,
) -> cython.double:
    """Returns the layer's bias."""
    opinion.share = share
    opinion.look_up(layer, features, size)
    for i in range(features.whole.start, features.whole.stop):
        opinion.rows.corrections[i] = 0  # It holds a remembered verdict: see adaptive.py.
    opinion.weigh(layer, cython.NULL)
    return opinion.bias(layer)
