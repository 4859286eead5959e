"""Answers spamd requests."""

import asyncio
import logging
import os
from dataclasses import dataclass

from hamsift import Verdict
from hamsift.backend import Backend, Queued
from hamsift.errors import InputError, StoreError, TooLargeError
from hamsift.mailserver.headers import stamp
from hamsift.mailserver.judging import judge
from hamsift.mailserver.points import REQUIRED_POINTS, UNCHECKED, rate
from hamsift.mailserver.spamd import wire
from hamsift.mailserver.spamd.report import report
from hamsift.mailserver.spamd.wire import Request

REQUEST_SECONDS = 120

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Spamd:
    backend: Backend
    allow_tell: bool = False
    trust_user: bool = False

    async def converse(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        async with asyncio.timeout(REQUEST_SECONDS):
            writer.write(await self.answer(reader))
            writer.write_eof()
            # Closing on unread input would reset the connection, and lose an early reply.
            while await reader.read(wire.CHUNK_BYTES):
                pass
            await writer.drain()

    async def answer(self, reader: asyncio.StreamReader) -> bytes:
        """The reply to the request that the reader holds."""
        try:
            request = await wire.read_request(reader)
            match request.command:
                case "PING":
                    return b"SPAMD/1.5 0 PONG\r\n"
                case "SKIP":
                    return b""
                case "TELL":
                    return await self._tell(reader, request)
                case _:
                    return await self._check(reader, request)
        except TooLargeError as error:
            return _refuse(os.EX_DATAERR, str(error))
        except InputError as error:
            return _refuse(os.EX_PROTOCOL, str(error))
        except StoreError as error:
            log.warning("%s", error)
            return _refuse(os.EX_TEMPFAIL, "the store cannot be written to")

    async def _check(self, reader: asyncio.StreamReader, request: Request) -> bytes:
        try:
            mail = await wire.read_mail(reader, request)
        except TooLargeError as error:
            # spamc answers a refusal by passing its own copy on, but Exim defers the mail.
            if request.command in ("PROCESS", "HEADERS"):
                raise
            log.warning("a mail passed unchecked: %s", error)
            return _verdict_reply(request, b"", None)
        return _verdict_reply(request, mail, await judge(self.backend, mail, self._user(request)))

    async def _tell(self, reader: asyncio.StreamReader, request: Request) -> bytes:
        if not self.allow_tell:
            return _refuse(os.EX_NOPERM, "TELL is off: start hamsift serve with --allow-tell")
        mail = await wire.read_mail(reader, request)
        return request.reply(*await self._teach(request, mail))

    async def _teach(self, request: Request, mail: bytes) -> list[str]:
        """The headers that say what changed. There is no "remote" database to report to."""
        learn, forget = request.lists("set", "local"), request.lists("remove", "local")
        label, user = request.headers.get("message-class", ""), self._user(request)
        if learn and forget:
            raise InputError("TELL cannot both set and remove")
        if forget:
            return ["DidRemove: local"] if await self.backend.forget(mail, None, user) else []
        if not learn:
            return []
        if label not in ("spam", "ham"):
            raise InputError("Message-class must be spam or ham")
        learned = await self.backend.learn(mail, label, None, user, "spamd")
        is_news = isinstance(learned, Queued) or learned.previous_label != label
        return ["DidSet: local"] if is_news else []

    def _user(self, request: Request) -> str | None:
        # Clients always name one, and often not the same for scanning as for teaching.
        return (request.headers.get("user") or None) if self.trust_user else None


def _verdict_reply(request: Request, mail: bytes, verdict: Verdict | None) -> bytes:
    rating = UNCHECKED if verdict is None else rate(verdict)
    match request.command:
        case "CHECK":
            body = None
        case "SYMBOLS":
            body = rating.symbol.encode()
        case "REPORT_IFSPAM" if not rating.is_spam:
            body = b""
        case "REPORT" | "REPORT_IFSPAM":
            body = report(verdict).encode()
        case "HEADERS":
            body = stamp(wire.before_body(mail), rating)
        case _:
            body = stamp(mail, rating)
    summary = f"Spam: {rating.is_spam} ; {rating.points:.1f} / {REQUIRED_POINTS}"
    return request.reply(summary, body=body)


def _refuse(status: int, reason: str) -> bytes:
    log.warning("refused a spamd request: %s", reason)
    return wire.refusal(status, reason)
