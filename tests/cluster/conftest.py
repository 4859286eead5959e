from contextlib import closing

import pytest
from confluent_kafka.admin import AdminClient

from hamsift import Filter
from hamsift.store import store_at
from tests.cluster.services import new_redis_location, shared, unique_name


@pytest.fixture
def brokers():
    return shared("kafka")


@pytest.fixture
def topic(brokers):
    """An unused name. Topics that start with it are deleted afterwards."""
    name = unique_name()
    yield name
    admin = AdminClient({"bootstrap.servers": brokers})
    if made := [found for found in admin.list_topics(timeout=30).topics if found.startswith(name)]:
        for deletion in admin.delete_topics(made).values():
            deletion.result()


@pytest.fixture
def location():
    """An empty store in Redis, of a kind whose scores do not depend on the order of lessons."""
    with new_redis_location() as url:
        Filter.open(url, model="multinomial").close()
        yield url


@pytest.fixture
def store(location):
    with closing(store_at(location)) as opened:
        yield opened


@pytest.fixture
def quick_group(tmp_path, monkeypatch):
    """Has a group notice a dead member in 2 seconds."""
    path = tmp_path / "kafka.properties"
    path.write_text("session.timeout.ms=2000\nheartbeat.interval.ms=300\n")
    monkeypatch.setenv("HAMSIFT_KAFKA_CONFIG", str(path))
