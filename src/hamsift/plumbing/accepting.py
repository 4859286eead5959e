"""Accepts connections on a socket, and lets them finish before it stops."""

import asyncio
import socket
from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import asynccontextmanager
from typing import Any

Conversation = Callable[[asyncio.StreamReader, asyncio.StreamWriter], Coroutine[Any, Any, None]]

BACKLOG = 2048


@asynccontextmanager
async def accepting(
    listener: socket.socket, converse: Conversation, drain_seconds: float
) -> AsyncIterator[None]:
    """Holds a conversation on each connection. Leaving gives those under way time to end."""
    under_way: set[asyncio.Task[None]] = set()

    def accept(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        task = asyncio.create_task(converse(reader, writer))
        under_way.add(task)
        task.add_done_callback(under_way.discard)

    server = await asyncio.start_server(accept, sock=listener, backlog=BACKLOG)
    try:
        yield
    finally:
        server.close()
        if under_way:
            await asyncio.wait(under_way, timeout=drain_seconds)
        for task in under_way:
            task.cancel()
        await asyncio.gather(*under_way, return_exceptions=True)
