"""Runs a part of a test in a forked child: as another user, or to be killed."""

import itertools
import os
import pickle
import signal
import sys
import traceback
from contextlib import contextmanager

NOBODY = 65534
# The calls between which a crash can find a store: in SQLite, in Redis and in the file system.
STEPS = {"execute", "executemany", "executescript", "sendall", "replace", "link", "unlink", "fsync"}


class Child:
    def __init__(self, work):
        reading, writing = os.pipe()
        self.pid = os.fork()
        if not self.pid:
            signal.signal(signal.SIGALRM, signal.SIG_DFL)
            signal.alarm(100)  # A deadlock must not outlive the test.
            try:
                os.write(writing, pickle.dumps(work()))
                os._exit(0)
            except BaseException:
                traceback.print_exc()
                os._exit(1)
        os.close(writing)
        self._pipe = os.fdopen(reading, "rb")

    def status(self):
        with self._pipe:
            self._reply = self._pipe.read()
        return os.waitstatus_to_exitcode(os.waitpid(self.pid, 0)[1])

    def result(self):
        assert self.status() == 0
        return pickle.loads(self._reply)


def in_child(work):
    return Child(work).result()


def killed_at_call(step, work):
    """Gives the exit status of a child that gets SIGKILL just before this step of the work."""
    steps = itertools.count(1)

    def watch(_, event, function):
        is_step = event == "c_call" and function.__name__ in STEPS
        if is_step and not isinstance(function.__self__, str) and next(steps) == step:
            os.kill(os.getpid(), signal.SIGKILL)

    def watched():
        sys.setprofile(watch)
        work()

    return Child(watched).status()


@contextmanager
def as_nobody():
    """For a child. Root may read and write anything, so it gives that up, having imported all."""
    if os.geteuid() == 0:
        for module in "filter.backup", "filter.background", "model.export":
            __import__(f"hamsift.{module}")
        __import__("hamsift").Filter().classify("the starter")
        os.setgid(NOBODY)
        os.setuid(NOBODY)
    yield
