import operator
import os
import signal
import socket
import subprocess
import sys
from contextlib import closing

import pytest

from hamsift.plumbing.processes import ChildEndedError, ForkedChild, SpawnedChild, fork

KINDS = {"forked": lambda: ForkedChild(operator.call), "spawned": SpawnedChild}

PARENT = """
import operator, os, sys, time
from hamsift.plumbing.processes import ForkedChild, SpawnedChild, fork

children = [ForkedChild(operator.call), SpawnedChild(), ForkedChild(operator.call)]
fork(lambda: time.sleep(600))
children[0].give(time.sleep, 600)
try:
    print("started", flush=True)
    time.sleep(600)
except KeyboardInterrupt:
    pass
"""


@pytest.fixture(params=KINDS)
def child(request):
    with closing(KINDS[request.param]()) as child:
        yield child


def call(child, *arguments):
    child.give(*arguments)
    return child.result()


def test_a_call_is_made_in_another_process(child):
    assert call(child, divmod, 7, 2) == (3, 1)
    assert call(child, os.getppid) == os.getpid()


def test_an_error_reaches_the_parent_and_the_child_goes_on(child):
    with pytest.raises(ZeroDivisionError):
        call(child, divmod, 7, 0)
    assert call(child, abs, -1) == 1


def test_a_killed_child_is_an_error_during_a_call_and_after_it(child):
    for _ in range(2):
        with pytest.raises(ChildEndedError, match="was killed"):
            call(child, signal.raise_signal, signal.SIGKILL)


def test_ctrl_c_is_left_to_the_parent(child):
    assert call(child, signal.raise_signal, signal.SIGINT) is None


def test_a_spawned_child_outlasts_sigterm():
    with closing(SpawnedChild()) as child:
        assert call(child, signal.raise_signal, signal.SIGTERM) is None


def test_a_spawned_child_does_not_keep_a_port():
    with socket.create_server(("127.0.0.1", 0)) as listener, closing(SpawnedChild()) as child:
        address = listener.getsockname()
        listener.close()
        assert call(child, abs, -1) == 1
        socket.create_server(address).close()


def test_a_fork_does_not_run_its_parents_handler_even_at_its_start():
    before = signal.signal(signal.SIGTERM, lambda *_: os._exit(9))
    try:
        process = fork(signal.pause)
    finally:
        signal.signal(signal.SIGTERM, before)
    process.terminate()
    process.join()
    assert process.exitcode == -signal.SIGTERM


@pytest.mark.parametrize(
    ("send", "number"), [(os.kill, signal.SIGKILL), (os.killpg, signal.SIGINT)]
)
def test_children_end_quietly_with_their_parent(send, number):
    with subprocess.Popen(
        [sys.executable, "-c", PARENT],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as parent:
        assert parent.stdout.readline() == b"started\n"
        send(parent.pid, number)
        # Every child holds these pipes too, so they end only when all have.
        assert parent.communicate(timeout=60) == (b"", b"")
