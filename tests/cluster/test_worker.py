import base64
import os
import signal
from contextlib import closing

import msgspec
import pytest
from confluent_kafka.admin import AdminClient, NewTopic

from hamsift import Filter
from hamsift.cli.main import main
from hamsift.cluster.kafka import NEW_TOPIC_PARTITIONS
from hamsift.message import MAX_MESSAGE_BYTES, digest
from hamsift.store import store_at
from hamsift.store.scanning import lessons
from tests.cluster.processes import (
    applied_all,
    forget_record,
    hamsift,
    learn_record,
    publish,
    records_of,
)
from tests.cluster.services import new_redis_location
from tests.examples import PROBES, chatter
from tests.mailserver.doors import exchange, spamd_request
from tests.serving import free_port, serving

pytestmark = pytest.mark.usefixtures("quick_group")


@pytest.fixture
def worker(brokers, topic, location):
    options = "--kafka", brokers, "--feedback-topic", topic, "--store", location
    return lambda *more: hamsift("worker", *options, *more)


@pytest.fixture
def send(brokers, topic, store):
    """Publishes records, and gives the condition that they have been applied."""

    def send(*records):
        publish(brokers, topic, records)
        return applied_all(store, brokers, topic)

    return send


def labels(store):
    return {lesson.id: lesson.label for lesson in lessons(store)}


def test_feedback_gives_the_model_that_direct_teaching_does(worker, send, location):
    pairs, direct, records = chatter(700), Filter(model="multinomial"), []
    for text, label in [*pairs, *pairs[:50], *((text, "ham") for text, _ in pairs[:100])]:
        direct.learn(text, label)
        records.append(learn_record(text, label))
    for key, _ in records[80:120]:
        direct.forget(id=key)
        records.append(forget_record(key))
    with worker() as running:
        running.until(send(*records))
        assert running.stop() == 0
    with Filter.open(location) as f:
        assert f.score_many(PROBES) == direct.score_many(PROBES)


def test_a_new_group_brings_back_no_old_label_or_forgotten_lesson(worker, send, location, store):
    with worker() as running:
        running.until(send(learn_record("one", "spam", "1"), learn_record("two", "spam", "2")))
    with Filter.open(location) as f:
        f.learn("one", "ham", "1")
        f.forget(id="2")
    with worker("--group", "afresh") as running:
        running.until(send(*(learn_record(str(n), "ham", f"new{n}") for n in range(100))))
    assert (labels(store)["1"], len(labels(store))) == ("ham", 101)


def test_two_workers_that_both_own_every_partition_apply_each_event_once(worker, send, store):
    with worker("--group", "one") as one, worker("--group", "other") as other:
        for running in one, other:
            running.until(lambda running=running: "applying" in running.output())
        other.process.send_signal(signal.SIGSTOP)
        one.until(send(learn_record("text", "spam", "a")))
        one.until(send(forget_record("a")))
        one.stop()
        other.process.send_signal(signal.SIGCONT)
        other.until(send(learn_record("text", "ham", "b")))
    assert (labels(store), store.state().head) == ({"b": "ham"}, 3)


def test_a_bad_event_goes_to_the_dead_letters_and_blocks_nothing(
    worker, send, store, brokers, topic
):
    with worker() as running:
        running.until(send(("a", b"\x1b[2Jnonsense"), learn_record("text", "spam", "a")))
        assert "\x1b" not in running.output()
    [letter] = records_of(brokers, f"{topic}.dead")
    headers = dict(letter.headers())
    assert (letter.key(), letter.value()) == (b"a", b"\x1b[2Jnonsense")
    assert b"not the JSON expected" in headers["reason"]
    assert headers["source"].startswith(topic.encode())
    assert labels(store) == {"a": "spam"}


def test_the_largest_mail_gets_through(worker, send, store):
    head = b"Subject: holiday\nContent-Type: image/png\nContent-Transfer-Encoding: base64\n\n"
    mail = (head + base64.encodebytes(os.urandom(MAX_MESSAGE_BYTES * 3 // 4)))[:MAX_MESSAGE_BYTES]
    with worker() as running:
        event = {"version": 1, "action": "learn", "label": "ham", "mail": mail}
        running.until(send(("a", msgspec.json.encode(event))))
    assert [lesson.message.subject for lesson in lessons(store)] == ["holiday"]


def test_a_commit_that_redis_lost_is_made_again(worker, send, store, location):
    with worker() as running, store._server.client() as redis:
        running.until(send(learn_record("one", "spam", "1")))
        earlier = {key: redis.dump(key) for key in store._server.keys.values() if redis.exists(key)}
        applied = send(learn_record("two", "ham", "2"))
        running.until(applied)
        with redis.pipeline() as crash:
            for key, content in earlier.items():
                crash.restore(key, 0, content, replace=True)
            crash.execute()
        running.until(applied)
    assert labels(store) == {"1": "spam", "2": "ham"}


def test_a_dead_letter_topic_that_refuses_an_event_blocks_nothing(
    worker, send, store, brokers, topic
):
    admin = AdminClient({"bootstrap.servers": brokers})
    strict = {"max.message.bytes": "2000", "cleanup.policy": "compact,delete"}  # It needs keys.
    dead = NewTopic(f"{topic}.dead", NEW_TOPIC_PARTITIONS, config=strict)
    admin.create_topics([dead])[dead.topic].result()
    bad = (None, b"keyless"), ("a", os.urandom(10_000))
    with worker() as running:
        running.until(send(*bad, learn_record("text", "spam", "a")), 20)
    assert {letter.value() for letter in records_of(brokers, dead.topic)} == {b"keyless", None}
    assert labels(store) == {"a": "spam"}


def test_a_worker_needs_redis(tmp_path, capsys):
    assert main(["worker", "--kafka", "127.0.0.1:1", "--store", str(tmp_path / "store")]) == 1
    assert "redis://" in capsys.readouterr().err
    assert not (tmp_path / "store").exists()


def test_a_store_restored_to_a_new_prefix_goes_on_where_its_backup_was(
    worker, send, location, brokers, topic, tmp_path
):
    with worker() as running:
        running.until(send(learn_record("one", "spam", "1"), learn_record("two", "spam", "2")))
        with Filter.open(location) as f:
            f.forget(id="1")
            f.backup(tmp_path / "backup")
        running.until(send(learn_record("three", "ham", "3")))
    with new_redis_location() as url, closing(store_at(url)) as store:
        Filter.restore(tmp_path / "backup", url)
        with worker("--store", url) as running:
            running.until(applied_all(store, brokers, topic))
        assert labels(store) == {"2": "spam", "3": "ham"}


def test_tell_goes_through_kafka_like_any_feedback(worker, location, store, brokers, topic):
    mail, port = b"Subject: offer\n\nCheap watches", free_port()
    flags = "--kafka", brokers, "--feedback-topic", topic, "--spamd", port, "--allow-tell"
    with serving(location, *flags):
        reply = exchange(port, spamd_request("TELL", mail, "Message-class: spam", "Set: local"))
        assert b"DidSet: local" in reply and store.state().head == 0
        with worker() as running:
            running.until(applied_all(store, brokers, topic))
            assert [(it.id, it.interface) for it in lessons(store)] == [(digest(mail), "spamd")]
            assert b"DidRemove" in exchange(port, spamd_request("TELL", mail, "Remove: local"))
            running.until(applied_all(store, brokers, topic))
    assert labels(store) == {}
