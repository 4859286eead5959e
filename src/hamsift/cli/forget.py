"""Take lessons back: their counts leave the model and their text leaves the store.

Give the messages as for `classify`, or the id that `train` or the HTTP service reported.
Forgetting a message that is not known changes nothing.

examples:
  hamsift forget message.eml
  hamsift forget --id ticket-1042
"""

from argparse import ArgumentParser, Namespace
from itertools import chain

from hamsift.cli.inputs import add_text_option, given_entries
from hamsift.cli.main import UsageError
from hamsift.cli.options import add_filter_options, add_json_option, add_user_option, open_filter
from hamsift.cli.progress import progress
from hamsift.cli.source_options import add_source_options
from hamsift.cli.terminal import counted, report, warn
from hamsift.filter import Forget
from hamsift.plumbing.batches import batched

BATCH = 1000


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("paths", nargs="*", metavar="PATH", help="a file or folder, or -")
    add_text_option(parser)
    parser.add_argument("--id", action="append", help="the id of a lesson; may be repeated")
    add_user_option(parser)
    add_json_option(parser)
    add_filter_options(parser)
    add_source_options(parser)


def run(args: Namespace) -> int:
    with open_filter(args, create=False) as spam_filter:
        requests = _requests(args)
        effects = chain.from_iterable(map(spam_filter.teach, batched(requests, BATCH)))
        forgotten = sum(it.changed for it in progress(effects, "Forgetting", len(requests)))
    unknown = len(requests) - forgotten
    sentence = f"Forgot {counted(forgotten, 'lesson')}" if forgotten else "Nothing changed"
    if unknown:
        sentence += f"; {counted(unknown, 'message')} not known"
    if unknown and spam_filter.settings.per_user and not args.user:
        warn("only the shared lessons were searched: a user's own need --user")
    report(args, {"forgotten": forgotten, "unknown": unknown}, f"{sentence}.")
    return 0


def _requests(args: Namespace) -> list[Forget]:
    if not args.id:
        entries = given_entries(args, args.paths)
        requests = (Forget.of(entry.message, user=args.user) for entry in entries)
    elif args.paths or args.text is not None:
        raise UsageError("give either --id or messages, not both")
    else:
        requests = (Forget.of(id=id, user=args.user) for id in args.id)
    return list({request.key: request for request in requests}.values())
