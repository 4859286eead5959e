"""An account on an IMAP server.

Folders are opened read-only except to move a mail, and never closed: CLOSE, like a plain
EXPUNGE, would erase whatever the user has marked as deleted.
"""

import ssl
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self
from urllib.parse import unquote, urlsplit

from imapclient import IMAPClient
from imapclient.exceptions import IMAPClientAbortError, IMAPClientError, LoginError

from hamsift.errors import HamsiftError, InputError, UnavailableError
from hamsift.mailserver.sync.account import Fetched, Folder
from hamsift.message import MAX_MESSAGE_BYTES
from hamsift.plumbing.batches import batched

PORTS = {"imaps": 993, "imap": 143}
PASSING_REFUSALS = ("[UNAVAILABLE]", "[LIMIT]", "[INUSE]")
TIMEOUT_SECONDS = 60
# Servers may drop a client that idles for half an hour.
MAX_IDLE_SECONDS = 25 * 60
# A search is answered on one line, and the client library limits its length.
SEARCH_BATCH = 50_000
FETCH_BATCH = 200
FETCH_BYTES = 16 * 1024 * 1024


@dataclass(frozen=True)
class Address:
    scheme: str
    user: str
    host: str
    port: int

    @classmethod
    def parse(cls, text: str) -> Self:
        """Its errors never repeat the text, which may hold a password."""
        malformed = InputError(
            "an IMAP account is written imaps://USER@HOST or imap://USER@HOST:PORT"
        )
        try:
            url = urlsplit(text)
            port = url.port or PORTS[url.scheme]
        except (ValueError, KeyError):
            raise malformed from None
        if url.password is not None:
            raise InputError("other users can see a command line: use --password-file instead")
        if not (url.username and url.hostname) or url.path.strip("/") or url.query or url.fragment:
            raise malformed
        return cls(url.scheme, unquote(url.username), url.hostname, port)


@contextmanager
def connect(address: Address, password: str, ca_file: Path | None) -> Iterator["Imap"]:
    """The password is sent only over TLS, to a server whose certificate is verified."""
    try:
        tls = ssl.create_default_context(cafile=ca_file)
    except OSError as error:
        raise InputError(f"{ca_file} cannot be read as certificates: {error.strerror}") from error
    implicit = address.scheme == "imaps"
    try:
        with IMAPClient(
            address.host, address.port, ssl=implicit, ssl_context=tls, timeout=TIMEOUT_SECONDS
        ) as client:
            if not implicit:
                client.starttls(tls)
            # LOGIN cannot carry anything but ASCII.
            login = client.login if (address.user + password).isascii() else client.plain_login
            login(address.user, password)
            yield Imap(client)
    except ssl.SSLCertVerificationError as error:
        reason = f"{error.verify_message}; for a private authority, give --ca-file"
        raise InputError(f"the certificate of {address.host} is not trusted: {reason}") from error
    except LoginError as error:
        raise _refusal(address, error) from error
    except (IMAPClientError, OSError) as error:
        raise UnavailableError(f"{address.host}:{address.port}: {error}") from error


def _refusal(address: Address, error: LoginError) -> HamsiftError:
    """Only a passing trouble is worth another try: repeating a wrong password locks accounts."""
    reason = str(error).removeprefix("b'").removesuffix("'")
    cut_off = isinstance(error.__context__, IMAPClientAbortError)
    kind = UnavailableError if cut_off or reason.startswith(PASSING_REFUSALS) else InputError
    return kind(f"{address.host} refused the login of {address.user}: {reason}")


class Imap:
    """A key is UIDVALIDITY:UID, so a server that renumbers a folder simply shows new copies."""

    def __init__(self, client: IMAPClient) -> None:
        self._client = client
        self._listings: dict[str, tuple[object, dict[str, bool]]] = {}
        client.normalise_times = False
        if client.has_capability("CONDSTORE") and client.has_capability("ENABLE"):
            client.enable("CONDSTORE")

    def folders(self) -> list[Folder]:
        foreign, folders = self._foreign_prefixes(), []
        for attributes, delimiter, name in self._client.list_folders():
            uses = frozenset(attribute.decode().lower() for attribute in attributes)
            separator = (delimiter or b"").decode()
            is_own = not (name + separator).startswith(foreign)
            if is_own and uses.isdisjoint({r"\noselect", r"\nonexistent"}):
                path = name.split(separator) if separator else [name]
                folders.append(Folder(name, tuple(path), uses))
        return folders

    def listing(self, folder: str) -> dict[str, bool]:
        status = self._client.select_folder(folder, readonly=True)
        version = [status.get(item) for item in (b"UIDVALIDITY", b"HIGHESTMODSEQ", b"EXISTS")]
        known_version, listing = self._listings.get(folder, (None, {}))
        if None in version or version != known_version:
            listing = dict(self._search(status))
            self._listings[folder] = version, listing
        return listing

    def fetch(self, folder: str, keys: Collection[str]) -> Iterator[Fetched]:
        key_of = self._select(folder, keys)
        for uids in batched(sorted(key_of), FETCH_BATCH):
            facts = self._client.fetch(uids, ["RFC822.SIZE", "INTERNALDATE"])
            sizes = {
                uid: fact[b"RFC822.SIZE"]
                for uid, fact in facts.items()
                if fact.get(b"INTERNALDATE")
            }
            for uid, mail in self._download(sizes):
                yield Fetched(key_of[uid], mail, facts[uid][b"INTERNALDATE"].timestamp())

    def move(self, folder: str, key: str, target: str) -> bool:
        client = self._client
        uids = list(self._select(folder, [key], readonly=False))
        if not (uids and client.search(["UID", *uids])):
            return False
        if client.has_capability("MOVE"):
            client.move(uids, target)
            return True
        client.copy(uids, target)
        client.delete_messages(uids, silent=True)
        # Without UIDPLUS the original stays, marked, until the user's own client expunges it.
        if client.has_capability("UIDPLUS"):
            client.uid_expunge(uids)
        return True

    def wait(self, seconds: float) -> None:
        seconds = min(seconds, MAX_IDLE_SECONDS)
        if not self._client.has_capability("IDLE"):
            time.sleep(seconds)
            return
        self._client.select_folder("INBOX", readonly=True)
        self._client.idle()
        try:
            self._client.idle_check(timeout=seconds)
        finally:
            self._client.idle_done()

    def _foreign_prefixes(self) -> tuple[str, ...]:
        """How the names of shared folders and other people's begin."""
        if not self._client.has_capability("NAMESPACE"):
            return ()
        _, other, shared = self._client.namespace()
        return tuple(prefix for prefix, _ in (*(other or ()), *(shared or ())) if prefix)

    def _search(self, status: dict[bytes, Any]) -> Iterator[tuple[str, bool]]:
        count = status[b"EXISTS"]
        for first in range(1, count + 1, SEARCH_BATCH):
            span = f"{first}:{min(first + SEARCH_BATCH - 1, count)}"
            read = set(self._client.search(f"{span} SEEN"))
            for uid in self._client.search(f"{span} UNDELETED"):
                yield f"{status[b'UIDVALIDITY']}:{uid}", uid in read

    def _select(self, folder: str, keys: Collection[str], readonly: bool = True) -> dict[int, str]:
        """Opens the folder. Gives, by UID, the keys that it has not renumbered since."""
        prefix = f"{self._client.select_folder(folder, readonly)[b'UIDVALIDITY']}:"
        return {int(key.removeprefix(prefix)): key for key in keys if key.startswith(prefix)}

    def _download(self, sizes: dict[int, int]) -> Iterator[tuple[int, bytes | None]]:
        yield from ((uid, None) for uid, size in sizes.items() if size > MAX_MESSAGE_BYTES)
        wanted = (uid for uid, size in sizes.items() if size <= MAX_MESSAGE_BYTES)
        for batch in batched(wanted, FETCH_BATCH, size=lambda u: sizes[u], full_size=FETCH_BYTES):
            for uid, parts in self._client.fetch(batch, ["BODY.PEEK[]"]).items():
                if (mail := parts.get(b"BODY[]")) is not None:
                    # Some servers only estimate the size.
                    yield uid, mail if len(mail) <= MAX_MESSAGE_BYTES else None
