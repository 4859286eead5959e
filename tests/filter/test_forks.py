"""After a fork, parent and child both go on using a filter."""

import os
import signal
import threading
from contextlib import closing

import pytest

from hamsift import Filter
from hamsift.store import database, store_at
from tests.children import Child, in_child
from tests.examples import PROBES, SIX, chatter
from tests.serving import eventually

pytestmark = pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")


@pytest.mark.parametrize("opens_its_own", [True, False])
def test_a_childs_lessons_outlast_the_parents_close(location, opens_its_own):
    ready, go = os.pipe(), os.pipe()
    parent = Filter.open(location)
    parent.learn_many(SIX)

    def teach():
        f = Filter.open(location) if opens_its_own else parent
        f.learn("before the close", "ham")
        os.write(ready[1], b".")
        os.read(go[0], 1)
        for text, label in chatter(100):
            f.learn(text, label)
        os.kill(os.getpid(), signal.SIGKILL)

    child = Child(teach)
    os.read(ready[0], 1)
    parent.close()
    os.write(go[1], b".")
    assert child.status() == -signal.SIGKILL
    with Filter.open(location) as f:
        assert len(list(f.lessons())) == 107


def test_a_child_works_whatever_the_parents_threads_were_doing(location):
    done = threading.Event()

    def classify():
        while not done.is_set():
            f.score_many(["ünïcödé " * 100] * 200)

    def teach():
        for text, label in chatter(10_000, seed=3):
            if not done.is_set():
                f.learn(text, label)

    def use(number):
        f.scorer().classify("free money")
        f.learn(f"child {number}", "ham")
        return f.word_counts(f"child {number}")

    with Filter.open(location) as f:
        threads = [threading.Thread(target=work) for work in (classify, teach)]
        for thread in threads:
            thread.start()
        try:
            assert [in_child(lambda n=n: use(n)) for n in range(20)] == [(0, 1)] * 20
        finally:
            done.set()
            for thread in threads:
                thread.join()
        f.refresh()
        assert f.word_counts("child") == (0, 20)


def test_a_child_goes_on_following(location):
    with Filter.open(location) as f, Filter.open(location) as teacher:
        f.follow()

        def watch():
            eventually(lambda: f.status().spam_lessons == 3)
            names = [thread.name for thread in threading.enumerate()]
            f.close()
            return names.count("hamsift-upkeep")

        child = Child(watch)
        teacher.learn_many(SIX)
        assert child.result() == 2


@pytest.mark.parametrize("memory", [200_000, database.MEMORY_BYTES], ids=["spilled", "in memory"])
def test_a_filter_without_a_store_becomes_two(monkeypatch, memory):
    monkeypatch.setattr(database, "MEMORY_BYTES", memory)
    f, first = Filter(), chatter(3000)
    f.learn_many(first)

    def go_on(seed):
        more = chatter(3000, seed)
        f.learn_many(more)
        f.forget(first[seed][0])
        f.rebuild()
        expected = [pair for pair in first + more if pair != first[seed]]
        return [(lesson.message.text, lesson.label) for lesson in f.lessons()] == expected

    child = Child(lambda: go_on(1))
    assert go_on(2) and child.result()


def test_a_child_does_not_keep_the_parents_lock(tmp_path):
    go = os.pipe()
    with Filter.open(tmp_path) as f, closing(store_at(tmp_path)) as store:
        with store.locked(0):
            child = Child(lambda: os.read(go[0], 1) and f.score_many(PROBES))
        f.rebuild()
        os.write(go[1], b".")
        assert child.result() == f.score_many(PROBES)
