"""Write a compact model that can classify but not learn. It holds hashed features and no text.

examples:
  hamsift export model.bin --max-features 50000
  hamsift classify --store model.bin message.eml
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from hamsift.cli.options import add_json_option, add_store_option, open_existing, positive
from hamsift.cli.terminal import counted, printable, report


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="where to write the model")
    parser.add_argument(
        "--max-features",
        type=positive,
        metavar="N",
        help="keep the N most useful (default: 50,000)",
    )
    add_store_option(parser)
    add_json_option(parser)


def run(args: Namespace) -> int:
    limit = {"max_features": args.max_features} if args.max_features else {}
    with open_existing(args) as spam_filter:
        spam_filter.export(args.file, **limit)
    size = Path(args.file).stat().st_size
    sentence = f"Exported {counted(size, 'byte')} to {printable(args.file)}."
    report(args, {"file": args.file, "bytes": size}, sentence)
    return 0
