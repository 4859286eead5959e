# cython: language_level=3
"""What every kind of model does. A kind must supply `weigh`; one that only counts, no more."""

from math import inf
from typing import Any

import cython
from cython.cimports.hamsift.features.features import Features
from cython.cimports.hamsift.model.layer import Layer
from cython.cimports.hamsift.model.weights import Weights
from msgspec import Struct


class Kind:
    """Holds no lessons, only buffers: so it serves any layer, in one thread at a time."""

    default_alpha, default_threshold = 1.0, 0.5
    distinct = True
    """Whether a feature counts once in a message, however often it occurs."""
    layered = False
    """Whether it adds layers up: the starter below the shared one, and a user's above."""
    corrects = False
    """Whether it learns from its mistakes, and so gains from a known lesson that it gets wrong."""
    longest_run = inf
    """Past this many lessons in a row with one label, it would learn better from them mixed."""
    undo_type = Struct
    """Of the record that `learn` returns."""

    def __init__(self, alpha: float, starter: bool = False) -> None:
        self.alpha = alpha
        self.starter = starter
        self.weights = Weights()

    def weigh(self, layer: Layer, features: Features) -> Weights:
        """The weights in a layer and those below it. They last until this kind is used again."""
        raise NotImplementedError

    def learn(
        self, layer: Layer, features: Features, spam: bool, copies: int, threshold: float
    ) -> Any:
        """Changes the layer. Returns what `unlearn` needs besides the counts, or None."""
        layer.count(features, spam, copies)

    def unlearn(self, layer: Layer, features: Features, spam: bool, copies: int, undo: Any) -> None:
        layer.count(features, spam, -copies)

    def judge(self, layer: Layer, features: Features) -> Weights:
        """As `weigh`, except that a blind model calls nothing spam."""
        weights: Weights = self.weigh(layer, features)
        if self.is_blind(layer) and weights.log_odds() > 0:
            weights.clear(features.size)
        return weights

    def is_blind(self, layer: Layer) -> cython.bint:
        """Whether there is no starter, and a class has no lesson."""
        shared: Layer = layer if layer.below is None else layer.below
        return not (self.starter or ((shared.spam or layer.spam) and (shared.ham or layer.ham)))

    def likelihood_in(self, layer: Layer, spam: bool, count: int) -> float:
        """P(feature | class) for a feature with this count, by which indicators are ranked."""
        lessons = layer.spam if spam else layer.ham
        return (min(count, lessons) + 1.0) / (lessons + 2.0)

    def workings(self, layer: Layer, named_keys: list[tuple[str, int]]) -> Any:
        """The textbook arithmetic of a verdict, if this kind has any."""
