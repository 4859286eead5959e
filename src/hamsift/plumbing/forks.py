"""Lets objects that hold locks or connections get ready for a fork, and recover from it."""

import os
import threading
from weakref import WeakSet


class ForkSafe:
    """`before_fork` may wait only for locks whose holders wait for no other such lock."""

    def watch_forks(self) -> None:
        with _lock:
            _watching.add(self)

    def before_fork(self) -> None:
        """Runs in the thread that forks."""

    def after_fork(self, *, in_child: bool) -> None:
        """Runs in both processes. In the child, every other thread is gone."""


_watching: WeakSet[ForkSafe] = WeakSet()
_prepared: list[ForkSafe] = []
_lock = threading.RLock()


def _before() -> None:
    _lock.acquire()
    for watcher in list(_watching):
        watcher.before_fork()
        _prepared.append(watcher)


def _after(in_child: bool) -> None:
    try:
        while _prepared:
            _prepared.pop().after_fork(in_child=in_child)
    finally:
        _lock.release()


os.register_at_fork(
    before=_before, after_in_parent=lambda: _after(False), after_in_child=lambda: _after(True)
)
