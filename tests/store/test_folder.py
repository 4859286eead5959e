import fcntl
import os
import random
import resource
import signal
import sqlite3
import subprocess
import sys
import threading
import time
from contextlib import closing
from functools import partial

import pytest

from hamsift import Filter, InputError, StoreError, UnavailableError
from hamsift.features.extract import Extractor
from hamsift.filter import Engine
from hamsift.filter.upkeep import REFRESH_SECONDS
from hamsift.message import Message
from hamsift.store import store_at
from tests.examples import PROBES, SIX, chatter
from tests.stores import run_sql

TEACHER = """
import itertools, sys
from hamsift.filter import Engine
with Engine.open(sys.argv[1]) as f:
    for number in itertools.count():
        id = f"{sys.argv[2]}-{number}"
        f.learn(f"lesson {id} " * 50, ["spam", "ham"][number % 2], id=id)
        print(id, flush=True)
        if number % 9 == 8:
            f.checkpoint()
"""


@pytest.fixture
def store(tmp_path):
    with Filter.open(tmp_path / "store", starter=False) as f:
        f.learn_many(chatter(300))
    return tmp_path / "store"


def scores(store):
    with Filter.open(store, create=False) as f:
        return f.score_many(PROBES)


def test_only_the_owner_can_read_a_store_or_a_backup(store, tmp_path):
    with Filter.open(store) as f:
        f.learn("more", "ham")
        f.backup(tmp_path / "backup")
        for path in store, tmp_path / "backup", *store.iterdir():
            assert path.stat().st_mode & 0o077 == 0


def test_forgotten_text_is_in_no_file_even_while_the_store_is_in_use(tmp_path):
    chance = random.Random(0)
    texts = [f"secret{n}x " * chance.choice([1, 9, 200, 9000]) for n in range(400)]
    with Filter.open(tmp_path) as f, Filter.open(tmp_path) as other:
        other.follow()
        f.learn_many((text, chance.choice(["spam", "ham"])) for text in texts)
        for text in chance.sample(texts, 100):
            f.learn(text, "ham")
        for text in texts[::2]:
            f.forget(text)
        # Read by another process: closing a file here would drop SQLite's locks on it.
        files = subprocess.run(["cat", *tmp_path.iterdir()], capture_output=True).stdout
    assert [n for n in range(400) if f"secret{n}x".encode() in files] == list(range(1, 400, 2))


def test_killed_teachers_lose_nothing_acknowledged(tmp_path):
    acknowledged = set()
    for attempt in range(4):
        teachers = [
            subprocess.Popen(
                [sys.executable, "-c", TEACHER, tmp_path / "store", f"{name}{attempt}"],
                stdout=subprocess.PIPE,
                text=True,
            )
            for name in "ab"
        ]
        for teacher in teachers:
            acknowledged.update(teacher.stdout.readline().strip() for _ in range(9 + 6 * attempt))
        for teacher in teachers:
            teacher.kill()
            acknowledged.update(teacher.communicate()[0].split())
    with Filter.open(tmp_path / "store") as f:
        ids = [lesson.id for lesson in f.lessons()]
        assert acknowledged <= set(ids)
        assert sum(f.word_counts("lesson")) == len(ids) == len(set(ids))


@pytest.mark.parametrize("damage", ["missing", "empty", "cut", "header", "middle"])
def test_a_damaged_checkpoint_is_rebuilt(store, damage):
    expected = scores(store)
    [checkpoint] = store.glob("model-*")
    data = bytearray(checkpoint.read_bytes())
    data[30 if damage == "header" else len(data) // 2] ^= 1
    checkpoint.write_bytes(data[: {"empty": 0, "cut": 5000}.get(damage)])
    if damage == "missing":
        checkpoint.unlink()
    assert scores(store) == expected
    assert list(store.glob("model-*")) not in ([], [checkpoint])


def test_a_new_version_rebuilds_the_model_from_the_lessons(store, monkeypatch):
    with Filter.open(store) as f:
        f.forget(chatter(1)[0][0])
    monkeypatch.setattr("hamsift.model.checkpoint.VERSIONS", (999, 999))
    fresh = Filter(starter=False)
    fresh.learn_many(chatter(300)[1:])
    assert scores(store) == fresh.score_many(PROBES)


@pytest.mark.parametrize("content", [b"", b"not a database" * 100, None])
def test_a_damaged_log_is_an_error_and_never_an_empty_store(store, content):
    log = store / "lessons.sqlite"
    log.unlink() if content is None else log.write_bytes(content)
    with pytest.raises(StoreError, match="restore a backup"):
        Filter.open(store)


def test_a_store_from_a_newer_version_is_refused(store):
    with closing(sqlite3.connect(store / "lessons.sqlite")) as db:
        db.execute("PRAGMA user_version = 99")
    with pytest.raises(StoreError, match="newer"):
        Filter.open(store)


def test_a_full_disk_refuses_the_lesson_and_loses_nothing(store):
    expected = scores(store)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    handler = signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    with Filter.open(store) as f:
        resource.setrlimit(resource.RLIMIT_FSIZE, (40_000, limits[1]))
        try:
            for work in lambda: f.learn("long " * 50_000, "spam"), f.rebuild:
                with pytest.raises(StoreError, match="the store at"):
                    work()
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
            signal.signal(signal.SIGXFSZ, handler)
        assert f.score_many(PROBES) == scores(store) == expected
        assert f.learn("room again", "spam").previous_label is None
    assert not list(store.glob("*.tmp"))


def test_a_read_only_store_classifies_and_refuses_lessons(store):
    script = """
import os, sys
from hamsift import Filter, StoreError
Filter.open(sys.argv[1]).close()  # Imports all that it needs, while it still can.
if os.geteuid() == 0:  # Root may write anywhere.
    os.chroot(sys.argv[1]); os.chdir("/"); os.setuid(65534); sys.argv[1] = "/"
with Filter.open(sys.argv[1]) as f:
    print(f.score_many(sys.argv[2:]))
    try:
        f.learn("more", "spam")
    except StoreError as error:
        print(error)
"""
    expected = scores(store)
    for path in *store.iterdir(), store:
        path.chmod(0o555)
    done = subprocess.run(
        [sys.executable, "-c", script, store, *PROBES], capture_output=True, text=True
    )
    store.chmod(0o700)
    assert done.stdout.startswith(f"{expected}\n"), done.stderr
    assert "readonly" in done.stdout


@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")
def test_an_interrupt_in_the_middle_of_a_lesson_spoils_nothing(tmp_path):
    def interrupt(*_):
        raise KeyboardInterrupt

    pairs = chatter(3000)
    whole = Filter(starter=False)
    whole.learn_many(pairs)
    handler = signal.signal(signal.SIGVTALRM, interrupt)
    for milliseconds in range(1, 60, 4):
        with Engine.open(tmp_path / str(milliseconds), starter=False) as f:
            try:
                signal.setitimer(signal.ITIMER_VIRTUAL, milliseconds / 1000)
                f.learn_many(pairs)
                signal.setitimer(signal.ITIMER_VIRTUAL, 0)
            except KeyboardInterrupt:
                f.checkpoint()
                f.learn_many(pairs)
        assert scores(tmp_path / str(milliseconds)) == whole.score_many(PROBES)
    signal.signal(signal.SIGVTALRM, handler)


def test_a_damaged_backup_is_refused_before_the_store_is_touched(store, tmp_path):
    with Filter.open(store) as f:
        f.backup(tmp_path / "backup")
    whole = (tmp_path / "backup").read_bytes()
    for damaged in b"", whole[:-30], whole[:500] + os.urandom(8) + whole[508:]:
        (tmp_path / "backup").write_bytes(damaged)
        with pytest.raises(InputError, match="not a whole hamsift backup"):
            Filter.restore(tmp_path / "backup", tmp_path / "new")
    assert not (tmp_path / "new").exists()


def test_a_backup_never_replaces_another_kind_of_file(store):
    with Filter.open(store) as f:
        f.learn_many(SIX)
        [checkpoint] = store.glob("model-*")
        with pytest.raises(InputError, match="not a backup"):
            f.backup(checkpoint)


def test_nothing_of_the_wrong_type_reaches_the_files(store):
    with Filter.open(store) as f:
        f.rebuild(table_mb=256.0, starter=0)
        for work in (
            lambda: f.rebuild(table_mb=2.5),
            lambda: f.set_threshold("high"),
            lambda: f.learn(Message("text", subject=None), "spam"),
        ):
            with pytest.raises(InputError):
                work()
    with Filter.open(store) as f:
        assert (f.settings.table_mb, f.settings.starter) == (256, False)


def test_closing_leaves_no_hash_of_a_forgotten_word(store):
    with Engine.open(store) as f:
        f.learn("4821", "ham")
        key = Extractor(f.settings.scheme).key_of("4821").to_bytes(8, sys.byteorder)
        f.checkpoint()
    assert any(key in path.read_bytes() for path in store.iterdir())
    with Filter.open(store) as f:
        f.forget("4821")
    assert not any(key in path.read_bytes() for path in store.iterdir())


def test_a_reader_that_may_not_write_still_sees_later_lessons(store, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(os, "access", lambda *_: False)
        reader = Filter.open(store)
    with reader:
        with Filter.open(store) as teacher:
            teacher.learn("something new", "spam")
        reader.refresh()
        assert reader.word_counts("something") == (1, 0)


def test_classifying_goes_on_while_another_thread_waits_for_the_store(store):
    with Filter.open(store) as f, closing(sqlite3.connect(store / "lessons.sqlite")) as rival:
        rival.execute("BEGIN IMMEDIATE")
        waiting = threading.Thread(target=f.forget, args=[chatter(1)[0][0]])
        waiting.start()
        time.sleep(2 * REFRESH_SECONDS)
        assert f.classify("win cash prize bonus").verdict == "SPAM"
        assert waiting.is_alive()
        rival.rollback()
        waiting.join()


def test_an_outside_reader_holds_up_no_change_and_the_text_goes_once_it_has_left(store):
    script = "import sqlite3, sys; db = sqlite3.connect(sys.argv[1]); db.execute('BEGIN');"
    script += "print(db.execute('SELECT count(*) FROM texts').fetchall(), flush=True); input()"
    command = [sys.executable, "-c", script, store / "lessons.sqlite"]

    def is_in_a_file():
        return b"hidden" in subprocess.run(["cat", *store.iterdir()], capture_output=True).stdout

    with Filter.open(store) as f:
        f.learn("hidden words", "ham")
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as reader:
            reader.stdout.readline()
            for label in ["spam", "ham"] * 10:
                f.learn("hidden words", label)
            assert f.forget("hidden words")
            assert is_in_a_file()
            reader.communicate(b"\n")
        f.refresh()
        assert not is_in_a_file()


def test_nobody_waits_for_ever_for_a_rebuild_that_stands_still(store, monkeypatch):
    monkeypatch.setattr("hamsift.store.protocol.LOCK_SECONDS", 0.1)
    expected = scores(store)
    [checkpoint] = store.glob("model-*")
    checkpoint.unlink()
    with closing(store_at(store)) as stalled, stalled.locked(0), Filter.open(store) as f:
        assert f.score_many(PROBES) == expected
        f.learn("one more", "spam")
        with pytest.raises(UnavailableError, match="another process"):
            f.rebuild()


def test_a_store_is_made_where_sqlite_cannot_serialize(tmp_path, monkeypatch):
    class Plain(sqlite3.Connection):
        serialize = deserialize = None

    monkeypatch.setattr(sqlite3, "connect", partial(sqlite3.connect, factory=Plain))
    with Filter.open(tmp_path) as f:
        f.learn("one", "spam")
    assert run_sql(tmp_path, "PRAGMA journal_mode") == [("wal",)]


def test_writes_are_flushed_out_of_the_drives_cache_as_macos_needs(store, monkeypatch):
    flushes = []
    monkeypatch.setattr(fcntl, "F_FULLFSYNC", 51, raising=False)
    monkeypatch.setattr(fcntl, "fcntl", lambda _, command: flushes.append(command))
    with Filter.open(store) as f:
        f.rebuild()
        with f._store._database.transaction() as db:
            assert db.execute("PRAGMA fullfsync").fetchone() == (1,)
    assert flushes == [51, 51]  # The checkpoint, and its folder.
