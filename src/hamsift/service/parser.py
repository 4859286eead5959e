"""Turns the bytes of one connection into requests. The syntax is checked by httptools."""

from collections import deque
from urllib.parse import unquote

from httptools import HttpParserError, HttpParserUpgrade, HttpRequestParser, parse_url

from hamsift.message import MAX_MESSAGE_BYTES
from hamsift.service.exchange import BrokenRequest, Headers, Incoming

MAX_HEAD_BYTES = 64 << 10
MAX_REQUEST_BYTES = 3 * MAX_MESSAGE_BYTES
"""On the wire, where the framing of chunks may far outweigh the body."""


class RequestParser:
    """The `on_` methods are called by httptools."""

    def __init__(self) -> None:
        self.requests: deque[Incoming] = deque()
        """Those not yet taken. The body of the last may still be arriving."""
        self.fault: BrokenRequest | None = None
        """Why nothing after those requests can be read."""
        self._parser = HttpRequestParser(self)
        self._url = b""
        self._headers: Headers = {}
        self._unfinished: Incoming | None = None
        self._request_bytes = 0
        self._head_bytes = 0
        """Bytes since the last request or piece of body, so that trailers are bounded too."""

    @property
    def in_head(self) -> bool:
        return bool(self._url)

    def feed(self, data: bytes) -> None:
        self._head_bytes += len(data)
        self._request_bytes += len(data)
        while data and not self.fault:
            try:
                self._parser.feed_data(data)
                data = b""
            except HttpParserUpgrade as offer:
                data = self._decline_upgrade() + data[offer.args[0] :]
            except HttpParserError:
                self.fault = BrokenRequest(400, "the request is not valid HTTP")
        if self._request_bytes > MAX_REQUEST_BYTES:
            self.fault = BrokenRequest(413, "the request is too large")
        elif self._head_bytes > MAX_HEAD_BYTES:
            self.fault = BrokenRequest(
                431, f"the headers are larger than {MAX_HEAD_BYTES >> 10} KiB"
            )

    def _decline_upgrade(self) -> bytes:
        """Gives the head without its offer of HTTP/2, which Java's client always makes.

        httptools skips the body of such a request, so a new parser must read it again.
        """
        if self._headers.pop(b"upgrade", None) is None:
            self.fault = BrokenRequest(400, "this is not a proxy")
        version = self._parser.get_http_version().encode()
        start = b"%b %b HTTP/%b" % (self._parser.get_method(), self._url, version)
        fields = [b"%b: %b" % field for field in self._headers.items()]
        self._parser, self._url, self._headers = HttpRequestParser(self), b"", {}
        return b"\r\n".join([start, *fields, b"", b""])

    def on_url(self, piece: bytes) -> None:
        self._url += piece

    def on_header(self, name: bytes, value: bytes) -> None:
        if self._unfinished is None:  # Else it is a trailer, which must not pass for a header.
            self._headers[name.lower()] = value.rstrip(b" \t")

    def on_headers_complete(self) -> None:
        parser = self._parser
        if parser.should_upgrade():
            return
        url = parse_url(self._url)
        if parser.get_http_version() != "1.1":
            self._headers.pop(b"expect", None)  # An older client would not understand the reply.
        self._unfinished = Incoming(
            method=parser.get_method().decode(),
            path=unquote((url.path or b"/").decode("ascii")),
            query=url.query or b"",
            headers=self._headers,
            keep_alive=parser.should_keep_alive() and parser.get_http_version() == "1.1",
        )
        self.requests.append(self._unfinished)
        self._url, self._headers, self._head_bytes = b"", {}, 0

    def on_body(self, piece: bytes) -> None:
        if self._unfinished:
            self._unfinished.pieces.append(piece)
            self._head_bytes = 0

    def on_message_complete(self) -> None:
        if self._unfinished:
            self._unfinished.complete = True
            self._unfinished, self._head_bytes, self._request_bytes = None, 0, 0
