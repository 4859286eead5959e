"""What the Redis store does beyond the contract."""

import json
import os
import signal
import time
import traceback
from contextlib import closing, suppress

import pytest
import redis

from hamsift import Filter, StoreError
from hamsift.cli.main import main
from hamsift.errors import UnavailableError
from hamsift.filter import Engine
from hamsift.filter.opening import open_store
from hamsift.model.settings import Settings
from hamsift.store import redis_drafts, store_at
from hamsift.store.protocol import CheckpointInfo, Contents
from tests.cluster.processes import running
from tests.cluster.services import need, new_redis_location, private_services
from tests.examples import PROBES, SIX, chatter
from tests.serving import eventually


@pytest.fixture
def location():
    with new_redis_location() as url:
        yield url


@pytest.fixture
def store(location):
    with closing(open_store(location, Settings(starter=False))) as opened:
        yield opened


@pytest.fixture
def services():
    need("redis-server")
    with private_services() as private:
        yield private


@pytest.fixture
def url(services):
    """A Redis that this test may reconfigure or kill."""
    return services.start("redis")


@pytest.fixture
def client(url):
    with redis.from_url(url) as connected:
        yield connected


def test_stores_with_different_prefixes_share_nothing(url, client):
    with Engine.open(url) as one, Engine.open(f"{url}/0?prefix=other") as other:
        one.learn_many(SIX)
        other.refresh()
        assert other.status().spam_lessons == 0
    assert {key.partition(b":")[0] for key in client.scan_iter()} == {b"hamsift", b"other"}


def test_an_empty_prefix_is_not_the_default_one(url, client):
    with pytest.raises(StoreError, match="empty"):
        Engine.open(f"{url}?prefix=")
    assert client.dbsize() == 0


def test_a_url_made_for_a_program_that_reads_text_works(location):
    with Engine.open(f"{location}&decode_responses=true") as f:
        f.learn("free money", "spam")
        assert f.lesson("free money").label == "spam"


def test_the_number_of_keys_does_not_grow(url, client):
    with Engine.open(url) as f:
        f.learn_many(chatter(500))
        f.checkpoint()
    assert client.dbsize() == 4


def test_another_programs_keys_are_left_alone(url, client):
    client.set("hamsift:log", "theirs")
    with pytest.raises(StoreError, match="free prefix"):
        Engine.open(url)
    assert client.keys() == [b"hamsift:log"]


@pytest.mark.parametrize(
    ("setting", "value", "reason"),
    [("maxmemory-policy", "allkeys-lru", "may evict"), ("appendonly", "no", "appendonly yes")],
)
def test_a_redis_that_could_lose_lessons_is_refused(url, client, setting, value, reason):
    client.config_set(setting, value)
    with pytest.raises(StoreError, match=reason):
        Engine.open(url)
    assert client.dbsize() == 0


def test_a_redis_that_is_still_loading_is_an_outage(services, url, client):
    Engine.open(url).close()
    client.eval("for key = 1, 200000 do redis.call('SET', key, '') end", 0)
    services.kill("redis")
    command = ["redis-server", "--bind", "127.0.0.1", "--port", url.rpartition(":")[2]]
    command += ["--dir", services.folder / "redis", "--appendonly", "yes"]

    def is_loading():
        with suppress(redis.ConnectionError):
            return client.info()["loading"]

    with running(*command, "--key-load-delay", 100) as server:
        server.until(is_loading)
        with pytest.raises(UnavailableError, match="loading"):
            Engine.open(url)


def test_a_redis_that_waits_for_its_replicas_is_an_outage(url, client):
    with Engine.open(url) as f:
        client.config_set("min-replicas-to-write", 1)
        with pytest.raises(UnavailableError, match="replicas"):
            f.learn("free money", "spam")


def test_a_store_from_a_newer_version_is_refused(url, client):
    Engine.open(url).close()
    client.hset("hamsift:state", "format", 99)
    with pytest.raises(StoreError, match="upgrade"):
        Engine.open(url)


def test_a_password_opens_the_store_and_a_wrong_one_is_no_outage(url, client):
    client.config_set("requirepass", "se/cret")
    Engine.open(url.replace("//", "//:se%2Fcret@")).close()
    with pytest.raises(StoreError) as refusal:
        Engine.open(url.replace("//", "//:wrong@"))
    assert not isinstance(refusal.value, UnavailableError)


@pytest.mark.parametrize(
    "form",
    [
        "redis://:{0}@{1}",
        "redis://{1}?password={0}",
        "redis://{1}?password=x&{0}",
        "redis://{1}?pasword={0}",
        "redis://user:{0}/x@{1}",
        "redis://user:{0}?x@{1}",
        "redis://user:{0}#x@{1}",
        "redis://user:[{0}]@{1}",
        "redis://{1}/{0}",
    ],
)
def test_no_error_shows_a_password(url, client, form):
    client.config_set("requirepass", "another")
    secret = "31415"
    with pytest.raises(StoreError) as refusal:
        Engine.open(form.format(secret, url.removeprefix("redis://")))
    assert secret not in "".join(traceback.format_exception(refusal.value)).replace(url[-5:], "")


def test_a_full_redis_refuses_lessons_but_can_forget_and_be_backed_up(url, client, tmp_path):
    with Engine.open(url) as f:
        f.learn_many(SIX)
        client.config_set("maxmemory", 1)
        with pytest.raises(UnavailableError, match="maxmemory"):
            f.learn_many(chatter(50))
        assert f.forget(SIX[0][0])
        f.backup(tmp_path / "backup")
    Filter.restore(tmp_path / "backup", tmp_path / "copy")
    with Engine.open(tmp_path / "copy") as copy:
        assert len(list(copy.lessons())) == 5


def test_lessons_outlast_a_killed_redis_and_classifying_goes_on(services, url):
    with Engine.open(url) as f:
        f.learn_many(SIX)
        scores = f.score_many(PROBES)
        services.kill("redis")
        with pytest.raises(UnavailableError):
            f.learn("more", "spam")
        assert f.score_many(PROBES) == scores
        services.start("redis")
        f.refresh()
        assert f.score_many(PROBES) == scores


def test_a_follower_drops_the_changes_that_redis_lost(services, url):
    with Engine.open(url) as teacher, Engine.open(url) as follower:
        teacher.learn_many(SIX)
        [journal] = services.folder.glob("redis/**/*.incr.aof")
        synced = journal.read_bytes()
        teacher.learn_many(chatter(5, seed=1))
        follower.refresh()
        services.kill("redis")
        journal.write_bytes(synced)
        services.start("redis")
        teacher.learn_many(chatter(5, seed=2))
        follower.checkpoint()
        with Engine.open(url) as new:
            expected = Filter()
            for batch in SIX, chatter(5, seed=2):
                expected.learn_many(batch)
            for f in teacher, follower, new:
                assert f.score_many(PROBES) == expected.score_many(PROBES)


@pytest.mark.parametrize("damage", [("LSET", -1, "junk"), ("RPOP",), ("DEL",)])
def test_a_damaged_checkpoint_is_made_again(url, client, damage):
    with Engine.open(url) as f:
        f.learn_many(SIX)
        f.checkpoint()
        scores = f.score_many(PROBES)
    client.execute_command(damage[0], "hamsift:image", *damage[1:])
    with Engine.open(url) as f:
        assert f.score_many(PROBES) == scores


def test_the_lease_lasts_as_long_as_its_holder(store, location, monkeypatch):
    monkeypatch.setattr(redis_drafts, "LEASE_SECONDS", 1)
    with closing(store_at(location)) as other:
        with store.locked(5):
            time.sleep(1.5)
            with pytest.raises(UnavailableError, match="locked"), other.locked(0):
                pass
        with other.locked(0):
            pass


def test_one_whose_lease_lapsed_cannot_write_a_checkpoint(url, client):
    with closing(open_store(url, Settings())) as store, store.locked(5):
        client.delete("hamsift:lease")
        with pytest.raises(UnavailableError, match="taken over"):
            store.save_checkpoint(
                store.state(), CheckpointInfo(0, "", (1, 1)), [memoryview(b"late")]
            )
        assert store.state().checkpoint is None


def test_a_restore_that_fails_midway_leaves_nothing_behind(url, client):
    def torn(lessons):
        yield from lessons
        raise OSError

    with Engine.open(url) as f, closing(store_at(url)) as store:
        f.learn_many(chatter(450))
        before = store.state(), sorted(client.keys())
        with pytest.raises(OSError):
            store.replace(Contents({}, 450, torn(list(f.lessons()))), overwrite=True)
        assert (store.state(), sorted(client.keys())) == before


def test_every_command_works_on_redis(location, tmp_path, capsys):
    def hamsift(*arguments):
        assert main([*map(str, arguments), "--store", location]) == 0
        return capsys.readouterr().out

    rows = tmp_path / "rows.jsonl"
    pairs = [*SIX, *chatter(300)]
    rows.write_text("".join(json.dumps({"text": t, "label": label}) + "\n" for t, label in pairs))
    hamsift("train", rows)
    hamsift("backup", tmp_path / "backup")
    hamsift("forget", "--text", "lunch at noon today")
    assert "SPAM" in hamsift("classify", "--text", "win free money prize cash now")
    assert "money" in hamsift("explain", "--text", "free money")
    for command in ["top"], ["rebuild"], ["tune"], ["export", tmp_path / "model"]:
        assert hamsift(*command)
    assert json.loads(hamsift("status", "--word", "today", "--json"))["words"]["today"]["ham"] == 0
    hamsift("restore", tmp_path / "backup", "--overwrite")
    assert json.loads(hamsift("status", "--word", "today", "--json"))["words"]["today"]["ham"] == 1


def test_a_lesson_is_acknowledged_only_once_a_replica_has_it(url, client, monkeypatch):
    monkeypatch.setattr("hamsift.store.redis_server.REPLICA_SECONDS", 1)
    client.config_set("repl-diskless-sync-delay", 0)
    with private_services() as second, Engine.open(url) as f:
        replica_url = second.start("redis")
        replica = redis.from_url(replica_url)
        replica.replicaof("127.0.0.1", url.rpartition(":")[2])
        eventually(lambda: "online" in str(client.info("replication")))
        eventually(lambda: client.wait(1, 100))
        f.learn_many(SIX)
        replica_id = replica.info()["process_id"]
        os.kill(replica_id, signal.SIGSTOP)
        try:
            for _ in range(2):  # The second time, the primary already has the lesson.
                with pytest.raises(UnavailableError, match="no replica has confirmed"):
                    f.learn("win free money prize", "spam")
        finally:
            os.kill(replica_id, signal.SIGCONT)
        f.learn("win free money prize", "spam")
        replica.replicaof("NO", "ONE")
        eventually(lambda: "online" not in str(client.info("replication")))
        with pytest.raises(UnavailableError, match="no replica has confirmed"):
            f.learn("only the old primary has this", "spam")
        with Engine.open(replica_url, create=False) as promoted:
            assert promoted.status().spam_lessons == 4
