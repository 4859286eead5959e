"""Keeps a model in memory in step with a store."""

import threading
from collections.abc import Iterable
from typing import Any

from hamsift.errors import UnavailableError
from hamsift.filter.follower import Follower
from hamsift.filter.publishing import loaded
from hamsift.filter.scorer import Scorer
from hamsift.model.settings import Settings
from hamsift.plumbing.forks import ForkSafe
from hamsift.store import Entry, State, Store
from hamsift.store.protocol import CheckpointInfo


class Replica(ForkSafe):
    """`scorer` is always a whole model: another is loaded aside and then takes its place."""

    def __init__(self, store: Store, overrides: dict[str, Any]) -> None:
        self.store = store
        self._overrides = overrides
        self.writing = threading.RLock()
        """Held while the model is brought forward. Nobody who holds the store's lock takes it."""
        self._mapped: CheckpointInfo | None = None
        """The last checkpoint that this process mapped, or tried to."""
        self._adopt(loaded(store))
        self.watch_forks()

    def after_fork(self, *, in_child: bool) -> None:
        if in_child:
            self.writing = threading.RLock()

    @property
    def follower(self) -> Follower:
        return self.scorer.follower

    @property
    def backlog(self) -> int:
        """How many entries a new process would have to apply on top of the checkpoint."""
        return self.follower.number - self.follower.state.checkpoint_number

    def refresh(self) -> None:
        with self.writing:
            follower = self.follower
            if follower.is_suspect() or not follower.catch_up(self.store):
                self._refuse_another_store()
                self._adopt(loaded(self.store))
            elif self.store.maps_checkpoints and follower.state.checkpoint != self._mapped:
                self._mapped = follower.state.checkpoint
                self._adopt(Follower.load(self.store) or follower)
            elif follower.model.settings is not self._store_settings:
                self._adopt(follower)

    def absorb(self, state: State, appended: Iterable[Entry]) -> None:
        """Brings the model up to an edit just made, without reading it back if it comes next."""
        with self.writing:
            follower = self.follower
            if not follower.follow(state, appended) or follower.number != state.head:
                self.refresh()

    def take_over(self, rebuilt: Follower) -> None:
        """It catches up first, so that no reader misses a lesson that was taught meanwhile."""
        with self.writing:
            if rebuilt.catch_up(self.store):
                self._adopt(rebuilt)
            self.refresh()

    def drop_overrides(self, names: Iterable[str]) -> None:
        """These settings of the store now hold for this filter too."""
        with self.writing:
            for name in names:
                self._overrides.pop(name, None)
            self.refresh()
            self._adopt(self.follower)

    def snapshot(self) -> Follower:
        """A copy of the current model, to be read at leisure."""
        with self.writing:
            self.refresh()
            self.mend()
            return self.follower.copy()

    def mend(self) -> None:
        """Loads the model anew if the checkpoint that it rests on has been damaged."""
        if not self.follower.is_sound():
            with self.writing:
                self._adopt(loaded(self.store))

    def _refuse_another_store(self) -> None:
        """An empty store in the place of ours means that ours was lost. A restored one does not."""
        birth = self.store.state().birth
        if birth and birth != self.follower.state.birth and any(self.follower.model.lessons()):
            raise UnavailableError(
                f"{self.store.name} has been replaced by one that began empty: "
                "restore a backup over it, or restart this process to use it"
            )

    def _adopt(self, follower: Follower) -> None:
        self._mapped = follower.state.checkpoint
        self._store_settings: Settings = follower.model.settings
        self.scorer = Scorer(follower, self._store_settings.with_options(**self._overrides))
