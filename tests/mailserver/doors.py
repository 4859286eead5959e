"""Opens the mail doors in this process, so that a test can reach the filter behind them."""

import asyncio
import socket
from argparse import ArgumentParser
from contextlib import AsyncExitStack, contextmanager
from threading import Thread

import uvloop

from hamsift.backend import Backend
from hamsift.cli import serve_mail


def bind(*flags):
    parser = ArgumentParser(exit_on_error=False)
    serve_mail.add_arguments(parser)
    return serve_mail.doors(parser.parse_args(map(str, flags)))


@contextmanager
def open_doors(spam_filter, *flags):
    backend = Backend()
    backend.engine = spam_filter
    doors, stack, loop = bind(*flags), AsyncExitStack(), uvloop.new_event_loop()
    thread = Thread(target=loop.run_forever)
    thread.start()
    try:
        for door in doors:
            entering = stack.enter_async_context(door(backend))
            asyncio.run_coroutine_threadsafe(entering, loop).result()
        yield
    finally:
        asyncio.run_coroutine_threadsafe(stack.aclose(), loop).result()
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()


def exchange(port, request):
    """Sends raw bytes, and gives all of the reply."""
    with socket.create_connection(("127.0.0.1", port), timeout=60) as connection:
        connection.sendall(request)
        connection.shutdown(socket.SHUT_WR)
        with connection.makefile("rb") as reply:
            return reply.read()


def spamd_request(command, mail, *headers):
    lines = [f"{command} SPAMC/1.5", f"Content-length: {len(mail)}", *headers, "", ""]
    return "\r\n".join(lines).encode() + mail


class BrokenFilter:
    def classify(self, message, user=None):
        raise RuntimeError("broken on purpose")
