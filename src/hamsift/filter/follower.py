"""Applies a store's entries to a model, in log order, so that every process gets the same one."""

import threading
from collections.abc import Callable, Iterable

from hamsift.errors import StoreError
from hamsift.features.extract import Extractor
from hamsift.features.features import Features
from hamsift.model import checkpoint
from hamsift.model.model import Model
from hamsift.model.settings import ABOUT, Settings
from hamsift.plumbing.forks import ForkSafe
from hamsift.store import Entry, Lesson, State, Store
from hamsift.store.entries import Retraction, SettingsChange
from hamsift.store.mapping import was_written_to
from hamsift.store.protocol import DamagedStoreError
from hamsift.store.scanning import PAGE

Test = Callable[[Lesson], bool]


def _no(_: Lesson) -> bool:
    return False


def settings_of(store: Store, state: State) -> Settings:
    for name, about in ABOUT.items():
        value = state.settings.get(name)
        if about.choices and isinstance(value, str) and value not in about.choices:
            raise StoreError(f"{store.name} has {name}={value!r}, from a newer hamsift: upgrade")
    try:
        return Settings.stored(state.settings)
    except ValueError as error:
        raise DamagedStoreError(store.name, f"its settings: {error}") from error


class Follower(ForkSafe):
    """A model, and how far along the log it is. One thread at a time may bring it forward."""

    def __init__(
        self, model: Model, number: int, state: State, source: memoryview | None = None
    ) -> None:
        self.model = model
        self.number = number
        self.state = state
        """As last read from the store."""
        self.source = source
        """The checkpoint that the model was loaded from."""
        self.is_published = True
        """False if the model was rebuilt here, and the store's checkpoint is another."""
        self.lock = threading.Lock()
        """Held while the model changes, and by those who read it."""
        self._extractor = Extractor(model.settings.scheme)
        self._waiting: list[Lesson | Retraction] = []
        self._torn = False
        self.watch_forks()

    @classmethod
    def load(cls, store: Store) -> "Follower | None":
        """The store's checkpoint, caught up; or None if it is missing or of no use."""
        state = store.state()
        if state.checkpoint is None:
            follower = cls(Model(settings_of(store, state)), 0, state)
        elif state.checkpoint.versions != checkpoint.VERSIONS:
            return None
        else:
            source = store.load_checkpoint(state) or memoryview(b"")
            try:
                follower = cls(*checkpoint.load(source), state, source)
            except checkpoint.UnusableCheckpointError:
                return None
        is_right = follower.number == state.checkpoint_number and follower.catch_up(store)
        return follower if is_right else None

    def catch_up(self, store: Store, never_learned: Test = _no) -> bool:
        """Applies the entries made so far. False if this model can no longer follow the log.

        `never_learned` tells the forgotten lessons of which there is nothing to take back.
        """
        goal = None
        while goal is None or self.number < goal:
            state, entries = store.read(self.number + len(self._waiting), PAGE)
            if not self.follow(state, entries, never_learned) or (
                not entries and state.head != self.number
            ):
                return False
            goal = state.head if goal is None else goal
        return True

    def follow(self, state: State, entries: Iterable[Entry], never_learned: Test = _no) -> bool:
        """Applies entries that were read with this state, unless the store has another model."""
        if self._torn or state.lineage != self.state.lineage:
            return False
        self.state = state
        return all(self.apply(entry, never_learned) for entry in entries)

    def apply(self, entry: Entry, never_learned: Test = _no) -> bool:
        """False, with nothing changed, if the entry does not follow on from this model."""
        if entry.number != self.number + len(self._waiting) + 1:
            return False
        if isinstance(entry, SettingsChange):
            return self._change_settings(entry)
        if not (isinstance(entry, Lesson | Retraction) and self._understands(entry)):
            return False
        if isinstance(entry, Retraction) and entry.continues:
            self._waiting.append(entry)
        else:
            together, self._waiting = [*self._waiting, entry], []
            self.take_in(together, entry.number, never_learned)
        return True

    def take_in(
        self, together: list[Lesson | Retraction], number: int, never_learned: Test = _no
    ) -> None:
        """Applies entries, from anywhere in the log, so that no reader sees only some of them."""
        steps = []
        for entry in together:
            if isinstance(entry, Lesson):
                steps.append((self.model.learn, entry, self._features(entry)))
            elif entry.lesson and not never_learned(entry.lesson):
                self.model.layer(entry.lesson.user).undos.load()  # Slow, the first time.
                steps.append((self.model.unlearn, entry.lesson, self._features(entry.lesson)))
        for _, lesson, features in steps[:1]:
            self.model.make_room(lesson, features)  # The slow part, while readers go on.
        with self.lock:
            self._torn = True  # It stays so if Ctrl-C or an error cuts this short.
            for position, (step, lesson, features) in enumerate(steps):
                if position:
                    self.model.make_room(lesson, features)
                step(lesson, features)
            self.number, self._torn = number, False

    def copy(self) -> "Follower":
        """One that goes its own way."""
        twin = Follower(self.model.copy(), self.number, self.state, self.source)
        twin.is_published, twin._torn = self.is_published, self._torn
        return twin

    def is_sound(self) -> bool:
        """Whether the model is whole. A mapped checkpoint changes if its file is damaged."""
        if self._torn or self.is_suspect():
            return False
        return self.source is None or checkpoint.is_intact(self.source)

    def is_suspect(self) -> bool:
        """A quick test for most of what `is_sound` finds."""
        return self.source is not None and was_written_to(self.source)

    def before_fork(self) -> None:
        self.lock.acquire()

    def after_fork(self, *, in_child: bool) -> None:
        self.lock.release()

    def _understands(self, entry: Lesson | Retraction) -> bool:
        """A stand-in must have the very features that this model would find in the lesson."""
        lesson = entry if isinstance(entry, Lesson) else entry.lesson
        if lesson is None or not lesson.forgotten or lesson.had_no_text:
            return lesson is not None
        return bool(lesson.features and lesson.features.scheme == self.model.settings.scheme)

    def _features(self, lesson: Lesson) -> Features:
        if lesson.features:
            return Features.unpack(lesson.features)
        features: Features = self._extractor.read(lesson.message)
        return features

    def _change_settings(self, change: SettingsChange) -> bool:
        try:
            settings = self.model.settings.changed(change.values)
        except ValueError:
            return False  # Loading the store anew then says what is wrong.
        if not settings.learns_like(self.model.settings):
            return False
        self.model.settings, self.number = settings, change.number
        return True
