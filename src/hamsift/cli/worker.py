"""Apply the feedback queued on Kafka to a Redis store, and keep the store's checkpoint fresh.

Start as many as you like: they share the topic's partitions. An event that cannot be used goes,
with the reason, to the topic of the same name plus `.dead`.

example:
  hamsift worker --kafka localhost:9092 --store redis://localhost:6379
"""

from argparse import ArgumentParser, Namespace

from hamsift.cli import kafka_options
from hamsift.cli.options import add_filter_options, open_filter, store_location
from hamsift.errors import InputError


def configure(parser: ArgumentParser) -> None:
    kafka_options.add_arguments(parser, required=True)
    parser.add_argument("--group", help="the consumer group (default: named after the topic)")
    add_filter_options(parser)


def run(args: Namespace) -> int:
    from hamsift.cluster.kafka import through_outages
    from hamsift.cluster.worker import Worker
    from hamsift.store import is_redis

    if not is_redis(store_location(args)):
        raise InputError("a worker keeps its offsets in Redis: give --store redis://HOST:PORT")
    kafka = kafka_options.kafka(args)
    stop = kafka_options.run_as_daemon()

    def work() -> None:
        with open_filter(args, create=True, interface="kafka") as engine:
            engine.follow()
            worker = Worker(engine, kafka, args.feedback_topic)
            worker.run(args.group or f"{args.feedback_topic}.workers", stop)

    through_outages(work, stop)
    return 0
