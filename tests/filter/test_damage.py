"""Work goes on past damage and says what it left out; `check` finds it, and repairs it."""

import os
import resource
import signal
from pathlib import Path

import pytest

from hamsift import Filter, StoreError
from hamsift.filter import Engine
from hamsift.filter.checking import check
from tests import stores
from tests.children import in_child, killed_at_call
from tests.examples import PROBES, chatter

PAIRS = chatter(600)
folder_only = pytest.mark.parametrize("location", ["folder"], indirect=True)
redis_only = pytest.mark.parametrize("location", ["redis"], indirect=True)


@pytest.fixture
def taught(location):
    with Filter.open(location, starter=False, threshold=0.9) as f:
        f.learn_many(PAIRS)
    return location


def pairs_in(location):
    with Filter.open(location, create=False) as f:
        pairs = [(lesson.message.text, lesson.label) for lesson in f.lessons()]
        assert f.settings.threshold == 0.9
        assert f.score_many(PROBES) == scores_of(pairs)
        return pairs


def scores_of(pairs):
    fresh = Filter(starter=False, threshold=0.9)
    fresh.learn_many(pairs)
    return fresh.score_many(PROBES)


def repaired(location, complaint):
    assert complaint in "; ".join(check(location).damage)
    findings = check(location, repair=True)
    assert check(location).damage == []
    pairs = pairs_in(location)
    assert findings.lessons == len(pairs)
    return pairs


def test_a_sound_store_has_no_damage_even_with_changes_after_its_checkpoint(taught):
    with Filter.open(taught) as f:
        f.forget(PAIRS[0][0])
        f.learn_many([PAIRS[1]] * 3)
        f.learn("named", "ham", id="a", user="ann")
        f.set_threshold(0.8)
        findings = check(taught, repair=True)
    assert (findings.lessons, findings.damage, findings.repairs) == (602, [], [])


@pytest.mark.parametrize("work", [Filter.rebuild, Filter.top, lambda f: list(f.lessons())])
def test_work_goes_on_past_a_damaged_record(taught, work, caplog):
    stores.damage_lesson(taught, 1)
    with Filter.open(taught) as f:
        work(f)
    assert "left out 1 damaged (number 1)" in caplog.text


def test_a_damaged_lesson_can_be_forgotten_or_taught_again(taught):
    for number in 1, 2:
        stores.damage_lesson(taught, number)
    with Filter.open(taught) as f:
        assert f.forget(PAIRS[0][0])
        f.learn(*PAIRS[1])
    assert pairs_in(taught) == [*PAIRS[2:], PAIRS[1]]
    assert check(taught).damage == []


def test_a_damaged_record_after_the_checkpoint_does_not_stop_the_store_opening(taught):
    with Filter.open(taught) as f:
        f.learn_many([("one more", "spam"), ("and another", "ham")])
    stores.damage_lesson(taught, 601)
    assert pairs_in(taught) == [*PAIRS, ("and another", "ham")]


@pytest.mark.parametrize(
    ("harm", "complaint", "left"),
    [
        (lambda at: stores.damage_lesson(at, 1), "1 damaged (number 1)", PAIRS[1:]),
        (lambda at: stores.remove_lessons(at, 1, 500), "500 missing of 600", PAIRS[500:]),
        (stores.remove_index, "the index lacks 600 names", PAIRS),
        (stores.damage_checkpoint, "the checkpoint is damaged", PAIRS),
    ],
    ids=["record", "lessons", "index", "checkpoint"],
)
def test_repair_keeps_all_the_rest_while_the_store_is_in_use(taught, harm, complaint, left):
    with Filter.open(taught) as running:
        harm(taught)
        assert repaired(taught, complaint) == left
        assert running.forget(left[0][0])
        assert running.status().spam_lessons + running.status().ham_lessons == len(left) - 1


@folder_only
@pytest.mark.parametrize("harm", ["header", "page", "cut"])
def test_repair_saves_every_record_that_is_still_in_a_damaged_file(taught, harm):
    with Filter.open(taught) as f:
        f.forget(PAIRS[0][0])
    log = Path(taught, "lessons.sqlite")
    page = log.read_bytes().index(PAIRS[300][0].encode()) // 16384 * 16384
    if harm == "cut":
        os.truncate(log, page)
    else:
        stores.overwrite(log, 0 if harm == "header" else page, bytes(2000))
    data = log.read_bytes()
    still_there = [pair for pair in PAIRS if pair[0].encode() in data]
    saved = repaired(taught, "")
    assert set(saved) <= set(still_there) and len(saved) >= len(still_there) - 1 > 200
    assert [kept.name for kept in Path(taught).glob("damaged-*/*.sqlite")] == [log.name]


@folder_only
def test_work_goes_on_past_a_damaged_page(taught, tmp_path, caplog):
    log = Path(taught, "lessons.sqlite")
    stores.overwrite(log, log.read_bytes().index(PAIRS[300][0].encode()) // 16384 * 16384, bytes(9))
    with Filter.open(taught) as f:
        f.backup(tmp_path / "backup")
    Filter.restore(tmp_path / "backup", tmp_path / "copy")
    assert 500 < len(pairs_in(tmp_path / "copy")) < 600
    assert "left out" in caplog.text


@folder_only
def test_a_killed_repair_is_finished_by_the_next(taught):
    log = Path(taught, "lessons.sqlite")
    for step in range(1, 130, 4):
        stores.overwrite(log, 0, bytes(16))
        killed_at_call(step, lambda: check(taught, repair=True))
        check(taught, repair=True)
        assert pairs_in(taught) == PAIRS


@redis_only
@pytest.mark.parametrize(("key", "value"), [("state", None), ("state", "x"), ("names", "x")])
def test_repair_mends_a_key_that_is_gone_or_holds_something_else(taught, key, value):
    client, prefix = stores.redis_of(taught)
    client.set(f"{prefix}:{key}", value) if value else client.delete(f"{prefix}:{key}")
    assert repaired(taught, key) == PAIRS


@folder_only
@pytest.mark.parametrize("saved_as", ["checkpoint", "backup", "export"])
def test_a_checkpoint_that_is_damaged_while_in_use_is_not_saved_again(taught, tmp_path, saved_as):
    with Engine.open(taught) as f:
        f.learn("one more", "spam")
        stores.damage_checkpoint(taught)
        if saved_as == "export":
            f.export(tmp_path / "export")
            with Filter.open(tmp_path / "export") as small:
                assert small.status().features == f.status().features
        f.backup(tmp_path / "backup") if saved_as == "backup" else f.checkpoint()
    if saved_as == "backup":
        Filter.restore(tmp_path / "backup", taught, overwrite=True)
    assert pairs_in(taught) == [*PAIRS, ("one more", "spam")]


@folder_only
@pytest.mark.parametrize("after_a_crash", [False, True])
def test_a_full_disk_stops_neither_classifying_nor_a_backup(taught, tmp_path, after_a_crash):
    def crash():
        f = Filter.open(taught)
        f.learn("one more", "spam")
        os._exit(0)

    def on_a_full_disk():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        limits = resource.getrlimit(resource.RLIMIT_FSIZE)
        resource.setrlimit(resource.RLIMIT_FSIZE, (0, limits[1]))
        with Filter.open(taught) as f:
            scores = f.score_many(PROBES)
            with pytest.raises(StoreError):
                f.learn("refused", "ham")
            assert f.lesson(PAIRS[0][0])
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)  # The backup's own disk has room.
            f.backup(tmp_path / "backup")
            f.learn("room again", "ham")
        return scores

    if after_a_crash:
        killed_at_call(0, crash)
    pairs = PAIRS + [("one more", "spam")] * after_a_crash
    assert in_child(on_a_full_disk) == scores_of(pairs)
    Filter.restore(tmp_path / "backup", tmp_path / "copy")
    assert pairs_in(tmp_path / "copy") == pairs
    assert pairs_in(taught) == [*pairs, ("room again", "ham")]


@pytest.mark.parametrize("mended_by", ["forget", "repair"])
def test_the_later_copies_of_a_damaged_lesson_are_not_left_behind(taught, mended_by):
    with Filter.open(taught) as f:
        f.learn_many([("three times", "spam")] * 3)
        f.rebuild()
        stores.damage_lesson(taught, 601)
        if mended_by == "repair":
            assert repaired(taught, "1 damaged") == PAIRS + [("three times", "spam")] * 2
        assert f.forget("three times")
    assert pairs_in(taught) == PAIRS


def test_repair_keeps_the_later_label_of_a_lesson_that_was_taught_twice(taught):
    stores.remove_index(taught)
    text, label = PAIRS[0][0], "ham" if PAIRS[0][1] == "spam" else "spam"
    with Filter.open(taught) as f:
        f.learn(text, label)
    check(taught, repair=True)
    assert pairs_in(taught) == [*PAIRS[1:], (text, label)]


def test_repair_leaves_the_model_alone_when_there_is_no_lesson_to_save(taught):
    stores.remove_lessons(taught, 1, 600)
    with pytest.raises(StoreError, match="no lesson left"):
        check(taught, repair=True)
    with Filter.open(taught) as f:
        assert f.score_many(PROBES) == scores_of(PAIRS)


def test_a_state_that_is_behind_its_log_is_found_and_mended(taught):
    if "://" in taught:
        client, prefix = stores.redis_of(taught)
        client.hset(f"{prefix}:state", "head", 500)
    else:
        [(state,)] = stores.run_sql(taught, "SELECT value FROM properties WHERE name = 'state'")
        wrong = state.replace(b'"head":600', b'"head":500')
        stores.run_sql(taught, "UPDATE properties SET value = ? WHERE name = 'state'", wrong)
    assert repaired(taught, "its state") == PAIRS


@folder_only
def test_repair_saves_lessons_that_span_several_pages(taught):
    long = [(f"long{size} " * size, "ham") for size in (1800, 2000, 3500, 20_000)]
    with Filter.open(taught) as f:
        for pair in long:
            f.learn(*pair)
    stores.overwrite(Path(taught, "lessons.sqlite"), 0, bytes(200))
    assert repaired(taught, "") == PAIRS + long


@folder_only
def test_lessons_in_a_damaged_write_ahead_log_are_found_and_saved(taught):
    more = chatter(20, seed=1)

    def crash():
        f = Filter.open(taught)
        for pair in more:
            f.learn(*pair)
        os._exit(0)

    killed_at_call(0, crash)
    stores.overwrite(Path(taught, "lessons.sqlite-wal"), 32 + 16, bytes(8))
    assert repaired(taught, "lessons.sqlite-wal") == PAIRS + more


@folder_only
def test_a_repair_that_fails_leaves_the_store_as_it_was(taught, monkeypatch):
    log = Path(taught, "lessons.sqlite")
    stores.overwrite(log, log.read_bytes().index(PAIRS[300][0].encode()) // 16384 * 16384, bytes(9))
    before = {path: path.read_bytes() for path in Path(taught).iterdir()}
    monkeypatch.setattr("hamsift.store.sqlite._insert", lambda *_: os.write(-1, b""))
    with pytest.raises(StoreError):
        check(taught, repair=True)
    assert {
        path: path.read_bytes() for path in Path(taught).iterdir() if path.stat().st_size
    } == before


@folder_only
@pytest.mark.parametrize("harm", ["overwritten", "cut"])
def test_a_filter_stops_using_a_checkpoint_that_is_damaged_under_it(taught, harm):
    def use():
        with Filter.open(taught) as f:
            [path] = Path(taught).glob("model-*")
            os.truncate(path, 100) if harm == "cut" else stores.damage_checkpoint(taught)
            f.refresh()
            return f.score_many(PROBES)

    assert in_child(use) == scores_of(PAIRS)
