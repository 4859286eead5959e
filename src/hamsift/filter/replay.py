"""Learns a model again, or some of its layers, from nothing but the surviving lessons."""

import heapq
from array import array
from collections import defaultdict
from collections.abc import Collection, Iterator

from hamsift.errors import InputError
from hamsift.filter.follower import Follower, settings_of
from hamsift.model.history import History
from hamsift.model.model import Model
from hamsift.model.settings import Options, Settings
from hamsift.store import Lesson, Store
from hamsift.store.entries import lasts
from hamsift.store.scanning import Losses, entries


def replay(store: Store, options: Options) -> Follower | None:
    """The whole model; or None if the log changed meanwhile in a way that it cannot follow."""
    state = store.state()
    settings = settings_of(store, state).with_options(**options)
    return _replayed(store, Follower(Model(settings), state.head, state), None)


def replay_layers(store: Store, base: Follower, users: Collection[str | None]) -> Follower | None:
    """As `replay`, but all other layers stay exactly as they are in `base`, which is used up."""
    base.model = base.model.without(users)
    return _replayed(store, base, users)


def _replayed(
    store: Store, follower: Follower, users: Collection[str | None] | None
) -> Follower | None:
    head, learned = follower.number, set()

    def is_wanted(lesson: Lesson) -> bool:
        return lesson.number <= head and (users is None or lesson.user in users)

    losses = Losses(store, store.missing())
    order = _Order(follower.model.settings)
    for lesson in filter(is_wanted, losses.lessons_among(entries(store))):
        order.add(lesson)
    losses.refuse_if_most()
    losses.warn()
    for lesson in order.lessons(store):
        learned.add(lesson.number)
        follower.take_in([lesson], head)
    for user in order.users:
        follower.model.layer(user).history.stepless = 0  # No other order would do better.

    follower.never_learned = lambda lesson: is_wanted(lesson) and lesson.number not in learned
    followed = follower.catch_up(store)
    follower.never_learned = lambda _: False
    follower.is_published = False
    return follower if followed else None


class _Order:
    """Log order; but within a layer whose lessons came sorted by label, the labels spread evenly.

    Each layer keeps its own places in the log, so that mixing one changes nothing for another.
    """

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._longest_run = settings.kind.longest_run
        self._histories: defaultdict[str | None, History] = defaultdict(History)
        self._numbers: defaultdict[tuple[str | None, str], array[int]] = defaultdict(_no_numbers)
        self._places: list[tuple[int, str | None]] = []

    @property
    def users(self) -> list[str | None]:
        return list(self._histories)

    def add(self, lesson: Lesson) -> None:
        if lesson.user is not None and not self._settings.per_user:
            raise InputError("some lessons belong to users: forget those before turning that off")
        if lesson.features and lesson.features.scheme.tokenizer != self._settings.tokenizer:
            raise InputError("some lessons have no text left, so the tokenizer cannot be changed")
        self._histories[lesson.user].meet(lesson.label == "spam", self._longest_run)
        self._numbers[lesson.user, lesson.label].append(lesson.number)
        self._places.append((lesson.number, lesson.user))

    def lessons(self, store: Store) -> Iterator[Lesson]:
        """Those that are still there."""
        mixed = {user: self._mixed(user) for user, h in self._histories.items() if h.is_sorted}
        numbers = [next(mixed[user]) if user in mixed else number for number, user in self._places]
        for entry in store.fetch(numbers):
            if isinstance(entry, Lesson) and lasts(entry):
                yield entry

    def _mixed(self, user: str | None) -> Iterator[int]:
        def spread(label: str) -> Iterator[tuple[float, int]]:
            own = self._numbers[user, label]
            return (((i + 0.5) / len(own), number) for i, number in enumerate(own))

        merged = heapq.merge(spread("ham"), spread("spam"), key=lambda placed: placed[0])
        return (number for _, number in merged)


def _no_numbers() -> "array[int]":
    return array("q")
