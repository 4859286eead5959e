"""One process of the server: it opens the filter, serves every door, and drains on SIGTERM."""

import asyncio
import signal
import socket
import sys
from collections.abc import Callable, Sequence
from contextlib import AbstractAsyncContextManager, AsyncExitStack, closing, suppress
from dataclasses import dataclass

import uvloop

from hamsift.backend import Backend, FeedbackQueue
from hamsift.errors import UnavailableError
from hamsift.filter import Engine
from hamsift.service.access import Access
from hamsift.service.api import Api
from hamsift.service.app import App
from hamsift.service.metrics import Metrics
from hamsift.service.server import HttpServer

Door = Callable[[Backend], AbstractAsyncContextManager[None]]

OPENING_SECONDS = 3
"""How long the first requests wait for the model, before they are told that it is not ready."""
RETRY_SECONDS = 1
SWITCH_SECONDS = 0.0002
"""The loop waits this long for a busy thread each time that it wakes. Python's default is 5 ms."""


@dataclass
class ServerProcess:
    """Made in the parent, and run in each process forked from it."""

    listener: socket.socket
    access: Access
    metrics: Metrics
    patience: float
    open_filter: Callable[[], Engine]
    open_queue: Callable[[], FeedbackQueue | None]
    doors: Sequence[Door]

    def run(self, slot: int) -> None:
        sys.setswitchinterval(SWITCH_SECONDS)
        self.metrics.use_row(slot)
        with closing(Backend(self.open_queue(), self.metrics.count)) as backend:
            uvloop.run(self._serve(backend))

    async def _serve(self, backend: Backend) -> None:
        stopping = asyncio.Event()
        asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, stopping.set)
        opening = asyncio.create_task(self._open(backend, stopping))
        await asyncio.wait([opening], timeout=OPENING_SECONDS)
        server = HttpServer(
            App(Api(backend, self.metrics), self.access, self.metrics).answer, self.patience
        )
        serving = asyncio.create_task(server.serve(self.listener, stopping))
        async with AsyncExitStack() as doors:
            await opening
            if backend.engine:
                for door in self.doors:
                    await doors.enter_async_context(door(backend))
            stopped = asyncio.create_task(stopping.wait())
            await asyncio.wait([stopped, serving], return_when=asyncio.FIRST_COMPLETED)
        await serving

    async def _open(self, backend: Backend, stopping: asyncio.Event) -> None:
        """Keeps trying a store that is out of reach."""
        while not (backend.engine or stopping.is_set()):
            try:
                backend.engine = await asyncio.to_thread(self._open_and_follow)
            except UnavailableError:
                with suppress(TimeoutError):
                    await asyncio.wait_for(stopping.wait(), RETRY_SECONDS)

    def _open_and_follow(self) -> Engine:
        spam_filter = self.open_filter()
        try:
            self.access.token = self.access.token or spam_filter.token().encode()
            spam_filter.follow()
        except BaseException:
            spam_filter.close()
            raise
        return spam_filter
