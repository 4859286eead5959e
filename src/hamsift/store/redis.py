"""The shared store: the log, its index and the checkpoint in a few Redis keys.

Each atomic step is in redis.lua, which also describes the keys.
"""

import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from itertools import chain
from typing import Any

import zstandard
from msgspec import json

from hamsift.errors import StoreError, UnavailableError
from hamsift.plumbing.batches import batched
from hamsift.store import redis_state
from hamsift.store.entries import Damaged, Entry, Lesson, Written, lasts, text_size
from hamsift.store.protocol import (
    FORMAT,
    LOCK_SECONDS,
    PAGE_BYTES,
    CheckpointInfo,
    Contents,
    DamagedStoreError,
    Edit,
    Index,
    MissingStoreError,
    Remains,
    State,
    new_id,
    new_token,
)
from hamsift.store.records import decode, encode
from hamsift.store.redis_drafts import PIECE_BYTES, Drafts
from hamsift.store.redis_server import RedisServer

ENTRIES_AT_ONCE = 200
NAMES_AT_ONCE = 5000
MISSED_SECONDS = 10
TYPES = {"state": b"hash", "log": b"zset", "names": b"zset", "traces": b"zset", "offsets": b"hash"}


class RedisStore:
    maps_checkpoints = False

    def __init__(self, url: str) -> None:
        self._server = RedisServer(url)
        self._drafts = Drafts(self._server)
        self.name = self._server.name
        self._found = False
        self._replicated = ""
        """The last generation that was seen to have a replica. A broken link does not end that."""
        try:
            self._server.refuse_if_forgetful()
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self._server.close()

    def create(self, settings: dict[str, Any]) -> None:
        fields = redis_state.beginning(settings) | {"birth": new_id(), "token": new_token()}
        if self._server.run("create", redis_state.flat(fields)) == b"awaited":
            raise UnavailableError(
                f"{self.name} has vanished under processes that still run, or is being restored: "
                "restore a backup; or to begin empty, stop them and wait ten seconds"
            )

    def state(self) -> State:
        return self._state(self._server.run("state"))

    def _state(self, reply: Sequence[Any]) -> State:
        pairs, generation, has_replica = reply
        if not pairs:
            raise self._absence()
        self._found = True
        if has_replica:
            self._replicated = generation.decode()
        return redis_state.parse(self.name, dict(batched(pairs, 2)), generation)

    def _absence(self) -> StoreError:
        keys = self._server.keys
        with self._server.client() as client:
            if client.type(keys["log"]) == TYPES["log"] and client.exists(keys["names"]):
                return DamagedStoreError(self.name, f"the key {keys['state']} is gone")
            if not self._found:
                advice = "`hamsift train` makes one at a free prefix"
                return MissingStoreError(f"{self.name} does not exist: {advice}")
            # So that a process which starts now does not take this for a first start.
            client.set(keys["missed"], 1, ex=MISSED_SECONDS)
        return UnavailableError(f"{self.name} has vanished: restore a backup there")

    # The log

    def require_log(self) -> None:
        pass

    def read(self, after: int, limit: int, *, backwards: bool = False) -> tuple[State, list[Entry]]:
        state, page = self._read(after, limit, backwards)
        return self._state(state), page

    def _read(self, after: int, limit: int, backwards: bool = False) -> tuple[Any, list[Entry]]:
        wanted = {"after": str(after), "limit": limit, "bytes": PIECE_BYTES, "backwards": backwards}
        state, found = self._server.run("read", wanted)
        page = _unpacked((int(float(number)), stored) for stored, number in batched(found, 2))
        return state, next(batched(page, limit, size=_text_size, full_size=PAGE_BYTES), [])

    def look_up(self, names: Sequence[str]) -> tuple[State, dict[str, list[int]]]:
        state, answers = self._server.run("look_up", names)
        numbers = (sorted(map(int, answer.split())) for answer in answers)
        return self._state(state), dict(zip(names, numbers, strict=True))

    def fetch(self, numbers: Sequence[int]) -> Iterator[Entry]:
        position = 0
        while some := numbers[position : position + ENTRIES_AT_ONCE]:
            found = self._server.run("fetch", {"numbers": [*map(str, some)], "bytes": PIECE_BYTES})
            yield from _unpacked(pair for pair in zip(some, found, strict=False) if pair[1])
            position += len(found)

    def commit(self, edit: Edit) -> State | None:
        basis, settings = edit.basis, edit.new_settings
        request = {
            "generation": basis.generation,
            "settings_number": str(basis.settings_number),
            "head": str(basis.head),
            "seen": {name: " ".join(sorted(map(str, found))) for name, found in edit.seen.items()},
            "moves": {n: {"from": m.stored or "", "to": m.next} for n, m in edit.moves.items()},
            "erased": [{"number": str(old.number), "names": old.names} for old in edit.erased],
            "appended": [{"names": new.names} if lasts(new) else {} for new in edit.appended],
            "lessons_gained": edit.lessons_gained,
            "settings": json.encode(settings).decode() if settings else "",
            "time": str(time.time()),
            # Feedback from Kafka needs no replica: if Redis loses it, it is applied again.
            "awaits_replica": basis.generation == self._replicated and not edit.moves,
        }
        values = _packed([*(old.stand_in for old in edit.erased), *edit.appended])
        run = self._server.run_replicated if request["awaits_replica"] else self._server.run
        if (reply := run("commit", request, *values)) == b"stale":
            return None
        state = self._state(reply)
        for number, entry in enumerate(edit.appended, state.head - len(edit.appended) + 1):
            entry.number = number
        return state

    def positions(self) -> dict[str, str]:
        with self._server.client() as client:
            found = client.hgetall(self._server.keys["offsets"])
        return {name.decode(): position.decode() for name, position in found.items()}

    def token(self) -> str:
        with self._server.client() as client:
            token: bytes | None = client.hget(self._server.keys["state"], "token")
        if not token:
            raise StoreError(f"{self.name} has lost its token: set HAMSIFT_TOKEN")
        return token.decode()

    # The checkpoint

    def locked(self, seconds: float) -> AbstractContextManager[None]:
        return self._drafts.lease(seconds)

    def load_checkpoint(self, state: State) -> memoryview | None:
        return self._drafts.load_checkpoint()

    def save_checkpoint(
        self, basis: State, checkpoint: CheckpointInfo, pieces: Sequence[memoryview]
    ) -> State | None:
        self._drafts.add_checkpoint(pieces)
        reply = self._drafts.run(
            "publish_checkpoint",
            state=redis_state.flat(redis_state.describing(checkpoint)),
            generation=basis.generation,
            build=basis.build,
            number=str(checkpoint.number),
        )
        return self._state(reply) if reply else None

    # Looking after it

    def replace(self, contents: Contents, *, overwrite: bool) -> bool:
        if not overwrite and self._holds_other_keys():
            return False
        with self.locked(LOCK_SECONDS):
            count = self._draft_lessons(contents.lessons)
            self._drafts.add_checkpoint(contents.pieces)
            fields = redis_state.beginning(contents.settings, contents.head, count)
            reply = self._drafts.run(
                "publish_all",
                state=redis_state.flat(fields | redis_state.describing(contents.checkpoint)),
                positions=contents.positions,
                token=contents.token or new_token(),
                overwrite=overwrite,
            )
            return bool(reply)

    def _holds_other_keys(self) -> bool:
        """Those of a damaged store, or of another program."""
        keys = self._server.keys
        with self._server.client() as client:
            is_store = client.type(keys["state"]) == TYPES["state"]
            return not is_store and bool(client.exists(*(keys[name] for name in TYPES)))

    def _draft_lessons(self, lessons: Iterable[Lesson]) -> int:
        count = 0
        for page in batched(lessons, ENTRIES_AT_ONCE, size=_text_size, full_size=PIECE_BYTES):
            stored = zip(page, _packed(page), strict=True)
            log = [(one.number, b"%d:%b" % (one.number, record)) for one, record in stored]
            names = [(0, _member(name, one.number)) for one in page for name in one.names]
            self._drafts.run("draft", *chain(*log), part="log")
            self._drafts.run("draft", *chain(*names), part="names")
            count += len(page)
        return count

    def missing(self) -> int:
        return max(int(self._server.run("missing")), 0)

    def index(self) -> Iterator[tuple[str, int]]:
        after = b"-"
        while True:
            with self._server.client() as client:
                page = client.zrangebylex(self._server.keys["names"], after, "+", 0, NAMES_AT_ONCE)
            if not page:
                return
            for member in page:
                name, _, number = member.decode(errors="replace").rpartition("\0")
                if number.isdecimal():
                    yield name, int(number)
            after = b"(" + page[-1]

    def reindex(self, added: Index, removed: Index) -> None:
        members = [[_member(*item) for item in items] for items in (added, removed)]
        self._server.run("reindex", {"added": members[0], "removed": members[1]})

    def recount(self, missing: int) -> None:
        self._server.run("recount", {"missing": missing})

    def faults(self) -> list[str]:
        keys = self._server.keys
        with self._server.client() as client:
            wrong = [n for n, kind in TYPES.items() if client.type(keys[n]) not in (kind, b"none")]
            if "state" in wrong and client.type(keys["log"]) != TYPES["log"]:
                raise MissingStoreError(f"{self.name} does not exist: its keys are not hamsift's")
        return [f"the key {keys[name]} holds something else" for name in wrong]

    @contextmanager
    def remains(self) -> Iterator[Remains]:
        keys, state, positions = self._server.keys, None, {}
        with suppress(StoreError):
            state = self.state()
        with suppress(StoreError):
            positions = self.positions()
        with self._server.client() as client:
            for name in "state", "log":
                if client.type(keys[name]) != TYPES[name]:
                    client.unlink(keys[name])
            client.hdel(keys["state"], "format")  # From here on, every commit is refused.
        last = self._read(2**62, 1, backwards=True)[1]
        head = max(state.head if state else 0, last[0].number if last else 0)
        try:
            yield Remains(self._all_lessons, head, state, self._drafts.load_checkpoint(), positions)
        except Exception:
            with self._server.client() as client:
                if state:
                    client.hset(keys["state"], "format", FORMAT)
            raise

    def _all_lessons(self) -> Iterator[Lesson]:
        number = 0
        while page := self._read(number, ENTRIES_AT_ONCE)[1]:
            yield from (entry for entry in page if lasts(entry))
            number = page[-1].number


def _member(name: str, number: int) -> str:
    return f"{name}\0{number}"


def _text_size(entry: Entry) -> int:
    return text_size(entry.message) if isinstance(entry, Lesson) else 0


def _packed(entries: Iterable[Written | None]) -> list[bytes]:
    compress = zstandard.ZstdCompressor(level=1).compress
    return [compress(encode(entry)) if entry else b"" for entry in entries]


def _unpacked(found: Iterable[tuple[int, bytes]]) -> Iterator[Entry]:
    decompress = zstandard.ZstdDecompressor().decompress
    for number, stored in found:
        try:
            record = decompress(stored.partition(b":")[2])
        except (zstandard.ZstdError, MemoryError):  # A damaged frame may claim any size.
            yield Damaged(number)
        else:
            yield decode(number, record)
