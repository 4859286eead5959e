"""A simulated user, who corrects some of the filter's mistakes while mail arrives."""

from collections import deque
from random import Random
from typing import Generic, TypeVar

from hamsift.message import Label

Mail = TypeVar("Mail")

NOTICED: dict[Label, float] = {"spam": 0.5, "ham": 0.2}
"""The share of mistakes that are corrected: missed spam is in plain sight, and lost ham is not."""
DELAY = 50
"""How many messages arrive between a mistake and its correction."""
FIRST_LESSONS = 400


class Corrections(Generic[Mail]):
    """Teaches the first messages, and from then on only some of the mistakes, late."""

    def __init__(self, seed: int = 0) -> None:
        self._arrived = 0
        self._waiting: deque[tuple[int, Mail]] = deque()
        self._random = Random(seed)

    def lessons(self, mail: Mail, label: Label, *, wrong: bool) -> list[Mail]:
        """Takes note of a verdict, and gives what is taught before the next message arrives."""
        self._arrived += 1
        if self._arrived <= FIRST_LESSONS:
            return [mail]
        if self._random.random() < NOTICED[label] and wrong:
            self._waiting.append((self._arrived + DELAY, mail))
        if self._waiting and self._waiting[0][0] == self._arrived:
            return [self._waiting.popleft()[1]]
        return []
