import os
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import httpx
import pytest
from prometheus_client.parser import text_string_to_metric_families

from hamsift.filter import Engine
from tests.cluster.services import need, private_services
from tests.service.examples import AS_MAIL, TEXTBOOK, mail, score, teach
from tests.service.wire import BODY, connect, head, reply
from tests.serving import children, eventually, free_port, serving


def hamsift(*arguments):
    command = [sys.executable, "-m", "hamsift", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=60)


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def has_ended(pid):
    try:
        return "(zombie)" in Path(f"/proc/{pid}/status").read_text()
    except (FileNotFoundError, ProcessLookupError):
        return True


@contextmanager
def paused(worker):
    """While one of two workers is stopped, every new connection goes to the other."""
    os.kill(worker, signal.SIGSTOP)
    try:
        eventually(lambda: "(stopped)" in Path(f"/proc/{worker}/status").read_text())
        yield
    finally:
        os.kill(worker, signal.SIGCONT)


def new_connection(server, method, path, **options):
    headers = server.client.headers
    return httpx.request(method, server.url + path, headers=headers, timeout=60, **options)


def spam_lessons(server):
    return new_connection(server, "GET", "/v1/status").json().get("spam_lessons")


def samples(server):
    families = text_string_to_metric_families(new_connection(server, "GET", "/metrics").text)
    return {(s.name, *s.labels.values()): s.value for family in families for s in family.samples}


@pytest.fixture
def pair(store):
    """A server with two workers, both ready."""
    with serving(store, "--workers", 2) as server:
        for worker in server.worker_ids():
            with paused(worker):
                eventually(lambda: spam_lessons(server) == 3)
        yield server


def test_feedback_and_training_reach_every_worker(pair, store, tmp_path):
    teach(pair, "cheap watches", "spam")
    (tmp_path / "junk.eml").write_bytes(mail("cheap pills"))
    assert hamsift("train", "--store", store, "--spam", tmp_path / "junk.eml").returncode == 0
    for worker in pair.worker_ids():
        with paused(worker):
            eventually(lambda: spam_lessons(pair) == 5)


def test_metrics_sum_the_workers(pair):
    for worker in pair.worker_ids():
        with paused(worker):
            new_connection(pair, "POST", "/v1/classify", json={"text": "free money"})
            new_connection(pair, "POST", "/v1/classify", json={})
    measured = samples(pair)
    assert measured["hamsift_verdicts_total", "spam"] == 2
    assert measured["hamsift_verdicts_total", "ham"] == 0
    assert measured["hamsift_errors_total", "4xx"] == 2
    assert measured["hamsift_request_seconds_count", "/v1/classify"] == 2
    assert measured["hamsift_lessons", "ham"] == 3
    assert measured["hamsift_model_bytes",] > 0
    assert measured["hamsift_model_age_seconds",] > 0


def test_no_request_sees_half_a_lesson(server):
    text = " ".join(f"word{number}" for number in range(500))
    lesson = teach(server, text, "spam", id="whole")
    whole_states = {round(lesson[key], 9) for key in ("score_before", "score_after")}

    def forget_and_teach():
        for _ in range(30):
            server.client.delete("/v1/feedback/whole")
            teach(server, text, "spam", id="whole")
        server.client.delete("/v1/feedback/whole")

    evidence_sizes = set()
    with ThreadPoolExecutor() as pool:
        changing = pool.submit(forget_and_teach)
        while not changing.done():
            seen = server.anonymous.post("/v1/classify?explain=true", json={"text": text}).json()
            assert round(seen["spam_score"], 9) in whole_states
            evidence_sizes.add(sum(piece["weight"] != 0 for piece in seen["evidence"]))
        changing.result()
    assert evidence_sizes <= {0, 500}


def test_a_dead_worker_is_replaced(store):
    with serving(store) as server:
        taught = teach(server, "cheap watches", "spam")
        os.kill(*server.worker_ids(), signal.SIGKILL)
        eventually(lambda: "starting another" in server.output())
        server.wait_until("/readyz")
        assert score(server, "cheap watches") == pytest.approx(taught["score_after"])


def test_the_reader_of_large_mail_is_replaced_and_ends_with_the_server(store):
    large = {"content": mail("free money").ljust(2 << 20), "headers": AS_MAIL}

    def classify_and_find_reader():
        assert server.client.post("/v1/classify", **large).json()["verdict"] == "SPAM"
        [reader] = children(*server.worker_ids())
        return reader

    with serving(store) as server:
        first = classify_and_find_reader()
        os.kill(first, signal.SIGKILL)
        eventually(lambda: has_ended(first))
        second = classify_and_find_reader()
        server.process.kill()
        eventually(lambda: has_ended(second))


def test_feedback_on_large_mail_is_read_apart_and_is_the_librarys_lesson(store):
    large = mail("cheap watches").ljust(2 << 20, b".")
    with serving(store) as server:

        def send(**query):
            return server.client.post("/v1/feedback", params=query, content=large, headers=AS_MAIL)

        assert send(label="spam", id="not\u200bprintable").status_code == 400
        [reader] = children(*server.worker_ids())
        learned = send(label="spam").json()
        assert learned["score_after"] > learned["score_before"]
        assert children(*server.worker_ids()) == [reader]
    with Engine.open(store) as spam_filter:
        assert spam_filter.lesson(large).id == learned["id"]


def test_after_kill_9_the_port_is_free_and_the_feedback_and_token_are_kept(store):
    with serving(store, "--workers", 2) as first:
        taught = teach(first, "cheap watches", "spam")
        first.process.kill()
        eventually(lambda: not listens(first.port))
    with serving(store, port=first.port) as second:
        assert second.page == first.page
        assert score(second, "cheap watches") == pytest.approx(taught["score_after"])


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_a_request_under_way_is_answered_before_it_stops(store, number):
    with serving(store) as server, connect(server) as connection:
        connection.sendall(head(len(BODY), "Expect: 100-continue"))
        assert b"100 Continue" in connection.recv(100)
        os.killpg(server.process.pid, number)
        eventually(lambda: not listens(server.port))
        connection.sendall(BODY)
        assert reply(connection)[1]["verdict"] == "SPAM"
        assert server.process.wait(30) == 0
        assert server.output().count("\n") == 1


def test_an_exported_model_classifies_and_refuses_feedback(store, tmp_path):
    with Engine.open(store) as spam_filter:
        spam_filter.export(tmp_path / "model.bin")
    with serving(tmp_path / "model.bin") as server:
        assert score(server, "free money") == pytest.approx(0.9165, abs=1e-3)
        refused = server.client.post("/v1/feedback", json={"text": "x", "label": "ham"})
        assert (refused.status_code, "exported" in refused.json()["error"]) == (409, True)


def test_it_waits_for_a_missing_redis_and_outlives_one_that_goes():
    need("redis-server")
    with private_services() as services:
        location = services.start("redis")
        with Engine.open(location, **TEXTBOOK) as spam_filter:
            spam_filter.learn_many([("free money", "spam"), ("project meeting", "ham")])
            bearer = {"Authorization": f"Bearer {spam_filter.token()}"}
        services.kill("redis")
        with serving(location, ready=False) as server:
            server.client.headers.update(bearer)
            assert server.anonymous.get("/readyz").status_code == 503
            assert server.anonymous.post("/v1/classify", json={"text": "x"}).status_code == 503
            assert server.client.get("/v1/status").status_code == 503
            assert "hamsift_ready 0" in server.anonymous.get("/metrics").text

            services.start("redis")
            server.wait_until("/readyz")
            services.kill("redis")
            lesson = {"text": "x", "label": "ham"}
            assert server.client.post("/v1/feedback", json=lesson).status_code == 503
            assert server.anonymous.get("/readyz").status_code == 200
            assert score(server, "free") == pytest.approx(2 / 3)
            assert server.stop() == 0


def test_the_verdicts_of_the_mail_doors_are_counted(store):
    port, spam = free_port(), mail("free money")
    with serving(store, "--spamd", port) as server:
        with socket.create_connection(("127.0.0.1", port)) as spamc:
            spamc.sendall(b"CHECK SPAMC/1.5\r\nContent-length: %d\r\n\r\n%b" % (len(spam), spam))
            assert b"EX_OK" in spamc.recv(1000)
        assert samples(server)["hamsift_verdicts_total", "spam"] == 1


def test_a_start_that_cannot_work_says_why_in_one_line(server, store):
    for arguments, cause in [
        (["--port", server.port], "already in use"),
        (["--port", 0, "--model", "bernoulli"], "rebuild"),
        (["--workers", 0], "from 1 to"),
    ]:
        failed = hamsift("serve", "--store", store, *arguments)
        assert (failed.returncode > 0, failed.stdout, failed.stderr.count("\n")) == (True, "", 1)
        assert cause in failed.stderr
