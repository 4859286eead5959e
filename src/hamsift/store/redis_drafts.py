"""Large writes to Redis: drafted in pieces under a lease, to be published in one step."""

import mmap
import os
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

import zstandard
from redis.exceptions import ResponseError

from hamsift.errors import StoreError
from hamsift.plumbing.batches import batched
from hamsift.store.protocol import LockedError
from hamsift.store.redis_server import RedisServer

LEASE_SECONDS = 10.0
PIECE_BYTES = 2 << 20  # Redis serves one client at a time, so no step may be long.
PIECES_AT_ONCE = 10_000
UNREADABLE = (ValueError, OverflowError, MemoryError, OSError, ResponseError, zstandard.ZstdError)


class Drafts:
    def __init__(self, server: RedisServer) -> None:
        self._server = server
        self._id = os.urandom(8).hex()

    def _request(self, **fields: object) -> dict[str, object]:
        return {"holder": f"{self._id}-{os.getpid()}-{threading.get_ident()}", **fields}

    @contextmanager
    def lease(self, seconds: float) -> Iterator[None]:
        """A lock that lapses if its holder dies. One who let it lapse can write nothing more."""
        claim = self._request(ms=int(LEASE_SECONDS * 1000))
        deadline = time.monotonic() + seconds
        while not self._server.run("take_lease", claim):
            if time.monotonic() >= deadline:
                raise LockedError(self._server.name)
            time.sleep(0.05)
        done = threading.Event()
        threading.Thread(target=self._renew, args=(claim, done), daemon=True).start()
        try:
            yield
        finally:
            done.set()
            with suppress(StoreError):
                self._server.run("release_lease", claim)

    def _renew(self, claim: object, done: threading.Event) -> None:
        while not done.wait(LEASE_SECONDS / 5):
            with suppress(StoreError):
                self._server.run("renew_lease", claim)

    def run(self, operation: str, *values: object, **request: object) -> Any:
        """Runs an operation that only the holder of the lease may."""
        return self._server.run(operation, self._request(**request), *values)

    def add_checkpoint(self, blocks: Sequence[memoryview]) -> None:
        """Uploads a checkpoint: first its size, and then its pieces."""
        compress = zstandard.ZstdCompressor(level=1).compress
        self.run("draft", sum(map(len, blocks)), part="model")
        pieces = (b[at : at + PIECE_BYTES] for b in blocks for at in range(0, len(b), PIECE_BYTES))
        for some in batched(pieces, PIECES_AT_ONCE, size=len, full_size=PIECE_BYTES):
            self.run("draft", compress(b"".join(some)), part="model")

    def load_checkpoint(self) -> memoryview | None:
        """One that is replaced as it is read comes out mixed, and fails its own checksum."""
        key, decompress = self._server.keys["image"], zstandard.ZstdDecompressor().decompress
        with self._server.client() as client, suppress(*UNREADABLE):
            model = mmap.mmap(-1, int(client.lindex(key, 0) or 0) or 1, mmap.MAP_PRIVATE)
            with suppress(AttributeError, OSError):  # Only Linux has them.
                model.madvise(mmap.MADV_HUGEPAGE)
            for index in range(1, client.llen(key)):
                model.write(decompress(client.lindex(key, index) or b""))
            return memoryview(model)
        return None
