"""Prometheus metrics. Counting is an addition in memory that all the workers share.

Each worker writes only its own row, so none needs a lock, and whichever is scraped sums the rows.
"""

import mmap
import time
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import accumulate

from prometheus_client import generate_latest
from prometheus_client.core import (
    CollectorRegistry,
    CounterMetricFamily,
    GaugeMetricFamily,
    HistogramMetricFamily,
    Metric,
)
from prometheus_client.registry import Collector

from hamsift.filter import Status

MEDIA_TYPE = b"text/plain; version=0.0.4; charset=utf-8"
BOUNDS = (0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.1, 0.25, 1.0, 5.0)
BUCKETS = (*map(str, BOUNDS), "+Inf")
COUNTERS = {
    "verdicts": ("Verdicts given, through any interface.", "verdict", ("SPAM", "HAM")),
    "feedback": (
        "Feedback acknowledged, through any interface.",
        "kind",
        ("spam", "ham", "forget"),
    ),
    "errors": ("HTTP requests that were refused or failed.", "status", ("4xx", "5xx")),
}
EVENTS = [event for _, _, events in COUNTERS.values() for event in events]


class Metrics:
    """Made before the fork. A row holds the counters, then each route's buckets and sum."""

    def __init__(self, routes: Sequence[str], workers: int) -> None:
        self._events = {event: cell for cell, event in enumerate(EVENTS)}
        stride = len(BUCKETS) + 1
        self._routes = {route: len(EVENTS) + n * stride for n, route in enumerate(routes)}
        width = len(EVENTS) + len(routes) * stride
        cells = memoryview(mmap.mmap(-1, 8 * width * workers)).cast("d")
        self._rows = [cells[slot * width : (slot + 1) * width] for slot in range(workers)]
        self._row = self._rows[0]

    def use_row(self, slot: int) -> None:
        self._row = self._rows[slot]

    def count(self, event: str) -> None:
        self._row[self._events[event]] += 1

    def observe(self, route: str, seconds: float) -> None:
        first, row = self._routes[route], self._row
        row[first + bisect_left(BOUNDS, seconds)] += 1
        row[first + len(BUCKETS)] += seconds

    def render(self, status: Status | None) -> bytes:
        """`status` is None while there is no model."""
        totals = [sum(column) for column in zip(*self._rows, strict=True)]
        registry = CollectorRegistry()
        registry.register(
            _Collected([*self._counters(totals), self._latency(totals), *_model(status)])
        )
        return generate_latest(registry)

    def _counters(self, totals: list[float]) -> Iterator[Metric]:
        for name, (meaning, label, events) in COUNTERS.items():
            family = CounterMetricFamily(f"hamsift_{name}", meaning, labels=[label])
            for event in events:
                family.add_metric([event.lower()], totals[self._events[event]])
            yield family

    def _latency(self, totals: list[float]) -> Metric:
        meaning = "Time from a request's headers to its reply, for those that succeed."
        family = HistogramMetricFamily("hamsift_request_seconds", meaning, labels=["route"])
        for route, first in self._routes.items():
            *counts, seconds = totals[first : first + len(BUCKETS) + 1]
            if seconds:
                buckets = list(zip(BUCKETS, accumulate(counts), strict=True))
                family.add_metric([route], buckets, seconds)
        return family


class _Collected(Collector):
    def __init__(self, metrics: list[Metric]) -> None:
        self._metrics = metrics

    def collect(self) -> list[Metric]:
        return self._metrics


def _model(status: Status | None) -> Iterator[Metric]:
    yield GaugeMetricFamily("hamsift_ready", "1 once a model is loaded.", status is not None)
    if status is None:
        return
    lessons = GaugeMetricFamily("hamsift_lessons", "Lessons in the model.", labels=["label"])
    lessons.add_metric(["spam"], status.spam_lessons)
    lessons.add_metric(["ham"], status.ham_lessons)
    yield lessons
    age = time.time() - status.updated if status.updated else float("nan")
    for name, meaning, value in (
        ("age_seconds", "Time since the model last changed.", age),
        ("bytes", "Size of the model's table.", status.table_bytes),
        ("features", "Features in the model's table.", status.features),
        ("lag", "Changes in the store that the model does not hold yet.", status.lag),
        ("version", "The last change that the model holds.", status.model_version),
    ):
        yield GaugeMetricFamily(f"hamsift_model_{name}", meaning, value)
