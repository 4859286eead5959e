"""The store of a filter that keeps nothing, and that of an exported model."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NoReturn

from hamsift.errors import ConflictError
from hamsift.plumbing.forks import ForkSafe
from hamsift.store.database import TemporaryDatabase
from hamsift.store.protocol import CheckpointInfo, Contents, Edit, LockedError, State
from hamsift.store.sqlite import SqliteStore


class TemporaryStore(SqliteStore, ForkSafe):
    """After a fork, parent and child each have their own."""

    maps_checkpoints = False

    def __init__(self, name: str = "the store") -> None:
        super().__init__(TemporaryDatabase(name))
        self._lock = threading.Lock()
        self._checkpoint: memoryview | None = None
        self.watch_forks()

    def after_fork(self, *, in_child: bool) -> None:
        if in_child:
            self._lock = threading.Lock()

    def create(self, settings: dict[str, Any]) -> None:
        self._begin(settings)

    @contextmanager
    def locked(self, seconds: float) -> Iterator[None]:
        lock = self._lock
        if not lock.acquire(timeout=seconds):
            raise LockedError(self.name)
        try:
            yield
        finally:
            lock.release()

    def load_checkpoint(self, state: State) -> memoryview | None:
        return self._checkpoint

    def save_checkpoint(
        self, basis: State, checkpoint: CheckpointInfo, pieces: Sequence[memoryview]
    ) -> State | None:
        self._checkpoint = memoryview(b"".join(pieces))
        return self._publish(basis, checkpoint)

    def replace(self, contents: Contents, *, overwrite: bool) -> bool:
        self._checkpoint = memoryview(b"".join(contents.pieces))
        return self._swap(contents, overwrite)

    def remains(self) -> NoReturn:
        raise ConflictError(f"{self.name} has no files to repair")


class ExportedStore(TemporaryStore):
    """A checkpoint without a log. It can only be followed."""

    def __init__(self, name: str, contents: Contents) -> None:
        super().__init__(name)
        self.create(contents.settings)
        self.replace(contents, overwrite=True)

    def require_log(self) -> NoReturn:
        raise ConflictError(f"{self.name} is an exported model: read-only, with no lessons")

    def commit(self, edit: Edit) -> NoReturn:
        self.require_log()

    def locked(self, seconds: float) -> NoReturn:
        self.require_log()

    def missing(self) -> NoReturn:
        self.require_log()
