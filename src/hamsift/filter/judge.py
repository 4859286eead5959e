# cython: language_level=3
"""The scoring loop: from messages to features to weights, and from those to verdicts."""

from collections.abc import Iterable

import cython
from cython.cimports.hamsift.features.extract import Extractor
from cython.cimports.hamsift.features.features import Features
from cython.cimports.hamsift.model.kinds.kind import Kind
from cython.cimports.hamsift.model.layer import Layer
from cython.cimports.hamsift.model.weights import Weights
from cython.cimports.libc.math import exp

from hamsift.features.scheme import Scheme
from hamsift.filter.verdict import Evidence, Verdict
from hamsift.message import MAX_MESSAGE_BYTES, Message, read_message
from hamsift.model.kinds.workings import Workings
from hamsift.model.settings import Settings

MAX_CHARS = cython.declare(cython.Py_ssize_t, MAX_MESSAGE_BYTES // 4)
TOP_FEATURES = cython.declare(cython.int, 5)


def contents(messages: Iterable[str | bytes | Message]) -> list[str | Message]:
    """Reads each message, except that plain text needs no Message around it to be scored."""
    return [
        message if type(message) is str and len(message) <= MAX_CHARS else read_message(message)
        for message in messages
    ]


@cython.cfunc
@cython.exceptval(check=False)
def _probability(log_odds: cython.double) -> cython.double:
    return 1 / (1 + exp(-log_odds))


@cython.cclass
class Judge:
    """For one thread at a time: it reuses its buffers."""

    settings = cython.declare(object)
    scheme = cython.declare(object)
    extractor: Extractor
    kind: Kind
    threshold: cython.double
    repeats: cython.bint
    hides_stems: cython.bint

    def __init__(self, settings: Settings, scheme: Scheme) -> None:
        self.settings = settings
        self.scheme = scheme
        self.extractor = Extractor(scheme)
        self.kind = settings.new_kind()
        self.threshold = settings.threshold
        self.repeats = not self.kind.distinct
        # The evidence of a textbook kind must match its workings, feature by feature.
        self.hides_stems = self.kind.corrects

    def scores(self, layer: Layer, messages: Iterable[object]) -> list[float]:
        """P(spam) of each Message or text."""
        return [
            _probability(self.kind.judge(layer, self.extractor.read(message)).log_odds())
            for message in messages
        ]

    def verdict(self, layer: Layer, message: str | Message, model_version: int) -> Verdict:
        features: Features = self.extractor.read(message)
        weights: Weights = self.kind.judge(layer, features)
        log_odds: cython.double = weights.log_odds()
        score: cython.double = _probability(log_odds)
        if self.repeats:
            _merge_repeats(features, weights)
        elif self.hides_stems:
            self.extractor.credit_words(weights.of)
        return Verdict(
            score,
            log_odds,
            self.kind.is_blind(layer),
            self._strongest(weights, 1 if score > self.threshold else -1),
            weights.bias,
            self._allowances(weights),
            cython.cast(cython.p_char, weights.of)[: 8 * weights.size],
            message,
            self.scheme,
            self.settings,
            model_version,
        )

    def workings(self, layer: Layer, message: str | Message) -> Workings | None:
        keys = self.extractor.read(message).key_list()
        named = [(self.extractor.name(i), key) for i, key in enumerate(keys)]
        return self.kind.workings(layer, named)

    @cython.cfunc
    def _allowances(self, weights: Weights) -> tuple[Evidence, ...]:
        """The evidence that is no feature's."""
        found: tuple[Evidence, ...] = ()
        if weights.passage_penalty:
            words = self.extractor.quote(weights.passage)
            found += (Evidence(f"(only the passage from '{words}')", weights.passage_penalty),)
        if weights.ordinary:
            found += (Evidence("(like ordinary good mail)", weights.ordinary),)
        return found

    @cython.cfunc
    def _strongest(self, weights: Weights, sign: cython.double) -> list[str]:
        """Names the features that weigh most in one direction."""
        best = cython.declare(cython.double[6], [0, 0, 0, 0, 0, 0])
        indexes = cython.declare(cython.Py_ssize_t[6], [0, 0, 0, 0, 0, 0])
        rank: cython.int
        for i in range(weights.size):
            weight: cython.double = sign * weights.of[i]
            rank = TOP_FEATURES
            while rank and weight > best[rank - 1]:
                best[rank], indexes[rank] = best[rank - 1], indexes[rank - 1]
                rank -= 1
            best[rank], indexes[rank] = weight, i
        return [self.extractor.name(indexes[rank]) for rank in range(TOP_FEATURES) if best[rank]]


@cython.cfunc
def _merge_repeats(features: Features, weights: Weights) -> cython.void:
    """Gives the first occurrence of each feature the weight of them all."""
    firsts: dict[int, int] = {}
    for i in range(features.size):
        first: cython.Py_ssize_t = firsts.setdefault(features.keys[i], i)
        if first != i:
            weights.of[first] += weights.of[i]
            weights.of[i] = 0
