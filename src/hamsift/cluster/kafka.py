"""Kafka clients and topics, with the settings that hamsift's guarantees rest on."""

import logging
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from math import inf
from threading import Event
from typing import Any, TypeVar

from confluent_kafka import (
    Consumer,
    KafkaError,
    KafkaException,
    Producer,
    TopicCollection,
    TopicPartition,
)
from confluent_kafka import Message as Record
from confluent_kafka.admin import AdminClient, NewTopic

from hamsift.errors import HamsiftError, InputError, TooLargeError, UnavailableError
from hamsift.message import MAX_MESSAGE_BYTES

log = logging.getLogger(__name__)
Client = TypeVar("Client")

MAX_RECORD_BYTES = MAX_MESSAGE_BYTES * 3 // 2  # Room for the largest mail in base64.
PATIENCE_SECONDS = 5
RETRY_SECONDS = 1
MUTE_SECONDS = 30
DAY_MS = 24 * 60 * 60 * 1000

NEW_TOPIC_PARTITIONS = 12
NEW_TOPIC_SETTINGS = {
    "cleanup.policy": "delete",
    "retention.ms": str(7 * DAY_MS),
    "segment.ms": str(DAY_MS),  # Retention removes whole segments.
    "max.message.bytes": str(MAX_RECORD_BYTES),
}

# The user's settings override the DEFAULTS, and the GUARANTEES override the user's.
DEFAULTS = {"client.id": "hamsift", "reconnect.backoff.max.ms": 1000}
PRODUCER_DEFAULTS = {
    "compression.type": "lz4",
    "delivery.timeout.ms": PATIENCE_SECONDS * 1000,
    "message.max.bytes": MAX_RECORD_BYTES,
    "queue.buffering.max.kbytes": 4 * MAX_RECORD_BYTES // 1024,
}
PRODUCER_GUARANTEES = {
    "acks": "all",
    "enable.idempotence": True,  # A retry can then neither repeat nor reorder records.
    "partitioner": "murmur2_random",  # As the Java client, so that a key has one partition.
    "allow.auto.create.topics": False,  # The broker's defaults could keep mail for ever.
}
CONSUMER_DEFAULTS = {
    "auto.offset.reset": "earliest",
    # A short queue, often refilled, reuses its memory. A larger record still comes whole.
    "fetch.queue.backoff.ms": 10,
    "max.partition.fetch.bytes": 300_000,
    "queued.max.messages.kbytes": 8000,
    "heartbeat.interval.ms": 1000,
    "session.timeout.ms": 10_000,
}
CONSUMER_GUARANTEES = {"enable.auto.commit": False, "enable.auto.offset.store": False}

# For a client that is seldom polled, in which log lines would pile up. Its failures are raised.
SILENT = {"log_level": 0}


class _ClientLog:
    """Takes librdkafka's log. In an outage it says the same thing twenty times a second."""

    def __init__(self) -> None:
        self._muted_until = {"CONFWARN": inf}  # One file has settings for every kind of client.

    def log(self, level: int, _: str, subject: str, client: str, text: str) -> None:
        now = time.monotonic()
        if level >= logging.WARNING and now > self._muted_until.get(subject, 0):
            log.log(level, "Kafka: %s", text)
            self._muted_until[subject] = now + MUTE_SECONDS


class Kafka:
    """One cluster, and the user's librdkafka settings for it, such as TLS and SASL."""

    def __init__(self, brokers: str, settings: Mapping[str, str] | None = None) -> None:
        self.brokers = brokers
        self._settings = {**(settings or {}), "bootstrap.servers": brokers, "logger": _ClientLog()}

    def producer(self, needs: Mapping[str, object] = {}) -> Producer:
        return self._client(Producer, PRODUCER_DEFAULTS, {**PRODUCER_GUARANTEES, **needs})

    @contextmanager
    def consumer(self, group: str, needs: Mapping[str, object] = {}) -> Iterator[Consumer]:
        guarantees = {**CONSUMER_GUARANTEES, **needs, "group.id": group}
        consumer = self._client(Consumer, CONSUMER_DEFAULTS, guarantees)
        try:
            yield consumer
        except KafkaException as failure:
            raise explained(failure.args[0]) from failure
        finally:
            consumer.close()

    def topic_id(self, topic: str, *, create: bool = False) -> str:
        """Fails unless the topic exists. Some brokers give every topic the same id."""
        troubles: list[KafkaError] = []
        admin = self._client(AdminClient, {}, {**SILENT, "error_cb": troubles.append})
        try:
            found = _describe(admin, topic)
            if found is None and create:
                _create(admin, topic)
                found = _describe(admin, topic, attempts=20)
        except KafkaException as failure:
            admin.poll(0)  # A refused connection or password is otherwise only a timeout.
            causes = (error for error in troubles if error.code() != KafkaError._ALL_BROKERS_DOWN)
            raise explained(next(causes, failure.args[0]), f"Kafka's topic {topic}") from failure
        if found is None:
            raise InputError(f"Kafka at {self.brokers} has no topic {topic}")
        return found

    def _client(
        self,
        kind: Callable[[dict[str, Any]], Client],
        defaults: Mapping[str, object],
        guarantees: Mapping[str, object],
    ) -> Client:
        try:
            return kind({**DEFAULTS, **defaults, **self._settings, **guarantees})
        except KafkaException as failure:
            raise InputError(f"Kafka settings: {failure.args[0].str()}") from failure


def _describe(admin: AdminClient, topic: str, attempts: int = 1) -> str | None:
    """The topic's id. Brokers hear of a new topic a moment after it is made, hence `attempts`."""
    for attempt in range(attempts):
        time.sleep(0.02 * attempt)
        replies = admin.describe_topics(TopicCollection([topic]), request_timeout=PATIENCE_SECONDS)
        try:
            return str(replies[topic].result().topic_id)
        except KafkaException as failure:
            if failure.args[0].code() != KafkaError.UNKNOWN_TOPIC_OR_PART:
                raise
    return None


def _create(admin: AdminClient, topic: str) -> None:
    wanted = NewTopic(topic, NEW_TOPIC_PARTITIONS, config=NEW_TOPIC_SETTINGS)
    try:
        admin.create_topics([wanted], request_timeout=PATIENCE_SECONDS)[topic].result()
    except KafkaException as failure:
        if failure.args[0].code() != KafkaError.TOPIC_ALREADY_EXISTS:
            raise


def explained(error: KafkaError, subject: str = "Kafka") -> HamsiftError:
    text = f"{subject}: {error.str()}"
    too_large = error.code() in (KafkaError.MSG_SIZE_TOO_LARGE, KafkaError.RECORD_LIST_TOO_LARGE)
    return TooLargeError(text) if too_large else UnavailableError(text)


def is_content(record: Record) -> bool:
    """A consumer hands out its errors among the records. The client retries most by itself."""
    error = record.error()
    if error is None:
        return True
    if error.fatal():
        raise explained(error)
    log.warning("%s", explained(error))
    return False


def partition_of(record: Record) -> int:
    """The client's types allow None, which only a record that has not been sent has."""
    return record.partition() or 0


def places_after(records: Iterable[Record]) -> list[TopicPartition]:
    """Where to go on in each partition, once these records of one topic are dealt with."""
    last: dict[Any, Any] = {record.partition(): record for record in records}
    return [TopicPartition(r.topic(), partition, r.offset() + 1) for partition, r in last.items()]


class Publisher:
    """Sends records in batches: those sent before `confirm` returns are safe on the broker."""

    def __init__(self, kafka: Kafka) -> None:
        failures: list[KafkaError] = []
        self._producer = kafka.producer(
            {
                **SILENT,
                "linger.ms": 1000,  # Few, full requests: `confirm` does not wait for this.
                "delivery.report.only.error": True,
                "on_delivery": lambda error, _: failures.append(error),
            }
        )
        self._failures = failures
        self.send = self._producer.produce

    def confirm(self) -> None:
        self._producer.flush()  # The delivery timeout bounds the wait.
        if self._failures:
            first = self._failures[0]
            self._failures.clear()
            raise explained(first)


def through_outages(work: Callable[[], None], stop: Event) -> None:
    """Starts the work afresh, from what was last committed, whenever a service fails it."""
    while not stop.is_set():
        try:
            work()
        except UnavailableError as error:
            log.warning("%s; trying again", error)
            stop.wait(RETRY_SECONDS)
