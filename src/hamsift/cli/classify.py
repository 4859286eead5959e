"""Give a verdict on each message: one line with SPAM or HAM, the spam score, and where it is.

A path is a mail, a text, an mbox, a Maildir, a folder, or a CSV, TSV or JSONL file. Without one,
standard input is read: as mail if it starts with mail headers, else as text.

examples:
  hamsift classify message.eml
  hamsift classify --text "WINNER! Claim your free cash prize now"
  hamsift classify --json Inbox.mbox
"""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from typing import TYPE_CHECKING

from hamsift.cli.inputs import add_text_option, given_entries
from hamsift.cli.options import add_filter_options, add_json_option, add_user_option, open_filter
from hamsift.cli.source_options import add_source_options
from hamsift.cli.terminal import json_line, printable
from hamsift.cli.verdicts import painted_verdicts, verdict_fields
from hamsift.plumbing.pool import on_every_core

if TYPE_CHECKING:
    from hamsift import Verdict

Placed = tuple[str | bytes, str]


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("paths", nargs="*", metavar="PATH", help="a file or folder, or -")
    add_text_option(parser)
    add_user_option(parser)
    add_json_option(parser)
    add_filter_options(parser)
    add_source_options(parser)


def run(args: Namespace) -> int:
    line = _json_line if args.json else _plain_line_maker()
    with open_filter(args, create=False) as spam_filter:
        scorer = spam_filter.scorer()

        def lines(batch: list[Placed]) -> str:
            verdicts = scorer.classify_many([message for message, _ in batch], user=args.user)
            return "".join(map(line, verdicts, [place for _, place in batch]))

        placed = ((entry.message, entry.place) for entry in given_entries(args, args.paths))
        sys.stdout.writelines(on_every_core(lines, placed, size=lambda item: len(item[0])))
    return 0


def _json_line(verdict: "Verdict", place: str) -> str:
    return json_line(verdict_fields(verdict) | {"source": place or None}) + "\n"


def _plain_line_maker() -> Callable[["Verdict", str], str]:
    names = painted_verdicts()

    def line(verdict: "Verdict", place: str) -> str:
        doubt = " unsure" if verdict.unsure else ""
        where = "" if place in ("", "-") else f"  {printable(place)}"
        return f"{names[verdict.verdict]} {verdict.spam_score:.4f}{doubt}{where}\n"

    return line
