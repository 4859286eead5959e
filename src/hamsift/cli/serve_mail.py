"""The options of `hamsift serve` that open its doors to a mail server."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from ipaddress import ip_network
from typing import TYPE_CHECKING

from hamsift.cli.main import UsageError
from hamsift.mailserver.listener import Listener, Network
from hamsift.mailserver.points import REQUIRED_POINTS
from hamsift.mailserver.spamd.server import Spamd

if TYPE_CHECKING:
    from hamsift.service.process import Door


def add_arguments(parser: ArgumentParser) -> None:
    about = "An ADDRESS is HOST:PORT, a PORT on loopback, or the /path of a Unix socket."
    add = parser.add_argument_group("mail servers", about).add_argument
    add("--spamd", metavar="ADDRESS", help="answer spamc and Exim as SpamAssassin does")
    add("--milter", metavar="ADDRESS", help="tag the mail of Postfix or Sendmail")
    add(
        "--allow-clients",
        metavar="NETWORKS",
        type=_networks,
        action="extend",
        default=[],
        help="the other machines that may connect, such as 192.0.2.7,10.1.0.0/16",
    )
    add("--allow-tell", action="store_true", help="let every spamd client teach the filter")
    add(
        "--spamd-users",
        action="store_true",
        help="use the layer of the user whom a spamd client names, in a --per-user store",
    )
    add(
        "--reject-above",
        metavar="POINTS",
        type=_spam_points,
        help=f"have the milter refuse mail with more points; spam starts at {REQUIRED_POINTS}",
    )


def doors(args: Namespace) -> list["Door"]:
    """Binds the sockets that were asked for."""
    if (args.allow_tell or args.spamd_users) and args.spamd is None:
        raise UsageError("--allow-tell and --spamd-users need --spamd")
    if args.reject_above is not None and args.milter is None:
        raise UsageError("--reject-above needs --milter")
    if args.spamd and args.spamd == args.milter:
        raise UsageError("--spamd and --milter need an address each")
    wanted = [(args.spamd, _spamd_door), (args.milter, _milter_door)]
    return [door(args) for address, door in wanted if address is not None]


def _spamd_door(args: Namespace) -> "Door":
    listener = Listener(args.spamd, args.allow_clients)
    return lambda f: listener.serving(Spamd(f, args.allow_tell, args.spamd_users).converse)


def _milter_door(args: Namespace) -> "Door":
    from hamsift.mailserver.milter import Milter

    listener = Listener(args.milter, args.allow_clients)
    return lambda f: listener.serving(Milter(f, args.reject_above).converse)


def _networks(text: str) -> list[Network]:
    try:
        return [ip_network(item.strip()) for item in text.split(",")]
    except ValueError as error:
        raise ArgumentTypeError(str(error)) from None


def _spam_points(text: str) -> float:
    """A lower number, such as a probability given by mistake, would refuse ham."""
    try:
        if (points := float(text)) >= REQUIRED_POINTS:
            return points
    except ValueError:
        pass
    raise ArgumentTypeError(f"give points as in X-Spam-Score, {REQUIRED_POINTS} or more")
