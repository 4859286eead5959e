"""Child processes. Each leaves Ctrl-C to its parent, and ends when the parent does, however.

`concurrent.futures` would not do: its children outlive a killed parent, and it passes every
value through threads of the parent, which is the busiest process here.
"""

import fcntl
import multiprocessing
import operator
import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from multiprocessing.process import BaseProcess
from typing import IO, Any

from hamsift.errors import HamsiftError

PIPE_BYTES = 1 << 20
STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)


class ChildEndedError(HamsiftError):
    def __init__(self) -> None:
        super().__init__("a worker process was killed, perhaps for want of memory")


def fork(run: Callable[[], object]) -> BaseProcess:
    """Starts a copy of this process that calls `run`, and then ends."""

    def be_child() -> None:
        _take_stop_signals(on_sigterm=signal.SIG_DFL)
        threading.Thread(target=_end_with_parent, daemon=True).start()
        run()

    process = multiprocessing.get_context("fork").Process(target=be_child, daemon=True)
    with _stop_signals_held():
        process.start()
    return process


class Child:
    """A process that makes one call at a time for its parent: `give`, and then `result`."""

    def __init__(self) -> None:
        calls, self._calls = _pipe()
        self._replies, replies = _pipe()
        with calls, replies:  # Only the child keeps these ends, so they close when it ends.
            self._start(calls, replies)

    def give(self, *arguments: object) -> None:
        try:
            _send(arguments, self._calls)
        except BrokenPipeError:
            raise ChildEndedError from None

    def result(self) -> Any:
        """Waits for what the call returns, or raises what it raised."""
        try:
            result, error = pickle.load(self._replies)
        except (EOFError, pickle.UnpicklingError):
            raise ChildEndedError from None
        if error:
            raise error
        return result

    def close(self) -> None:
        self._kill()
        self._replies.close()
        with suppress(BrokenPipeError):
            self._calls.close()

    def _start(self, calls: IO[bytes], replies: IO[bytes]) -> None:
        raise NotImplementedError

    def _kill(self) -> None:
        raise NotImplementedError


class ForkedChild(Child):
    """Calls `work` with what it is given. It inherits `work`, and all the memory that it uses."""

    def __init__(self, work: Callable[..., object]) -> None:
        self._work = work
        super().__init__()

    def _start(self, calls: IO[bytes], replies: IO[bytes]) -> None:
        self._process = fork(lambda: _answer(self._work, calls, replies))

    def _kill(self) -> None:
        self._process.kill()
        self._process.join()


class SpawnedChild(Child):
    """Is given a function that it can import, and then the arguments.

    It is a new interpreter, so it inherits no socket and no lock that another thread holds.
    """

    @property
    def has_ended(self) -> bool:
        return self._process.poll() is not None

    def _start(self, calls: IO[bytes], replies: IO[bytes]) -> None:
        command = [sys.executable, "-P", "-m", __name__]
        with _stop_signals_held():
            self._process = subprocess.Popen(command, stdin=calls, stdout=replies)

    def _kill(self) -> None:
        self._process.kill()
        self._process.wait()


def _be_spawned_child() -> None:
    # A service manager signals every process, but the parent needs this one while it drains.
    _take_stop_signals(on_sigterm=signal.SIG_IGN)
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    _answer(operator.call, sys.stdin.buffer, sys.stdout.buffer)


def _answer(work: Callable[..., object], calls: IO[bytes], replies: IO[bytes]) -> None:
    with suppress(EOFError, pickle.UnpicklingError):  # The parent has ended.
        while True:
            _send(_reply(work, pickle.load(calls)), replies)


def _reply(
    work: Callable[..., object], arguments: tuple[object, ...]
) -> tuple[object, Exception | None]:
    try:
        return work(*arguments), None
    except Exception as error:
        return None, error


def _send(value: object, pipe: IO[bytes]) -> None:
    pickle.dump(value, pipe, pickle.HIGHEST_PROTOCOL)
    pipe.flush()


def _pipe() -> tuple[IO[bytes], IO[bytes]]:
    """A pipe that holds a whole batch, where the system allows it."""
    reading, writing = os.pipe()
    with suppress(AttributeError, OSError):
        fcntl.fcntl(writing, fcntl.F_SETPIPE_SZ, PIPE_BYTES)
    return os.fdopen(reading, "rb"), os.fdopen(writing, "wb")


@contextmanager
def _stop_signals_held() -> Iterator[None]:
    """A child that starts here gets no stop signal until it has said how it takes them."""
    before = signal.pthread_sigmask(signal.SIG_BLOCK, STOP_SIGNALS)
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _take_stop_signals(on_sigterm: signal.Handlers) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the whole process group.
    signal.signal(signal.SIGTERM, on_sigterm)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, STOP_SIGNALS)


def _end_with_parent() -> None:
    """An orphan would hold the parent's ports and files against its successor."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


if __name__ == "__main__":
    _be_spawned_child()
