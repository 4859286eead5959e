"""The embedded store: a private folder with the log in SQLite and the checkpoint in a file."""

import fcntl
import os
import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any

from hamsift.errors import UnavailableError
from hamsift.plumbing import files
from hamsift.plumbing.forks import ForkSafe
from hamsift.store.database import FileDatabase
from hamsift.store.folder_files import (
    LOG,
    NEW,
    UNFINISHED,
    WAL,
    adopt_draft,
    checkpoint_path,
    checkpoints,
    put_back,
    set_aside,
    start_draft,
)
from hamsift.store.mapping import mapped
from hamsift.store.protocol import (
    FORMAT,
    LOCK_SECONDS,
    CheckpointInfo,
    Contents,
    DamagedStoreError,
    LockedError,
    MissingStoreError,
    Remains,
    State,
)
from hamsift.store.sqlite import SqliteStore


class FolderStore(SqliteStore, ForkSafe):
    maps_checkpoints = True

    def __init__(self, folder: Path, log: str = LOG, *, read_only: bool = False) -> None:
        self._folder = folder.absolute()
        self._log = self._folder / log
        self._lock_descriptors: set[int] = set()
        self._repairing = False
        self._found = False
        super().__init__(FileDatabase(f"the store at {folder}", self._log, read_only))
        self.watch_forks()

    def state(self) -> State:
        with self._database.errors():
            if not (self._found or self._log.exists()):
                self._refuse_leftovers()
                raise MissingStoreError(f"{self.name} does not exist: `hamsift train` makes one")
        self._found = True
        return super().state()

    def _refuse_leftovers(self) -> None:
        if (self._folder / UNFINISHED).exists():
            raise UnavailableError(
                f"{self.name} is being restored or repaired: if that was interrupted, run it again"
            )
        if checkpoints(self._folder) and not self._log.exists():
            raise DamagedStoreError(self.name, f"it has lost {LOG}")

    # Making it

    def create(self, settings: dict[str, Any]) -> None:
        with self._database.errors():
            if self._log.exists():
                return
            self._refuse_leftovers()
            with self._making():
                if not self._log.exists():
                    self._refuse_leftovers()
                    with self._drafted(NEW, settings):
                        pass

    def replace(self, contents: Contents, *, overwrite: bool) -> bool:
        with self._database.errors(), self._making():
            try:
                if self._log.exists():
                    self._write_checkpoint(contents.checkpoint, contents.pieces)
                    return self._swap(contents, overwrite)
                with self._drafted(UNFINISHED, contents.settings) as draft:
                    self._write_checkpoint(contents.checkpoint, contents.pieces)
                    return draft._swap(contents, overwrite)
            finally:
                self._drop_other_checkpoints()

    @contextmanager
    def _making(self) -> Iterator[None]:
        """Makes the folder if need be, and holds its lock."""
        self._folder.mkdir(0o700, parents=True, exist_ok=True)
        if not any(self._folder.iterdir()):
            self._folder.chmod(0o700)
        with nullcontext() if self._repairing else self.locked(LOCK_SECONDS):
            yield

    @contextmanager
    def _drafted(self, name: str, settings: dict[str, Any]) -> Iterator["FolderStore"]:
        """A new log, which takes its place only once it is whole."""
        start_draft(path := self._folder / name)
        with closing(sqlite3.connect(path)) as db:
            db.executescript(f"PRAGMA page_size = 16384; PRAGMA user_version = {FORMAT}")
        with closing(FolderStore(self._folder, name)) as draft:
            draft._begin(settings)
            yield draft
        with closing(sqlite3.connect(path)) as db:
            db.execute("PRAGMA journal_mode = WAL")
        adopt_draft(path)

    # The checkpoint

    @contextmanager
    def locked(self, seconds: float) -> Iterator[None]:
        with self._database.errors():
            descriptor = os.open(self._folder, os.O_RDONLY)
        self._lock_descriptors.add(descriptor)
        try:
            if not _lock_within(descriptor, seconds):
                raise LockedError(self.name)
            yield
        finally:
            if descriptor in self._lock_descriptors:
                fcntl.flock(descriptor, fcntl.LOCK_UN)
                self._lock_descriptors.remove(descriptor)
                os.close(descriptor)

    def after_fork(self, *, in_child: bool) -> None:
        """An inherited descriptor would keep the lock held if the parent died."""
        while in_child and self._lock_descriptors:
            os.close(self._lock_descriptors.pop())

    def load_checkpoint(self, state: State) -> memoryview | None:
        return mapped(checkpoint_path(self._folder, state.checkpoint)) if state.checkpoint else None

    def save_checkpoint(
        self, basis: State, checkpoint: CheckpointInfo, pieces: Sequence[memoryview]
    ) -> State | None:
        with self._database.errors():
            try:
                self._write_checkpoint(checkpoint, pieces)
                return self._publish(basis, checkpoint)
            finally:
                self._drop_other_checkpoints()

    def _write_checkpoint(self, checkpoint: CheckpointInfo, pieces: Sequence[memoryview]) -> None:
        if pieces:
            with files.written_whole(
                checkpoint_path(self._folder, checkpoint), owner=self._folder
            ) as file:
                file.writelines(pieces)

    def _drop_other_checkpoints(self) -> None:
        if self._log.exists():
            info = super().state().checkpoint
            for path in checkpoints(self._folder):
                if not (info and path == checkpoint_path(self._folder, info)):
                    path.unlink()

    # Repairing it

    def faults(self) -> list[str]:
        from hamsift.store.salvage import last_number_in_wal

        with self._database.errors():
            if (self._folder / UNFINISHED).exists() and not self._log.exists():
                return ["a restore or a repair has not finished"]
            if last := self._log.exists() and last_number_in_wal(self._folder / WAL):
                # An ordinary connection would delete that file as it closed.
                with closing(FolderStore(self._folder, read_only=True)) as reader:
                    if reader.state().head < last:
                        return [f"{WAL} is damaged, so SQLite ignores the last lessons"]
        self.state()
        return super().faults()

    @contextmanager
    def remains(self) -> Iterator[Remains]:
        """Moves the log aside first: a lesson taught meanwhile is then refused, and not lost."""
        from hamsift.store.salvage import salvaged

        with self._database.errors(), self._making():
            self._database.disconnect()
            kept = set_aside(self._folder)
            checkpoint = next(map(mapped, checkpoints(self._folder)), None)
            self._repairing = True
            try:
                with salvaged(FolderStore(kept, read_only=True), kept / LOG, checkpoint) as remains:
                    yield remains
            finally:
                self._repairing = False
                if not self._log.exists():
                    put_back(kept)  # It then works as well as it did.


def _lock_within(descriptor: int, seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while True:
        with suppress(BlockingIOError):
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return True
        if time.monotonic() >= deadline:
            return False
        time.sleep(0.01)
