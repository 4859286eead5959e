"""How far a partition has been applied, and whether it is still the same partition.

A topic that is deleted and made again reuses its offsets, a consumer is not always told, and some
brokers give every topic the same id. So a position names its record by content as well as offset.
"""

import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import NamedTuple, Self

from confluent_kafka import OFFSET_BEGINNING, Consumer, KafkaError, TopicPartition
from confluent_kafka import Message as Record
from msgspec import msgpack
from xxhash import xxh3_64_hexdigest

from hamsift.cluster.kafka import PATIENCE_SECONDS, SILENT, Kafka, explained, partition_of
from hamsift.errors import UnavailableError

LOOKUP_SETTINGS = {
    **SILENT,
    "auto.offset.reset": "earliest",
    "enable.partition.eof": True,
    # One record is wanted from each partition, at once.
    "fetch.error.backoff.ms": 10,
    "fetch.queue.backoff.ms": 1,
    "fetch.wait.max.ms": 0,
    "max.partition.fetch.bytes": 16_000,
    "queued.min.messages": 1,
}


class Position(NamedTuple):
    """The last record that was applied from a partition."""

    offset: int
    timestamp: int
    fingerprint: str

    @classmethod
    def of(cls, record: Record) -> Self:
        _, timestamp = record.timestamp()
        content = msgpack.encode((timestamp, record.key(), record.value()))
        return cls(record.offset() or 0, timestamp, xxh3_64_hexdigest(content))

    @classmethod
    def parse(cls, text: str) -> Self:
        offset, timestamp, fingerprint = text.split(":")
        return cls(int(offset), int(timestamp), fingerprint)

    def __str__(self) -> str:
        return f"{self.offset}:{self.timestamp}:{self.fingerprint}"


def position_name(topic: str, partition: int) -> str:
    return f"{topic}/{partition}"


class Lookup:
    """Reads single records, to see what a topic holds now. Mappings are by partition."""

    def __init__(self, consumer: Consumer, topic: str) -> None:
        self._consumer = consumer
        self._topic = topic

    def replaced(self, positions: Mapping[int, Position]) -> set[int]:
        """The partitions in which going on from the position could skip a record."""
        found = self._first_from({p: position.offset for p, position in positions.items()})
        moved = [p for p, position in positions.items() if found[p] != position]
        oldest = self.oldest(moved)
        return {p for p in moved if not was_cleaned_away(positions[p], found[p], oldest[p])}

    def oldest(self, partitions: list[int]) -> dict[int, Position]:
        return self._first_from(dict.fromkeys(partitions, OFFSET_BEGINNING))

    def at(self, offsets: Mapping[int, int]) -> dict[int, Position]:
        """Takes on trust that the records now at these offsets are the ones that were applied."""
        return {
            p: found if found.offset == offsets[p] else _without_record(offsets[p])
            for p, found in self._first_from(offsets).items()
        }

    def _first_from(self, offsets: Mapping[int, int]) -> dict[int, Position]:
        """The first record from each offset on, or else the partition's end.

        An offset that is out of the partition's range stands for its start.
        """
        found: dict[int, Position] = {}
        places = {p: TopicPartition(self._topic, p, offset) for p, offset in offsets.items()}
        self._consumer.incremental_assign(list(places.values()))
        while places:
            record = self._consumer.poll(PATIENCE_SECONDS)
            if record is None:
                raise UnavailableError(f"Kafka's topic {self._topic} does not answer")
            error = record.error()
            if error and error.code() != KafkaError._PARTITION_EOF:
                raise explained(error, f"Kafka's topic {self._topic}")
            place = places.pop(partition_of(record))
            self._consumer.incremental_unassign([place])
            end = record.offset() or 0
            found[place.partition] = _without_record(end) if error else Position.of(record)
        return found


@contextmanager
def looking_up(kafka: Kafka, topic: str, group: str) -> Iterator[Lookup]:
    """The group is never joined, but a consumer must name one that the broker allows it."""
    with kafka.consumer(group, LOOKUP_SETTINGS) as consumer:
        # Left to find the leaders by itself, it would hold up the first lookup for a second.
        consumer.list_topics(topic, PATIENCE_SECONDS)
        yield Lookup(consumer, topic)


def _without_record(offset: int) -> Position:
    return Position(offset, int(time.time() * 1000), fingerprint="")


def was_cleaned_away(applied: Position, found: Position, oldest: Position) -> bool:
    """Whether Kafka's own cleaning explains why another record is found than the one applied."""
    expired = oldest.offset > applied.offset
    # Transactions leave gaps too, but a new topic does not begin with a record older than ours.
    compacted = found.offset > applied.offset and oldest.timestamp <= applied.timestamp
    return expired or compacted
