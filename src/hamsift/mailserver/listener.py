"""A listening socket for a protocol that has no authentication, and who may connect to it."""

import asyncio
import logging
import socket
from collections.abc import Sequence
from contextlib import AbstractAsyncContextManager
from functools import partial
from ipaddress import IPv4Network, IPv6Network, ip_address
from pathlib import Path
from typing import Any

from hamsift.errors import InputError
from hamsift.plumbing.accepting import Conversation, accepting

Network = IPv4Network | IPv6Network

DRAIN_SECONDS = 5

log = logging.getLogger(__name__)


class Listener:
    """Binds when made, so that the workers forked afterwards share one socket.

    It listens only once it is served: while a store is out of reach, a refused client passes the
    mail on, where a queued one would wait for minutes.
    """

    def __init__(self, address: str, clients: Sequence[Network] = ()) -> None:
        self._clients = clients
        try:
            self._socket = _bind_path(Path(address)) if "/" in address else _bind_port(address)
        except OSError as error:
            raise InputError(f"cannot listen on {address}: {error.strerror or error}") from error
        if not self._is_local(self._socket.getsockname()) and not clients:
            self._socket.close()
            raise InputError(f"other machines can reach {address}: list them in --allow-clients")

    def serving(self, converse: Conversation) -> AbstractAsyncContextManager[None]:
        return accepting(self._socket, partial(self._attend, converse), DRAIN_SECONDS)

    async def _attend(
        self, converse: Conversation, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
    ) -> None:
        try:
            peer = writer.get_extra_info("peername")
            if self._is_local(peer) or self._is_listed(peer):
                await converse(reader, writer)
            else:
                log.warning("refused %s, which --allow-clients does not list", peer and peer[0])
        except (ConnectionError, TimeoutError, asyncio.IncompleteReadError):
            pass  # The client left or fell silent.
        except Exception:
            log.exception("dropped a connection")
        finally:
            writer.close()

    def _is_local(self, address: Any) -> bool:
        if self._socket.family == socket.AF_UNIX:
            return True
        return address is not None and ip_address(address[0]).is_loopback

    def _is_listed(self, address: Any) -> bool:
        return address is not None and any(ip_address(address[0]) in n for n in self._clients)


def _bind_port(address: str) -> socket.socket:
    host, _, port = address.rpartition(":")
    if not (port.isdecimal() and 0 < int(port) < 2**16):
        raise InputError(f"{address!r} is not HOST:PORT, PORT, or the /path of a socket")
    host = host.strip("[]") or "127.0.0.1"
    listener = socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET)
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    if listener.family == socket.AF_INET6:
        listener.setsockopt(socket.IPPROTO_IPV6, socket.IPV6_V6ONLY, 1)
    listener.bind((host, int(port)))
    return listener


def _bind_path(path: Path) -> socket.socket:
    if path.is_socket():
        with socket.socket(socket.AF_UNIX) as probe:
            try:
                probe.connect(str(path))
            except ConnectionRefusedError:
                path.unlink()  # Left by a server that is gone.
    listener = socket.socket(socket.AF_UNIX)
    listener.bind(str(path))
    # As open as a loopback port. The permissions of its folder can narrow that.
    path.chmod(0o666)
    return listener
