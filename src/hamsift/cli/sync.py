"""Learn from the folders of a Maildir or an IMAP account, and file new spam if asked.

Mail in Junk is spam. Mail filed in other folders, read in the inbox, or taken out of Junk is ham.
Trash, Sent and Drafts teach nothing. No mail is ever deleted or marked as read.

The IMAP password comes from --password-file, $HAMSIFT_IMAP_PASSWORD or a prompt.

examples:
  hamsift sync ~/Maildir
  hamsift sync imaps://me@example.org@mail.example.org --watch --move
"""

import os
import sys
import time
from argparse import ArgumentParser, Namespace
from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, nullcontext
from getpass import getpass
from hashlib import sha256
from pathlib import Path

from platformdirs import user_state_path

from hamsift.cli import options
from hamsift.cli.main import UsageError
from hamsift.cli.progress import progress
from hamsift.cli.terminal import counted, print_json, printable, warn
from hamsift.errors import UnavailableError
from hamsift.filter import Engine
from hamsift.mailserver.sync.account import Account, Fetched
from hamsift.mailserver.sync.ledger import Ledger, open_ledger
from hamsift.mailserver.sync.maildir import Maildir
from hamsift.mailserver.sync.roles import Role, assign_roles
from hamsift.mailserver.sync.syncer import RoundCounts, sync

MAX_INTERVAL = 24 * 60 * 60

Connect = Callable[[], AbstractContextManager[Account]]


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("account", help="a Maildir, imaps://USER@HOST[:PORT], or imap://... for STARTTLS")
    add("--move", action="store_true", help="file spam that arrives after the first sync in Junk")
    add("--watch", action="store_true", help="keep running, and follow the account")
    add("--interval", type=float, default=60, metavar="SECONDS", help="between rounds (60)")
    add("--junk", metavar="FOLDER", help="the junk folder, if it is not recognised")
    add("--skip", metavar="FOLDER", action="append", default=[], help="learn nothing from this one")
    add("--password-file", type=Path, metavar="FILE", help="its first line is the IMAP password")
    add("--ca-file", type=Path, metavar="FILE", help="the certificates to trust for the server")
    options.add_user_option(parser)
    options.add_json_option(parser)
    options.add_filter_options(parser)


def run(args: Namespace) -> int:
    if not 0 < args.interval <= MAX_INTERVAL:
        raise UsageError(f"--interval must be above 0 and at most {MAX_INTERVAL}")
    identity, connect = _imap(args) if "://" in args.account else _maildir(args)
    with connect() as account:
        # A mistyped account or folder fails here, before any store is made.
        roles = assign_roles(account.folders(), args.junk, args.skip)
    with (
        options.open_filter(args, create=True, interface="sync") as spam_filter,
        open_ledger(_ledger_path(args, identity, spam_filter)) as ledger,
    ):
        if ledger.first_sync is None and not args.json:
            _print_roles(roles)
        if args.watch:
            _watch(args, spam_filter, connect, ledger)
        with connect() as account:
            _print_counts(args, _round(args, spam_filter, account, ledger))
    return 0


def _watch(args: Namespace, spam_filter: Engine, connect: Connect, ledger: Ledger) -> None:
    spam_filter.follow()
    while True:
        try:
            with connect() as account:
                while True:
                    if (counts := _round(args, spam_filter, account, ledger)) != RoundCounts():
                        _print_counts(args, counts)
                    account.wait(args.interval)
        except UnavailableError as error:
            warn(f"{error}; trying again in {args.interval:g} s")
            time.sleep(args.interval)


def _round(args: Namespace, spam_filter: Engine, account: Account, ledger: Ledger) -> RoundCounts:
    roles = assign_roles(account.folders(), args.junk, args.skip)
    return sync(
        spam_filter, account, roles, ledger, move=args.move, user=args.user, progress=_progress
    )


def _progress(mails: Iterable[Fetched], folder: str, total: int) -> Iterable[Fetched]:
    return progress(mails, f"Reading {printable(folder)}", total)


def _maildir(args: Namespace) -> tuple[str, Connect]:
    root = Path(args.account)
    return str(root.resolve()), lambda: nullcontext(Maildir(root))


def _imap(args: Namespace) -> tuple[str, Connect]:
    from hamsift.mailserver.sync import imap

    address = imap.Address.parse(args.account)
    password = _password(args)
    return f"{address.user}@{address.host}", lambda: imap.connect(address, password, args.ca_file)


def _password(args: Namespace) -> str:
    if args.password_file:
        text: str = args.password_file.read_text(encoding="utf-8-sig", errors="replace")
        password = text.partition("\n")[0]
    else:
        password = os.environ.get("HAMSIFT_IMAP_PASSWORD", "")
        if not password and sys.stdin.isatty():
            password = getpass("IMAP password: ")
    if not password or not password.isprintable():
        raise UsageError("give one line of password, in --password-file or $HAMSIFT_IMAP_PASSWORD")
    return password


def _ledger_path(args: Namespace, identity: str, spam_filter: Engine) -> Path:
    """Each store has its own: a new one needs a first sync, even at the address of an old one."""
    folder, key = Path(options.store_location(args)), [identity, args.user]
    if not folder.is_dir():
        folder = user_state_path("hamsift")
        key.append(spam_filter.token())
    return folder / "sync" / f"{sha256(ascii(key).encode()).hexdigest()[:16]}.sqlite"


def _print_roles(roles: dict[str, Role]) -> None:
    folders = defaultdict(list)
    for folder, role in roles.items():
        folders[role].append(printable(folder))
    for role, names in folders.items():
        print(f"{role + ':':9}{', '.join(names)}", flush=True)


def _print_counts(args: Namespace, counts: RoundCounts) -> None:
    if args.json:
        print_json(counts)
    else:
        parts = [f"Learned {counts.spam_lessons:,} spam and {counts.ham_lessons:,} ham"]
        for count, text in [
            (counts.forgotten, f"forgot {counted(counts.forgotten, 'lesson')}"),
            (counts.filed, f"filed {counts.filed:,} in Junk"),
            (counts.skipped, f"skipped {counts.skipped:,} (too large, or not mail)"),
        ]:
            if count:
                parts.append(text)
        print("; ".join(parts) + ".")
    sys.stdout.flush()
