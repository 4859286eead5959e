"""Finds a request's route, checks the request, and runs the route's handler."""

import logging
import traceback
from time import perf_counter

import msgspec

from hamsift.backend import Queued
from hamsift.errors import ConflictError, HamsiftError, InputError, TooLargeError, UnavailableError
from hamsift.service.access import Access
from hamsift.service.api import Api
from hamsift.service.exchange import (
    JSON,
    MAIL,
    BodyReader,
    BrokenRequest,
    Incoming,
    Receive,
    Refusal,
    Reply,
    Request,
    media_type,
    parse_query,
)
from hamsift.service.files import fixed_replies
from hamsift.service.metrics import Metrics
from hamsift.service.routes import ROUTES, Route

HELD_BYTES = 256 << 20
STATUSES = ((TooLargeError, 413), (InputError, 400), (ConflictError, 409), (UnavailableError, 503))

log = logging.getLogger("hamsift")
encode = msgspec.json.Encoder().encode


class App:
    def __init__(self, api: Api, access: Access, metrics: Metrics) -> None:
        self._api = api
        self._access = access
        self._metrics = metrics
        self._routes = {route.path: route for route in ROUTES if "{" not in route.path}
        self._prefixes = {r.path.removesuffix("{id}"): r for r in ROUTES if "{" in r.path}
        self._fixed = fixed_replies()
        self._bodies = BodyReader(HELD_BYTES)

    async def answer(self, incoming: Incoming, receive: Receive) -> Reply:
        try:
            return await self._dispatch(incoming, receive)
        except BrokenRequest:
            raise
        except Exception as error:
            reply = _refusal(error).reply
            self._metrics.count("4xx" if reply.status < 500 else "5xx")
            return reply

    async def _dispatch(self, incoming: Incoming, receive: Receive) -> Reply:
        started = perf_counter()
        path, method, headers = incoming.path, incoming.method, incoming.headers
        if path in self._fixed:
            _check_method(method, "GET")
            return self._fixed[path]
        route, id = self._find(path)
        if method != route.method:
            _check_method(method, route.method)
        if route.right:
            self._access.check(route.right, headers)
        request = Request(id, parse_query(incoming.query, route.query), False, b"")
        if route.body:
            request.is_mail = media_type(headers, route.body.media_types) == MAIL
            request.body = await self._bodies.read(incoming, receive, route.body.limit)
        try:
            reply = await route.handler(self._api, request)
        finally:
            self._bodies.release(request.body)
        if not isinstance(reply, Reply):
            reply = Reply(202 if type(reply) is Queued else 200, encode(reply), JSON)
        self._metrics.observe(route.path, perf_counter() - started)
        return reply

    def _find(self, path: str) -> tuple[Route, str]:
        """The route, and the id in the path."""
        if route := self._routes.get(path):
            return route, ""
        for prefix, route in self._prefixes.items():
            if path.startswith(prefix) and path != prefix:
                return route, path.removeprefix(prefix)
        raise Refusal(404, "there is no such route: /openapi.json lists them")


def _check_method(given: str, wanted: str) -> None:
    allowed = ("GET", "HEAD") if wanted == "GET" else (wanted,)
    if given not in allowed:
        raise Refusal(405, f"this route takes {wanted}", [(b"allow", ", ".join(allowed).encode())])


def _refusal(error: Exception) -> Refusal:
    if isinstance(error, Refusal):
        return error
    for kind, status in STATUSES:
        if isinstance(error, kind):
            return Refusal(status, str(error))
    if isinstance(error, HamsiftError):
        log.error("%s", error)
        return Refusal(500, str(error))
    # What another library's error says may quote the message, so only its place is logged.
    frames = "".join(traceback.format_tb(error.__traceback__)).rstrip()
    log.error("a request failed with %s\n%s", type(error).__name__, frames)
    return Refusal(500, "the request failed inside the service; its log says where")
