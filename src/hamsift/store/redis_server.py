"""The connection to Redis: its URL, its fitness to hold lessons, its errors and our script."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.resources import files
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

import msgspec
from redis import ConnectionPool, Redis, exceptions
from redis.backoff import NoBackoff
from redis.retry import Retry

from hamsift.errors import StoreError, UnavailableError

KEYS = (  # In the order that redis.lua takes them.
    *("state", "log", "names", "traces", "image", "offsets", "lease", "missed"),
    *("draft-log", "draft-names", "draft-image"),
)
DEFAULT_PREFIX = "hamsift"
CONNECTION_DEFAULTS: dict[str, Any] = {
    "protocol": 2,
    "retry": Retry(NoBackoff(), 0),  # A commit whose reply was lost must not be sent blindly again.
    "socket_connect_timeout": 3,
    "socket_timeout": 10,
}
REPLICA_SECONDS = 3
PASSING_REFUSALS = (exceptions.OutOfMemoryError, exceptions.ReadOnlyError)
PASSING_CODES = ("BUSY", "MISCONF", "NOREPLICAS")  # redis-py has no class for these.


class RedisServer:
    """No error from here holds the URL, since that may hold a password."""

    def __init__(self, url: str) -> None:
        try:
            url, prefix = _split_prefix(url)
            # This refuses an unknown option now. It would use up a place in the pool that we keep.
            ConnectionPool.from_url(url, **CONNECTION_DEFAULTS).make_connection()
        except (TypeError, ValueError, exceptions.RedisError):
            raise StoreError(
                "the Redis URL is malformed or has an unknown option: expected "
                "redis://USER:PASSWORD@HOST:PORT/DB?prefix=NAME, with the password percent-encoded"
            ) from None
        self._pool = ConnectionPool.from_url(url, **CONNECTION_DEFAULTS)
        self._client = Redis.from_pool(self._pool)
        options = self._client.get_connection_kwargs()
        place = options.get("path") or f"{options.get('host')}:{options.get('port', 6379)}"
        self.name = f"the store {prefix!r} in Redis at {place}"
        self.keys = {name: f"{prefix}:{name}" for name in KEYS}
        source = files(__package__).joinpath("redis.lua").read_text()
        self._script = self._client.register_script(source)

    @contextmanager
    def client(self) -> Iterator[Any]:
        try:
            yield self._client
        except exceptions.RedisError as error:
            if isinstance(error, exceptions.ReadOnlyError):
                # After a failover, the same name leads to another server.
                self._pool.disconnect(inuse_connections=False)
            kind = UnavailableError if _may_pass(error) else StoreError
            raise kind(f"{self.name}: {error}") from error

    def run(self, operation: str, request: object = (), *values: object) -> Any:
        """Runs an operation of redis.lua."""
        with self.client() as client:
            return self._checked(self._send(client, operation, request, values))

    def run_replicated(self, operation: str, request: object, *values: object) -> Any:
        """Also waits until a replica has what it wrote, so that a failover cannot lose that."""
        with self.client() as client, client.pipeline(transaction=False) as one_connection:
            self._send(one_connection, operation, request, values)
            reply, replicas = one_connection.wait(1, REPLICA_SECONDS * 1000).execute()
        if not replicas:
            raise UnavailableError(
                f"{self.name}: no replica has confirmed the change: try again, "
                "or restart this process if Redis is to have no replica any more"
            )
        return self._checked(reply)

    def _send(
        self, client: Any, operation: str, request: object, values: tuple[object, ...]
    ) -> Any:
        arguments: list[Any] = [operation, msgspec.json.encode(request), *values]
        return self._script(list(self.keys.values()), arguments, client)

    def _checked(self, reply: Any) -> Any:
        if reply == b"fenced":
            raise UnavailableError(f"{self.name}: another process has taken over this work")
        return reply

    def refuse_if_forgetful(self) -> None:
        """Asks with INFO, since hosted servers often forbid CONFIG."""
        with self.client() as client:
            facts = client.info()
        if facts.get("loading"):  # Until it is done, Redis says that appendonly is off.
            raise UnavailableError(f"{self.name}: Redis is still loading its data")
        if (policy := facts.get("maxmemory_policy", "")).startswith("allkeys"):
            raise StoreError(
                f"{self.name}: with maxmemory-policy {policy}, Redis may evict lessons: "
                "set it to noeviction"
            )
        if not facts.get("aof_enabled"):
            raise StoreError(
                f"{self.name}: Redis does not persist each write, so a crash would lose lessons: "
                "set appendonly yes"
            )

    def close(self) -> None:
        self._client.close()


def _split_prefix(url: str) -> tuple[str, str]:
    """The URL as redis-py should have it, and the prefix of our keys."""
    # A bare /, ? or # in a password would put part of it in the host's or the port's place.
    parts = urlsplit(url)
    whole_address = parts.hostname and re.fullmatch(r"/?\d*", parts.path)
    if "@" in parts.query or "#" in url or not (parts.scheme == "unix" or whole_address):
        raise ValueError
    query = parse_qsl(parts.query, keep_blank_values=True)
    prefixes = [value for name, value in query if name == "prefix"] or [DEFAULT_PREFIX]
    if "" in prefixes:
        # An unset shell variable must not lead to the default store.
        raise StoreError("the prefix in the Redis URL is empty")
    # Records are binary, whatever the URL says.
    passed = [pair for pair in query if pair[0] not in ("prefix", "decode_responses")]
    return f"{url.partition('?')[0]}?{urlencode(passed)}", prefixes[0]


def _may_pass(error: exceptions.RedisError) -> bool:
    if isinstance(error, exceptions.ResponseError):
        return isinstance(error, PASSING_REFUSALS) or str(error).startswith(PASSING_CODES)
    return not isinstance(error, exceptions.AuthenticationError)
