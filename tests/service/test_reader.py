import os
import signal
from contextlib import closing

import pytest

from hamsift.errors import UnavailableError
from hamsift.service.reader import Reader


def test_a_reader_killed_at_work_fails_that_call_alone():
    with closing(Reader()) as reader:
        first = reader.run(os.getpid)
        with pytest.raises(UnavailableError, match="try again"):
            reader.run(signal.raise_signal, signal.SIGKILL)
        assert reader.run(os.getpid) != first
