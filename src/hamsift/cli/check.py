"""Verify a store, and list any damage. The store may be in use meanwhile.

The exit status is 1 if there is damage that was not repaired.

examples:
  hamsift check
  hamsift check --repair
"""

from argparse import ArgumentParser, Namespace

from hamsift.cli.main import FAILED
from hamsift.cli.options import add_json_option, add_store_option, store_location
from hamsift.cli.terminal import counted, printable, report
from hamsift.filter.checking import check


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--repair", action="store_true", help="keep every lesson that can be read, and rebuild"
    )
    add_store_option(parser)
    add_json_option(parser)


def run(args: Namespace) -> int:
    findings = check(store_location(args), repair=args.repair)
    lines = [f"damage: {text}" for text in findings.damage]
    lines += [f"repair: {text}" for text in findings.repairs]
    is_sound = args.repair or not findings.damage
    if is_sound:
        lines.append(f"The store is sound, with {counted(findings.lessons, 'lesson')}.")
    else:
        lines.append("`hamsift check --repair` saves all that can be saved.")
    report(args, findings, *map(printable, lines))
    return 0 if is_sound else FAILED
