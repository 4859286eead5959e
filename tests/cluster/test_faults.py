"""Feedback flows while each part of a cluster is killed. HAMSIFT_TEST_FULL=1 is the long form."""

import os
import random
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

import httpx
import pytest

from hamsift import Filter
from hamsift.store import store_at
from tests.cluster.processes import applied_all, balancing, ends, hamsift
from tests.cluster.services import need, private_services
from tests.examples import PROBES, chatter
from tests.serving import eventually, serving

EVENTS = 20_000 if os.environ.get("HAMSIFT_TEST_FULL") else 2000
CLIENTS = 8
TOPIC = "hamsift.feedback"


def script(client):
    """(id, text, label) events, with repeats and corrections. No label means to forget."""
    chance, events = random.Random(client), []
    fresh = enumerate(chatter(EVENTS // CLIENTS, seed=client))
    while len(events) < EVENTS // CLIENTS:
        if events and chance.random() < 0.4:
            id, text, label = chance.choice(events[-20:] if chance.random() < 0.5 else events)
            events.append((id, text, chance.choice([label, label, "spam", "ham", None])))
        else:
            number, (text, label) = next(fresh)
            events.append((f"{client}-{number}", text, label))
    return events


class Clients:
    """Each sends its events in order, and repeats one until it is acknowledged."""

    def __init__(self, url, token):
        self._options = {"base_url": url, "headers": {"Authorization": f"Bearer {token}"}}
        self.allowed = 0
        self.acknowledged = []
        self.refused = 0
        self.abandoned = threading.Event()

    def send(self, events):
        with httpx.Client(**self._options, timeout=60, trust_env=False) as client:
            for event in events:
                while not self._sent(client, *event):
                    if self.abandoned.wait(0.02):
                        return
                self.acknowledged.append(event)

    def _sent(self, client, id, text, label):
        if len(self.acknowledged) >= self.allowed:
            return False
        if label:
            reply = client.post("/v1/feedback", json={"id": id, "text": text, "label": label})
        else:
            reply = client.delete(f"/v1/feedback/{id}")
        assert reply.status_code in (202, 503), reply.text
        self.refused += reply.status_code == 503
        return reply.status_code == 202

    def reach(self, share):
        """Returns while events are still flowing, but keeps some for the faults to come."""
        self.allowed = (share + 0.1) * EVENTS
        eventually(lambda: len(self.acknowledged) >= share * EVENTS, 200)


def scores(scorer):
    batch = {"messages": [{"text": text} for text in PROBES]}
    results = scorer.client.post("/v1/classify/batch", json=batch).raise_for_status().json()
    return [result["spam_score"] for result in results["results"]]


def inflict_faults(clients, services, workers, scorers, store):
    def kill_when_busy(worker):
        head = store.state().head
        eventually(
            lambda: store.state().head > head or len(clients.acknowledged) >= clients.allowed
        )
        worker.kill()
        worker.start()

    clients.reach(0.15)
    kill_when_busy(workers[0])

    clients.reach(0.35)
    services.kill("kafka")
    clients.allowed += CLIENTS * 2
    eventually(lambda: clients.refused)
    assert all(map(scores, scorers))
    services.start("kafka")

    clients.reach(0.55)
    services.kill("redis")
    clients.reach(0.65)
    assert all(map(scores, scorers))
    services.start("redis")

    clients.reach(0.8)
    kill_when_busy(workers[1])
    clients.reach(1)


def assert_equal_to_offline_training(f, acknowledged):
    last = {id: (text, label) for id, text, label in acknowledged}
    surviving = {id: pair for id, pair in last.items() if pair[1]}
    lessons = [(lesson.id, (lesson.message.text, lesson.label)) for lesson in f.lessons()]
    assert sorted(lessons) == sorted(surviving.items())

    offline = Filter()
    offline.learn_many(surviving.values())
    for field in "spam_lessons", "ham_lessons", "features":
        assert getattr(f.status(), field) == getattr(offline.status(), field)
    for word in {word for text, _ in last.values() for word in text.split()}:
        assert f.word_counts(word) == offline.word_counts(word)


@pytest.mark.usefixtures("brokers", "quick_group")
def test_acknowledged_feedback_counts_once_whatever_is_killed():
    with ExitStack() as stack:
        keep = stack.enter_context
        services = keep(private_services())
        location, brokers = services.start("redis"), services.start("kafka")
        scorers = [keep(serving(location, "--kafka", brokers)) for _ in range(2)]
        workers = [keep(hamsift("worker", "--store", location, "--kafka", brokers)) for _ in "12"]
        for worker in workers:
            worker.until(lambda worker=worker: "applying" in worker.output())
        store = keep(closing(store_at(location)))
        clients = Clients(keep(balancing(*scorers)), scorers[0].token)
        with ThreadPoolExecutor(CLIENTS) as pool:
            sending = [pool.submit(clients.send, script(number)) for number in range(CLIENTS)]
            try:
                inflict_faults(clients, services, workers, scorers, store)
            finally:
                clients.abandoned.set()
                for sender in sending:
                    sender.result()

        workers[0].until(applied_all(store, brokers, TOPIC), 200)
        with Filter.open(location) as f:
            assert len(clients.acknowledged) == EVENTS
            assert_equal_to_offline_training(f, clients.acknowledged)
            eventually(lambda: all(scores(scorer) == f.score_many(PROBES) for scorer in scorers))
        assert sum(ends(brokers, f"{TOPIC}.dead")) == 0
        assert all(len(part.output().splitlines()) < 100 for part in [*workers, *scorers])
        assert [worker.process.poll() for worker in workers] == [None, None]


def test_a_scorer_is_not_ready_until_it_has_a_model():
    need("redis-server")
    with private_services() as services:
        location = services.start("redis")
        with Filter.open(location) as f:
            f.learn_many(chatter(100))
            expected = f.score_many(PROBES)
        services.kill("redis")
        with serving(location, ready=False) as scorer:
            assert scorer.client.get("/readyz").status_code == 503
            services.start("redis")
            scorer.wait_until("/readyz")
            assert scores(scorer) == expected
