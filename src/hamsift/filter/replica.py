"""Keeps a model in memory in step with a store."""

import threading
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from hamsift.errors import UnavailableError
from hamsift.filter import publishing
from hamsift.filter.follower import Follower
from hamsift.filter.replay import replay, replay_layers
from hamsift.filter.requests import Learn, Request
from hamsift.filter.scorer import Scorer
from hamsift.filter.teaching import Teacher, Teaching
from hamsift.model.model import Model
from hamsift.model.settings import Options, Settings
from hamsift.plumbing.forks import ForkSafe
from hamsift.store import State, Store
from hamsift.store.indexing import complete_index
from hamsift.store.protocol import Checkpoint, Move


class Replica(ForkSafe):
    """`scorer` is always a whole model: another is loaded aside and then takes its place."""

    def __init__(self, store: Store, overrides: dict[str, Any]) -> None:
        self.store = store
        self._overrides = overrides
        self.writing = threading.RLock()
        """Held while the model is brought forward. Nobody who holds the store's lock takes it."""
        self._mapped: Checkpoint | None = None
        """The last checkpoint that this process mapped, or tried to."""
        self._adopt(publishing.loaded(store))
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

    # Following

    def refresh(self) -> None:
        with self.writing:
            follower = self.follower
            if not follower.catch_up(self.store):
                self._refuse_another_store()
                self._adopt(publishing.loaded(self.store))
            elif self.store.maps_checkpoints and follower.state.checkpoint != self._mapped:
                self._mapped = follower.state.checkpoint
                self._adopt(Follower.load(self.store) or follower)
            elif follower.model.settings is not self._store_settings:
                self._adopt(follower)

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
                self._adopt(publishing.loaded(self.store))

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

    # Teaching

    def commit(
        self,
        requests: Sequence[Request],
        interface: str,
        *,
        copies: Sequence[int] = (),
        moves: Mapping[str, Move] | None = None,
        misjudges: Callable[[Learn], bool] = lambda _: False,
    ) -> tuple[Teaching, State]:
        """Decides, and has the store append. If the store has changed meanwhile, decides anew."""
        with self.writing:
            while True:
                teacher = Teacher(self.scorer.settings, self._store_settings, interface, misjudges)
                teaching = Teaching(self.store, teacher, requests, copies)
                teaching.edit.moves |= moves or {}
                basis, follower = teaching.edit.basis, self.follower
                if basis.generation != follower.state.generation or (
                    basis.settings_number > follower.number
                ):
                    self.refresh()
                elif not basis.indexed:
                    complete_index(self.store)
                elif state := self.store.commit(teaching.edit):
                    return teaching, state

    def absorb(self, teaching: Teaching, state: State) -> None:
        """Brings the model up to an edit just made, without reading it back if it comes next."""
        with self.writing:
            follower = self.follower
            if not follower.follow(state, teaching.edit.appended) or follower.number != state.head:
                self.refresh()

    # Publishing

    def checkpoint(self) -> None:
        """Writes a checkpoint, unless there is nothing new or that is someone else's work now."""
        copy = self.snapshot()
        if publishing.is_newer(copy.state):
            return
        with self.store.locked(0) as held:
            if held and copy.catch_up(self.store) and copy.number > copy.state.checkpoint_number:
                publishing.publish(self.store, copy)

    def rebuild(self, options: Options) -> None:
        follower = publishing.rebuilt(self.store, options)
        self._take_over(follower)
        self.drop_overrides([name for name, value in options.items() if value is not None])

    def drop_overrides(self, names: list[str]) -> None:
        """These settings of the store now hold for this filter too."""
        with self.writing:
            self._overrides = {k: v for k, v in self._overrides.items() if k not in names}
            self.refresh()
            self._adopt(self.follower)

    def relearn(self, due: Callable[[Model], set[str | None]], seconds: float) -> bool:
        """Rebuilds the layers that are due, and leaves the others exactly as they are.

        Gives False if another process holds the store's lock for longer than this.
        """
        while due(self.follower.model):
            base = self.snapshot()
            if publishing.is_newer(base.state):
                break
            with self.store.locked(seconds) as held:
                if not held:
                    return False
                if not base.catch_up(self.store) or not (users := due(base.model)):
                    continue  # Whoever held the lock may have done this work.
                follower = replay_layers(self.store, base, users)
                follower = follower or publishing.retried(lambda: replay(self.store, {}))
                publishing.publish(self.store, follower)
            self._take_over(follower)
            break
        return True

    def _take_over(self, follower: Follower) -> None:
        with self.writing:
            self._adopt(follower)
            self.refresh()
