"""A connection to SQLite that threads can share and a fork cannot spoil."""

import os
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from msgspec import DecodeError

from hamsift.errors import StoreError, UnavailableError
from hamsift.plumbing.forks import ForkSafe
from hamsift.plumbing.logs import warn
from hamsift.store import format1
from hamsift.store.protocol import FORMAT, LOCK_SECONDS, DamagedStoreError, LockedError

SCRUB_SECONDS = 0.5
MEMORY_BYTES = 64_000_000


def is_corruption(error: Exception) -> bool:
    return _code(error).startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB"))


def _code(error: Exception) -> str:
    return getattr(error, "sqlite_errorname", "")


class Database(ForkSafe):
    def __init__(self, name: str) -> None:
        self.name = name
        self._lock = threading.RLock()
        self._db: sqlite3.Connection | None = None
        self._closed = False
        self.watch_forks()

    @contextmanager
    def transaction(self, *, write: bool = False) -> Iterator[sqlite3.Connection]:
        with self._lock, self.errors():
            if self._closed:
                raise StoreError(f"{self.name} has been closed")
            db = self._connection(write)
            try:
                db.execute("BEGIN IMMEDIATE" if write else "BEGIN")
                yield db
                db.execute("COMMIT" if write else "ROLLBACK")  # A read may have met damage.
            except BaseException:
                db.rollback()
                raise
            self._after_commit(write)

    @contextmanager
    def errors(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            file = f"{error.filename}: " if error.filename else ""
            raise StoreError(f"{self.name}: {file}{error.strerror}") from error
        except (sqlite3.Error, DecodeError, UnicodeDecodeError) as error:
            if _code(error).startswith("SQLITE_BUSY"):
                raise LockedError(self.name) from error
            if is_corruption(error) or isinstance(error, ValueError):
                raise DamagedStoreError(self.name, error) from error
            raise StoreError(f"{self.name}: {self._cause(error)}") from error

    def scrub(self) -> None:
        """Sees to it that what was just erased is in no file."""

    def close(self) -> None:
        self._closed = True
        self.disconnect()

    def disconnect(self) -> None:
        with self._lock, self.errors():
            db, self._db = self._db, None
            if db:
                db.close()

    def before_fork(self) -> None:
        self._lock.acquire()

    def after_fork(self, *, in_child: bool) -> None:
        self._lock.release()

    def _connection(self, write: bool) -> sqlite3.Connection:
        raise NotImplementedError

    def _after_commit(self, write: bool) -> None:
        pass

    def _cause(self, error: Exception) -> str:
        return str(error)


class TemporaryDatabase(Database):
    """In memory. Past `MEMORY_BYTES`, SQLite spills it to a private file that has no name."""

    _for_child: sqlite3.Connection | None = None

    def _connection(self, write: bool) -> sqlite3.Connection:
        self._db = self._db or self._new()
        return self._db

    def _new(self) -> sqlite3.Connection:
        db = sqlite3.connect("", isolation_level=None, check_same_thread=False)
        db.executescript(
            f"PRAGMA page_size = 16384; PRAGMA cache_size = -{MEMORY_BYTES // 1024};"
            "PRAGMA journal_mode = MEMORY"
        )
        return db

    def before_fork(self) -> None:
        """Parent and child would share the file that it spills to, so the child gets a copy."""
        super().before_fork()
        query = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
        if self._db and self._db.execute(query).fetchone()[0] > MEMORY_BYTES // 2:
            self._for_child = self._new()
            with suppress(sqlite3.Error):  # The child then finds no log, and says so.
                self._db.backup(self._for_child)

    def after_fork(self, *, in_child: bool) -> None:
        unused, self._for_child = self._for_child, None
        if unused:
            if in_child:
                self._db, unused = unused, self._db or unused
            unused.close()
        super().after_fork(in_child=in_child)


class FileDatabase(Database):
    """The file that is at this path now: if another takes its place, that one is opened."""

    def __init__(self, name: str, path: Path, read_only: bool = False) -> None:
        super().__init__(name)
        self._mode = "mode=ro" if read_only else "mode=rw"
        self._path = path
        self._wal, self._shm = Path(f"{path}-wal"), Path(f"{path}-shm")
        self._files: object = None
        """What the files were when they were opened."""
        self._read_only = False
        """Whether the connection was opened in a way that only reads, as on a full disk."""
        self._unscrubbed = False

    def before_fork(self) -> None:
        """A child that inherits a connection believes that it holds its locks, and takes none."""
        super().before_fork()
        with suppress(StoreError):
            self.disconnect()

    def _connection(self, write: bool) -> sqlite3.Connection:
        if self._db and self._files == self._identify() and not (write and self._read_only):
            return self._db
        self.disconnect()
        self._read_only = False
        before = self._identify()
        self._db = self._connect(write)
        self._files = self._identify()
        if self._files[0] != before[0]:
            self._files = None  # It was replaced while it was being opened.
        return self._db

    def _identify(self) -> list[object]:
        """A connection that only reads may not see changes, so for it any change counts."""
        found: list[object] = []
        for path in self._path, self._wal:
            try:
                facts = os.stat(path)  # noqa: PTH116
                changed = self._read_only and (facts.st_mtime_ns, facts.st_size)
                found.append((facts.st_dev, facts.st_ino, changed))
            except FileNotFoundError:
                found.append(None)
        if found[0] is None:
            raise UnavailableError(f"{self.name} has been removed: restore a backup there")
        return [*found, os.getpid()]

    def _connect(self, write: bool) -> sqlite3.Connection:
        try:
            return self._open(self._mode, migrate=write)
        except sqlite3.OperationalError as error:
            if write or _code(error).startswith("SQLITE_BUSY"):
                raise
        # Even to read, SQLite makes two files beside this one. These ways do without.
        self._read_only = True
        has_wal = self._wal.exists() and self._wal.stat().st_size
        return self._open("mode=ro&readonly_shm=1" if has_wal else "immutable=1", migrate=False)

    def _open(self, mode: str, *, migrate: bool) -> sqlite3.Connection:
        db = sqlite3.connect(
            f"{self._path.as_uri()}?{mode}",
            timeout=LOCK_SECONDS,
            isolation_level=None,
            check_same_thread=False,
            uri=True,
        )
        try:
            db.executescript(
                "PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA secure_delete = ON;"
                "PRAGMA cache_size = -32000; PRAGMA temp_store = MEMORY"
            )
            if self._format(db) == 1:
                self._meet_format_1(db, migrate)
        except BaseException:
            db.close()
            raise
        return db

    def _format(self, db: sqlite3.Connection) -> int:
        version: int = db.execute("PRAGMA user_version").fetchone()[0]
        if version > FORMAT:
            raise StoreError(f"{self.name} has format {version}, from a newer hamsift: upgrade")
        if version < 1:
            raise DamagedStoreError(self.name, f"{self._path.name} has no format")
        return version

    def _meet_format_1(self, db: sqlite3.Connection, migrate: bool) -> None:
        if not migrate:
            db.executescript(format1.SQLITE_VIEWS)
            self._read_only = True
            return
        db.execute("BEGIN IMMEDIATE")
        if self._format(db) == 1:  # Another process may have come first.
            for statement in format1.SQLITE_MIGRATION:
                db.execute(statement)
        db.execute("COMMIT")

    def _after_commit(self, write: bool) -> None:
        if write and self._files != self._identify():
            raise UnavailableError(f"{self.name} was replaced while it was written to: try again")
        if self._unscrubbed:
            self._empty_wal(0)

    def scrub(self) -> None:
        """While some reader needs the write-ahead log, each later transaction tries again."""
        with self._lock:
            if not self._unscrubbed:
                self._empty_wal(SCRUB_SECONDS)

    def close(self) -> None:
        if self._unscrubbed:
            with self._lock, self.errors():
                self._empty_wal(0)
        if self._unscrubbed and self._db:
            warn(f"erased text stays in {self._wal} until the program that reads it has finished")
        super().close()

    def _empty_wal(self, seconds: float) -> None:
        self._unscrubbed = True
        if self._db is None:
            return
        deadline = time.monotonic() + seconds
        self._db.execute("PRAGMA busy_timeout = 0")  # While it waits, it would keep writers out.
        try:
            with suppress(sqlite3.OperationalError):
                while self._db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
                    if time.monotonic() >= deadline:
                        return
                    time.sleep(0.002)
                self._unscrubbed = False
        finally:
            self._db.execute(f"PRAGMA busy_timeout = {LOCK_SECONDS * 1000}")

    def _cause(self, error: Exception) -> str:
        """SQLite does not say which file it may not use, nor always that the disk is full."""
        with suppress(OSError):
            if _code(error).startswith("SQLITE_IOERR") and not os.statvfs(self._path).f_bavail:
                return f"{error}: the disk is full"
        if _code(error).startswith(("SQLITE_CANTOPEN", "SQLITE_READONLY")):
            for path in self._path, self._wal, self._shm, self._path.parent:
                if path.exists() and not os.access(path, os.R_OK | os.W_OK):
                    return f"{error}: no permission to read and write {path}"
        return str(error)
