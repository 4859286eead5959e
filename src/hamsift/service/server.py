"""Serves HTTP on a socket, keeps time for its connections, and drains when it is told to stop."""

import asyncio
import socket

from hamsift.plumbing.accepting import accepting
from hamsift.service.connection import Answer, Connection

DRAIN_SECONDS = 15


class HttpServer:
    def __init__(self, answer: Answer, patience: float) -> None:
        """`patience` is how many seconds a client may stall."""
        self._answer = answer
        self._patience = patience
        self._connections: set[Connection] = set()

    async def serve(self, listener: socket.socket, stopping: asyncio.Event) -> None:
        clock = asyncio.create_task(self._count_seconds())
        async with accepting(listener, self._attend, DRAIN_SECONDS):
            await stopping.wait()
            for connection in self._connections:
                connection.stop()
        clock.cancel()

    async def _attend(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        if writer.is_closing():
            return
        connection = Connection(reader, writer, self._patience)
        self._connections.add(connection)
        try:
            await connection.serve(self._answer)
        finally:
            self._connections.remove(connection)

    async def _count_seconds(self) -> None:
        """One clock for all connections, so that a request need not set and cancel a timer."""
        while True:
            await asyncio.sleep(1)
            for connection in self._connections:
                connection.count_second()
