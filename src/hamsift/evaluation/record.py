"""Teaches and tests a throwaway filter, and keeps the record of how it did."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple, Self

from hamsift.evaluation.examples import Example
from hamsift.evaluation.feedback import FIRST_LESSONS, Corrections
from hamsift.evaluation.metrics import Metrics, Outcome, confusion, measure, rank
from hamsift.evaluation.mistakes import WorstMistakes
from hamsift.evaluation.sampling import Split
from hamsift.filter import Engine, Learn
from hamsift.message import Label
from hamsift.model.settings import Options
from hamsift.plumbing.progress import Progress


class CurvePoint(NamedTuple):
    messages: int
    one_minus_auc: float | None
    ham_lost: float | None
    spam_missed: float | None

    @classmethod
    def of(cls, messages: int, outcomes: Sequence[Outcome]) -> Self:
        counts, ranking = confusion(outcomes), rank(outcomes)
        misranked = ranking.misranked() if ranking else None
        return cls(messages, misranked, counts.ham_lost, counts.spam_missed)


class Evaluation:
    def __init__(
        self, protocol: str, options: Options, progress: Progress[Example] | None = None
    ) -> None:
        self.protocol = protocol
        self._options = {**options, "starter": bool(options.get("starter"))}
        self._progress = progress
        self._learned: set[str] = set()
        self.filter = Engine(**self._options)
        """The last one that was trained."""
        self.taught = Counter[Label]()
        """The messages that `filter` was given to learn."""
        self.outcomes: list[Outcome] = []
        self.mistakes = WorstMistakes()
        self.curve: list[CurvePoint] = []
        self.seen_in_training = 0
        """Test messages of which the filter had already learned a copy."""
        self.corrected: int | None = None
        """Online, the mistakes whose verdict was right after one lesson."""

    @property
    def is_online(self) -> bool:
        return self.corrected is not None

    @cached_property
    def metrics(self) -> Metrics:
        return measure(self.outcomes)

    def another(self) -> "Evaluation":
        """One with the same settings, that has not been run."""
        return Evaluation(self.protocol, self._options, self._progress)

    def run_splits(self, splits: Iterable[Split]) -> Self:
        for train, test in splits:
            if self.taught:
                self._start_afresh()
            self.filter.learn_many(map(self._lesson, self._watched(train, "Learning")))
            for example in self._watched(test, "Testing"):
                self._test(example)
        return self

    def run_online(self, examples: Sequence[Example], *, only_mistakes: bool) -> Self:
        self.corrected = 0
        for example in self._watched(examples, "Testing and learning"):
            outcome = self._test(example)
            if outcome.wrong or outcome.unsure or not only_mistakes:
                request = self._lesson(example)
                self.filter.teach([request])
                if outcome.wrong:
                    verdict = self.filter.classify(request.message, request.user)
                    self.corrected += not Outcome.of(verdict, request.label).wrong
        return self

    def run_corrections(self, examples: Sequence[Example]) -> Self:
        """The first lessons are not tested: they stand for the mail that a user starts with."""
        user = Corrections[Example]()
        for number, example in enumerate(self._watched(examples, "Testing and learning")):
            wrong = number >= FIRST_LESSONS and self._test(example).wrong
            for lesson in user.lessons(example, example.label, wrong=wrong):
                self.filter.teach([self._lesson(lesson)])
        return self

    def _start_afresh(self) -> None:
        self.filter.close()
        self.filter = Engine(**self._options)
        self.taught.clear()
        self._learned.clear()

    def _lesson(self, example: Example) -> Learn:
        self.taught[example.label] += 1
        self._learned.add(example.digest)
        return example.load()[0]

    def _test(self, example: Example) -> Outcome:
        request, place = example.load()
        verdict = self.filter.classify(request.message, request.user)
        outcome = Outcome.of(verdict, example.label)
        self.outcomes.append(outcome)
        self.seen_in_training += example.digest in self._learned
        if outcome.wrong:
            self.mistakes.offer(place, request.message, example.label, verdict)
        return outcome

    def _watched(self, examples: Sequence[Example], doing: str) -> Iterable[Example]:
        return self._progress(examples, doing, len(examples)) if self._progress else examples
