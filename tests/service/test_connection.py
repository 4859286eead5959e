import json
import re
import signal
import socket
import time
from contextlib import suppress

import pytest

from tests.service.wire import BODY, connect, head, reply
from tests.serving import serving

HEALTH = b"GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n"
CHUNKED = head(0).replace(b"Content-Length: 0", b"Transfer-Encoding: chunked")


def until_closed(server, *pieces, half_close=False):
    with connect(server) as connection, connection.makefile("rb") as replies:
        for piece in pieces:
            connection.sendall(piece)
        if half_close:
            connection.shutdown(socket.SHUT_WR)
        return replies.read()


def statuses(replies):
    return [int(status) for status in re.findall(rb"HTTP/1.1 (\d+)", replies)]


def test_pipelined_requests_are_answered_in_order_up_to_a_broken_one(server):
    batch = b'{"messages": [%b]}' % BODY
    slow = head(len(batch), path="/v1/classify/batch") + batch
    unknown = head(len(BODY), path="/nowhere") + BODY
    replies = until_closed(server, slow + unknown + HEALTH + b"\x00")
    assert statuses(replies) == [200, 404, 200, 400]


def test_a_client_that_has_finished_sending_is_still_answered(server):
    assert statuses(until_closed(server, head(len(BODY)) + BODY, half_close=True)) == [200]


@pytest.mark.parametrize(
    "last", [b"GET /healthz HTTP/1.0\r\n\r\n", HEALTH[:-2] + b"Connection: close\r\n\r\n"]
)
def test_nothing_is_answered_after_a_request_that_closes(server, last):
    replies = until_closed(server, last + HEALTH)
    assert (statuses(replies), b"connection: close" in replies) == ([200], True)


def test_head_gives_the_length_and_no_body(server):
    length = len(server.client.get("/healthz").content)
    replies = until_closed(server, HEALTH.replace(b"GET", b"HEAD"), half_close=True)
    assert replies.endswith(b"content-length: %d\r\n\r\n" % length)


def test_a_request_may_arrive_a_byte_at_a_time(server):
    request = head(len(BODY), "Connection: Upgrade", "Upgrade: h2c") + BODY
    with connect(server) as connection:
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        for byte in request:
            connection.sendall(bytes([byte]))
            time.sleep(0.001)
        assert reply(connection)[1]["verdict"] == "SPAM"


def test_the_body_of_a_refused_request_is_not_read_as_a_request(server):
    with connect(server) as connection:
        connection.sendall(head(len(HEALTH), path="/nowhere"))
        assert reply(connection)[0] == 404
        connection.sendall(HEALTH + head(len(BODY)) + BODY)
        assert reply(connection)[1]["verdict"] == "SPAM"


def test_a_refusal_in_place_of_100_continue_ends_the_connection(server):
    replies = until_closed(server, head(10, "Expect: 100-continue", path="/nowhere"))
    assert (statuses(replies), b"connection: close" in replies) == ([404], True)


def test_a_trailer_is_not_taken_for_a_header(server):
    chunks = b"%x\r\n%b\r\n0\r\nOrigin: http://example.com\r\n\r\n" % (len(BODY), BODY)
    assert statuses(until_closed(server, CHUNKED + chunks, half_close=True)) == [200]


def test_endless_trailers_are_refused(server):
    with connect(server) as connection:
        with suppress(ConnectionError):
            connection.sendall(CHUNKED + b"0\r\nX-Long: " + b"x" * 2**20)
        assert reply(connection)[0] == 431


@pytest.mark.parametrize(
    "broken",
    [
        b"CONNECT localhost:80 HTTP/1.1\r\nHost: localhost\r\n\r\n",
        "GET /é HTTP/1.1\r\nHost: localhost\r\n\r\n".encode(),
        head(5, "Content-Length: 6"),
        head(5, "Transfer-Encoding: chunked"),
        CHUNKED + b"not a size\r\n",
        head(100) + BODY,
    ],
)
def test_a_request_that_cannot_be_read_to_its_end_gets_one_400(server, broken):
    replies = until_closed(server, broken, half_close=True)
    assert statuses(replies) == [400]
    assert json.loads(replies.partition(b"\r\n\r\n")[2])["error"]


def test_a_second_request_that_stalls_is_timed_out(server):
    assert statuses(until_closed(server, HEALTH + b"GET /hea")) == [200, 408]


def test_a_client_that_takes_no_replies_is_dropped(server):
    with connect(server) as connection, pytest.raises(ConnectionError):
        while True:
            connection.sendall(HEALTH.replace(b"healthz", b"openapi.json") * 1000)


def test_an_idle_connection_is_closed_in_silence_when_it_stops(store):
    with serving(store) as server, connect(server) as idle:
        idle.sendall(HEALTH)
        assert reply(idle)[0] == 200
        server.process.send_signal(signal.SIGTERM)
        idle.settimeout(10)  # Less than the time that requests under way are given.
        assert idle.recv(100) == b""
        assert server.process.wait(30) == 0
