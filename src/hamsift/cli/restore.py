"""Make a store from a backup. A store that is already there is kept unless you say --overwrite.

example:
  hamsift restore lessons.backup --store ./restored
"""

from argparse import ArgumentParser, Namespace

from hamsift import Filter
from hamsift.cli.options import (
    add_json_option,
    add_store_option,
    open_existing,
    shown_location,
    store_location,
)
from hamsift.cli.terminal import lessons_in, printable, report


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a file that `hamsift backup` wrote")
    parser.add_argument("--overwrite", action="store_true", help="replace all that the store holds")
    add_store_option(parser)
    add_json_option(parser)


def run(args: Namespace) -> int:
    Filter.restore(args.file, store_location(args), overwrite=args.overwrite)
    with open_existing(args) as spam_filter:
        status = spam_filter.status()
    report(args, status, f"Restored {lessons_in(status)} to {printable(shown_location(args))}.")
    return 0
