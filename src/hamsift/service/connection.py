"""One HTTP/1.1 connection: its requests are answered in turn, and a client may not stall it."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from email.utils import formatdate
from functools import lru_cache
from http import HTTPStatus
from math import inf

from hamsift.message import MAX_MESSAGE_BYTES
from hamsift.service.exchange import BrokenRequest, Incoming, Receive, Reply
from hamsift.service.parser import RequestParser

Answer = Callable[[Incoming, Receive], Awaitable[Reply]]

IDLE_SECONDS = 75
"""Longer than the minute after which load balancers drop an idle connection themselves."""
STEP_BYTES = 64 << 10
"""A client must send or take this much, or finish, before our patience runs out."""
MAX_SKIPPED_BYTES = 2 * MAX_MESSAGE_BYTES


class Connection:
    def __init__(
        self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter, patience: float
    ) -> None:
        self._reader, self._writer = reader, writer
        self._patience = patience
        self._parser = RequestParser()
        self._request: Incoming | None = None
        self._owes_reply = True
        """A new connection is owed one too, if only to say that its request came too late."""
        self._stopping = False
        self._seconds_left = patience
        self._step_left = STEP_BYTES
        writer.transport.set_write_buffer_limits(0)  # So that `drain` waits for the last byte.

    async def serve(self, answer: Answer) -> None:
        try:
            while await self._exchange(answer):
                pass
        except BrokenRequest as fault:
            self._hang_up(fault.reply)
        except OSError:
            pass  # The client has gone.
        finally:
            self._writer.close()
        with suppress(OSError):
            await self._writer.wait_closed()

    def stop(self) -> None:
        """Closes as soon as no request is under way."""
        self._stopping = True
        if self._request is None and not self._parser.in_head:
            self._writer.close()

    def count_second(self) -> None:
        """Time is counted, not read from a clock, so that our own pauses cost a client nothing."""
        self._seconds_left -= 1
        if self._seconds_left >= 0:
            return
        if self._writer.transport.get_write_buffer_size():
            self._writer.transport.abort()
        else:
            self._hang_up(BrokenRequest(408, "the request arrived too slowly").reply)

    async def _exchange(self, answer: Answer) -> bool:
        """Answers one request, and says whether another may follow."""
        while not self._parser.requests:
            await self._read()
        request = self._request = self._parser.requests.popleft()
        self._owes_reply = True
        self._wait(inf if request.complete else self._patience)
        reply = await answer(request, self._receive)
        # A client that was never asked for its body may send it or not: what follows is ambiguous.
        keep_alive = request.keep_alive and not (self._stopping or request.awaits_continue())
        await self._send(_encode(reply, keep_alive, with_body=request.method != "HEAD"))
        if not request.complete:
            await self._skip_body(request)
        if self._parser.requests:
            await asyncio.sleep(0)  # Pipelined requests take turns with other connections.
        self._request = None
        self._owes_reply = self._parser.in_head or self._parser.fault is not None
        self._wait(self._patience if self._owes_reply else IDLE_SECONDS)
        return keep_alive and not self._stopping

    async def _receive(self, request: Incoming) -> bytes:
        if request.awaits_continue():
            del request.headers[b"expect"]
            self._write(b"HTTP/1.1 100 Continue\r\n\r\n")
        while not (request.pieces or request.complete):
            await self._read()
        if request.complete:
            self._wait(inf)
        return request.take()

    async def _skip_body(self, request: Incoming) -> None:
        """Closing on a client that is still sending could keep it from seeing the refusal."""
        skipped = 0
        while not request.complete:
            await self._read()
            skipped += len(request.take())
            if skipped > MAX_SKIPPED_BYTES:
                raise ConnectionAbortedError

    async def _read(self) -> None:
        if self._parser.fault:
            raise self._parser.fault
        try:
            data = await self._reader.read(STEP_BYTES)
        except OSError:
            data = b""
        if not data:
            self._owes_reply &= self._request is not None
            raise BrokenRequest(400, "the connection closed before the body was complete")
        if self._request is None and not self._owes_reply:
            self._owes_reply = True
            self._wait(self._patience)
        self._step_left -= len(data)
        if self._step_left <= 0:
            self._wait(self._patience)
        self._parser.feed(data)

    async def _send(self, reply: bytes) -> None:
        self._owes_reply = False
        for start in range(0, len(reply), STEP_BYTES):
            self._wait(self._patience)
            self._write(reply[start : start + STEP_BYTES])
            await self._writer.drain()

    def _write(self, data: bytes) -> None:
        if not self._writer.is_closing():
            self._writer.write(data)

    def _wait(self, seconds: float) -> None:
        """Gives the client this long for its next step."""
        self._seconds_left, self._step_left = seconds, STEP_BYTES

    def _hang_up(self, reply: Reply) -> None:
        if self._owes_reply:
            self._write(_encode(reply, keep_alive=False, with_body=True))
        self._writer.close()


def _encode(reply: Reply, keep_alive: bool, with_body: bool) -> bytes:
    status, body, media_type, headers = reply
    lines = [
        _start_of_reply(status, int(time.time())),
        b"content-type: %b\r\ncontent-length: %d" % (media_type, len(body)),
    ]
    for header in headers:
        lines.append(b"%b: %b" % header)
    if not keep_alive:
        lines.append(b"connection: close")
    return b"\r\n".join([*lines, b"", body if with_body else b""])


@lru_cache(maxsize=16)
def _start_of_reply(status: int, second: int) -> bytes:
    date = formatdate(second, usegmt=True)
    return f"HTTP/1.1 {status} {HTTPStatus(status).phrase}\r\ndate: {date}".encode()
