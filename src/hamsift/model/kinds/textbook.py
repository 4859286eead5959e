# cython: language_level=3
"""The textbook estimators, with add-alpha smoothing. Features never seen are skipped."""

from math import fsum

import cython
from cython.cimports.hamsift.features.features import Features
from cython.cimports.hamsift.model.kinds.kind import Kind
from cython.cimports.hamsift.model.layer import Layer
from cython.cimports.hamsift.model.table import Rows, Table
from cython.cimports.hamsift.model.weights import Weights
from cython.cimports.libc.math import log

from hamsift.model.kinds.workings import ClassWorkings, Workings


@cython.cclass
class Textbook(Kind):
    """A class's log-score is its `baseline` plus a `term` for each feature of the message."""

    rows: Rows

    def __init__(self, alpha: float, starter: bool = False) -> None:
        super().__init__(alpha, starter)
        self.rows = Rows()

    @cython.ccall
    def likelihood(self, count: float, lessons: float, total: float, known: float) -> float:
        """P(feature | class), from the feature's count and the class's lessons and total count."""
        return (count + self.alpha) / (total + self.alpha * known)

    @cython.ccall
    def term(self, likelihood: float) -> float:
        return log(likelihood)

    @cython.ccall
    def prior(self, lessons: float, all_lessons: float) -> float:
        return lessons / all_lessons

    def baseline(self, layer: Layer, spam: bool) -> float:
        """The log-score of a message with no known feature."""
        return log(self.prior(layer.spam if spam else layer.ham, layer.spam + layer.ham))

    @cython.cfunc
    def weigh(self, layer: Layer, features: Features) -> Weights:
        weights: Weights = self.weights
        table: Table = layer.table
        rows: Rows = self.rows
        weights.clear(features.size)
        if not (layer.spam and layer.ham):
            return weights
        table.gather(features.keys, features.size, rows)
        for i in range(features.size):
            if rows.spam[i] or rows.ham[i]:
                spam = self.likelihood(rows.spam[i], layer.spam, table.spam_total, table.size)
                ham = self.likelihood(rows.ham[i], layer.ham, table.ham_total, table.size)
                weights.of[i] = self.term(spam) - self.term(ham)
        weights.bias = self.baseline(layer, True) - self.baseline(layer, False)
        return weights

    def likelihood_in(self, layer: Layer, spam: bool, count: int) -> float:
        if spam:
            return self.likelihood(count, layer.spam, layer.table.spam_total, layer.table.size)
        return self.likelihood(count, layer.ham, layer.table.ham_total, layer.table.size)

    def workings(self, layer: Layer, named_keys: list[tuple[str, int]]) -> Workings | None:
        if not (layer.spam and layer.ham):
            return None
        counted = [(name, layer.table.counts(key)) for name, key in named_keys]
        known = [(name, counts) for name, counts in counted if any(counts)]
        return Workings(
            self._class_workings(layer, True, [(name, spam) for name, (spam, _) in known]),
            self._class_workings(layer, False, [(name, ham) for name, (_, ham) in known]),
        )

    def _class_workings(
        self, layer: Layer, spam: bool, counts: list[tuple[str, int]]
    ) -> ClassWorkings:
        likelihoods = [(name, self.likelihood_in(layer, spam, count)) for name, count in counts]
        terms = [self.term(likelihood) for _, likelihood in likelihoods]
        prior = self.prior(layer.spam if spam else layer.ham, layer.spam + layer.ham)
        return ClassWorkings(prior, dict(likelihoods), self.baseline(layer, spam) + sum(terms))


@cython.cclass
class Multinomial(Textbook):
    """Every occurrence of a feature counts."""

    distinct = False


@cython.cclass
class Complement(Multinomial):
    """With two classes, each is the other's complement: multinomial without the prior."""

    @cython.ccall
    def prior(self, lessons: float, all_lessons: float) -> float:
        return 0.5


@cython.cclass
class Bernoulli(Textbook):
    """A feature is present or absent, and both count."""

    absences = cython.declare(dict)

    def __init__(self, alpha: float, starter: bool = False) -> None:
        super().__init__(alpha, starter)
        self.absences = {}

    @cython.ccall
    def likelihood(self, count: float, lessons: float, total: float, known: float) -> float:
        # An export rounds its counts, perhaps to more than there are lessons.
        return (min(count, lessons) + self.alpha) / (lessons + 2 * self.alpha)

    @cython.ccall
    def term(self, likelihood: float) -> float:
        return log(likelihood / (1 - likelihood))

    def baseline(self, layer: Layer, spam: bool) -> float:
        """Adds the absence of every known feature, which is kept until the layer changes."""
        lessons = layer.spam if spam else layer.ham
        moment = layer.table, layer.table.version, lessons
        kept_at, absence = self.absences.get(spam, (None, 0))
        if kept_at != moment:
            histogram = layer.table.histogram("spam" if spam else "ham")
            absence = fsum(
                features * log(1 - self.likelihood(count, lessons, 0, 0))
                for count, features in histogram.items()
            )
            self.absences[spam] = moment, absence
        return Textbook.baseline(self, layer, spam) + absence
