import resource
import tempfile
from contextlib import contextmanager

import pytest

from hamsift.errors import HamsiftError
from hamsift.plumbing.spool import Spool, pack

ITEMS = [(number, "é" * number) for number in range(100)]


@pytest.fixture
def on_disk(monkeypatch, tmp_path):
    monkeypatch.setattr("hamsift.plumbing.spool.MEMORY_BYTES", 500)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))


@pytest.fixture(params=["in memory", "on disk"])
def spool(request):
    if request.param == "on disk":
        request.getfixturevalue("on_disk")
    with Spool(tuple[int, str]) as spool:
        yield spool


@contextmanager
def no_room_past(size):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


def test_items_come_back_in_order_as_often_as_asked(spool):
    assert list(spool) == []
    for item in ITEMS:
        spool.add(item)
    assert list(zip(spool, spool, strict=True)) == [(item, item) for item in ITEMS]


def test_reading_between_additions_overwrites_nothing(spool):
    positions = []
    for item in ITEMS:
        positions.append(spool.add_packed(pack(item)))
        assert spool.get(positions[0]) == ITEMS[0]
    assert [spool.get(position) for position in reversed(positions)] == ITEMS[::-1]


def test_the_file_has_no_name(on_disk, tmp_path):
    with Spool(bytes) as spool:
        spool.add(bytes(1000))
        assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("room", [100, 2000])
def test_a_full_folder_is_named_with_the_way_out(on_disk, tmp_path, room):
    refused = pytest.raises(HamsiftError, match=f"in {tmp_path}: .*set TMPDIR")
    with refused, no_room_past(room), Spool(bytes) as spool:
        for _ in range(10):
            spool.add(bytes(300))
