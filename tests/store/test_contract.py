"""What every store must do, seen through the filters that share it."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from hamsift import Filter, StoreError
from hamsift.errors import UnavailableError
from hamsift.filter import Engine, Learn
from hamsift.filter.teaching import Teaching, Terms
from hamsift.store import Lesson, store_at
from hamsift.store.protocol import Move
from tests.examples import PROBES, SIX, chatter


def opened(location, **options):
    return Engine.open(location, starter=False, **options)


def counts(f):
    return f.status().spam_lessons, f.status().ham_lessons


def test_a_missing_store_is_not_made_by_reading(location):
    for _ in range(2):
        with pytest.raises(StoreError):
            Filter.open(location, create=False)


@pytest.mark.parametrize("lessons", [20, 400])
def test_reopening_gives_the_same_scores(location, lessons):
    with opened(location) as f:
        f.learn_many(chatter(lessons))
        scores = f.score_many(PROBES)
    with Filter.open(location) as f:
        assert f.score_many(PROBES) == scores
        assert sum(counts(f)) == lessons


def test_the_store_keeps_its_settings_and_refuses_others(location):
    Filter.open(location, model="bernoulli", tokenizer="whitespace", alpha=2.0).close()
    with Filter.open(location, threshold=0.7) as f:
        assert (f.settings.model, f.settings.alpha, f.settings.threshold) == ("bernoulli", 2.0, 0.7)
    with Filter.open(location) as f:
        assert f.settings.threshold == 0.5
    for option in {"model": "adaptive"}, {"tokenizer": "standard"}:
        with pytest.raises(StoreError, match="rebuild"):
            Filter.open(location, **option)


def test_every_follower_reaches_the_same_model_however_late(location):
    pairs = chatter(120)
    with opened(location) as teacher, opened(location) as eager, opened(location) as late:
        for number, (text, label) in enumerate(pairs):
            teacher.learn(text, label)
            if number % 7 == 6:
                teacher.forget(pairs[number - 3][0])
            if number % 11 == 10:
                teacher.learn(pairs[number - 5][0], "ham" if label == "spam" else "spam")
            if number == 60:
                teacher.checkpoint()
            eager.refresh()
        late.refresh()
        with opened(location) as new:
            for follower in eager, late, new:
                assert follower.score_many(PROBES) == teacher.score_many(PROBES)
                assert counts(follower) == counts(teacher)


def test_a_following_filter_hears_of_lessons_by_itself(location):
    with opened(location) as teacher, opened(location) as follower:
        follower.follow()
        teacher.learn_many(SIX)
        while counts(follower) != (3, 3):
            time.sleep(0.02)
        assert follower.score_many(PROBES) == teacher.score_many(PROBES)


def test_teachers_at_once_count_each_lesson_once(location):
    pairs = chatter(60)

    def teach(order):
        with opened(location) as f:
            for text, label in pairs[::order]:
                f.learn_many([(text, label)])

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(teach, [1, -1, 1, -1]))
    with opened(location) as f:
        assert sum(counts(f)) == 60
        assert sorted(lesson.message.text for lesson in f.lessons()) == sorted(dict(pairs))


def test_lessons_come_in_order_without_the_forgotten(location):
    pairs = chatter(450)
    with opened(location) as f:
        f.learn_many(pairs)
        f.forget(pairs.pop(7)[0])
        assert [(lesson.message.text, lesson.label) for lesson in f.lessons()] == pairs
        assert [lesson.message.text for lesson in f.lessons(newest_first=True)] == [
            text for text, _ in reversed(pairs)
        ]


def test_a_checkpoint_drops_what_is_left_of_a_forgotten_lesson(location):
    with opened(location) as f, closing(store_at(location)) as store:
        f.learn_many(SIX)
        f.forget(SIX[0][0])
        assert len(store.read(0, 100)[1]) == 7
        f.checkpoint()
        state, changes = store.read(0, 100)
        assert (state.head, state.checkpoint.number) == (7, 7)
        assert [type(change) for change in changes] == [Lesson] * 5


def test_a_lesson_is_found_by_its_id_and_by_its_message(location):
    with opened(location) as f:
        f.learn("one", "spam", id="a")
        f.learn("two", "ham", id="b")
        assert f.lesson("one").id == "a"
        assert f.forget("one")
        assert f.forget(id="b")
        assert not f.forget("two")
        assert counts(f) == (0, 0)


def test_repeated_rows_survive_reopening_and_go_together(location):
    with opened(location) as f:
        f.learn_many([("again", "spam")] * 3)
    with opened(location) as f:
        f.learn_many([("again", "spam")] * 4)
        assert counts(f) == (4, 0)
        f.forget("again")
        assert (counts(f), list(f.lessons())) == ((0, 0), [])


def test_followers_take_up_a_rebuild_and_a_new_threshold(location):
    with opened(location) as f, opened(location) as follower:
        f.learn_many(SIX)
        f.rebuild(model="multinomial", tokenizer="whitespace")
        f.set_threshold(0.6)
        follower.refresh()
        assert follower.classify("free money").spam_score == pytest.approx(0.9165, abs=1e-4)
        assert follower.settings.threshold == 0.6


def test_rebuild_and_backup_keep_up_with_a_busy_teacher(location, tmp_path):
    pairs, done = chatter(1500), threading.Event()

    def correct():
        with Filter.open(location) as teacher:
            for text, label in pairs:
                teacher.learn(text, "ham" if label == "spam" else "spam")
                if done.is_set():
                    return

    with opened(location, model="multinomial") as f, ThreadPoolExecutor() as pool:
        f.learn_many(pairs)
        correcting = pool.submit(correct)
        try:
            for _ in range(3):
                f.rebuild()
                f.backup(tmp_path / "backup")
        finally:
            done.set()
        correcting.result()
        f.refresh()
        Filter.restore(tmp_path / "backup", tmp_path / "copy")
        with Filter.open(tmp_path / "copy") as copy:
            for kept in f, copy:
                fresh = Filter(model="multinomial")
                fresh.learn_many((lesson.message, lesson.label) for lesson in kept.lessons())
                assert sum(counts(kept)) == 1500
                assert kept.score_many(PROBES) == fresh.score_many(PROBES)


def test_backup_and_restore_move_the_exact_model_both_ways(location, tmp_path):
    pairs = chatter(80)
    with opened(tmp_path / "first") as f:
        f.learn_many(pairs)
        f.forget(pairs[3][0])
        f.backup(tmp_path / "one")
        scores = f.score_many(PROBES)
    Filter.restore(tmp_path / "one", location)
    with Filter.open(location) as f:
        f.backup(tmp_path / "two")
        assert f.score_many(PROBES) == scores
        assert f.forget(pairs[4][0])
    Filter.restore(tmp_path / "two", tmp_path / "last")
    with Filter.open(tmp_path / "last") as f:
        assert (f.score_many(PROBES), sum(counts(f))) == (scores, 79)


def test_restore_overwrites_only_when_told_and_followers_notice(location, tmp_path):
    with opened(location) as f:
        f.learn_many(SIX)
        f.backup(tmp_path / "backup")
        f.learn_many(chatter(10))
        with pytest.raises(StoreError, match="overwrite"):
            Filter.restore(tmp_path / "backup", location)
        f.refresh()
        assert sum(counts(f)) == 16
        Filter.restore(tmp_path / "backup", location, overwrite=True)
        f.refresh()
        assert counts(f) == (3, 3)


def test_the_token_is_made_once(location):
    with opened(location) as one, opened(location) as other:
        assert one.token() == other.token()
        assert len(one.token()) >= 32


def test_positions_move_with_their_lessons_or_not_at_all(location):
    with opened(location) as f:
        f.teach([Learn.of("first", "spam")], {"p": Move(None, "5")})
        for late in Move(None, "9"), Move("4", "9"):
            with pytest.raises(UnavailableError, match="taken over"):
                f.teach([Learn.of("late", "spam")], {"p": late})
        f.teach([], {"p": Move("5", "6")})
        assert f.positions() == {"p": "6"}
        assert [lesson.message.text for lesson in f.lessons()] == ["first"]


@pytest.mark.parametrize(
    ("meanwhile", "holds"),
    [
        (lambda f: f.learn("another", "ham"), True),
        (lambda f: f.rebuild(), True),
        (lambda f: f.learn("mine", "ham"), False),
        (lambda f: f.rebuild(per_user=True), False),
    ],
)
def test_an_edit_holds_only_while_what_it_saw_is_unchanged(location, meanwhile, holds):
    with opened(location) as f, closing(store_at(location)) as store:
        terms = Terms(f.settings, "library")
        edit = Teaching(store, terms, [Learn.of("mine", "spam")]).edit
        meanwhile(f)
        assert bool(store.commit(edit)) == holds
        assert ("spam" in [lesson.label for lesson in f.lessons()]) == holds
