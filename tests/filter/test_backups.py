"""A backup holds what it says, keeps nobody waiting, and is restored whole or not at all."""

import signal
import zipfile
from contextlib import closing
from unittest.mock import Mock

import pytest

from hamsift import Filter, StoreError
from hamsift.filter import Engine, Learn, backup
from hamsift.store.protocol import Move
from tests.children import killed_at_call
from tests.examples import PROBES, SIX, chatter
from tests.stores import damage_lesson, remove_lessons, remove_store

PAIRS = chatter(300)


@pytest.fixture
def f(location):
    with Engine.open(location, starter=False) as f:
        f.learn_many(PAIRS)
        f.checkpoint()
        yield f


@pytest.fixture
def path(tmp_path):
    (tmp_path / "backups").mkdir()
    return tmp_path / "backups" / "last.zip"


def restored(path):
    Filter.restore(path, path.with_name("copy"), overwrite=True)
    with Filter.open(path.with_name("copy")) as copy:
        return sorted((it.message.text, it.label) for it in copy.lessons()), copy.score_many(PROBES)


def test_a_store_that_has_lost_its_log_does_not_replace_the_last_backup(f, location, path):
    f.backup(path)
    good = path.read_bytes()
    remove_lessons(location, 1, 300)
    for work in lambda: f.backup(path), f.rebuild:
        with pytest.raises(StoreError, match="300 missing of 300"):
            work()
    assert (path.read_bytes(), list(path.parent.iterdir())) == (good, [path])


def test_a_backup_that_lacks_a_lesson_says_so_and_keeps_the_one_before(f, location, path, caplog):
    f.backup(path)
    damage_lesson(location, 7)
    remove_lessons(location, 9, 9)
    for _ in range(2):
        f.backup(path)
    assert "left out 1 damaged (number 7) and 1 missing of 300" in caplog.text
    assert restored(path)[0] == sorted(PAIRS[:6] + PAIRS[7:8] + PAIRS[9:])
    assert restored(path.with_name("last.zip.before-damage"))[0] == sorted(PAIRS)


@pytest.mark.parametrize("disturbance", ["none", "checkpoint", "import"])
def test_nobody_waits_for_a_backup_that_stands_still(f, location, path, monkeypatch, disturbance):
    among = backup.Losses.lessons_among

    def after_the_first_page(losses, entries):
        yield from among(losses, entries)
        monkeypatch.undo()
        with closing(Engine.open(location)) as other:
            for text, _ in PAIRS[2], PAIRS[250]:
                other.forget(text)
            other.learn(PAIRS[3][0], "ham" if PAIRS[3][1] == "spam" else "spam", id="now named")
            if disturbance == "checkpoint":
                other.checkpoint()
            if disturbance == "import":
                other.learn_many(sorted(chatter(400, seed=1), key=lambda pair: pair[1]))
            other._upkeep.close(hurry=True)

    monkeypatch.setattr(backup.Losses, "lessons_among", after_the_first_page)
    saved = f.backup(path)
    f.refresh() if disturbance == "none" else f.rebuild()
    lessons = sorted((it.message.text, it.label) for it in f.lessons())
    assert restored(path) == (lessons, f.score_many(PROBES))
    assert saved.spam_lessons + saved.ham_lessons == len(lessons)


def test_a_backup_of_a_store_that_began_anew_keeps_the_one_before(f, path):
    for kept in "before-damage", "before-damage-2":
        f.backup(path)
        Filter().backup(path)
        assert restored(path.with_name(f"last.zip.{kept}"))[0] == sorted(PAIRS)


def test_a_killed_backup_leaves_no_part_of_itself(f, path):
    f.backup(path)
    step = 0
    while killed_at_call(step := step + 1, lambda: f.backup(path)) == -signal.SIGKILL:
        assert all(zipfile.ZipFile(left).testzip() is None for left in path.parent.iterdir())
    assert (step > 5, list(path.parent.iterdir())) == (True, [path])


def test_a_killed_restore_leaves_the_whole_store_or_none(location, path, monkeypatch):
    monkeypatch.setattr("hamsift.store.redis_drafts.LEASE_SECONDS", 0.2)
    source = Filter()
    source.learn_many(SIX)
    source.backup(path)
    step = 0
    while killed_at_call(step := step + 1, lambda: Filter.restore(path, location)):
        try:
            f = Filter.open(location, create=False)
        except StoreError:
            Filter.restore(path, location)
            f = Filter.open(location, create=False)
        with f:
            assert f.score_many(PROBES) == source.score_many(PROBES)
        remove_store(location)
    assert step > 5


def test_no_empty_store_is_made_over_an_interrupted_restore(path, tmp_path, monkeypatch):
    Filter().backup(path)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("hamsift.store.sqlite.SqliteStore._swap", Mock(side_effect=KeyboardInterrupt))
        Filter.restore(path, tmp_path / "store")
    with pytest.raises(StoreError, match="run it again"):
        Filter.open(tmp_path / "store")


def test_kafka_positions_go_to_a_new_store_and_stay_in_an_old_one(f, location, path, tmp_path):
    f.teach([Learn.of("one", "spam")], {"p": Move(None, "1")})
    f.backup(path)
    f.teach([Learn.of("two", "spam")], {"p": Move("1", "2")})
    Filter.restore(path, location, overwrite=True)
    assert f.positions() == {"p": "2"}
    remove_store(location)
    Filter.restore(path, location)
    assert f.positions() == {"p": "1"}
