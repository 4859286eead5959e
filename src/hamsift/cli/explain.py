"""Show the evidence behind the verdict on one message.

Each feature adds its weight to the log-odds of spam, so the rows add up to the score. For the
textbook kinds, each class's prior, likelihoods and log-score follow.

examples:
  hamsift explain message.eml
  hamsift explain --text "WINNER! Claim your free cash prize now"
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import TYPE_CHECKING

from hamsift.cli.inputs import add_text_option, given_entries
from hamsift.cli.options import (
    add_filter_options,
    add_json_option,
    add_user_option,
    open_filter,
    positive,
)
from hamsift.cli.source_options import add_source_options
from hamsift.cli.terminal import GREEN, RED, counted, paint, print_json, printable
from hamsift.cli.verdicts import painted_verdicts, verdict_fields
from hamsift.errors import InputError

if TYPE_CHECKING:
    from hamsift import Verdict
    from hamsift.model.kinds.workings import Workings

BAR_WIDTH = 16


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("path", nargs="?", metavar="PATH", help="default: standard input")
    add_text_option(parser)
    parser.add_argument(
        "--count", type=positive, default=15, metavar="N", help="features to list (default: 15)"
    )
    add_user_option(parser)
    add_json_option(parser)
    add_filter_options(parser)
    add_source_options(parser)


def run(args: Namespace) -> int:
    with open_filter(args, create=False) as spam_filter:
        message = _only_message(args)
        verdict = spam_filter.classify(message, user=args.user)
        workings = spam_filter.workings(message)
    if args.json:
        extra = ("log_odds", "threshold", "bias", "evidence")
        fields = verdict_fields(verdict) | {name: getattr(verdict, name) for name in extra}
        print_json(fields | ({"workings": workings} if workings else {}))
        return 0
    print(_headline(verdict), "", *_evidence_lines(verdict, args.count), sep="\n")
    if workings:
        listed = [item.feature for item in verdict.evidence] + list(workings.spam.likelihoods)
        print("", *_workings_lines(workings, list(dict.fromkeys(listed))[: args.count]), sep="\n")
    return 0


def _only_message(args: Namespace) -> str | bytes:
    entries = list(islice(given_entries(args, [] if args.path is None else [args.path]), 2))
    if len(entries) != 1:
        amount = "several messages" if entries else "no message"
        raise InputError(f"{args.path or 'the input'} holds {amount}; explain takes one")
    return entries[0].message


def _headline(verdict: "Verdict") -> str:
    doubt = " unsure" if verdict.unsure else ""
    return (
        f"{painted_verdicts()[verdict.verdict]} {verdict.spam_score:.4f}{doubt}"
        f"  (SPAM is a spam score above {verdict.threshold:g})"
    )


def _evidence_lines(verdict: "Verdict", count: int) -> Iterator[str]:
    evidence = verdict.evidence
    yield f"{'ham ':>{BAR_WIDTH}}|{' spam':<{BAR_WIDTH}}  weight  feature"
    for item in evidence[:count]:
        yield _row(item.weight, printable(item.feature), item.weight / abs(evidence[0].weight))
    if rest := evidence[count:]:
        yield _row(sum(item.weight for item in rest), f"({counted(len(rest), 'weaker feature')})")
    yield _row(verdict.bias, "(bias)")
    yield _row(verdict.log_odds, "= log-odds of spam")


def _row(weight: float, name: str, share: float = 0) -> str:
    return f"{_bar(share)}{weight:+8.3f}  {name}"


def _bar(share: float) -> str:
    length = round(abs(share) * BAR_WIDTH)
    bar, gap, empty = "#" * length, " " * (BAR_WIDTH - length), " " * BAR_WIDTH
    if share > 0:
        return f"{empty}|{paint(bar, RED)}{gap}"
    return f"{gap}{paint(bar, GREEN)}|{empty}"


def _workings_lines(workings: "Workings", features: Sequence[str]) -> Iterator[str]:
    spam, ham = workings.spam, workings.ham
    yield f"{'spam':>12}{'ham':>12}"
    yield f"{spam.prior:12.4g}{ham.prior:12.4g}  prior"
    for feature in filter(spam.likelihoods.__contains__, features):
        likelihoods = f"{spam.likelihoods[feature]:12.4g}{ham.likelihoods[feature]:12.4g}"
        yield f"{likelihoods}  likelihood of {printable(feature)}"
    yield f"{spam.log_score:12.3f}{ham.log_score:12.3f}  log-score"
