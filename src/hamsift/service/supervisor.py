"""The parent process: it forks the workers, replaces any that dies, and stops them on a signal."""

import gc
import logging
import signal
import sys
import time
from collections.abc import Callable
from functools import partial
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess

from hamsift.errors import HamsiftError
from hamsift.plumbing.processes import STOP_SIGNALS, fork

STOP_SECONDS = 25
RESPAWN_SECONDS = 0.5
GAVE_UP = 3
"""The exit status of a worker that met an error which its replacement would meet too."""

log = logging.getLogger("hamsift")


def supervise(work: Callable[[int], None], count: int, stopping: Callable[[], None]) -> int:
    """Keeps `work(slot)` running in `count` processes, which must drain on SIGTERM."""
    workers: list[BaseProcess] = []
    # The collector would otherwise pause each worker to walk, and so copy, all that it inherited.
    gc.collect()
    gc.freeze()
    for number in STOP_SIGNALS:
        signal.signal(number, signal.default_int_handler)
    try:
        workers.extend(fork(partial(_be_worker, work, slot)) for slot in range(count))
        _replace_the_dead(workers, work)
    except KeyboardInterrupt:
        return 0
    finally:
        stopping()
        _stop(workers)
    return 1


def _replace_the_dead(workers: list[BaseProcess], work: Callable[[int], None]) -> None:
    """Returns only when a worker gives up."""
    while wait([worker.sentinel for worker in workers]):
        time.sleep(RESPAWN_SECONDS)
        for slot, worker in enumerate(workers):
            if worker.exitcode == GAVE_UP:
                return
            if worker.exitcode is not None:
                log.warning("a worker ended with status %d; starting another", worker.exitcode)
                workers[slot] = fork(partial(_be_worker, work, slot))


def _stop(workers: list[BaseProcess]) -> None:
    """Lets the workers drain, until time is up or a second signal comes."""
    deadline = time.monotonic() + STOP_SECONDS
    try:
        for worker in workers:
            worker.terminate()
        for worker in workers:
            worker.join(max(0, deadline - time.monotonic()))
    finally:
        for worker in workers:
            worker.kill()


def _be_worker(work: Callable[[int], None], slot: int) -> None:
    try:
        work(slot)
    except (HamsiftError, OSError) as error:
        log.error("%s", error)
        sys.exit(GAVE_UP)
