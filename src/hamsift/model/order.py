"""The order in which a rebuild learns its lessons."""

import heapq
from collections import defaultdict
from collections.abc import Iterator

from hamsift.model.history import History
from hamsift.model.kinds.kind import Kind


class Order:
    """Log order; but within a layer whose lessons came sorted by label, the labels spread evenly.

    Each layer keeps its own places in the log, so that mixing one changes nothing for another.
    """

    def __init__(self, kind: Kind) -> None:
        self._longest_run = kind.longest_run
        self._histories: defaultdict[str | None, History] = defaultdict(History)
        self._numbers: defaultdict[tuple[str | None, bool], list[int]] = defaultdict(list)
        self._places: list[tuple[int, str | None]] = []

    @property
    def users(self) -> list[str | None]:
        return list(self._histories)

    def add(self, number: int, user: str | None, spam: bool) -> None:
        self._histories[user].meet(spam, self._longest_run)
        self._numbers[user, spam].append(number)
        self._places.append((number, user))

    def numbers(self) -> list[int]:
        mixed = {user: self._mixed(user) for user, it in self._histories.items() if it.is_sorted}
        return [next(mixed[user]) if user in mixed else number for number, user in self._places]

    def _mixed(self, user: str | None) -> Iterator[int]:
        def spread(spam: bool) -> Iterator[tuple[float, int]]:
            own = self._numbers[user, spam]
            return (((i + 0.5) / len(own), number) for i, number in enumerate(own))

        merged = heapq.merge(spread(False), spread(True), key=lambda placed: placed[0])
        return (number for _, number in merged)
