"""Learn from labelled mail or text. Everything is read and checked before anything is stored.

LABELLED is a CSV, TSV or JSONL file, a Maildir with a Junk folder, a folder with spam/ and ham/,
or a TREC corpus. --spam and --ham also take a mail, a text, an mbox or a folder of them. One
message alone is a correction, and its score is shown before and after.

examples:
  hamsift train --spam Junk.mbox --ham Inbox.mbox
  hamsift train --dry-run ~/Maildir comments.csv
  hamsift train --ham --text "Lunch at noon?"
"""

from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain
from typing import TYPE_CHECKING, Any

from msgspec import Struct, structs

from hamsift.cli.inputs import add_text_option, warn_of_skipped
from hamsift.cli.main import UsageError
from hamsift.cli.options import (
    add_filter_options,
    add_json_option,
    add_user_option,
    filter_options,
    open_filter,
)
from hamsift.cli.progress import progress
from hamsift.cli.source_options import add_source_options, source_options
from hamsift.cli.terminal import counted, printable, report, warn
from hamsift.errors import InputError
from hamsift.filter import Learn
from hamsift.message import Label
from hamsift.model.settings import Settings
from hamsift.plumbing.pool import on_every_core
from hamsift.plumbing.spool import Spool, pack
from hamsift.sources import STANDARD_INPUT, Source

if TYPE_CHECKING:
    from hamsift import Filter

Pair = tuple[str | bytes, Label]
Receipt = tuple[dict[str, Any], str]
"""What was done, as JSON fields and as a sentence."""


class SourceSummary(Struct):
    path: str
    read_as: str
    spam: int
    ham: int
    skipped: int

    def __str__(self) -> str:
        skipped = f", {self.skipped:,} skipped" if self.skipped else ""
        counts = f"{self.spam:,} spam, {self.ham:,} ham{skipped}"
        return printable(f"{self.path}: {counts} ({self.read_as})")


class Intake:
    """Reads the sources in turn, and keeps count."""

    def __init__(self) -> None:
        self.summaries: list[SourceSummary] = []
        self.last: Pair | None = None

    def read(self, sources: Iterable[Source]) -> Iterator[Pair]:
        for source in sources:
            counts = Counter[Label]()
            for self.last in source.labelled():
                counts[self.last[1]] += 1
                yield self.last
            warn_of_skipped(source)
            self.summaries.append(
                SourceSummary(
                    source.path, source.description, counts["spam"], counts["ham"], source.skipped
                )
            )

    def totals(self) -> dict[str, int]:
        names = ("spam", "ham", "skipped")
        return {name: sum(getattr(summary, name) for summary in self.summaries) for name in names}


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("labelled", nargs="*", metavar="LABELLED", help="a file or folder with its own labels")
    for label in ("spam", "ham"):
        add(
            f"--{label}",
            action="append",
            nargs="?",
            const=STANDARD_INPUT,
            default=[],
            metavar="PATH",
            help=f"all of this is {label}; without a path, --text or standard input is",
        )
    add_text_option(parser)
    add("--id", help="your own name for a single message, for `forget --id`")
    add("--dry-run", action="store_true", help="read and check everything, and store nothing")
    add_user_option(parser)
    add_json_option(parser)
    add_filter_options(parser)
    add_source_options(parser)


def run(args: Namespace) -> int:
    Settings().with_options(**filter_options(args))  # A bad value is refused before a long read.
    intake = Intake()
    # Each source is read only once, so it can be a pipe, or a Maildir that is in use.
    with Spool(list[Learn]) as spool:
        pairs = progress(intake.read(_sources(args)), "Reading")
        read = partial(_packed_lessons, args)
        for packed in on_every_core(read, pairs, size=lambda pair: len(pair[0])):
            spool.add_packed(packed)
        fields, sentence = _store(args, intake, chain.from_iterable(spool))
    fields |= intake.totals() | {"sources": intake.summaries}
    report(args, fields, *map(str, intake.summaries), sentence)
    return 0


def _sources(args: Namespace) -> list[Source]:
    given: list[tuple[str, Label | None]] = [(path, None) for path in args.labelled]
    given += [(path, "spam") for path in args.spam] + [(path, "ham") for path in args.ham]
    paths = [path for path, _ in given]
    if args.text is not None:
        if paths != [STANDARD_INPUT] or args.labelled:
            raise UsageError("--text goes with either --spam or --ham, and no path")
        return [Source.of_text(args.text, given[0][1])]
    if not given:
        raise UsageError("nothing to learn from: give a labelled path, --spam PATH or --ham PATH")
    if repeated := [path for path, times in Counter(paths).items() if times > 1]:
        raise UsageError(f"{repeated[0]} is given twice")
    return [Source(path, source_options(args), label) for path, label in given]


def _packed_lessons(args: Namespace, pairs: list[Pair]) -> bytes:
    return pack([Learn.of(message, label, args.id, args.user) for message, label in pairs])


def _store(args: Namespace, intake: Intake, lessons: Iterable[Learn]) -> Receipt:
    totals = intake.totals()
    total = totals["spam"] + totals["ham"]
    if intake.last is None:
        raise InputError(f"no messages to learn in {'; '.join(map(str, intake.summaries))}")
    if args.id and total > 1:
        raise UsageError(f"--id names one message, and there are {total:,}")
    if args.dry_run:
        return {"dry_run": True}, f"Dry run: {counted(total, 'message')} read, nothing stored."
    with open_filter(args, create=True) as spam_filter:
        if args.user and not spam_filter.settings.per_user:
            warn("this teaches everyone's model: the store was not made with --per-user")
        if total == 1:
            return _correct(spam_filter, intake.last, args)
        tally = spam_filter.learn_many(progress(lessons, "Learning", total), user=args.user)
    return structs.asdict(tally), (
        f"Learned {counted(tally.added, 'new message')}; "
        f"{tally.relabelled:,} relabelled, {tally.unchanged:,} already known."
    )


def _correct(spam_filter: "Filter", pair: Pair, args: Namespace) -> Receipt:
    message, label = pair
    learned = spam_filter.learn(message, label, id=args.id, user=args.user)
    if learned.previous_label == label:
        action = f"Already known as {label}"
    elif learned.previous_label:
        action = f"Relabelled from {learned.previous_label} to {label}"
    else:
        action = f"Learned as {label}"
    scores = f"spam score {learned.score_before:.4f} before, {learned.score_after:.4f} now"
    return structs.asdict(learned), f"{action}: {scores} (id {printable(learned.id)})."
