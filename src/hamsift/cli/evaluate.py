"""Measures the filter on labelled messages that it has not learned.

It trains a throwaway model and never opens the store, so its settings are only those given here.
The starter model is left out unless you ask for it.

examples:
  hamsift evaluate --train train.csv --test test.csv
  hamsift evaluate --folds 5 ~/Maildir --report report.html
  hamsift evaluate --online corpus/ --feedback corrections --starter
"""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from msgspec import structs

from hamsift.cli.inputs import warn_of_skipped
from hamsift.cli.main import UsageError
from hamsift.cli.options import add_filter_options, add_json_option, filter_options
from hamsift.cli.progress import progress
from hamsift.cli.source_options import add_source_options, source_options
from hamsift.cli.terminal import DIM, YELLOW, paint, print_json, printable
from hamsift.evaluation import Evaluation, cross_validated, findings, held_out, online
from hamsift.evaluation.report import write_report
from hamsift.sources import Entry, Source


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("path", nargs="?", type=Path, metavar="PATH", help="the labelled messages for --folds")
    add("--train", type=Path, metavar="PATH", help="labelled messages to learn")
    add("--test", type=Path, metavar="PATH", help="labelled messages to classify afterwards")
    add("--folds", type=int, metavar="K", help="cross-validate PATH in K parts")
    add("--online", type=Path, metavar="PATH", help="classify each message in turn, then learn it")
    add(
        "--feedback",
        choices=("all", "mistakes", "corrections"),
        help="what --online learns: every message (default); mistakes and unsure verdicts; or the "
        "first 400 messages and then a few late corrections, as real users give",
    )
    add("--report", type=_report_path, metavar="FILE.html", help="also write a page with charts")
    add_json_option(parser)
    add_filter_options(parser, both_ways=True)
    add_source_options(parser)


def run(args: Namespace) -> int:
    sources = [Source(path, source_options(args)) for path in _paths(args)]
    evaluation = _evaluate(args, sources)
    if args.json:
        print_json(_as_json(evaluation))
    else:
        _show(evaluation, sources)
    if args.report:
        write_report(args.report, evaluation, " → ".join(source.path for source in sources))
        if not args.json:
            print(f"\nWrote {printable(str(args.report))}. It quotes some of the messages.")
    return 0


def _paths(args: Namespace) -> list[Path]:
    names = ("train", "test", "folds", "path", "online")
    given = [name for name in names if getattr(args, name) is not None]
    if given not in (["train", "test"], ["folds", "path"], ["online"]):
        raise UsageError("give --train PATH --test PATH, or --folds K PATH, or --online PATH")
    if args.feedback and not args.online:
        raise UsageError("--feedback applies only to --online")
    return [getattr(args, name) for name in given if name != "folds"]


def _evaluate(args: Namespace, sources: list[Source]) -> Evaluation:
    first, last = _entries(sources[0]), _entries(sources[-1])
    options: dict[str, Any] = {**filter_options(args), "progress": progress}
    if args.online:
        # A file's order is the user's own, but folders are read one label after the other.
        return online(
            first,
            only_mistakes=args.feedback == "mistakes",
            corrections=args.feedback == "corrections",
            ungroup=args.online.is_dir(),
            **options,
        )
    if args.train:
        return held_out(first, last, curve=bool(args.report), **options)
    return cross_validated(first, args.folds, curve=bool(args.report), **options)


def _entries(source: Source) -> Iterator[Entry]:
    yield from progress(source.entries(labelled=True), "Reading")
    warn_of_skipped(source)


def _as_json(evaluation: Evaluation) -> dict[str, object]:
    return {
        **structs.asdict(evaluation.metrics),
        "seen_in_training": evaluation.seen_in_training,
        "corrected": evaluation.corrected,
        "protocol": evaluation.protocol,
        "settings": evaluation.filter.settings,
        "cautions": findings.cautions(evaluation),
    }


def _show(evaluation: Evaluation, sources: list[Source]) -> None:
    metrics = evaluation.metrics
    for source in sources:
        print(printable(f"Read {source.path} as {source.description}."))
    print(findings.setup(evaluation).capitalize(), end=".\n\n")
    print(f"{'':4}{'called SPAM':>16}{'called HAM':>16}")
    print(f"spam{f'TP {metrics.tp:,}':>16}{f'FN {metrics.fn:,}':>16}")
    print(f"ham {f'FP {metrics.fp:,}':>16}{f'TN {metrics.tn:,}':>16}\n")
    for name, value, meaning in findings.rows(evaluation):
        print(f"{name:29}{value:>9}  {paint(meaning, DIM)}")
    if cautions := findings.cautions(evaluation):
        print("", *(paint(line, YELLOW) for line in cautions), sep="\n")


def _report_path(text: str) -> Path:
    """Checked before the run, so that a slip costs neither the wait nor a data file."""
    path = Path(text)
    if path.suffix.lower() not in (".html", ".htm"):
        raise ArgumentTypeError(f"{text!r} does not end in .html")
    if not path.parent.is_dir():
        raise ArgumentTypeError(f"there is no folder {str(path.parent)!r}")
    return path
