"""Runs hamsift's Kafka commands and the shipped balancer, and reads and writes topics."""

import os
import subprocess
import sys
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
from confluent_kafka import OFFSET_BEGINNING, TopicPartition

from hamsift.cluster.events import record_of
from hamsift.cluster.kafka import NEW_TOPIC_PARTITIONS, Kafka, Publisher
from hamsift.cluster.positions import Position, position_name
from hamsift.errors import UnavailableError
from hamsift.filter import Forget, Learn
from tests.cluster.services import ROOT, need, unique_name
from tests.serving import eventually, free_port


class Process:
    def __init__(self, command, log, env=None):
        self._start = lambda: subprocess.Popen(
            [*map(str, command)], env=os.environ | (env or {}), stdout=log, stderr=log
        )
        self._log = Path(log.name)
        self.start()

    def start(self):
        self.process = self._start()

    def output(self):
        return self._log.read_text()

    def until(self, condition, seconds=60):
        """Waits for the condition, but not for a process that has ended."""

        def holds():
            assert self.process.poll() is None, f"it ended:\n{self.output()}"
            return condition()

        return eventually(holds, seconds)

    def stop(self):
        self.process.terminate()
        return self.process.wait(40)

    def kill(self):
        self.process.kill()
        self.process.wait()


@contextmanager
def running(*command, env=None):
    with tempfile.NamedTemporaryFile("a") as log:
        process = Process(command, log, env)
        try:
            yield process
        finally:
            process.kill()
            print(process.output(), end="", file=sys.stderr)  # pytest shows it on failure.


def hamsift(*arguments, env=None):
    return running(sys.executable, "-m", "hamsift", *arguments, env=env)


@contextmanager
def balancing(first, second):
    """HAProxy with the shipped configuration, before two scorers. Gives its URL."""
    need("haproxy")
    address = f"127.0.0.1:{free_port()}"
    env = {
        "HAMSIFT_LISTEN": address,
        "HAMSIFT_SCORER_1": f"127.0.0.1:{first.port}",
        "HAMSIFT_SCORER_2": f"127.0.0.1:{second.port}",
    }

    def answers():
        with suppress(httpx.TransportError):
            return httpx.get(f"http://{address}/readyz", trust_env=False).is_success

    with running("haproxy", "-db", "-f", ROOT / "deploy" / "haproxy.cfg", env=env) as balancer:
        balancer.until(answers)
        yield f"http://{address}"


def publish(brokers, topic, records):
    """Sends (key, value) pairs, making the topic if need be."""
    kafka = Kafka(brokers)
    kafka.topic_id(topic, create=True)
    publisher = Publisher(kafka)
    for count, (key, value) in enumerate(records, 1):
        publisher.send(topic, value, key)
        if count % 2000 == 0:
            publisher.confirm()
    publisher.confirm()


def ends(brokers, topic):
    """The next offset of each partition. A new topic has no leaders for a moment."""
    places = [TopicPartition(topic, number) for number in range(NEW_TOPIC_PARTITIONS)]

    def ask():
        with suppress(UnavailableError), Kafka(brokers).consumer(unique_name()) as consumer:
            return [consumer.get_watermark_offsets(place, 30)[1] for place in places]

    return eventually(ask)


def records_of(brokers, topic):
    """All that the topic holds now."""
    total, records = sum(ends(brokers, topic)), []
    with Kafka(brokers).consumer(unique_name()) as consumer:
        numbers = range(NEW_TOPIC_PARTITIONS)
        consumer.assign([TopicPartition(topic, number, OFFSET_BEGINNING) for number in numbers])
        while len(records) < total:
            records += consumer.consume(total - len(records), 0.2)
    return records


def applied_all(store, brokers, topic):
    """A condition: the workers have applied all that the topic holds now."""
    wanted = ends(brokers, topic)
    names = [position_name(topic, number) for number in range(len(wanted))]

    def next_offset(text):
        return Position.parse(text).offset + 1 if text else 0

    return lambda: [next_offset(text) for text in map(store.positions().get, names)] == wanted


def learn_record(message, label, id=None, user=None):
    return record_of(Learn.of(message, label, id, user))


def forget_record(id, user=None):
    return record_of(Forget.of(id=id, user=user))
