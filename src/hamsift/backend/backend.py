"""One server process's filter. Every verdict and every lesson of the process passes through."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Protocol, TypeVar

from msgspec import Struct

from hamsift.backend.reader import LARGE_BYTES, Reader
from hamsift.errors import UnavailableError
from hamsift.filter import Engine, Filter, Forget, Learn, Learned, Verdict
from hamsift.message import Message, read_message

INLINE_BYTES = 64 << 10
"""A larger message takes long enough to read that other requests should not wait behind it."""

T = TypeVar("T")


class Queued(Struct):
    """The broker holds the change, and a worker will apply it."""

    id: str


class FeedbackQueue(Protocol):
    async def send(self, request: Learn | Forget) -> str:
        """Gives the lesson's id once the request is durable."""

    def close(self) -> None: ...


class Backend:
    """With a queue, lessons go there and not to the store, even before the store is open."""

    def __init__(
        self, queue: FeedbackQueue | None = None, count: Callable[[str], None] = lambda _: None
    ) -> None:
        """`count` is told of each verdict, each label taught, and each "forget"."""
        self.engine: Engine | None = None
        self._queue = queue
        self._count = count
        self._reader = Reader()
        # A thread for each kind of slow work, so that no kind can queue behind another.
        self._reading, self._reading_large = ThreadPoolExecutor(1), ThreadPoolExecutor(1)
        self._teaching, self._inspecting = ThreadPoolExecutor(1), ThreadPoolExecutor(1)

    def close(self) -> None:
        self._reader.close()
        if self._queue:
            self._queue.close()
        if self.engine:
            self.engine.close()

    @property
    def filter(self) -> Filter:
        """For looking inside. Lessons go through `learn` and `forget`."""
        return self._opened()

    # These block, so call them within `sized`.

    def read(self, message: str | bytes) -> Message:
        return self._reader.run(read_message, message)

    def classify(self, message: str | bytes, user: str | None = None) -> Verdict:
        content = message if len(message) <= LARGE_BYTES else self.read(message)
        verdict = self._opened().classify(content, user)
        self._count(verdict.verdict)
        return verdict

    # These are for the event loop.

    async def sized(self, size: int, work: Callable[..., T], *arguments: object) -> T:
        """Does work on input of this size: at once if it is small, and else in a thread."""
        if size <= INLINE_BYTES:
            return work(*arguments)
        return await self.aside(size, work, *arguments)

    async def aside(self, size: int, work: Callable[..., T], *arguments: object) -> T:
        thread = self._reading if size <= LARGE_BYTES else self._reading_large
        return await _run(thread, work, *arguments)

    async def inspect(self, work: Callable[[Filter], T]) -> T:
        return await _run(self._inspecting, work, self.filter)

    async def learn(
        self, message: str | bytes, label: str, id: str | None, user: str | None, interface: str
    ) -> Learned | Queued:
        """Returns once the lesson is durable."""
        parts = message, label, id, user, interface
        request = await self.sized(len(message), self._reader.run, Learn.of, *parts)
        reply: Learned | Queued
        if self._queue:
            reply = Queued(await self._queue.send(request))
        else:
            reply = await _run(self._teaching, self._opened().carry_out, request)
        self._count(request.label)
        return reply

    async def forget(
        self, message: str | bytes | None, id: str | None, user: str | None
    ) -> bool | Queued:
        """Gives False if the lesson is not known."""
        request = await self.sized(
            len(message or ""), self._reader.run, Forget.of, message, id, user
        )
        reply: bool | Queued
        if self._queue:
            reply = Queued(await self._queue.send(request))
        else:
            [effect] = await _run(self._teaching, self._opened().teach, [request])
            reply = effect.changed
        if reply:
            self._count("forget")
        return reply

    def _opened(self) -> Engine:
        if self.engine is None:
            raise UnavailableError("the store has not been opened yet")
        return self.engine


async def _run(thread: ThreadPoolExecutor, work: Callable[..., T], *arguments: object) -> T:
    return await asyncio.get_running_loop().run_in_executor(thread, work, *arguments)
