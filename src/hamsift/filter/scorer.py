"""Gives verdicts from a model in memory."""

from collections.abc import Iterable
from itertools import islice

from hamsift.errors import InputError
from hamsift.filter.follower import Follower
from hamsift.filter.judge import Judge, contents
from hamsift.filter.requests import Input
from hamsift.filter.verdict import Verdict
from hamsift.model.kinds.workings import Workings
from hamsift.model.settings import Settings

# Messages scored in one hold of the lock, so that a long batch does not keep a lesson waiting.
BATCH = 256


class Scorer:
    """Never touches the store."""

    def __init__(self, follower: Follower, settings: Settings) -> None:
        self.settings = settings
        self.follower = follower
        self._judge = Judge(settings, follower.model.scheme)

    def classify(self, message: Input, user: str | None = None) -> Verdict:
        (content,) = contents((message,))
        follower = self.follower
        with follower.lock:
            return self._judge.verdict(follower.model.layer(user), content, follower.number)

    def classify_many(self, messages: Iterable[Input], user: str | None = None) -> list[Verdict]:
        return [self.classify(message, user) for message in _several(messages)]

    def score_many(self, messages: Iterable[Input], user: str | None = None) -> list[float]:
        scores: list[float] = []
        rest = iter(_several(messages))
        while batch := contents(islice(rest, BATCH)):
            with self.follower.lock:
                scores += self._judge.scores(self.follower.model.layer(user), batch)
        return scores

    def would_gain_from(self, message: Input, label: str, user: str | None) -> bool:
        """Whether teaching a lesson again, that the model holds already, would improve it."""
        if not self.settings.kind.corrects:
            return False
        verdict = self.classify(message, user)
        return not verdict.guess and verdict.verdict.lower() != label

    def workings(self, message: Input) -> Workings | None:
        (content,) = contents((message,))
        with self.follower.lock:
            return self._judge.workings(self.follower.model.shared, content)


def _several(messages: Iterable[Input]) -> Iterable[Input]:
    if isinstance(messages, str | bytes):
        raise InputError("give a list of messages, not one message")
    return messages
