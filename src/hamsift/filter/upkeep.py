"""When a filter refreshes, rebuilds and writes checkpoints without being asked."""

import time
from contextlib import suppress
from math import inf
from typing import TYPE_CHECKING

from hamsift.errors import StoreError
from hamsift.filter.rebuilding import rebuild_layers, write_checkpoint
from hamsift.filter.replica import Replica
from hamsift.filter.scorer import Scorer
from hamsift.model.model import Model
from hamsift.plumbing.forks import ForkSafe
from hamsift.plumbing.logs import Complaints
from hamsift.store.protocol import LockedError

if TYPE_CHECKING:
    from hamsift.filter.background import Background

REFRESH_SECONDS = 0.25
REBUILD_WAIT_SECONDS = 5
"""How long a lesson's reply may wait for the store's lock. Past that, a later lesson tries."""
# The backlog at which closing writes a checkpoint, so that the next process starts quickly.
TEACHER_BACKLOG, READER_BACKLOG = 200, 5000
QUICK_CHECKPOINT_BYTES = 32_000_000


class Upkeep(ForkSafe):
    """It happens within the caller's own calls, or after `follow` in the background."""

    def __init__(self, replica: Replica, *, shared: bool) -> None:
        """A store that no other filter shares needs no refreshing and no checkpoints."""
        self._replica = replica
        self._shared = shared
        self._refresh_at = time.monotonic() + REFRESH_SECONDS if shared else inf
        self._closing_backlog = READER_BACKLOG
        self._forgot = self._follows = False
        self._background: Background | None = None
        self._refreshing = Complaints("follow the store")
        self._rebuilding = Complaints("rebuild the model")
        self._rebuild_wait = REBUILD_WAIT_SECONDS
        self.watch_forks()
        self._rebuild_if_skewed(0)  # Whoever should have may have been killed.

    def scorer(self) -> Scorer:
        if time.monotonic() > self._refresh_at:
            self._refresh_unless_busy()
        return self._replica.scorer

    def follow(self) -> None:
        from hamsift.filter.background import Background

        self._follows, self._refresh_at = True, inf
        self._background = self._background or Background(self._replica)

    def after_fork(self, *, in_child: bool) -> None:
        """The child has lost the background threads. Its first verdict starts them again."""
        if in_child and self._background:
            self._background, self._refresh_at = None, 0

    def note_teaching(self) -> None:
        self._closing_backlog = min(self._closing_backlog, TEACHER_BACKLOG)

    def note_erasing(self, *, forgot: bool) -> None:
        """Lessons were taken back: forgotten, or else replaced."""
        self._forgot |= forgot
        if self._background is None:
            self._rebuild_if_skewed(self._rebuild_wait)

    def close(self, *, hurry: bool) -> None:
        if self._background:
            self._background.stop()
            self._background = None
            if not hurry:
                self._rebuild_if_skewed(self._rebuild_wait)
        if self._shared and not hurry and self._needs_checkpoint():
            with suppress(StoreError):
                write_checkpoint(self._replica)
        self._shared = self._follows = False
        self._refresh_at = inf

    def _rebuild_if_skewed(self, seconds: float) -> None:
        """A failure harms no lesson, so it is only a warning."""
        try:
            rebuild_layers(self._replica, Model.skewed_layers, seconds)
            self._rebuild_wait = REBUILD_WAIT_SECONDS
        except LockedError:
            self._rebuild_wait = 0  # Its holder may be suspended: one wait for that is enough.
        except StoreError as error:
            self._rebuilding.failed(error)

    def _needs_checkpoint(self) -> bool:
        """Only a checkpoint drops the hashes of what was forgotten: a small one is not put off."""
        is_due = self._forgot and self._replica.follower.model.bytes() <= QUICK_CHECKPOINT_BYTES
        return self._replica.backlog >= (1 if is_due else self._closing_backlog)

    def _refresh_unless_busy(self) -> None:
        """Whatever is wrong with the store, the last model still gives verdicts."""
        writing = self._replica.writing
        if not writing.acquire(blocking=False):
            return
        try:
            self._replica.refresh()
            self._refreshing.succeeded()
        except StoreError as error:
            self._refreshing.failed(error)
        finally:
            self._refresh_at = time.monotonic() + REFRESH_SECONDS
            if self._follows:
                self.follow()
            writing.release()
