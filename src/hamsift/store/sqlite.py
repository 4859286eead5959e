"""The log in SQLite. Where the checkpoint is kept is left to a subclass."""

import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from sqlite3 import Connection, DatabaseError
from typing import Any

from msgspec import json, structs
from xxhash import xxh3_64_digest

from hamsift.errors import UnavailableError
from hamsift.plumbing.batches import batched
from hamsift.store.database import Database, is_corruption
from hamsift.store.entries import Damaged, Entry, Lesson, Written, lasts
from hamsift.store.protocol import (
    FORMAT,
    PAGE_BYTES,
    CheckpointInfo,
    Contents,
    DamagedStoreError,
    Edit,
    Index,
    State,
    new_id,
    new_token,
)
from hamsift.store.records import decode, encode

# No row of `texts` is ever deleted or resized, since SQLite may leave a copy of a row that it
# moves. An erased one is overwritten in place with zeros. `others` has the entries without text.
SCHEMA = (
    "CREATE TABLE properties (name TEXT PRIMARY KEY, value BLOB NOT NULL)",
    "CREATE TABLE texts (number INTEGER PRIMARY KEY, erased BLOB NOT NULL, record BLOB NOT NULL)",
    "CREATE TABLE others (number INTEGER PRIMARY KEY, record BLOB NOT NULL, lasts INT NOT NULL)",
    "CREATE TABLE names (name TEXT, number INTEGER, PRIMARY KEY (name, number)) WITHOUT ROWID",
    f"PRAGMA user_version = {FORMAT}",
)
_ENTRIES = """
SELECT number, CAST(record AS BLOB) FROM texts WHERE number {0} AND erased != x'01'
UNION ALL SELECT number, CAST(record AS BLOB) FROM others WHERE number {0}
"""
LATER = _ENTRIES.format("> ?1") + "ORDER BY number LIMIT ?2"
EARLIER = _ENTRIES.format("< ?1") + "ORDER BY number DESC LIMIT ?2"
NUMBERED = _ENTRIES.format("= ?1")
NAMED = "SELECT name, number FROM names WHERE name IN (SELECT value FROM json_each(?))"
LATER_NAMES = (
    "SELECT name, number FROM names WHERE (name, number) > (?, ?) ORDER BY 1, 2 LIMIT 5000"
)
COUNT = """
SELECT (SELECT count(*) FROM texts WHERE erased != x'01')
     + (SELECT count(*) FROM others WHERE lasts)
"""
ERASE = "UPDATE texts SET erased = x'01', record = zeroblob(length(record)) WHERE number = ?"
ADD_NAME = "INSERT OR IGNORE INTO names VALUES (?, ?)"
REMOVE_NAME = "DELETE FROM names WHERE name = ? AND number = ?"
FETCHED_AT_ONCE = 100


class SqliteStore:
    def __init__(self, database: Database) -> None:
        self.name = database.name
        self._database = database

    def close(self) -> None:
        self._database.close()

    @contextmanager
    def _transaction(self, *, write: bool = False) -> Iterator[tuple[Connection, State]]:
        with self._database.transaction(write=write) as db:
            yield db, self._state(db)

    def _state(self, db: Connection) -> State:
        """A line of JSON, and then its checksum, which format 1 lacks."""
        line, _, checksum = (_get(db, "state") or b"").partition(b"\n")
        if checksum and checksum != xxh3_64_digest(line):
            raise DamagedStoreError(self.name, "its state fails its checksum")
        return json.decode(line, type=State)

    def state(self) -> State:
        with self._transaction() as (_, state):
            return state

    def require_log(self) -> None:
        pass

    def read(self, after: int, limit: int, *, backwards: bool = False) -> tuple[State, list[Entry]]:
        with self._transaction() as (db, state):
            if backwards:
                query, numbers = EARLIER, range(min(after - 1, state.head), 0, -1)
            else:
                query, numbers = LATER, range(after + 1, state.head + 1)
            try:
                return state, _page(db.execute(query, (after, limit)), limit) if numbers else []
            except DatabaseError as error:
                if not is_corruption(error):
                    raise
            return state, _page(_one_by_one(db, numbers), limit)

    def look_up(self, names: Sequence[str]) -> tuple[State, dict[str, list[int]]]:
        with self._transaction() as (db, state):
            return state, _named(db, names)

    def fetch(self, numbers: Sequence[int]) -> Iterator[Entry]:
        position = 0
        while some := numbers[position : position + FETCHED_AT_ONCE]:
            with self._database.transaction() as db:
                page = _page(_one_by_one(db, some), FETCHED_AT_ONCE)
            yield from page
            position += some.index(page[-1].number) + 1 if page else len(some)

    def commit(self, edit: Edit) -> State | None:
        with self._transaction(write=True) as (db, state):
            if not _still_holds(edit, db, state):
                return None
            self._move(db, edit)
            for erasure in edit.erased:
                db.execute(ERASE, [erasure.number])
                db.execute("DELETE FROM others WHERE number = ?", [erasure.number])
                db.executemany(REMOVE_NAME, [(name, erasure.number) for name in erasure.names])
                if erasure.stand_in and erasure.number > state.checkpoint_number:
                    _insert(db, [erasure.stand_in])
            for number, entry in enumerate(edit.appended, state.head + 1):
                entry.number = number
            if edit.appended:
                _insert(db, edit.appended)
                state = _after(edit, state)
                _put_state(db, state)
        if edit.erased:
            self._database.scrub()
        return state

    def _move(self, db: Connection, edit: Edit) -> None:
        if edit.moves:
            positions = _positions(db)
            if any(positions.get(name) != move.stored for name, move in edit.moves.items()):
                raise UnavailableError(f"{self.name}: another process has taken over this work")
            positions |= {name: move.next for name, move in edit.moves.items()}
            _put(db, "positions", json.encode(positions))

    def positions(self) -> dict[str, str]:
        with self._database.transaction() as db:
            return _positions(db)

    def token(self) -> str:
        return self._stored_token() or self._new_token()

    def _stored_token(self) -> str | None:
        with self._database.transaction() as db:
            return (_get(db, "token") or b"").decode() or None

    def _new_token(self) -> str:
        with self._database.transaction(write=True) as db:
            token = (_get(db, "token") or b"").decode() or new_token()
            _put(db, "token", token.encode())
            return token

    def missing(self) -> int:
        with self._transaction() as (db, state):
            try:
                return max(state.lessons - int(db.execute(COUNT).fetchone()[0]), 0)
            except DatabaseError as error:
                if not is_corruption(error):
                    raise
                return 0  # Reading gives the entries of a damaged page as Damaged.

    def index(self) -> Iterator[tuple[str, int]]:
        page = [("", 0)]
        while True:
            with self._database.transaction() as db:
                page = db.execute(LATER_NAMES, page[-1]).fetchall()
            if not page:
                return
            yield from page

    def reindex(self, added: Index, removed: Index) -> None:
        with self._database.transaction(write=True) as db:
            db.executemany(ADD_NAME, added)
            db.executemany(REMOVE_NAME, removed)

    def recount(self, missing: int) -> None:
        with self._transaction(write=True) as (db, state):
            lessons = db.execute(COUNT).fetchone()[0] + missing
            _put_state(db, structs.replace(state, lessons=lessons, indexed=True))

    def faults(self) -> list[str]:
        with self._database.transaction() as db:
            found = [line for (line,) in db.execute("PRAGMA integrity_check(5)")]
        return [] if found == ["ok"] else [f"SQLite: {' '.join(line.split())}" for line in found]

    def _begin(self, settings: dict[str, Any]) -> None:
        """Makes the tables and the state of an empty store."""
        with self._database.transaction(write=True) as db:
            for statement in SCHEMA:
                db.execute(statement)
            _put(db, "token", new_token().encode())
            _put_state(db, structs.replace(_beginning(settings), checkpoint=None, birth=new_id()))

    def _publish(self, basis: State, checkpoint: CheckpointInfo) -> State | None:
        with self._transaction(write=True) as (db, state):
            if state.lineage != basis.lineage or checkpoint.number < state.checkpoint_number:
                return None
            state = structs.replace(state, checkpoint=checkpoint)
            _put_state(db, state)
            dropped = db.execute(
                "DELETE FROM others WHERE number <= ? AND NOT lasts", [checkpoint.number]
            )
        if dropped.rowcount:
            self._database.scrub()
        return state

    def _swap(self, contents: Contents, overwrite: bool) -> bool:
        with self._transaction(write=True) as (db, state):
            if state.head and not overwrite:
                return False
            for table in "texts", "others", "names":
                db.execute(f"DELETE FROM {table}")
            count = 0
            for some in batched(contents.lessons, FETCHED_AT_ONCE):
                _insert(db, some)
                count += len(some)
            _put(db, "positions", json.encode(contents.positions | _positions(db)))
            if contents.token:
                _put(db, "token", contents.token.encode())
            state = _beginning(contents.settings, contents.head, count)
            _put_state(db, structs.replace(state, checkpoint=contents.checkpoint))
        self._database.scrub()
        return True


def _beginning(settings: dict[str, Any], head: int = 0, lessons: int = 0) -> State:
    return State(settings, new_id(), head, updated=time.time(), lessons=lessons, indexed=True)


def _get(db: Connection, name: str) -> bytes | None:
    row = db.execute("SELECT CAST(value AS BLOB) FROM properties WHERE name = ?", [name]).fetchone()
    return row[0] if row else None


def _put(db: Connection, name: str, value: bytes) -> None:
    db.execute("REPLACE INTO properties VALUES (?, ?)", [name, value])


def _put_state(db: Connection, state: State) -> None:
    line = json.encode(state)
    _put(db, "state", line + b"\n" + xxh3_64_digest(line))


def _positions(db: Connection) -> dict[str, str]:
    return json.decode(_get(db, "positions") or b"{}", type=dict[str, str])


def _page(rows: Iterable[tuple[int, bytes | None]], limit: int) -> list[Entry]:
    page, size = [], 0
    for number, record in rows:
        page.append(decode(number, record) if record else Damaged(number))
        size += len(record or b"")
        if size > PAGE_BYTES or len(page) == limit:
            break
    return page


def _one_by_one(db: Connection, numbers: Iterable[int]) -> Iterator[tuple[int, bytes | None]]:
    """Rows by their numbers. That way a damaged page hides no more than its own."""
    for number in numbers:
        try:
            yield from db.execute(NUMBERED, [number]).fetchall()
        except DatabaseError as error:
            if not is_corruption(error):
                raise
            yield number, None


def _named(db: Connection, names: Iterable[str]) -> dict[str, list[int]]:
    found: dict[str, list[int]] = {name: [] for name in names}
    for name, number in sorted(db.execute(NAMED, [json.encode(list(found)).decode()])):
        found[name].append(number)
    return found


def _still_holds(edit: Edit, db: Connection, state: State) -> bool:
    basis = edit.basis
    if (state.generation, state.settings_number) != (basis.generation, basis.settings_number):
        return False
    return state.head == basis.head or _named(db, edit.seen) == edit.seen


def _after(edit: Edit, state: State) -> State:
    head = edit.appended[-1].number
    if settings := edit.new_settings:
        state = structs.replace(state, settings=settings, settings_number=head)
    lessons = state.lessons + edit.lessons_gained
    return structs.replace(state, head=head, lessons=lessons, updated=time.time())


def _insert(db: Connection, entries: Sequence[Written]) -> None:
    texts, others, names = [], [], []
    for entry in entries:
        if isinstance(entry, Lesson) and entry.features is None:
            texts.append((entry.number, encode(entry)))
        else:
            others.append((entry.number, encode(entry), lasts(entry)))
        if isinstance(entry, Lesson):
            names += [(name, entry.number) for name in entry.names]
    db.executemany("INSERT INTO texts VALUES (?, x'00', ?)", texts)
    db.executemany("INSERT INTO others VALUES (?, ?, ?)", others)
    db.executemany(ADD_NAME, names)
