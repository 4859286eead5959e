"""How a store of format 1 becomes one of format 2, whatever gets in the way."""

import os
import shutil
import signal
import sqlite3
from contextlib import closing

import pytest
import redis

from hamsift import Filter, StoreError
from hamsift.filter import Engine
from hamsift.filter.checking import check
from tests.children import as_nobody, in_child, killed_at_call
from tests.cluster.services import need, new_redis_location, private_services
from tests.formats.released import FORMAT_1, LESSONS, MAIL, lessons_of, load_into_redis
from tests.stores import overwrite, redis_of, remove_lessons, remove_store


def put_format_1(location):
    if "://" in location:
        load_into_redis(FORMAT_1, location)
    else:
        shutil.copytree(FORMAT_1 / "store", location)


def test_it_survives_kill_9_at_any_step(location, monkeypatch):
    monkeypatch.setattr("hamsift.store.redis_drafts.LEASE_SECONDS", 0.05)
    kills = 0
    while True:
        put_format_1(location)
        status = killed_at_call(kills + 1, lambda: Filter.open(location, create=False))
        with Filter.open(location, create=False) as f:
            assert lessons_of(f) == LESSONS
            assert f.word_counts("prize") == (2, 0)
            assert f.forget(f.lesson(MAIL).message)
        assert check(location).damage == []
        remove_store(location)
        if status != -signal.SIGKILL:
            break
        kills += 1
    assert (kills > 10, status) == (True, 0)


def test_the_old_version_can_no_longer_write_to_a_folder(tmp_path):
    put_format_1(str(tmp_path / "store"))
    with closing(sqlite3.connect(tmp_path / "store" / "lessons.sqlite")) as running:
        running.execute("SELECT value FROM facts").fetchall()
        Filter.open(tmp_path / "store").close()
        with pytest.raises(sqlite3.OperationalError, match="no such table"):
            running.execute("SELECT value FROM facts")
        assert running.execute("PRAGMA user_version").fetchone() == (2,)


def test_redis_gets_the_new_format_and_keeps_its_token_and_offsets():
    with new_redis_location() as url:
        put_format_1(url)
        with Engine.open(url) as f:
            assert (f.token(), f.positions()) == ("0" * 48, {"AAAAAAAAAAAAAAAAAAAAAQ:3": "17"})
        client, prefix = redis_of(url)
        assert client.hget(f"{prefix}:state", "format") == b"2"


def test_a_read_only_folder_classifies_and_is_left_as_it_is(shared_folder):
    store = shared_folder / "store"
    put_format_1(str(store))
    before = {path: path.read_bytes() for path in store.iterdir()}
    for path in *store.iterdir(), store:
        path.chmod(0o555)

    def read():
        with as_nobody(), Filter.open(store, create=False) as f:
            with pytest.raises(StoreError, match=r"lessons\.sqlite"):
                f.learn("more", "spam")
            return lessons_of(f), f.score_many(["a prize", "at noon"])

    lessons, scores = in_child(read)
    assert {path: path.read_bytes() for path in store.iterdir()} == before
    for path in *store.iterdir(), store:
        path.chmod(0o700)
    with Filter.open(store) as f:
        assert (lessons, scores) == (LESSONS, f.score_many(["a prize", "at noon"]))


def test_a_full_redis_classifies_and_is_migrated_once_there_is_room():
    need("redis-server")
    with private_services() as services:
        url = services.start("redis")
        put_format_1(url)
        client = redis.from_url(url)
        client.config_set("maxmemory", 1)
        with Filter.open(url, create=False) as f:
            assert (lessons_of(f), f.word_counts("prize")) == (LESSONS, (2, 0))
            assert client.hget("hamsift:state", "format") == b"1"
            client.config_set("maxmemory", 0)
            assert f.forget(next(it.message for it in f.lessons() if it.message.subject))
        assert check(url).damage == []


def test_a_log_that_was_lost_before_is_not_taken_for_an_empty_store():
    with new_redis_location() as url:
        put_format_1(url)
        remove_lessons(url, 0, 100)
        with pytest.raises(StoreError, match="6 missing"):
            Filter.open(url)


@pytest.mark.skipif(os.geteuid() != 0, reason="needs root")
def test_root_leaves_the_migrated_files_to_the_stores_owner(tmp_path):
    store = tmp_path / "store"
    put_format_1(str(store))
    for path in *store.iterdir(), store:
        os.chown(path, 65534, 65534)
    with Filter.open(store):
        assert {path.stat().st_uid for path in store.iterdir()} == {65534}


def test_repair_saves_the_records_of_format_1_too(tmp_path):
    put_format_1(str(tmp_path / "store"))
    Filter.open(tmp_path / "store").close()
    overwrite(tmp_path / "store" / "lessons.sqlite", 0, bytes(200))
    check(tmp_path / "store", repair=True)
    with Filter.open(tmp_path / "store") as f:
        assert lessons_of(f) == LESSONS
