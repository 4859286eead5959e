"""Writing for a person's terminal, or for another program."""

import os
import sys
from argparse import Namespace
from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from hamsift.filter.reports import Saved, Status

RED, GREEN, YELLOW, DIM = "31", "32", "33", "2"


def printable(text: str) -> str:
    """The text with anything that could move the cursor or reorder the line spelled out."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def wants_colour() -> bool:
    plain = os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb"
    return not plain and sys.stdout.isatty()


def paint(text: str, colour: str) -> str:
    """The text in colour, where standard output is a terminal that wants it."""
    return f"\x1b[{colour}m{text}\x1b[0m" if wants_colour() else text


def warn(line: str) -> None:
    # With standard error closed, print would write to standard output.
    if sys.stderr:
        print(f"hamsift: {printable(line)}", file=sys.stderr)


def print_json(value: object) -> None:
    print(json_line(value))


def json_line(value: object) -> str:
    """One line of JSON, in ASCII so that it too is safe on a terminal."""
    return _json_encoder()(value)


@cache
def _json_encoder() -> Callable[[object], str]:
    from json import JSONEncoder

    from msgspec import to_builtins

    return JSONEncoder(default=to_builtins, check_circular=False).encode


def report(args: Namespace, fields: object, *lines: str) -> None:
    """Prints the fields if `--json` was given, and else the lines."""
    print(json_line(fields) if args.json else "\n".join(lines))


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def lessons_in(status: "Status | Saved") -> str:
    return f"{status.spam_lessons:,} spam and {status.ham_lessons:,} ham lessons"
