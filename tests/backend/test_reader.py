import os
import signal
from contextlib import closing

import pytest

from hamsift.backend.reader import LARGE_BYTES, Reader
from hamsift.errors import UnavailableError


def in_reader(reader, code):
    return reader.run(eval, b" " * LARGE_BYTES + code.encode(), {})


def test_only_large_mail_is_read_in_another_process():
    with closing(Reader()) as reader:
        assert reader.run(eval, b"__import__('os').getpid()", {}) == os.getpid()
        assert in_reader(reader, "__import__('os').getpid()") != os.getpid()


def test_a_reader_killed_at_work_fails_that_call_alone():
    with closing(Reader()) as reader:
        first = in_reader(reader, "__import__('os').getpid()")
        with pytest.raises(UnavailableError, match="try again"):
            in_reader(reader, f"__import__('signal').raise_signal({signal.SIGKILL:d})")
        assert in_reader(reader, "__import__('os').getpid()") != first
