"""The options of the commands that talk to Kafka. Its client is imported only when it is used."""

import os
import re
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from hamsift.errors import InputError

if TYPE_CHECKING:
    from threading import Event

    from hamsift.cluster.feedback import KafkaQueue
    from hamsift.cluster.kafka import Kafka


def add_broker_options(parser: ArgumentParser, *, required: bool) -> None:
    parser.add_argument(
        "--kafka", metavar="BROKERS", required=required, help="Kafka's host:port, or several"
    )
    parser.add_argument(
        "--kafka-config",
        metavar="FILE",
        default=os.environ.get("HAMSIFT_KAFKA_CONFIG"),
        help="librdkafka settings such as TLS and SASL, one name=value a line "
        "(default: $HAMSIFT_KAFKA_CONFIG)",
    )


def add_arguments(parser: ArgumentParser, *, required: bool = False) -> None:
    """The options that name the feedback topic."""
    add_broker_options(parser, required=required)
    parser.add_argument(
        "--feedback-topic",
        metavar="TOPIC",
        type=topic_name,
        default="hamsift.feedback",
        help="where feedback waits for the workers (default: %(default)s)",
    )


def topic_name(text: str) -> str:
    """Kafka allows 249 characters, and the dead-letter topic adds five."""
    if not re.fullmatch(r"[\w.-]{1,244}", text, re.ASCII):
        raise ArgumentTypeError("a topic's name is 1 to 244 letters, digits, `.`, `_` and `-`")
    return text


def kafka(args: Namespace) -> "Kafka":
    from hamsift.cluster.kafka import Kafka

    if not args.kafka:
        raise InputError("--kafka is empty")
    return Kafka(args.kafka, read_settings(Path(args.kafka_config)) if args.kafka_config else {})


def feedback_queue(args: Namespace) -> "KafkaQueue | None":
    """Its client has threads of its own, so make it after any fork."""
    if args.kafka is None:
        return None
    from hamsift.cluster.feedback import KafkaQueue

    return KafkaQueue(kafka(args), args.feedback_topic)


def read_settings(path: Path) -> dict[str, str]:
    """A line may hold a password, so an error gives only its number."""
    try:
        lines = path.read_text(encoding="utf-8-sig").splitlines()
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text") from None
    settings = {}
    for number, line in enumerate(map(str.strip, lines), 1):
        if line and not line.startswith("#"):
            name, equals, value = map(str.strip, line.partition("="))
            if not (equals and re.fullmatch(r"[\w.]+", name)):
                raise InputError(f"{path}, line {number}: expected name=value")
            settings[name] = value
    return settings


def run_as_daemon() -> "Event":
    """Logs to standard error. SIGTERM or Ctrl-C sets the event, to end after this batch."""
    import logging
    import signal
    from threading import Event

    def finish(number: int, _: object) -> None:
        signal.signal(number, signal.SIG_DFL)  # A second one does not wait.
        stop.set()

    stop = Event()
    for number in signal.SIGTERM, signal.SIGINT:
        signal.signal(number, finish)
    logging.basicConfig(format="hamsift: %(message)s", level=logging.INFO)
    return stop
