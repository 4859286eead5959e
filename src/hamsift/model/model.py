"""A model: the shared layer and a layer for each user, all of one kind."""

from collections.abc import Collection, Iterator
from typing import Protocol

from msgspec import structs

from hamsift.features.features import Features
from hamsift.features.scheme import Scheme
from hamsift.message import Label
from hamsift.model.layer import Layer
from hamsift.model.settings import Settings
from hamsift.model.slots import SLOT_BYTES
from hamsift.model.table import Table

LEARNING_VERSION = 2
"""Raised when the same features would teach other numbers. Stores then rebuild their models."""

USER_SHARE = 1 / 32
"""A user's layer may take this share of `table_mb`, beside the shared layer's whole."""


class Taught(Protocol):
    """What a model needs to know of a lesson, besides its features."""

    number: int
    label: Label
    user: str | None
    threshold: float

    @property
    def adds_counts(self) -> bool: ...


def max_slots(settings: Settings, user: str | None) -> int:
    """The size of a layer's largest block. An eighth of its budget is left for changes on top."""
    slots = settings.table_mb * 1_000_000 // SLOT_BYTES * 7 // 8
    return int(slots if user is None else slots * USER_SHARE)


class Model:
    """One thread at a time may change it: `make_room`, and then `learn` or `unlearn`."""

    def __init__(self, settings: Settings, shared: Layer | None = None) -> None:
        self.settings = settings
        self.kind = settings.new_kind()
        self.shared = shared or Layer(Table(max_slots(settings, None)))
        self.users: dict[str, Layer] = {}

    @property
    def scheme(self) -> Scheme:
        """Of the features that it has learned."""
        scheme = self.settings.scheme
        return (
            structs.replace(scheme, version=1) if self.shared.history.is_first_release else scheme
        )

    def layers(self) -> Iterator[tuple[str | None, Layer]]:
        yield None, self.shared
        yield from list(self.users.items())

    def layer(self, user: str | None) -> Layer:
        """The topmost layer that this user's messages are weighed in."""
        return self.shared if user is None else self.users.get(user, self.shared)

    def lessons(self) -> tuple[int, int]:
        """How many spam and how many ham lessons all the layers hold."""
        layers = [layer for _, layer in self.layers()]
        return sum(layer.spam for layer in layers), sum(layer.ham for layer in layers)

    def features(self) -> int:
        return sum(layer.table.size for _, layer in self.layers())

    def bytes(self) -> int:
        """The memory that the tables take."""
        return sum(layer.table.bytes for _, layer in self.layers())

    def skewed_layers(self) -> set[str | None]:
        """Those that forgetting has spoiled. With the shared one go all that lean on it."""
        skewed = {user for user, layer in self.layers() if layer.history.is_skewed}
        return {None, *self.users} if None in skewed else skewed

    def sorted_layers(self) -> set[str | None]:
        """Those whose lessons came so sorted by label that mixing them would pay."""
        return {user for user, layer in self.layers() if layer.history.is_sorted}

    def make_room(self, lesson: Taught, features: Features) -> None:
        """Does all the slow work of a change. Readers may go on meanwhile."""
        self._own_layer(lesson.user).make_room(features)

    def learn(self, lesson: Taught, features: Features) -> None:
        """Leaves the message on its own side, at the default threshold and its teacher's."""
        layer, spam = self._own_layer(lesson.user), lesson.label == "spam"
        undo = self.kind.learn(layer, features, spam, int(lesson.adds_counts), lesson.threshold)
        layer.undos.put(lesson.number, undo)
        layer.history.latest = lesson.number

    def unlearn(self, lesson: Taught, features: Features) -> None:
        layer, spam = self._own_layer(lesson.user), lesson.label == "spam"
        undo = layer.undos.pop(lesson.number, self.kind.undo_type)
        self.kind.unlearn(layer, features, spam, int(lesson.adds_counts), undo)
        layer.history.inexact += bool(undo) and lesson.number != layer.history.latest
        if lesson.user is not None and not (layer.spam or layer.ham):
            del self.users[lesson.user]

    def copy(self) -> "Model":
        """A model that later changes to this one leave alone."""
        return self.without(())

    def without(self, users: Collection[str | None]) -> "Model":
        """A copy in which these layers have learned nothing. None names the shared one."""
        twin = Model(self.settings, None if None in users else self.shared.copy())
        kept = (user for user in self.users if user not in users)
        twin.users = {user: self.users[user].copy(twin.shared) for user in kept}
        return twin

    def _own_layer(self, user: str | None) -> Layer:
        if user is not None and user not in self.users:
            self.users[user] = Layer(Table(max_slots(self.settings, user)), below=self.shared)
        return self.layer(user)
