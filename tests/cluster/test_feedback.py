import asyncio
import os
from contextlib import closing

import pytest
from confluent_kafka.admin import AdminClient, ConfigResource, NewTopic

from hamsift.cluster.feedback import KafkaQueue
from hamsift.cluster.kafka import DAY_MS, Kafka
from hamsift.errors import InputError, TooLargeError
from hamsift.filter import Forget, Learn
from tests.cluster.processes import ends, records_of


@pytest.fixture
def queue(brokers, topic):
    with closing(KafkaQueue(Kafka(brokers), topic)) as opened:
        yield opened


def test_the_events_of_a_lesson_stay_in_order(queue, brokers, topic):
    async def correct(id):
        assert await queue.send(Learn.of("text", "spam", id)) == id
        await queue.send(Learn.of("text", "ham", id))
        await queue.send(Forget.of(id=id))

    async def correct_many():
        await asyncio.gather(*(correct(str(number)) for number in range(50)))

    asyncio.run(correct_many())
    records = records_of(brokers, topic)
    assert len({record.partition() for record in records}) > 1
    for number in range(50):
        spam, ham, forget = (r for r in records if r.key() == b"%d" % number)
        assert spam.partition() == ham.partition() == forget.partition()
        assert b"spam" in spam.value() and b"ham" in ham.value() and b"forget" in forget.value()


def test_a_new_topic_keeps_events_for_a_week(queue, brokers, topic):
    asyncio.run(queue.send(Forget.of(id="a")))
    admin = AdminClient({"bootstrap.servers": brokers})
    [reply] = admin.describe_configs([ConfigResource("topic", topic)]).values()
    assert reply.result()["retention.ms"].value == str(7 * DAY_MS)


def test_feedback_that_a_worker_would_refuse_is_never_queued(queue, brokers, topic):
    async def send():
        await queue.send(Forget.of(id="a"))
        with pytest.raises(InputError):
            await queue.send(Learn.of("text", "spam", "a\nb"))
        with pytest.raises(InputError):
            await queue.send(Forget.of(id="a" * 300))

    asyncio.run(send())
    assert sum(ends(brokers, topic)) == 1


def test_a_message_past_the_topics_own_limit_is_too_large(queue, brokers, topic):
    admin = AdminClient({"bootstrap.servers": brokers})
    admin.create_topics([NewTopic(topic, 1, config={"max.message.bytes": "10000"})])[topic].result()

    async def send():
        with pytest.raises(TooLargeError):
            await queue.send(Learn.of(os.urandom(50_000).hex(), "spam"))
        return await queue.send(Learn.of("short", "spam", "a"))

    assert asyncio.run(send()) == "a"
