"""Warnings from the core: of what it left out, or could not do and went on without."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager


def _log(text: str) -> None:
    import logging  # Only now, since that would cost every command several milliseconds.

    logging.getLogger("hamsift").warning("%s", text)


_listeners: list[Callable[[str], None]] = [_log]


def warn(text: str) -> None:
    _listeners[-1](text)


@contextmanager
def warnings_to(listener: Callable[[str], None]) -> Iterator[None]:
    """In place of the logger named hamsift, for the whole process."""
    _listeners.append(listener)
    try:
        yield
    finally:
        _listeners.pop()


class Complaints:
    """Warns of a failure once, however often the same work fails in the same way."""

    def __init__(self, purpose: str) -> None:
        self._purpose = purpose
        self._last: str | None = None

    def failed(self, error: Exception) -> None:
        if str(error) != self._last:
            warn(f"cannot {self._purpose}, and will try again: {error}")
        self._last = str(error)

    def succeeded(self) -> None:
        self._last = None
