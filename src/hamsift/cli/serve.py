"""Serve the HTTP API and its page, and a mail server's spamd and milter requests if asked.

Teaching needs a token: HAMSIFT_TOKEN, or else one that is generated into the store and printed
in the page's address. Classifying needs a token only off loopback, or where
HAMSIFT_CLASSIFY_TOKEN gives it one of its own.

examples:
  hamsift serve
  hamsift serve --workers 4 --milter 127.0.0.1:11332
"""

import logging
import os
import socket
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable
from functools import partial
from ipaddress import ip_address
from urllib.parse import urlencode

from hamsift.cli import kafka_options, serve_mail
from hamsift.cli.options import add_filter_options, open_filter
from hamsift.cli.terminal import warn
from hamsift.errors import InputError, UnavailableError


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--host", default="127.0.0.1", help="the address to listen on (default: %(default)s)")
    add(
        "--port",
        type=_between(0, 65535),
        default=8025,
        metavar="N",
        help="0 picks a free one (default: %(default)s)",
    )
    add(
        "--workers",
        type=_between(1, 256),
        default=1,
        metavar="N",
        help="how many processes answer; each can fill a core (default: %(default)s)",
    )
    add(
        "--timeout",
        type=_between(1, 3600),
        default=10,
        metavar="SECONDS",
        help="how long an HTTP client may stall (default: %(default)s)",
    )
    add_filter_options(parser)
    serve_mail.add_arguments(parser)
    kafka_options.add_arguments(parser)


def run(args: Namespace) -> int:
    from hamsift.service.access import Access
    from hamsift.service.metrics import Metrics
    from hamsift.service.process import ServerProcess
    from hamsift.service.routes import ROUTES
    from hamsift.service.supervisor import supervise

    logging.basicConfig(format="hamsift: %(message)s")
    given, classify_token = _token("HAMSIFT_TOKEN"), _token("HAMSIFT_CLASSIFY_TOKEN")
    listener = _listen(args.host, args.port)
    doors = serve_mail.doors(args)
    generated = _prepare_store(args, needs_token=not given)
    loopback = ip_address(listener.getsockname()[0]).is_loopback
    process = ServerProcess(
        listener,
        Access((given or generated).encode(), classify_token.encode(), loopback),
        Metrics([route.path for route in ROUTES], args.workers),
        args.timeout,
        partial(open_filter, args, create=True),
        partial(kafka_options.feedback_queue, args),
        doors,
    )
    print(f"hamsift is serving at {_page_address(listener, generated)}", flush=True)
    return supervise(process.run, args.workers, stopping=listener.close)


def _listen(host: str, port: int) -> socket.socket:
    from hamsift.plumbing.accepting import BACKLOG

    if not host:
        # An unset shell variable must not open the service to every network.
        raise InputError("--host is empty")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host.strip("[]"), port), family=family, backlog=BACKLOG)
    except OSError as error:
        raise InputError(f"cannot listen on {host}, port {port}: {error.strerror}") from error


def _prepare_store(args: Namespace, *, needs_token: bool) -> str:
    """Creates or checks the store once for all the workers, and gives its token if it can."""
    try:
        with open_filter(args, create=True) as spam_filter:
            return spam_filter.token() if needs_token else ""
    except UnavailableError as error:
        warn(f"{error}; not ready until it answers")
        return ""


def _token(variable: str) -> str:
    token = os.environ.get(variable, "").strip()
    if not (token.isascii() and token.isprintable()):
        raise InputError(f"{variable} must be printable ASCII, to fit in an HTTP header")
    return token


def _page_address(listener: socket.socket, token: str) -> str:
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    address = f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"
    return f"{address}#{urlencode({'token': token})}" if token else address


def _between(low: int, high: int) -> Callable[[str], int]:
    def number(text: str) -> int:
        if not (text.isdecimal() and low <= int(text) <= high):
            raise ArgumentTypeError(f"must be a whole number from {low} to {high}")
        return int(text)

    return number
