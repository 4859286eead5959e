"""Reads very large mail in a process of its own.

A thread would not do: the compiled reader keeps the GIL, for a second on 50 MiB of dense markup.
"""

import threading
from collections.abc import Callable
from typing import TypeVar, cast

from hamsift.errors import UnavailableError
from hamsift.message import MAX_MESSAGE_BYTES
from hamsift.plumbing.processes import ChildEndedError, SpawnedChild

LARGE_BYTES = 1 << 20

T = TypeVar("T")


class Reader:
    """The process starts with the first large mail, and again if it has been killed."""

    def __init__(self) -> None:
        self._child: SpawnedChild | None = None
        self._lock = threading.Lock()

    def run(self, read: Callable[..., T], message: str | bytes | None, *more: object) -> T:
        """Calls `read`: in the process if the message is large mail, and else here."""
        # Mail past the limit is refused unread.
        if not (isinstance(message, bytes) and LARGE_BYTES < len(message) <= MAX_MESSAGE_BYTES):
            return read(message, *more)
        with self._lock:
            if self._child and self._child.has_ended:
                self.close()
            self._child = self._child or SpawnedChild()
            try:
                self._child.give(read, message, *more)
                return cast(T, self._child.result())
            except ChildEndedError:
                self.close()
                raise UnavailableError("the reader of large mail ended; try again") from None

    def close(self) -> None:
        if self._child:
            self._child.close()
        self._child = None
