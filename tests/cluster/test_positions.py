"""A worker applies each event once, whatever becomes of the topic."""

import signal
import sys
import time
from contextlib import suppress

import pytest
from confluent_kafka import KafkaException, TopicPartition
from confluent_kafka.admin import AdminClient, NewTopic

from hamsift.cluster.kafka import Kafka, Publisher
from hamsift.cluster.positions import Position, was_cleaned_away
from hamsift.store.scanning import lessons
from tests.cluster.processes import learn_record, running
from tests.serving import eventually

pytestmark = pytest.mark.usefixtures("quick_group")

ZERO_ID = "A" * 22
WITH_ZERO_IDS = f"""
import sys
from hamsift.cli.main import main
from hamsift.store.scanning import lessons
from hamsift.cluster.kafka import Kafka

real = Kafka.topic_id
Kafka.topic_id = lambda *arguments, **options: real(*arguments, **options) and {ZERO_ID!r}
sys.exit(main(sys.argv[1:]))
"""
either_id = pytest.mark.parametrize("zero_ids", [False, True], ids=["real ids", "zero ids"])


class Feedback:
    """A topic of one partition, so that each event's offset is known."""

    def __init__(self, brokers, topic, location, store):
        self._kafka, self._topic, self._store = Kafka(brokers), topic, store
        self._admin = AdminClient({"bootstrap.servers": brokers})
        self._options = "worker", "--kafka", brokers, "--feedback-topic", topic, "--store", location
        self._make()

    def worker(self, zero_ids=False):
        program = ("-c", WITH_ZERO_IDS) if zero_ids else ("-m", "hamsift")
        return running(sys.executable, *program, *self._options)

    def send(self, name, count):
        publisher, ids = Publisher(self._kafka), [f"{name}{n}" for n in range(count)]
        for id in ids:
            key, value = learn_record(id, "spam", id)
            publisher.send(self._topic, value, key)
        publisher.confirm()
        return ids

    def learned(self):
        return [lesson.id for lesson in lessons(self._store)]

    def applied_by(self, worker, ids):
        """Waits for the last of the events, and gives all that have been learned."""
        worker.until(lambda: ids[-1] in self.learned())
        return self.learned()

    def expire(self, count):
        place = TopicPartition(self._topic, 0, count)
        self._admin.delete_records([place])[place].result()

    def make_again(self):
        self._admin.delete_topics([self._topic])[self._topic].result()
        self._make()

    def store_bare_offset(self, offset, zero_ids):
        """As version 0.1 did."""
        topic_id = ZERO_ID if zero_ids else self._kafka.topic_id(self._topic)
        with self._store._server.client() as redis:
            redis.hset(self._store._server.keys["offsets"], f"{topic_id}:0", offset)

    def _make(self):
        def made():
            with suppress(KafkaException):  # The old topic takes a moment to go.
                self._admin.create_topics([NewTopic(self._topic, 1)])[self._topic].result()
                return True

        eventually(made)
        self._kafka.topic_id(self._topic, create=True)


@pytest.fixture
def feedback(brokers, topic, location, store):
    return Feedback(brokers, topic, location, store)


@either_id
@pytest.mark.parametrize("count", [5, 20, 50], ids=["shorter", "as long", "longer"])
def test_a_topic_made_again_under_a_running_worker_is_read_whole(
    feedback, monkeypatch, zero_ids, count
):
    monkeypatch.delenv("HAMSIFT_KAFKA_CONFIG")  # The pause must not cost the worker its partition.
    with feedback.worker(zero_ids) as worker:
        old = feedback.applied_by(worker, feedback.send("old", 20))
        worker.process.send_signal(signal.SIGSTOP)
        feedback.make_again()
        new = feedback.send("new", count)
        worker.process.send_signal(signal.SIGCONT)
        assert feedback.applied_by(worker, new) == old + new


@either_id
def test_a_topic_made_again_while_workers_are_down_is_read_whole(feedback, zero_ids):
    with feedback.worker(zero_ids) as worker:
        old = feedback.applied_by(worker, feedback.send("old", 20))
    feedback.make_again()
    new = feedback.send("new", 50)
    with feedback.worker(zero_ids) as worker:
        assert feedback.applied_by(worker, new) == old + new


def test_a_topic_made_again_before_its_first_event_was_applied_is_read_whole(feedback, monkeypatch):
    monkeypatch.delenv("HAMSIFT_KAFKA_CONFIG")
    feedback.expire(len(feedback.send("expired", 20)))
    with feedback.worker() as worker:
        worker.until(lambda: "applying" in worker.output())
        time.sleep(2)  # Nothing shows when the consumer has found that the partition starts at 20.
        worker.process.send_signal(signal.SIGSTOP)
        feedback.make_again()
        new = feedback.send("new", 50)
        worker.process.send_signal(signal.SIGCONT)
        assert feedback.applied_by(worker, new) == new


def test_the_expiry_of_the_last_event_applied_disturbs_nothing(feedback):
    with feedback.worker() as worker:
        feedback.applied_by(worker, old := feedback.send("old", 20))
        feedback.expire(20)
        feedback.applied_by(worker, new := feedback.send("new", 5))
        assert "trying again" not in worker.output()
    feedback.expire(25)
    later = feedback.send("later", 5)
    with feedback.worker() as worker:
        assert feedback.applied_by(worker, later) == old + new + later


@either_id
def test_an_offset_stored_by_version_0_1_is_honoured_for_its_own_topic_only(feedback, zero_ids):
    waiting = feedback.send("old", 25)[20:]
    feedback.store_bare_offset(20, zero_ids)
    with feedback.worker(zero_ids) as worker:
        assert feedback.applied_by(worker, waiting) == waiting
    feedback.make_again()
    new = feedback.send("new", 50)
    with feedback.worker(zero_ids) as worker:
        assert feedback.applied_by(worker, new) == waiting + new


def test_an_offset_of_version_0_1_is_converted_before_any_event_comes(feedback):
    feedback.store_bare_offset(len(feedback.send("old", 20)), zero_ids=True)
    with feedback.worker(zero_ids=True) as worker:
        worker.until(lambda: "applying" in worker.output())
    feedback.make_again()
    new = feedback.send("new", 50)
    with feedback.worker(zero_ids=True) as worker:
        assert feedback.applied_by(worker, new) == new


def test_a_partition_that_is_shorter_than_its_offset_is_read_from_its_start(feedback):
    events = feedback.send("event", 5)
    feedback.store_bare_offset(100, zero_ids=False)
    with feedback.worker() as worker:
        assert feedback.applied_by(worker, events) == events


@pytest.mark.parametrize(("oldest_time", "cleaned"), [(900, True), (1100, False)])
def test_a_gap_is_put_down_to_compaction_only_if_older_events_remain(oldest_time, cleaned):
    applied, found = Position(20, 1000, "applied"), Position(21, 1200, "next")
    assert was_cleaned_away(applied, found, Position(0, oldest_time, "oldest")) is cleaned
