"""Root looks after a store that belongs to a service's own user."""

import os

import pytest

from hamsift import Filter, StoreError
from tests.children import NOBODY, as_nobody, in_child
from tests.cli.running import output
from tests.examples import PROBES, chatter
from tests.stores import overwrite

pytestmark = pytest.mark.skipif(os.geteuid() != 0, reason="needs root")


@pytest.fixture
def store(shared_folder):
    (shared_folder / "store").mkdir()
    os.chown(shared_folder / "store", NOBODY, NOBODY)
    with Filter.open(shared_folder / "store") as f:
        f.learn_many(chatter(300))
    return shared_folder / "store"


def learn_as_the_service(store):
    def learn():
        with as_nobody(), Filter.open(store) as f:
            f.learn("one more", "spam")
            return f.score_many(PROBES)

    return in_child(learn)


def test_whatever_root_writes_belongs_to_the_stores_owner(store, shared_folder):
    for part in "cur", "new", ".Junk/cur", ".Junk/new":
        (shared_folder / "Maildir" / part).mkdir(parents=True)
    for command in (
        ["rebuild"],
        ["backup", shared_folder / "backup"],
        ["restore", shared_folder / "backup", "--overwrite"],
        ["sync", shared_folder / "Maildir"],
        ["check", "--repair"],
    ):
        if command[0] == "check":
            overwrite(store / "lessons.sqlite", 0, bytes(16))
        output(*command, "--store", store)
        assert {(path.stat().st_uid, path.stat().st_gid) for path in store.rglob("*")} == {
            (NOBODY, NOBODY)
        }
    assert learn_as_the_service(store)


def test_a_checkpoint_that_the_service_cannot_read_is_made_again(store):
    [checkpoint] = store.glob("model-*")
    os.chown(checkpoint, 0, 0)
    scores = learn_as_the_service(store)
    with Filter.open(store) as f:
        assert f.score_many(PROBES) == scores
    assert not checkpoint.exists()


@pytest.mark.parametrize("name", ["lessons.sqlite", "."])
def test_a_permission_error_names_the_file(store, name):
    os.chown(store / name, 0, 0)

    def complaint():
        with as_nobody(), pytest.raises(StoreError) as refusal:
            Filter.open(store)
        return str(refusal.value)

    assert str(store / "lessons.sqlite") in in_child(complaint)
