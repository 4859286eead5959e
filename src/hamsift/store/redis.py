"""The shared store: the log, its index and the checkpoint in a few Redis keys.

Each atomic step is in redis.lua, which also describes the keys.
"""

import os
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from functools import partial
from itertools import chain
from typing import Any

import msgspec
import zstandard

from hamsift.errors import StoreError
from hamsift.model.settings import Settings
from hamsift.store.changes import Change, Lesson, decode, encode
from hamsift.store.protocol import FORMAT, Edit, Plan, State
from hamsift.store.redis_checkpoints import PIECE_BYTES, Checkpoints
from hamsift.store.redis_server import RedisServer
from hamsift.store.sqlite import PAGE_BYTES, new_generation

LESSONS_PER_PAGE = 200


class Move(msgspec.Struct, frozen=True):
    """A Kafka partition's progress: from the position stored, if any, to the next."""

    stored: str | None
    next: str


class RedisStore:
    maps_checkpoints = False

    def __init__(self, url: str, create: Settings | None) -> None:
        self._server = RedisServer(url)
        self._checkpoints = Checkpoints(self._server)
        self._moves: ContextVar[Mapping[str, Move]] = ContextVar("moves")
        try:
            self._server.refuse_if_forgetful()
            if create:
                fields = _beginning(create) | {"format": FORMAT, "head": 0, "updated": time.time()}
                fields["token"] = os.urandom(24).hex()
                self._server.run("create", _flat(fields))
            self.state()
        except BaseException:
            self.close()
            raise

    def state(self) -> State:
        return self._state(self._server.run("state"))

    def _state(self, fields: Sequence[Any]) -> State:
        version, settings, head, checkpoint, updated, generation = fields
        name = self._server.name
        if version is None:
            raise StoreError(f"{name} does not exist: `hamsift train` makes one at a free prefix")
        try:
            if int(version) > FORMAT:
                raise StoreError(f"{name} is from a newer hamsift: upgrade to open it")
            return State(
                msgspec.json.decode(settings, type=Settings),
                generation.decode(),
                int(head),
                checkpoint and int(checkpoint),
                float(updated),
            )
        except (TypeError, ValueError) as error:
            raise StoreError(f"{name} is damaged: restore a backup to a new prefix") from error

    def read(self, after: int, limit: int, backwards: bool = False) -> tuple[State, list[Change]]:
        page = {"after": str(after), "limit": limit, "bytes": PIECE_BYTES, "backwards": backwards}
        fields, entries = self._server.run("read", page)
        changes, size = [], 0
        for number, record in _unpacked(entries):
            changes.append(decode(number, record))
            if (size := size + len(record)) > PAGE_BYTES:
                break
        return self._state(fields), changes

    def lessons(self, *, newest_first: bool = False) -> Iterator[Lesson]:
        number = 2**62 if newest_first else 0
        while page := self.read(number, LESSONS_PER_PAGE, newest_first)[1]:
            yield from (change for change in page if isinstance(change, Lesson))
            number = page[-1].number

    def find(self, names: Sequence[str]) -> list[Lesson]:
        return self._find([], names)

    def _find(self, seen: list[tuple[str, str]], names: Sequence[str]) -> list[Lesson]:
        answers, entries = self._server.run("find", names)
        seen += zip(names, map(bytes.decode, answers), strict=True)
        changes = (decode(*entry) for entry in sorted(_unpacked(entries)))
        return [change for change in changes if isinstance(change, Lesson)]

    def update(self, plan: Plan) -> tuple[State, Edit]:
        while True:
            seen: list[tuple[str, str]] = []
            state = self.state()
            edit = plan(state, partial(self._find, seen))
            if (reply := self._commit(state, seen, edit)) != b"stale":
                break
        state = self._state(reply)
        for number, change in enumerate(edit.appended, state.head - len(edit.appended) + 1):
            change.number = number
        return state, edit

    def _commit(self, state: State, seen: list[tuple[str, str]], edit: Edit) -> Any:
        request = {
            "generation": state.generation,
            "seen": seen,
            "moves": {
                partition: {"from": move.stored or "", "to": move.next}
                for partition, move in self._moves.get({}).items()
            },
            "erased": [{"number": str(old.number), "names": old.names} for old, _ in edit.erased],
            "appended": [new.names if isinstance(new, Lesson) else () for new in edit.appended],
            "time": str(time.time()),
        }
        changes = [trace for _, trace in edit.erased] + edit.appended
        compress = zstandard.ZstdCompressor(level=1).compress
        return self._server.run("commit", request, *map(compress, map(encode, changes)))

    def positions(self, names: Sequence[str]) -> list[str | None]:
        """What was last stored under each name. Only the Kafka worker knows what it means."""
        with self._server.client() as client:
            found = client.hmget(self._server.keys["offsets"], names) if names else []
        return [position and position.decode() for position in found]

    @contextmanager
    def moving(self, moves: Mapping[str, Move]) -> Iterator[None]:
        """This thread's next update also moves these positions, or fails if any has been moved.

        So of two workers that both believe they own a partition, only one applies each event.
        """
        token = self._moves.set(moves)
        try:
            yield
        finally:
            self._moves.reset(token)

    def checkpointing(self, *, wait: bool) -> AbstractContextManager[bool]:
        return self._checkpoints.lease(wait=wait)

    def load_checkpoint(self, state: State) -> memoryview | None:
        return self._checkpoints.load_image()

    def save_checkpoint(
        self,
        generation: str,
        number: int,
        image: Sequence[memoryview],
        rebuilt: Settings | None = None,
    ) -> State | None:
        fields = _beginning(rebuilt) if rebuilt else {}
        fields |= {"checkpoint": number, "image_bytes": self._checkpoints.draft_image(image)}
        reply = self._checkpoints.run(
            "publish_checkpoint", state=_flat(fields), generation=generation, number=str(number)
        )
        return self._state(reply) if reply else None

    def replace(
        self,
        settings: Settings,
        number: int,
        image: Sequence[memoryview],
        lessons: Iterable[Lesson],
    ) -> None:
        for page in _pages(lessons):
            log = [(lesson.number, entry) for lesson, entry in page]
            names = [(0, f"{name}\0{one.number}") for one, _ in page for name in one.names]
            self._checkpoints.run("draft", *chain(*log), part="log")
            self._checkpoints.run("draft", *chain(*names), part="names")
        fields = _beginning(settings) | {"head": number, "updated": time.time()}
        fields |= {"checkpoint": number, "image_bytes": self._checkpoints.draft_image(image)}
        self._checkpoints.run("publish_all", state=_flat(fields))

    def set_threshold(self, threshold: float) -> None:
        while True:
            fields = self._server.run("state")
            settings = self._state(fields).settings.with_options(threshold=threshold)
            change = {"from": fields[1].decode(), "to": msgspec.json.encode(settings).decode()}
            if self._server.run("change_settings", change):
                return

    def token(self) -> str:
        with self._server.client() as client:
            token: bytes | None = client.hget(self._server.keys["state"], "token")
        if not token:
            raise StoreError(f"{self._server.name} has lost its token: set HAMSIFT_TOKEN")
        return token.decode()

    def close(self) -> None:
        self._server.close()


def _beginning(settings: Settings) -> dict[str, object]:
    """The fields of the state that begin a generation."""
    return {"settings": msgspec.json.encode(settings).decode(), "generation": new_generation()}


def _flat(fields: Mapping[str, object]) -> list[str]:
    return [str(item) for pair in fields.items() for item in pair]


def _unpacked(entries: Iterable[bytes]) -> Iterator[tuple[int, bytes]]:
    decompress = zstandard.ZstdDecompressor().decompress
    for entry in entries:
        number, _, record = entry.partition(b":")
        try:
            yield int(number), decompress(record)
        except (ValueError, zstandard.ZstdError) as error:
            raise StoreError(f"the log in Redis is damaged ({error}): restore a backup") from error


def _pages(lessons: Iterable[Lesson]) -> Iterator[list[tuple[Lesson, bytes]]]:
    """Lessons with their entries for the log, as many at a time as one step may take."""
    compress = zstandard.ZstdCompressor(level=1).compress
    page, size = [], 0
    for lesson in lessons:
        record = encode(lesson)
        page.append((lesson, b"%d:%b" % (lesson.number, compress(record))))
        size += len(record)
        if size > PIECE_BYTES or len(page) == LESSONS_PER_PAGE:
            yield page
            page, size = [], 0
    if page:
        yield page
