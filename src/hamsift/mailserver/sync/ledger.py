"""What sync remembers of an account between runs. It holds no text of any mail."""

import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path

import msgspec

from hamsift.errors import StoreError
from hamsift.mailserver.sync.rules import History
from hamsift.plumbing.files import give_owner

FORMAT = 1
_SCHEMA = f"""
BEGIN EXCLUSIVE;
CREATE TABLE IF NOT EXISTS copies (folder BLOB, key BLOB, delivery TEXT, PRIMARY KEY (folder, key));
CREATE TABLE IF NOT EXISTS histories (delivery TEXT PRIMARY KEY, history BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS first_sync (time INTEGER NOT NULL);
PRAGMA user_version = {FORMAT};
COMMIT;
"""

Place = tuple[str, str]
"""A folder, and a key in it."""


class Ledger:
    """Each change is on disk when its method returns."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        rows = database.execute("SELECT folder, key, delivery FROM copies")
        self.copies: dict[Place, str | None] = {(_text(f), _text(k)): d for f, k, d in rows}
        """The delivery at each place; None where the content cannot be used."""
        rows = database.execute("SELECT delivery, history FROM histories")
        self.histories = {d: msgspec.msgpack.decode(history, type=History) for d, history in rows}
        self.first_sync: int | None = database.execute(
            "SELECT min(time) FROM first_sync"
        ).fetchone()[0]

    def record(
        self, histories: Mapping[str, History], copies: Mapping[Place, str | None] | None = None
    ) -> None:
        copies = copies or {}
        with self._database as database:
            database.executemany(
                "REPLACE INTO histories VALUES (?, ?)",
                ((delivery, msgspec.msgpack.encode(h)) for delivery, h in histories.items()),
            )
            database.executemany(
                "REPLACE INTO copies VALUES (?, ?, ?)",
                ((*_blobs(place), delivery) for place, delivery in copies.items()),
            )
        self.histories.update(histories)
        self.copies.update(copies)

    def drop(self, places: Iterable[Place]) -> None:
        """Their histories stay, for mail that comes back from Trash or under a new key."""
        with self._database as database:
            for place in places:
                database.execute("DELETE FROM copies WHERE folder = ? AND key = ?", _blobs(place))
                del self.copies[place]

    def finish_first_sync(self, started: float) -> None:
        """The time is kept in whole seconds, as IMAP gives the time of arrival."""
        if self.first_sync is None:
            with self._database as database:
                database.execute("INSERT INTO first_sync VALUES (?)", [int(started)])
            self.first_sync = int(started)


@contextmanager
def open_ledger(path: Path) -> Iterator[Ledger]:
    """Holds it exclusively, since two syncs at once could file a mail twice."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    path.touch(mode=0o600)
    for made in path.parent, path:
        give_owner(made, path.parent.parent)
    try:
        with closing(sqlite3.connect(path, timeout=0)) as database:
            database.execute("PRAGMA locking_mode = EXCLUSIVE")
            if database.execute("PRAGMA user_version").fetchone()[0] > FORMAT:
                raise StoreError(f"{path} was written by a newer hamsift")
            database.executescript(_SCHEMA)
            yield Ledger(database)
    except sqlite3.Error as error:
        if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
            raise StoreError("another hamsift sync is running on this account") from error
        raise StoreError(f"{path}: {error}") from error


def _blobs(place: Place) -> list[bytes]:
    """A Maildir's file names need not be UTF-8, as SQLite's text must be."""
    return [part.encode(errors="surrogateescape") for part in place]


def _text(blob: bytes) -> str:
    return blob.decode(errors="surrogateescape")
