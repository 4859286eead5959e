# cython: language_level=3, infer_types=True
"""Weighs an export of hamsift 0.1 as that release did: it has no lessons to be learned again."""

from functools import cache
from pathlib import Path

import cython
from cython.cimports.hamsift.features.features import Features, size_of
from cython.cimports.hamsift.model.kinds.opinion import Opinion, balanced_lessons, group_of
from cython.cimports.hamsift.model.layer import Layer
from cython.cimports.hamsift.model.weights import Weights

from hamsift.model.kinds.tuning import Tuning

TUNING = Tuning(
    bayes=1.35,
    least_leverage=0.3,
    length_per_feature=2,
    least_length=10,
    envelope_discount=0.7,
    half_trusted_lessons=10,
    caution=0.7,
    lopsided_caution=1.8,
    cautious_ham_lessons=100,
)
STARTER = Path(__file__).with_name("first_starter.bin")


@cache
def _starter() -> Layer:
    from hamsift.model import export

    return export.load(STARTER.read_bytes())[1]


@cython.cclass
class FirstRelease:
    uses_starter: cython.bint
    of_starter: Opinion
    of_layer: Opinion
    weights: Weights

    def __init__(self, alpha: float, starter: bool) -> None:
        self.uses_starter = starter
        self.of_starter, self.of_layer = Opinion(0.05, TUNING), Opinion(alpha, TUNING)
        self.weights = Weights()

    def weigh(self, layer: Layer, features: Features) -> Weights:
        self.weights.clear(features.size)
        self._add(self.of_layer, layer, features, self.of_layer.discount(features))
        self.of_layer.add_to(self.weights, group_of(features.envelope))
        self.weights.bias = self.of_layer.bias(layer)

        lessons: cython.double = balanced_lessons(layer)
        share: cython.double = 1 - lessons / 200
        if self.uses_starter and share > 0:
            self._add(self.of_starter, _starter(), features, share)
            size: cython.double = max(size_of(features.content), 1)
            self.weights.bias -= share * (12 / size + 0.0069 * size) / (1 + lessons / 40)
        return self.weights

    @cython.cfunc
    def _add(
        self, opinion: Opinion, layer: Layer, features: Features, share: cython.double
    ) -> cython.int:
        opinion.share = share
        opinion.look_up(layer, features, features.envelope.stop)
        opinion.weigh(layer, cython.NULL)
        opinion.add_to(self.weights, group_of(features.content))
        return 0
