"""Puts a scorer's feedback on Kafka, and waits until the broker has it."""

import asyncio
import threading
from concurrent.futures import Future

from confluent_kafka import KafkaError, KafkaException

from hamsift.cluster.events import record_of
from hamsift.cluster.kafka import PATIENCE_SECONDS, Kafka, explained
from hamsift.errors import UnavailableError
from hamsift.filter import Forget, Learn


class KafkaQueue:
    """For one event loop. UnavailableError means that the broker may or may not have the event."""

    def __init__(self, kafka: Kafka, topic: str) -> None:
        self._kafka = kafka
        self._topic = topic
        self._topic_made: asyncio.Task[str] | None = None
        self._producer = kafka.producer()
        self._closing = threading.Event()
        self._reporter = threading.Thread(target=self._report_deliveries, daemon=True)
        self._reporter.start()

    async def send(self, request: Learn | Forget) -> str:
        """Gives the lesson's id."""
        key, value = record_of(request)
        await self._publish(key, value)
        return key

    def close(self) -> None:
        self._closing.set()
        self._reporter.join()
        self._producer.flush(PATIENCE_SECONDS)

    async def _publish(self, key: str, value: bytes) -> None:
        # Made on first use, so that a scorer starts while Kafka is down; and again after a failure.
        self._topic_made = self._topic_made or asyncio.create_task(
            asyncio.to_thread(self._kafka.topic_id, self._topic, create=True)
        )
        try:
            await asyncio.shield(self._topic_made)
            await asyncio.wrap_future(self._produce(key, value))
        except Exception:
            self._topic_made = None
            raise

    def _produce(self, key: str, value: bytes) -> Future[None]:
        delivery: Future[None] = Future()
        delivery.set_running_or_notify_cancel()

        def report(error: KafkaError | None, _: object) -> None:
            if error is None:
                delivery.set_result(None)
            else:
                delivery.set_exception(explained(error))

        try:
            self._producer.produce(self._topic, value, key, on_delivery=report)
        except BufferError as error:
            raise UnavailableError("too much feedback is waiting for Kafka") from error
        except KafkaException as failure:
            raise explained(failure.args[0]) from failure
        return delivery

    def _report_deliveries(self) -> None:
        while not self._closing.is_set():
            try:
                self._producer.poll(0.1)
            except KafkaException:
                # A fatal error ends a producer for good. Those who wait on it must still be told.
                ended, self._producer = self._producer, self._kafka.producer()
                ended.purge()
                ended.flush(PATIENCE_SECONDS)
