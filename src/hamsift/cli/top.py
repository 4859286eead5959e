"""List the strongest indicators of spam and of ham in your lessons.

`ratio` ranks by the log-likelihood ratio, which favours features that only one class has.
`information` ranks by mutual information, in bits, which also favours common ones.

example:
  hamsift top --count 10 --by information
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from hamsift.cli.options import add_filter_options, add_json_option, open_filter, positive
from hamsift.cli.terminal import GREEN, RED, paint, printable, report

if TYPE_CHECKING:
    from hamsift.model.indicators import Indicator


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--count", type=positive, default=20, metavar="N", help="of each class (default: 20)")
    add("--by", choices=("ratio", "information"), default="ratio", help="default: ratio")
    add_json_option(parser)
    add_filter_options(parser)


def run(args: Namespace) -> int:
    with open_filter(args, create=False) as spam_filter:
        top = spam_filter.top(args.count, args.by)
    spam = _table(paint("Spam indicators", RED), top.spam, args.by)
    ham = _table(paint("Ham indicators", GREEN), top.ham, args.by)
    report(args, top, *spam, "", *ham)
    return 0


def _table(title: str, indicators: Sequence["Indicator"], measure: str) -> Iterator[str]:
    yield title
    yield f"{measure:>11} {'spam':>8} {'ham':>8}  feature" if indicators else "  none yet"
    for item in indicators:
        yield f"{item.score:11.4f} {item.spam:8,} {item.ham:8,}  {printable(item.feature)}"
