"""Applies the feedback on Kafka to the store, each event exactly once.

Redis holds each partition's position, and moves it in the same commit as the lessons. There is one
way to recover from anything: drop what is in hand, join the group again, and resume from there.
"""

import logging
import time
from collections.abc import Mapping, Sequence
from threading import Event

from confluent_kafka import OFFSET_BEGINNING, Consumer, KafkaException, TopicPartition
from confluent_kafka import Message as Record

from hamsift.cluster.events import read_feedback
from hamsift.cluster.kafka import (
    Kafka,
    Publisher,
    is_content,
    partition_of,
    places_after,
    through_outages,
)
from hamsift.cluster.positions import Position, looking_up, position_name
from hamsift.errors import InputError, TooLargeError, UnavailableError
from hamsift.filter import Engine, Forget, Learn
from hamsift.store.protocol import Move

BATCH_RECORDS = 500
BATCH_BYTES = 8 << 20
IDLE_SECONDS = 0.5
RECHECK_SECONDS = 10
"""A new partition that is exactly as long as the old one sends no record to give itself away."""
GUARANTEES = {
    "auto.offset.reset": "earliest",
    "partition.assignment.strategy": "range",  # Each assignment then replaces the last in full.
}

log = logging.getLogger(__name__)


class Worker:
    def __init__(self, engine: Engine, kafka: Kafka, topic: str) -> None:
        self._engine = engine
        self._kafka = kafka
        self._topic = topic
        self._dead_topic = f"{topic}.dead"
        self._stored: dict[int, str | None] = {}
        """What Redis should hold for each partition that is ours."""
        self._positions: dict[int, Position] = {}
        """The same, but without the partitions that are being read from their start."""
        self._batch: list[Record] = []

    def run(self, group: str, stop: Event) -> None:
        through_outages(lambda: self._consume(group, stop), stop)

    def _consume(self, group: str, stop: Event) -> None:
        self._engine.refresh()  # While Redis is away, stay out of the group.
        self._make_topics()
        self._dead_letters = Publisher(self._kafka)
        with (
            looking_up(self._kafka, self._topic, group) as self._lookup,
            self._kafka.consumer(group, GUARANTEES) as consumer,
        ):
            consumer.subscribe([self._topic], on_assign=self._resume, on_revoke=self._let_go)
            while not stop.is_set():
                recheck = time.monotonic() + RECHECK_SECONDS
                while time.monotonic() < recheck and not stop.is_set():
                    self._step(consumer)
                if self._lookup.replaced(self._positions):
                    raise self._replaced()

    def _make_topics(self) -> str:
        self._kafka.topic_id(self._dead_topic, create=True)
        return self._kafka.topic_id(self._topic, create=True)

    def _step(self, consumer: Consumer) -> None:
        self._gather(consumer)
        if self._batch:
            self._check_batch()
            self._apply(consumer)
        elif self._read_stored(list(self._stored)) != self._stored:
            # Redis lost a commit in a crash, and no other event may follow to show it.
            raise UnavailableError("the positions in Redis have changed")

    def _resume(self, consumer: Consumer, partitions: list[TopicPartition]) -> None:
        self._let_go()
        self._stored = self._read_stored([place.partition for place in partitions])
        self._positions = {p: Position.parse(text) for p, text in self._stored.items() if text}
        self._convert_offsets(self._make_topics())
        for partition in self._lookup.replaced(self._positions):
            log.warning("partition %d has been replaced: reading it from its start", partition)
            del self._positions[partition]
        for place in partitions:
            position = self._positions.get(place.partition)
            place.offset = position.offset + 1 if position else OFFSET_BEGINNING
        consumer.assign(partitions)
        log.info("applying %s, partitions %s", self._topic, sorted(self._stored))

    def _let_go(self, *_: object) -> None:
        self._batch, self._stored, self._positions = [], {}, {}

    def _read_stored(self, partitions: list[int]) -> dict[int, str | None]:
        stored = self._engine.positions()
        return {p: stored.get(position_name(self._topic, p)) for p in partitions}

    def _convert_offsets(self, topic_id: str) -> None:
        """Version 0.1 stored only the next offset, under the topic's id."""
        stored = self._engine.positions()
        offsets = {p: stored.get(f"{topic_id}:{p}") for p, text in self._stored.items() if not text}
        if last := {p: int(offset) - 1 for p, offset in offsets.items() if offset}:
            self._commit([], self._lookup.at(last))

    def _gather(self, consumer: Consumer) -> None:
        """Waits for one record, and takes with it those that have already come."""
        self._batch, size, patience = [], 0, IDLE_SECONDS
        while len(self._batch) < BATCH_RECORDS and size < BATCH_BYTES:
            record = consumer.poll(patience)
            if record is None:
                return
            if is_content(record):
                self._batch.append(record)
                size, patience = size + len(record), 0

    def _check_batch(self) -> None:
        """Each record must follow its partition's position, or the partition's start.

        The topic can be replaced between any two records, so this asks after they have all come.
        """
        first = {partition_of(record): record for record in reversed(self._batch)}
        resumed = {p: self._positions[p] for p in first if p in self._positions}
        oldest = self._lookup.oldest([p for p in first if p not in resumed])
        if (
            self._lookup.replaced(resumed)
            or any(Position.of(first[p]) != position for p, position in oldest.items())
            or any((first[p].offset() or 0) <= position.offset for p, position in resumed.items())
        ):
            raise self._replaced()

    def _replaced(self) -> UnavailableError:
        return UnavailableError(f"the topic {self._topic} no longer holds what was read from it")

    def _apply(self, consumer: Consumer) -> None:
        requests: list[Learn | Forget] = []
        for record in self._batch:
            try:
                requests.append(read_feedback(record.key(), record.value()))
            except InputError as reason:
                self._set_aside(record, f"{reason!s:.500}")
        last = {partition_of(record): record for record in self._batch}
        self._commit(requests, {p: Position.of(record) for p, record in last.items()})
        # Never read back: it lets Kafka's tools show the lag.
        consumer.commit(offsets=places_after(last.values()))

    def _commit(self, requests: Sequence[Learn | Forget], reached: Mapping[int, Position]) -> None:
        texts = {partition: str(position) for partition, position in reached.items()}
        moves = {position_name(self._topic, p): Move(self._stored[p], texts[p]) for p in texts}
        self._engine.teach(requests, moves)
        self._stored |= texts
        self._positions |= reached

    def _set_aside(self, record: Record, reason: str) -> None:
        """The dead letter is safe on the broker before the offset moves past its record."""
        source = f"{self._topic}:{record.partition()}:{record.offset()}"
        log.warning("%s goes to %s: %r", source, self._dead_topic, reason)
        headers: dict[str, str | bytes | None] = {"reason": reason, "source": source}
        key = record.key() or source  # A compacted topic would refuse a record without one.
        try:
            self._dead_letters.send(self._dead_topic, record.value(), key, headers=headers)
            self._dead_letters.confirm()
        except (TooLargeError, KafkaException):  # The broker's limit, or the client's own.
            self._dead_letters.send(self._dead_topic, key=source, headers=headers)
            self._dead_letters.confirm()
