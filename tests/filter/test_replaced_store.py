"""A store that is removed, emptied or restored under running processes."""

import pytest

from hamsift import Filter, StoreError, UnavailableError
from tests.examples import PROBES, SIX, chatter
from tests.serving import serving
from tests.stores import redis_of, remove_store


@pytest.fixture
def backup(location, tmp_path):
    with Filter.open(location) as f:
        f.learn_many(SIX)
        f.backup(tmp_path / "backup")
    return tmp_path / "backup"


def test_a_server_teaches_the_store_that_was_restored_in_its_place(location, backup):
    with serving(location, "--workers", 2) as server:

        def teach(text, label):
            return server.client.post("/v1/feedback", json={"text": text, "label": label})

        assert teach("gone with the old store", "ham").status_code == 200
        remove_store(location)
        assert teach("while there is no store", "ham").status_code == 503
        assert server.client.post("/v1/classify", json={"text": "free"}).status_code == 200
        Filter.restore(backup, location)
        assert {teach(*pair).status_code for pair in chatter(250)} == {200}
        server.kill()
    with Filter.open(location) as f:
        assert [(it.message.text, it.label) for it in f.lessons()] == SIX + chatter(250)


def test_closing_the_old_store_takes_nothing_from_the_new(location, backup):
    old = Filter.open(location)
    old.learn("old", "ham")
    remove_store(location)
    Filter.restore(backup, location)
    with Filter.open(location) as new:
        new.learn("new", "ham")
        old.close()
        new.learn("newer", "ham")
        with Filter.open(location) as other:
            assert len(list(other.lessons())) == 8


def test_an_empty_store_in_its_place_is_not_adopted(location, backup, caplog):
    with Filter.open(location) as running:
        scores = running.score_many(PROBES)
        remove_store(location)
        Filter.open(location).close()
        for work in running.refresh, running.rebuild, lambda: running.learn("more", "spam"):
            with pytest.raises(UnavailableError, match="began empty"):
                work()
        running._upkeep._refresh_at = 0
        assert running.score_many(PROBES) == scores
        assert "began empty" in caplog.text
        Filter.restore(backup, location)
        running.learn("more", "spam")
        assert running.status().spam_lessons == 4


@pytest.mark.parametrize("location", ["redis"], indirect=True)
def test_no_empty_store_is_made_in_redis_while_a_process_misses_the_old_one(location, backup):
    with Filter.open(location) as running:
        remove_store(location)
        with pytest.raises(UnavailableError, match="vanished"):
            running.refresh()
        with pytest.raises(UnavailableError, match="restore a backup"):
            Filter.open(location)
    client, prefix = redis_of(location)
    assert 0 < client.ttl(f"{prefix}:missed") <= 10
    with pytest.raises(StoreError, match="does not exist"):
        Filter.open(location, create=False)
