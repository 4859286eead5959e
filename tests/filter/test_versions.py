"""Processes of two versions share a store during an upgrade."""

from contextlib import closing, contextmanager

import pytest
from msgspec import msgpack
from xxhash import xxh3_64_intdigest

from hamsift import Filter, StoreError
from hamsift.filter import Engine
from hamsift.filter.checking import check
from hamsift.model import checkpoint
from hamsift.store import records, store_at
from hamsift.store.entries import SettingsChange
from hamsift.store.protocol import Edit
from tests.examples import PROBES, chatter
from tests.stores import run_sql

FEATURES, LEARNING = checkpoint.VERSIONS


@pytest.fixture(params=[(FEATURES + 1, LEARNING), (FEATURES, LEARNING + 1)])
def newer(request):
    @contextmanager
    def as_the_newer_version():
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(checkpoint, "VERSIONS", request.param)
            yield

    return as_the_newer_version


def test_the_newer_rebuilds_once_and_the_older_leaves_that_alone(location, newer):
    with Engine.open(location) as old, closing(store_at(location)) as store:
        old.learn_many(chatter(300))
        old.checkpoint()
        with newer():
            Filter.open(location).close()
            made = store.state().checkpoint
            assert made.versions == checkpoint.VERSIONS
        old.learn_many(sorted(chatter(400, seed=1), key=lambda pair: pair[1]))
        old.checkpoint()
        with Filter.open(location) as started_late:
            assert started_late.word_counts("prize") == old.word_counts("prize")
        with pytest.raises(StoreError, match="upgrade"):
            old.rebuild()
        assert store.state().checkpoint == made
        with newer(), Filter.open(location) as new:
            assert new.score_many(PROBES) == old.score_many(PROBES)
            assert store.state().checkpoint.build == made.build


def test_an_export_opens_in_a_newer_version_but_not_in_an_older(tmp_path, newer):
    f = Filter()
    f.learn_many(chatter(300))
    f.export(tmp_path / "old")
    scores = Filter.open(tmp_path / "old").score_many(PROBES)
    with newer():
        assert Filter.open(tmp_path / "old").score_many(PROBES) == scores
        Filter().export(tmp_path / "new")
    with pytest.raises(StoreError, match="upgrade"):
        Filter.open(tmp_path / "new")


def test_an_entry_of_an_unknown_type_is_not_repaired_away(tmp_path):
    with Filter.open(tmp_path) as f:
        f.learn("one", "spam")
    body = msgpack.encode({"type": "something new"})
    record = records.HEAD.pack(records.MAGIC, len(body), xxh3_64_intdigest(body)) + body
    run_sql(tmp_path, "UPDATE texts SET record = ?", record)
    with pytest.raises(StoreError, match="newer hamsift"):
        check(tmp_path, repair=True)
    assert run_sql(tmp_path, "SELECT record FROM texts") == [(record,)]


def test_a_kind_of_a_newer_version_is_not_taken_for_damage(location):
    with Filter.open(location) as running, closing(store_at(location)) as store:
        store.commit(Edit(store.state(), appended=[SettingsChange({"model": "new kind"})]))
        for work in running.refresh, lambda: check(location, repair=True):
            with pytest.raises(StoreError, match="newer hamsift"):
                work()
        assert store.state().settings["model"] == "new kind"
