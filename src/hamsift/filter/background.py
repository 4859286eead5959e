"""The background work of a long-lived filter: following the store, and looking after its model."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress

from hamsift.filter.rebuilding import rebuild_layers, write_checkpoint
from hamsift.filter.replica import Replica
from hamsift.model.model import Model
from hamsift.plumbing.logs import Complaints
from hamsift.store.protocol import LockedError

FOLLOW_SECONDS = 0.1
TEND_SECONDS = 0.5
CHECKPOINT_BACKLOG = 1000
CHECKPOINT_SECONDS = 10
STALE_SECONDS = 300
"""How long the hashes of a forgotten lesson may wait for a checkpoint to drop them."""
REST_SECONDS_PER_LESSON = 0.0005
"""After anyone's rebuild, the next one waits about five times as long as one takes."""


class Background:
    """Two threads, so that slow work never delays a lesson. Both outlast any error."""

    def __init__(self, replica: Replica) -> None:
        self._replica = replica
        self._last_checkpoint = replica.follower.state.checkpoint
        self._stale_at = time.monotonic() + STALE_SECONDS
        self._checkpoint_at = time.monotonic() + CHECKPOINT_SECONDS
        self._lineage = replica.follower.state.lineage
        self._rested_at = 0.0
        self._stopping = threading.Event()
        self._threads = [
            threading.Thread(target=self._repeat, args=job, daemon=True, name="hamsift-upkeep")
            for job in (
                ("follow the store", replica.refresh, FOLLOW_SECONDS),
                ("write a checkpoint", self._tend, TEND_SECONDS),
            )
        ]
        for thread in self._threads:
            thread.start()

    def stop(self) -> None:
        self._stopping.set()
        for thread in self._threads:
            thread.join()

    def _tend(self) -> None:
        now = time.monotonic()
        if now > self._checkpoint_at:
            self._checkpoint_at = now + CHECKPOINT_SECONDS
            self._replica.mend()
            self._checkpoint_if_due(now)
        self._rebuild_if_due(now)

    def _rebuild_if_due(self, now: float) -> None:
        follower = self._replica.follower
        if follower.state.lineage != self._lineage:
            self._lineage = follower.state.lineage
            self._rest()
        elif now > self._rested_at and follower.model.skewed_layers():
            try:
                with suppress(LockedError):
                    rebuild_layers(self._replica, Model.skewed_layers, seconds=0)
            finally:
                self._rest()

    def _rest(self) -> None:
        lessons = self._replica.follower.state.lessons
        self._rested_at = time.monotonic() + REST_SECONDS_PER_LESSON * lessons

    def _checkpoint_if_due(self, now: float) -> None:
        checkpoint = self._replica.follower.state.checkpoint
        if checkpoint != self._last_checkpoint or not self._replica.backlog:
            self._last_checkpoint, self._stale_at = checkpoint, now + STALE_SECONDS
        elif now > self._stale_at or self._replica.backlog >= CHECKPOINT_BACKLOG:
            write_checkpoint(self._replica)

    def _repeat(self, purpose: str, work: Callable[[], None], seconds: float) -> None:
        complaints = Complaints(purpose)
        while not self._stopping.wait(seconds):
            try:
                work()
                complaints.succeeded()
            except Exception as error:
                complaints.failed(error)
