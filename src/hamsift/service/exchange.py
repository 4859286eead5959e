"""One request and its reply, and the refusal that may take the reply's place."""

from collections.abc import Awaitable, Callable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple, TypeVar
from urllib.parse import parse_qsl

import msgspec

from hamsift.errors import InputError

JSON, MAIL = b"application/json", b"message/rfc822"
BYTE_ORDER_MARK = b"\xef\xbb\xbf"
LONGEST_ERROR = 300

Headers = dict[bytes, bytes]
HeaderList = Sequence[tuple[bytes, bytes]]
T = TypeVar("T")


class Reply(NamedTuple):
    """For whatever is not simply 200 with a JSON body."""

    status: int
    body: bytes
    media_type: bytes = JSON
    headers: HeaderList = ()


class Refusal(Exception):
    def __init__(self, status: int, cause: str, headers: HeaderList = ()) -> None:
        body = msgspec.json.encode({"error": cause[:LONGEST_ERROR]})
        self.reply = Reply(status, body, JSON, headers)


class BrokenRequest(Refusal):
    """The request cannot be read to its end, so its refusal also ends the connection."""


class Incoming(msgspec.Struct, gc=False):
    """A request as it arrives: its head is whole, and its body may still be on the way."""

    method: str
    path: str
    query: bytes
    headers: Headers
    keep_alive: bool
    pieces: list[bytes] = msgspec.field(default_factory=list)
    """Of the body: those that have arrived and are not yet taken."""
    complete: bool = False

    def take(self) -> bytes:
        taken = b"".join(self.pieces)
        self.pieces.clear()
        return taken

    def awaits_continue(self) -> bool:
        return not self.complete and self.headers.get(b"expect", b"").lower() == b"100-continue"


Receive = Callable[[Incoming], Awaitable[bytes]]
"""Waits for more of a request's body, and takes it."""


class Request(msgspec.Struct, gc=False):
    id: str
    """What stands for {id} in the route's path."""
    query: Any
    """An instance of the route's query type."""
    is_mail: bool
    body: bytes

    def json(self, shape: type[T]) -> T:
        try:
            return msgspec.json.decode(self.body.removeprefix(BYTE_ORDER_MARK), type=shape)
        except UnicodeDecodeError:
            raise InputError("the body is not UTF-8, as JSON must be") from None
        except msgspec.DecodeError as error:
            raise InputError(f"in the body: {error}") from None


@lru_cache(maxsize=64)
def parse_query(query: bytes, shape: type[T]) -> T:
    try:
        pairs = parse_qsl(query.decode(), keep_blank_values=True, errors="strict")
        if len(fields := dict(pairs)) < len(pairs):
            raise InputError("in the query: a parameter is given twice")
        return msgspec.convert(fields, shape, strict=False)
    except UnicodeDecodeError:
        raise InputError("the query is not UTF-8") from None
    except msgspec.ValidationError as error:
        raise InputError(f"in the query: {error}") from None


def media_type(headers: Headers, accepted: tuple[bytes, ...]) -> bytes:
    """No accepted type is one that a form, or a script on another origin, can send unasked."""
    given = headers.get(b"content-type", b"").partition(b";")[0].strip().lower()
    if given not in accepted:
        raise Refusal(415, f"Content-Type must be {b' or '.join(accepted).decode()}")
    return given


class BodyReader:
    """Reads bodies, within a limit for each and a budget for all that are not yet released."""

    def __init__(self, budget: int) -> None:
        self._room = budget

    async def read(self, incoming: Incoming, receive: Receive, limit: int) -> bytes:
        _check_size(int(incoming.headers.get(b"content-length", 0)), limit)
        pieces, size = [], 0
        try:
            while True:
                pieces.append(await receive(incoming))
                size += len(pieces[-1])
                self._room -= len(pieces[-1])
                _check_size(size, limit)
                if incoming.complete:
                    return b"".join(pieces)
                if self._room < 0:
                    raise Refusal(503, "too many large messages are under way; try again")
        except BaseException:
            self._room += size
            raise

    def release(self, body: bytes) -> None:
        """Due once a body has been answered: until then it may wait in a thread's queue."""
        self._room += len(body)


def _check_size(size: int, limit: int) -> None:
    if size > limit:
        raise Refusal(413, f"the body is larger than the limit of {limit >> 20} MiB")
