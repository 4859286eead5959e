"""The cluster, on a private Redis (appendonly) and Kafka that share this machine's cores.

Learning: the spamassassin mails wait on Kafka, and one worker is timed from its assignment until
Redis holds the last offset. Rspamd learns the same mails over 4 connections, into the same Redis.
Memory is Redis's used_memory, less what it used when empty, with the checkpoint written.

Following: the CPU time in which a filter takes in those mails, taught by another.

Stream: the CPU time of the whole process, client threads included, on Enron texts as JSON, less
that of a run on one record; against the CPU time of score_many on the same texts and model. Each
is the best of three, taken in turns.

Start-up: from starting `hamsift serve` until /readyz, with a table at its limit of features.

Feedback: from posting it to one scorer until another's verdict changes.
"""

import random
import resource
import time
import timeit
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import msgspec
import redis

from benchmarks import corpora, rspamd
from benchmarks.figures import Figure, table
from hamsift.cluster.kafka import Kafka
from hamsift.filter import Engine
from hamsift.store import store_at
from tests.cluster.processes import applied_all, ends, hamsift, learn_record, publish
from tests.cluster.services import private_services, unique_name
from tests.examples import SIX
from tests.serving import eventually, serving

STREAM_COPIES = 5
STREAM_ROUNDS = 3
FEEDBACK_ROUNDS = 30


def measure() -> Iterator[Figure]:
    with private_services() as services:
        url, brokers = services.start("redis"), services.start("kafka")
        with redis.from_url(url) as client:
            for work in learning, following, streaming, starting, feedback:
                client.flushall()  # This Redis is our own.
                yield from work(url, brokers)


def learning(url, brokers):
    mails = corpora.mails("spamassassin")
    with redis.from_url(url) as client:

        def cost(learn):
            empty = client.info()["used_memory"]
            seconds = learn()
            megabytes = (client.info()["used_memory"] - empty) / 1e6
            client.flushall()
            return len(mails) / seconds, megabytes

        rate, memory = cost(lambda: worker_seconds(url, brokers, mails))
        peer_rate, peer_memory = cost(lambda: rspamd_seconds(url, mails))
    yield Figure(
        "One worker learns spamassassin mails",
        f"{rate:,.0f}/s, {rate / peer_rate:.1f}x Rspamd's {peer_rate:,.0f}/s",
        "10x",
        rate >= 10 * peer_rate,
    )
    yield Figure(
        "Redis memory after them",
        f"{memory:.1f} MB, {memory / peer_memory:.0%} of Rspamd's {peer_memory:.0f} MB",
        "at most 25%",
        memory <= peer_memory / 4,
    )


def worker_seconds(url, brokers, mails):
    publish(brokers, "mails", (learn_record(mail, label) for mail, label in mails))
    Engine.open(url).close()
    with closing(store_at(url)) as store:
        applied = applied_all(store, brokers, "mails")
        with hamsift("worker", "--store", url, "--kafka", brokers, "--feedback-topic=mails") as one:
            one.until(lambda: "applying" in one.output())
            start = time.perf_counter()
            one.until(applied)
            seconds = time.perf_counter() - start
            one.stop()
    with Engine.open(url) as f:
        f.checkpoint()
    return seconds


def rspamd_seconds(url, mails):
    with rspamd.running(url.removeprefix("redis://")) as peer, ThreadPoolExecutor(4) as pool:
        start = time.perf_counter()
        learned = sum(pool.map(lambda pair: peer.learn(*pair), mails))
        assert learned > 0.9 * len(mails)
        return time.perf_counter() - start


def following(url, _):
    mails = corpora.mails("spamassassin")
    with Engine.open(url) as follower, Engine.open(url) as teacher:
        teacher.learn_many(mails)
        start = time.process_time()
        follower.refresh()
        rate = len(mails) / (time.process_time() - start)
    yield Figure("A scorer takes in spamassassin lessons, per core", f"{rate:,.0f}/s")


def streaming(url, brokers):
    texts = [text for text, _ in corpora.enron("train") + corpora.enron("test")] * STREAM_COPIES
    for topic, some in ("one", texts[:1]), ("many", texts):
        values = (msgspec.json.encode({"text": text}) for text in some)
        publish(brokers, topic, ((str(number), value) for number, value in enumerate(values)))
    with Engine.open(url) as f:
        f.learn_many(corpora.enron("train"))
    with Engine.open(url) as f:
        rounds = [
            (
                stream_cpu_seconds(url, brokers, "one"),
                stream_cpu_seconds(url, brokers, "many"),
                timeit.timeit(lambda: f.score_many(texts), timer=time.process_time, number=1),
            )
            for _ in range(STREAM_ROUNDS)
        ]
    start_up, streamed, scored = map(min, zip(*rounds, strict=True))
    rate, batch_rate = len(texts) / (streamed - start_up), len(texts) / scored
    yield Figure(
        "`stream` on Enron texts, per core",
        f"{rate:,.0f}/s, {rate / batch_rate:.0%} of `score_many`'s {batch_rate:,.0f}/s",
        "at least 50%",
        rate >= batch_rate / 2,
    )


def stream_cpu_seconds(url, brokers, topic):
    out, total = unique_name(), sum(ends(brokers, topic))
    Kafka(brokers).topic_id(out, create=True)
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    with hamsift("stream", "--store", url, "--kafka", brokers, "--from", topic, "--to", out) as one:
        one.until(lambda: time.sleep(0.5) or sum(ends(brokers, out)) >= total)
        one.stop()
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def starting(url, _):
    with Engine.open(url) as f:
        fill_table(f)
        f.checkpoint()
        status = f.status()
    start = time.perf_counter()
    with serving(url):
        seconds = time.perf_counter() - start
    work = (
        f"A new scorer is ready, with {status.features:,} features in a {status.table_mb} MB table"
    )
    yield Figure(work, f"{seconds:.2f} s", "under 3 s", seconds < 3)


def fill_table(f):
    """Learns random words until the table has pruned, and then up to its limit again."""
    chance = random.Random(0)

    def features_after_more():
        texts = (chance.randbytes(2000).hex(" ", 4) for _ in range(50))
        f.learn_many((text, chance.choice(["spam", "ham"])) for text in texts)
        return f.status().features

    most = 0
    while (features := features_after_more()) > most:
        most = features
    while features_after_more() < 0.97 * most:
        pass


def feedback(url, brokers):
    with Engine.open(url, model="multinomial") as f:
        f.learn_many(SIX)
    with (
        serving(url, "--kafka", brokers) as taught,
        serving(url) as other,
        hamsift("worker", "--store", url, "--kafka", brokers) as worker,
    ):
        worker.until(lambda: "applying" in worker.output())
        delays = sorted(delay(taught, other, turn) for turn in range(FEEDBACK_ROUNDS))
    yield Figure(
        "Feedback to one scorer changes another's verdict",
        f"{delays[len(delays) // 2]:.2f} s median, {delays[-1]:.2f} s worst of {len(delays)}",
        "within 1 s",
        delays[-1] <= 1,
    )


def delay(taught, other, turn):
    message, label = {"text": "lottery jackpot lottery jackpot"}, ["spam", "ham"][turn % 2]

    def changed():
        return other.client.post("/v1/classify", json=message).json()["verdict"] == label.upper()

    assert not changed()
    start = time.perf_counter()
    taught.client.post("/v1/feedback", json=message | {"label": label}).raise_for_status()
    eventually(changed)
    return time.perf_counter() - start


if __name__ == "__main__":
    print(table(measure()))
