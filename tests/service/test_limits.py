import asyncio
import time
from contextlib import suppress

import pytest

from hamsift.message import MAX_MESSAGE_BYTES
from hamsift.service.app import HELD_BYTES
from hamsift.service.exchange import BodyReader, Incoming, Refusal
from hamsift.service.parser import RequestParser
from hamsift.service.schema import MAX_BATCH_BYTES
from tests.service.examples import AS_JSON, AS_MAIL, mail
from tests.service.wire import BODY, connect, head, reply


@pytest.mark.parametrize(
    ("path", "limit"),
    [("/v1/classify", MAX_MESSAGE_BYTES), ("/v1/classify/batch", MAX_BATCH_BYTES)],
)
def test_too_large_a_body_is_refused_before_it_is_sent(server, path, limit):
    with connect(server) as connection:
        connection.sendall(head(limit + 1, path=path))
        status, body = reply(connection)
    assert (status, f"{limit >> 20} MiB" in body["error"]) == (413, True)


def test_a_body_of_unstated_length_is_refused_at_the_limit(server):
    chunks = (b"x" * 2**20 for _ in range(MAX_MESSAGE_BYTES // 2**20 + 1))
    assert server.client.post("/v1/classify", content=chunks, headers=AS_MAIL).status_code == 413


def test_a_mail_at_the_limit_is_classified(server):
    largest = mail("free money").ljust(MAX_MESSAGE_BYTES)
    verdict = server.client.post("/v1/classify", content=largest, headers=AS_MAIL).json()
    assert verdict["verdict"] == "SPAM"


def test_endless_headers_are_refused(server):
    with connect(server) as connection:
        with suppress(ConnectionError):
            connection.sendall(b"GET / HTTP/1.1\r\nX-Long: " + b"x" * 2**20)
        assert reply(connection)[0] == 431


def test_what_is_not_http_is_refused_in_json(server):
    with connect(server) as connection:
        connection.sendall(b"\x16\x03\x01 hello\r\n\r\n")
        assert reply(connection) == (400, {"error": "the request is not valid HTTP"})


def test_clients_that_stall_are_timed_out_but_an_idle_one_is_kept(server):
    with connect(server) as idle:
        idle.sendall(head(len(BODY)) + BODY)
        assert reply(idle)[0] == 200
        starts = (b"", b"POST /v1/cla", head(len(BODY)) + BODY[:5])
        stalled = [connect(server) for _ in starts]
        for connection, start in zip(stalled, starts, strict=True):
            connection.sendall(start)
        for connection in stalled:
            with connection:
                assert reply(connection)[0] == 408
        idle.sendall(head(len(BODY)) + BODY)
        assert reply(idle)[0] == 200


def test_a_trickle_of_bytes_does_not_keep_a_connection(server):
    with connect(server) as connection, pytest.raises(ConnectionError):
        connection.sendall(head(10_000))
        for _ in range(300):
            connection.sendall(b" ")
            time.sleep(0.1)


def test_an_offer_of_http2_is_declined_and_the_body_still_read(server):
    offer = ("Connection: Upgrade, HTTP2-Settings", "Upgrade: h2c", "HTTP2-Settings: AAMAAABk")
    with connect(server) as connection:
        for _ in range(2):
            connection.sendall(head(len(BODY), *offer) + BODY)
            status, body = reply(connection)
            assert (status, body["verdict"]) == (200, "SPAM")


def test_bodies_share_a_budget_until_they_are_released():
    reader = BodyReader(budget=25)

    async def upload():
        ends = iter([False, False, True])

        async def receive(incoming):
            await asyncio.sleep(0)
            incoming.complete = next(ends)
            return b"x" * 10

        try:
            return len(await reader.read(Incoming("POST", "/", b"", {}, True), receive, limit=100))
        except Refusal as refusal:
            return refusal.reply.status

    async def uploads():
        assert sorted(await asyncio.gather(upload(), upload())) == [30, 503]
        assert await upload() == 503
        reader.release(b"x" * 30)
        assert await upload() == 30

    asyncio.run(uploads())


def test_bodies_that_were_answered_or_refused_leave_the_budget_whole(server):
    not_json = b"x" * MAX_MESSAGE_BYTES
    for _ in range(HELD_BYTES // len(not_json) + 2):
        refusal = server.client.post("/v1/classify", content=not_json, headers=AS_JSON)
        assert refusal.status_code == 400


def test_the_framing_of_chunks_counts_towards_a_limit_too(monkeypatch):
    monkeypatch.setattr("hamsift.service.parser.MAX_REQUEST_BYTES", 100_000)
    parser = RequestParser()
    parser.feed(b"POST / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n")
    for _ in range(101):
        parser.feed(b"1;%b\r\nx\r\n" % (b"e" * 1000))
    assert parser.fault.reply.status == 413


def test_a_client_of_http_1_0_is_not_told_to_continue():
    parser = RequestParser()
    parser.feed(b"POST / HTTP/1.0\r\nContent-Length: 5\r\nExpect: 100-continue\r\n\r\n")
    assert not parser.requests[0].awaits_continue()
