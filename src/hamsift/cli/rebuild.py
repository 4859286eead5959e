"""Replay the stored lessons into a new model. Settings given here become the store's.

examples:
  hamsift rebuild
  hamsift rebuild --model multinomial --tokenizer whitespace
"""

from argparse import ArgumentParser, Namespace

from hamsift.cli.options import add_filter_options, add_json_option, filter_options, open_existing
from hamsift.cli.terminal import lessons_in, report


def configure(parser: ArgumentParser) -> None:
    add_json_option(parser)
    add_filter_options(parser, both_ways=True)


def run(args: Namespace) -> int:
    with open_existing(args) as spam_filter:
        spam_filter.rebuild(**filter_options(args))
        status = spam_filter.status()
    report(args, status, f"Rebuilt the {status.model} model from {lessons_in(status)}.")
    return 0
