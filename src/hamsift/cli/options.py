"""The options that commands share, and the filter that they describe."""

import os
import re
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from typing import TYPE_CHECKING, Any

from hamsift.errors import InputError

if TYPE_CHECKING:
    from hamsift.filter import Engine


def add_store_option(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--store",
        metavar="LOCATION",
        help="a folder, a redis:// URL or an exported model "
        "(default: $HAMSIFT_STORE, else your data folder)",
    )


def add_filter_options(parser: ArgumentParser, *, both_ways: bool = False) -> None:
    """A flag for each setting. A switch has one to leave its default, or `both_ways` two."""
    # Imported here so that `hamsift filter` still delivers the mail from a broken installation.
    from hamsift.model.settings import ABOUT, Settings

    add_store_option(parser)
    add, defaults = parser.add_argument_group("settings").add_argument, Settings()
    for name, about in ABOUT.items():
        flag, default = name.replace("_", "-"), getattr(defaults, name)
        if not isinstance(default, bool):
            add(f"--{flag}", type=type(default), choices=about.choices, help=about.help)
            continue
        for value in (not default, default) if both_ways else (not default,):
            spelled = f"--{flag}" if value else f"--no-{flag}"
            help = about.help if value else f"do not {about.help}"
            add(spelled, dest=name, action="store_const", const=value, help=help)


def add_json_option(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="report as JSON")


def add_user_option(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--user", help="whose messages these are; in a --per-user store, whose layer is used"
    )


def positive(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


def filter_options(args: Namespace) -> dict[str, Any]:
    """The settings that were given, as keywords for `Filter`."""
    from hamsift.model.settings import ABOUT

    given = {name: getattr(args, name, None) for name in ABOUT}
    return {name: value for name, value in given.items() if value is not None}


def named_store(args: Namespace) -> str | None:
    if args.store == "":
        # An unset shell variable must not send lessons to the default store.
        raise InputError("--store is empty")
    return args.store or os.environ.get("HAMSIFT_STORE") or None


def store_location(args: Namespace) -> str:
    if named := named_store(args):
        return named
    from platformdirs import user_data_dir

    return user_data_dir("hamsift")


def shown_location(args: Namespace) -> str:
    """The store's location without the password that a URL may hold, before `@` or after `?`."""
    location = store_location(args)
    return re.sub(r"(?<=://).*@|\?.*", "", location) if "://" in location else location


def open_filter(args: Namespace, *, create: bool, interface: str = "cli") -> "Engine":
    """Without `create`, a named store must exist, and a missing default one is the starter."""
    from hamsift.filter import Engine

    location = store_location(args)
    if not (create or named_store(args) or os.access(location, os.F_OK)):
        return Engine(**filter_options(args))
    engine = Engine.open(location, create=create, **filter_options(args))
    engine.set_interface(interface)
    return engine


def open_existing(args: Namespace) -> "Engine":
    """The store as it is set up, whatever settings were given."""
    from hamsift.filter import Engine

    return Engine.open(store_location(args), create=False)
