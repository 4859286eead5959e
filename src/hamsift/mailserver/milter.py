"""The milter: Postfix or Sendmail shows it each mail, and it answers with the verdict headers.

The server waits for it once to open a connection, and once for each mail.
"""

import asyncio
import socket
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from kilter import protocol as milter
from kilter.protocol import ActionFlags, ProtocolFlags
from kilter.protocol.buffer import SimpleBuffer

from hamsift.backend import Backend
from hamsift.mailserver import headers
from hamsift.mailserver.hop import Hop
from hamsift.mailserver.judging import judge
from hamsift.mailserver.points import rate
from hamsift.message import MAX_MESSAGE_BYTES

VERSION = 6
ACTIONS = ActionFlags.ADD_HEADERS | ActionFlags.CHANGE_HEADERS
# All that a verdict needs can stream in without a reply to each piece.
SHORTCUTS = (
    ProtocolFlags.NO_SENDER
    | ProtocolFlags.NO_DATA
    | ProtocolFlags.NO_UNKNOWN
    | ProtocolFlags.NR_CONNECT
    | ProtocolFlags.NR_HELO
    | ProtocolFlags.NR_RECIPIENT
    | ProtocolFlags.NR_HEADER
    | ProtocolFlags.NR_END_OF_HEADERS
    | ProtocolFlags.NR_BODY
)
# The server waits for a reply to each of these packets, unless its flag has been agreed.
NO_REPLY_FLAGS = {
    milter.Connect.ident: ProtocolFlags.NR_CONNECT,
    milter.Helo.ident: ProtocolFlags.NR_HELO,
    milter.EnvelopeFrom.ident: ProtocolFlags.NR_SENDER,
    milter.EnvelopeRecipient.ident: ProtocolFlags.NR_RECIPIENT,
    milter.Data.ident: ProtocolFlags.NR_DATA,
    milter.Unknown.ident: ProtocolFlags.NR_UNKNOWN,
    milter.Header.ident: ProtocolFlags.NR_HEADER,
    milter.EndOfHeaders.ident: ProtocolFlags.NR_END_OF_HEADERS,
    milter.Body.ident: ProtocolFlags.NR_BODY,
}
REJECTION = b"550 5.7.1 This message was refused as spam\0"
LENGTH_BYTES = 4
CHUNK_BYTES = 256 * 1024
MAX_PACKET_BYTES = 2 * 1024 * 1024
MAX_REPLY_BYTES = 256
# Of each name. Postfix reads the headers from the top again for every one that it removes.
MAX_REMOVALS = 20
# One connection lasts a whole SMTP session, however slow its client.
SESSION_SECONDS = 2 * 60 * 60

_VERDICT_NAMES = {name.lower().encode() for name in headers.NAMES}


class _Mail:
    """A mail as it arrives in pieces."""

    def __init__(self) -> None:
        self.content = bytearray()
        self.forged: Counter[bytes] = Counter()
        self.is_outgoing = False
        self.sole_recipient: bytes | None = None

    def add(self, piece: bytes) -> None:
        # Going one piece past the limit is enough to have the mail passed unchecked.
        if len(self.content) <= MAX_MESSAGE_BYTES:
            self.content += piece

    def add_header(self, field: bytes) -> None:
        name, _, value = field.removesuffix(b"\0").partition(b"\0")
        self.add(b"%b: %b\r\n" % (name, value))
        if name.lower() in _VERDICT_NAMES:
            self.forged[name.lower()] += 1

    def note_sender(self, macros: bytes) -> None:
        """A tag on the mail of a user who logged in would file it in Junk at its destination."""
        self.is_outgoing = bool(_macro(macros, b"{auth_authen}"))

    def note_recipient(self, arguments: bytes) -> None:
        """A Received field names the recipient only if there is just one."""
        address = arguments.partition(b"\0")[0].strip(b"<>")
        self.sole_recipient = address if self.sole_recipient is None else b""

    def removals(self) -> list[milter.Message]:
        """Last first, because a header is addressed by its place among those of its name."""
        return [
            milter.ChangeHeader(place, name.decode(), b"")
            for name, count in self.forged.items()
            for place in range(min(count, MAX_REMOVALS), 0, -1)
        ]


@dataclass(frozen=True)
class Milter:
    backend: Backend
    reject_above: float | None = None

    async def converse(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        mail, unread, answered = _Mail(), bytearray(), frozenset[int]()
        hop = Hop()
        async with asyncio.timeout(SESSION_SECONDS):
            while chunk := await reader.read(CHUNK_BYTES):
                unread += chunk
                for kind, content in _take_packets(unread):
                    match kind:
                        case milter.Header.ident:
                            mail.add_header(content)
                        case milter.Macro.ident if content.startswith(b"M"):  # At MAIL FROM.
                            mail.note_sender(content[1:])
                        case milter.Macro.ident if content.startswith(b"C"):  # On connecting.
                            hop.server = _macro(content[1:], b"j") or hop.server
                        case milter.Connect.ident:
                            hop.note_client(content)
                        case milter.Helo.ident:
                            hop.note_greeting(content)
                        case milter.EnvelopeRecipient.ident:
                            mail.note_recipient(content)
                        case milter.EndOfHeaders.ident:
                            mail.add(b"\r\n")
                        case milter.Body.ident:
                            mail.add(content)
                        case milter.EndOfMessage.ident:
                            mail.add(content)
                            writer.write(_encode(await self._decide(mail, hop)))
                            mail = _Mail()
                        case milter.Abort.ident:
                            mail = _Mail()
                        case milter.Negotiate.ident:
                            agreement, answered = _negotiate(content)
                            writer.write(agreement)
                        case milter.Close.ident:
                            return
                    if kind in answered:
                        writer.write(_encode([milter.Continue()]))
                await writer.drain()
                _acknowledge_at_once(writer.get_extra_info("socket"))

    async def _decide(self, mail: _Mail, hop: Hop) -> list[milter.Message]:
        whole = hop.received(mail.sole_recipient or b"") + mail.content
        verdict = None if mail.is_outgoing else await judge(self.backend, whole)
        if verdict is None:
            return [*mail.removals(), milter.Continue()]
        rating = rate(verdict)
        if self.reject_above is not None and rating.points > self.reject_above:
            return [milter.ReplyCode(REJECTION)]
        insertions = [
            milter.InsertHeader(0, name, value.encode())
            for name, value in reversed(headers.verdict_headers(rating))
        ]
        return [*mail.removals(), *insertions, milter.Continue()]


def _macro(macros: bytes, name: bytes) -> bytes:
    words = macros.split(b"\0")
    return dict(zip(words[::2], words[1::2], strict=False)).get(name, b"")


@lru_cache(maxsize=8)
def _negotiate(content: bytes) -> tuple[bytes, frozenset[int]]:
    """The reply to a server's offer, and the kinds of packet that it will wait on even so."""
    offer = milter.Negotiate.from_buffer(memoryview(content))
    agreed = SHORTCUTS & offer.protocol_flags
    reply = milter.Negotiate(min(offer.version, VERSION), ACTIONS, agreed)
    answered = frozenset(kind for kind, flag in NO_REPLY_FLAGS.items() if flag not in agreed)
    return _encode([reply]), answered


def _acknowledge_at_once(connection: socket.socket) -> None:
    """The server holds back each write until TCP acknowledges the last, 40 ms later by default.

    A reply turns that delay on again, so this comes after it.
    """
    if connection.family != socket.AF_UNIX and hasattr(socket, "TCP_QUICKACK"):
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_QUICKACK, 1)


def _take_packets(unread: bytearray) -> Iterator[tuple[int, bytes]]:
    """Removes each whole packet from the front of `unread`, and gives its kind and content.

    The library's reader would take five times as long as the verdict, and fails on a macro that
    holds a non-ASCII address.
    """
    while len(unread) >= LENGTH_BYTES:
        end = LENGTH_BYTES + int.from_bytes(unread[:LENGTH_BYTES])
        if not LENGTH_BYTES < end <= MAX_PACKET_BYTES:
            raise ConnectionAbortedError("the client does not speak the milter protocol")
        if len(unread) < end:
            return
        yield unread[LENGTH_BYTES], bytes(unread[LENGTH_BYTES + 1 : end])
        del unread[:end]


def _encode(replies: list[milter.Message]) -> bytes:
    packets = SimpleBuffer(MAX_REPLY_BYTES * len(replies))
    for reply in replies:
        reply.pack(packets)
    return bytes(packets[:])
