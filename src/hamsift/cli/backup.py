"""Copy the lessons and settings to one private file. The store may be in use meanwhile.

The file holds the text of your messages, and `forget` does not reach into it.

example:
  hamsift backup lessons.backup
"""

from argparse import ArgumentParser, Namespace

from msgspec import structs

from hamsift.cli.options import add_json_option, add_store_option, open_existing
from hamsift.cli.terminal import lessons_in, printable, report


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="where to write the backup")
    add_store_option(parser)
    add_json_option(parser)


def run(args: Namespace) -> int:
    with open_existing(args) as spam_filter:
        saved = spam_filter.backup(args.file)
        fields = structs.asdict(spam_filter.status()) | structs.asdict(saved)
    report(args, fields, f"Backed up {lessons_in(saved)} to {printable(args.file)}.")
    return 0
