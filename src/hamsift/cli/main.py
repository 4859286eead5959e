"""Finds the command, runs it, and turns a failure into one line and an exit status.

A command is the module of its name, imported only when it runs. Its docstring is its help, and it
has `configure(parser)` and `run(args) -> int`. One that must act whatever goes wrong, even in its
own arguments, also has `recover(error) -> int`, which then takes the place of the error line.
"""

import argparse
import gc
import io
import os
import sys
from collections.abc import Sequence
from functools import partial
from importlib import import_module
from typing import NoReturn

from hamsift.cli.terminal import warn
from hamsift.errors import HamsiftError
from hamsift.plumbing.logs import warnings_to

COMMANDS = {
    "train": "learn from labelled mail or text, or correct one mistake",
    "classify": "give a verdict on each message",
    "explain": "show the evidence behind a verdict",
    "forget": "take a lesson back and erase its text",
    "status": "show what the store holds",
    "top": "list the strongest indicators of spam and of ham",
    "rebuild": "replay the lessons, with other settings if asked",
    "tune": "choose the threshold from your own lessons",
    "backup": "copy the lessons and settings to one file",
    "restore": "make a store from a backup",
    "check": "verify the store, and repair it if asked",
    "export": "write a compact model that holds no text",
    "evaluate": "measure the filter on labelled messages",
    "serve": "answer HTTP, spamd and milter requests",
    "worker": "apply the feedback queued on Kafka to the store",
    "stream": "classify the messages of one Kafka topic into another",
    "filter": "copy a mail from input to output, adding its verdict",
    "sync": "learn from the folders of a mail account",
}

# The extra that installs each optional package.
EXTRAS = {
    "confluent_kafka": "cluster",
    "httptools": "serve",
    "imapclient": "imap",
    "kilter": "milter",
    "prometheus_client": "serve",
    "redis": "cluster",
    "uvloop": "serve",
    "zstandard": "cluster",
}

EXAMPLES = """\
examples:
  hamsift train --spam Junk.mbox --ham Inbox.mbox
  hamsift classify message.eml
  hamsift explain --text "WINNER! Claim your free cash prize now"

`hamsift COMMAND --help` describes one command."""

HELP_WIDTH = 100
FAILED, MISUSED, INTERRUPTED, PIPE_CLOSED = 1, 2, 130, 141


class UsageError(HamsiftError):
    """The arguments make no sense."""


class Parser(argparse.ArgumentParser):
    def __init__(self, prog: str, description: str | None) -> None:
        # Asking the terminal for its width would cost every run several imports.
        formatter = partial(argparse.RawDescriptionHelpFormatter, width=HELP_WIDTH)
        super().__init__(prog, None, description, formatter_class=formatter, allow_abbrev=False)

    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message} (see `{self.prog} --help`)")


def main(argv: Sequence[str] | None = None) -> int:
    gc.set_threshold(50_000)  # Bulk work makes many small objects, and hardly any cycles.
    if sys.stdout is None:
        sys.stdout = io.StringIO()  # It is closed, as under some supervisors.
    elif isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with warnings_to(warn):
            status = _dispatch(sys.argv[1:] if argv is None else argv)
        sys.stdout.flush()
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        _settle_output()
        return PIPE_CLOSED
    except (HamsiftError, OSError, MemoryError) as error:
        _settle_output()
        warn(_one_line(error))
        return MISUSED if isinstance(error, UsageError) else FAILED
    except ModuleNotFoundError as error:
        package = (error.name or "").partition(".")[0]
        if package not in EXTRAS:
            raise
        warn(f"this needs {package}: in hamsift's folder, run pip install '.[{EXTRAS[package]}]'")
        return FAILED
    return status


def _dispatch(argv: Sequence[str]) -> int:
    if not argv or argv[0] not in COMMANDS:
        return _overview(argv)
    command = import_module(f"hamsift.cli.{argv[0]}")
    try:
        parser = Parser(f"hamsift {argv[0]}", command.__doc__)
        command.configure(parser)
        return int(command.run(parser.parse_intermixed_args(argv[1:])))
    except Exception as error:
        if not hasattr(command, "recover"):
            raise
        return int(command.recover(error))


def _overview(argv: Sequence[str]) -> int:
    if not argv or argv[0] in ("-h", "--help", "help"):
        print("usage: hamsift [--version] COMMAND [OPTIONS]\n")
        print("A Naive Bayes spam filter that explains itself.\n\ncommands:")
        print(*(f"  {name:10}{summary}" for name, summary in COMMANDS.items()), sep="\n")
        print(f"\n{EXAMPLES}")
    elif argv[0] == "--version":
        print("hamsift", import_module("importlib.metadata").version("hamsift"))
    else:
        raise UsageError(f"{argv[0]!r} is not a command; a command comes first: see `hamsift -h`")
    return 0


def _settle_output() -> None:
    """Writes what is left, or drops it, so that Python's own flush at exit cannot fail again."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _one_line(error: Exception) -> str:
    if isinstance(error, MemoryError):
        return "out of memory"
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return str(error)
