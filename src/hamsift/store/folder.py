"""The embedded store: a private folder with the log in SQLite and the checkpoint in a file."""

import fcntl
import mmap
import os
import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from hamsift.errors import StoreError, UnavailableError
from hamsift.plumbing import files
from hamsift.plumbing.forks import ForkSafe
from hamsift.plumbing.logs import warn
from hamsift.store.database import BUSY_SECONDS, FileDatabase
from hamsift.store.protocol import (
    FORMAT,
    Checkpoint,
    Contents,
    DamagedStoreError,
    MissingStoreError,
    Remains,
    State,
)
from hamsift.store.sqlite import SqliteStore

LOG = "lessons.sqlite"
NEW = "new.sqlite"
UNFINISHED = "unfinished.sqlite"
"""The log while a restore or a repair fills it. It also keeps an empty store from being made."""
DAMAGED = "damaged"
CHECKPOINTS = "model-*.bin"


class FolderStore(SqliteStore, ForkSafe):
    maps_checkpoints = True

    def __init__(self, folder: Path, log: str = LOG) -> None:
        self._folder = folder.absolute()
        self._log = self._folder / log
        self._lock_descriptors: set[int] = set()
        self._repairing = False
        self._found = False
        super().__init__(FileDatabase(f"the store at {folder}", self._log))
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
        if any(self._folder.glob(CHECKPOINTS)) and not self._log.exists():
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
                    self._write_checkpoint(contents.checkpoint, contents.model)
                    return self._swap(contents, overwrite)
                with self._drafted(UNFINISHED, contents.settings) as draft:
                    self._write_checkpoint(contents.checkpoint, contents.model)
                    return draft._swap(contents, overwrite)
            finally:
                self._drop_other_checkpoints()

    @contextmanager
    def _making(self) -> Iterator[None]:
        """Makes the folder if need be, and holds its lock."""
        self._folder.mkdir(0o700, parents=True, exist_ok=True)
        if not any(self._folder.iterdir()):
            self._folder.chmod(0o700)
        with self.locked(0 if self._repairing else BUSY_SECONDS) as held:
            if not (held or self._repairing):
                raise UnavailableError(f"{self.name} is locked by another process")
            yield

    @contextmanager
    def _drafted(self, name: str, settings: dict[str, Any]) -> Iterator["FolderStore"]:
        """A new log, which takes its place only once it is whole."""
        path = self._start_draft(name)
        with closing(sqlite3.connect(path)) as db:
            db.executescript(f"PRAGMA page_size = 16384; PRAGMA user_version = {FORMAT}")
        with closing(FolderStore(self._folder, name)) as draft:
            draft._begin(settings)
            yield draft
        with closing(sqlite3.connect(path)) as db:
            db.execute("PRAGMA journal_mode = WAL")
        for companion in self._folder.glob(f"{LOG}-*"):  # They belong to a log that is gone.
            companion.unlink()
        files.move(path, self._log)

    def _start_draft(self, name: str) -> Path:
        path = self._folder / name
        for journal in self._folder.glob(f"{name}-*"):
            journal.unlink()
        with files.written_whole(path, owner=self._folder):
            return path

    # The checkpoint

    @contextmanager
    def locked(self, seconds: float) -> Iterator[bool]:
        with self._database.errors():
            descriptor = os.open(self._folder, os.O_RDONLY)
        self._lock_descriptors.add(descriptor)
        try:
            yield _lock_within(descriptor, seconds)
        finally:
            if descriptor in self._lock_descriptors:
                fcntl.flock(descriptor, fcntl.LOCK_UN)
                self._lock_descriptors.remove(descriptor)
                os.close(descriptor)

    def after_fork(self, *, in_child: bool) -> None:
        """An inherited descriptor would keep the lock held if the parent died."""
        while in_child and self._lock_descriptors:
            os.close(self._lock_descriptors.pop())

    def _path_of(self, checkpoint: Checkpoint) -> Path:
        return self._folder / f"model-{checkpoint.build or 'first'}-{checkpoint.number}.bin"

    def load_checkpoint(self, state: State) -> memoryview | None:
        return _mapped(self._path_of(state.checkpoint)) if state.checkpoint else None

    def save_checkpoint(
        self, basis: State, checkpoint: Checkpoint, model: Sequence[memoryview]
    ) -> State | None:
        with self._database.errors():
            try:
                self._write_checkpoint(checkpoint, model)
                return self._publish(basis, checkpoint)
            finally:
                self._drop_other_checkpoints()

    def _write_checkpoint(self, checkpoint: Checkpoint, model: Sequence[memoryview]) -> None:
        if model:
            with files.written_whole(self._path_of(checkpoint), owner=self._folder) as file:
                file.writelines(model)

    def _drop_other_checkpoints(self) -> None:
        if self._log.exists():
            checkpoint = super().state().checkpoint
            for path in self._folder.glob(f"{CHECKPOINTS}*"):
                if _is_checkpoint(path) and not (checkpoint and path == self._path_of(checkpoint)):
                    path.unlink()

    # Repairing it

    def faults(self) -> list[str]:
        with self._database.errors():
            if (self._folder / UNFINISHED).exists() and not self._log.exists():
                return ["a restore or a repair has not finished"]
        self.state()
        return super().faults()

    @contextmanager
    def remains(self) -> Iterator[Remains]:
        """Moves the log aside first: a lesson taught meanwhile is then refused, and not lost."""
        from hamsift.store.salvage import salvaged

        with self._database.errors(), self._making():
            kept = self._set_aside()
            checkpoints = filter(_is_checkpoint, self._folder.glob(CHECKPOINTS))
            model = next(map(_mapped, checkpoints), None)
            self._repairing = True
            try:
                with salvaged(FolderStore(kept), kept / LOG, model) as remains:
                    yield remains
            finally:
                self._repairing = False

    def _set_aside(self) -> Path:
        """Gives the folder that now has the log: that of an interrupted repair, if there is one."""
        earlier = sorted(self._folder.glob(f"{DAMAGED}-*/{LOG}"))
        if not self._log.exists():
            if earlier and (self._folder / UNFINISHED).exists():
                return earlier[-1].parent
            raise StoreError(f"{self.name} has no {LOG} to save from: restore a backup there")
        kept = self._folder / f"{DAMAGED}-{time.time_ns()}"
        kept.mkdir(0o700)
        files.give_owner(kept, self._folder)
        self._start_draft(UNFINISHED)
        self._database.disconnect()
        with suppress(FileNotFoundError):
            os.link(f"{self._log}-wal", kept / f"{LOG}-wal")
        files.move(self._log, kept / LOG)
        return kept


def _is_checkpoint(path: Path) -> bool:
    """An export that was saved in the folder as model-2024.bin is not."""
    build = path.name.split("-")[1]
    return build == "first" or (len(build) == 16 and set(build) <= set("0123456789abcdef"))


def _mapped(path: Path) -> memoryview | None:
    flags = mmap.MAP_SHARED | getattr(mmap, "MAP_POPULATE", 0)
    try:
        with path.open("rb") as file:
            return memoryview(mmap.mmap(file.fileno(), 0, flags, mmap.PROT_READ))
    except (FileNotFoundError, ValueError):
        return None
    except OSError as error:
        warn(f"{path}: {error.strerror}; learning the model again from the lessons")
        return None


def _lock_within(descriptor: int, seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while True:
        with suppress(BlockingIOError):
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return True
        if time.monotonic() >= deadline:
            return False
        time.sleep(0.01)
