"""The four charts of the report."""

import math
from collections import Counter
from collections.abc import Sequence

from hamsift.evaluation.findings import percent
from hamsift.evaluation.metrics import Confusion, Outcome, reliability
from hamsift.evaluation.plot import Axis, Plot, log_count_axis, log_share_axis, share_axis
from hamsift.evaluation.ranking import Ranking
from hamsift.evaluation.record import CurvePoint

BARS = 60
LINEAR_LOG_ODDS = 5
"""The histogram's axis is linear to about here and logarithmic beyond, where most messages lie."""


def roc(ranking: Ranking, counts: Confusion) -> str:
    plot = Plot(
        log_share_axis("ham lost", 1 / counts.ham), log_share_axis("spam missed", 1 / counts.spam)
    )
    plot.line(ranking.roc(), "ink")
    lost, missed = counts.fp / counts.ham, counts.fn / counts.spam
    plot.dot((lost, missed), "spam", f"{percent(lost)} lost, {percent(missed)} missed", radius=5.5)
    return plot.svg()


def histogram(outcomes: Sequence[Outcome], threshold: float) -> str:
    cut = math.log(threshold / (1 - threshold))
    widest = max(abs(outcome.log_odds) for outcome in outcomes)
    reach = 1.02 * math.asinh(max(widest, abs(cut), LINEAR_LOG_ODDS) / LINEAR_LOG_ODDS)

    def place(log_odds: float) -> float:
        return (1 + math.asinh(log_odds / LINEAR_LOG_ODDS) / reach) / 2

    def edge(bar: int) -> float:
        return LINEAR_LOG_ODDS * math.sinh(reach * (2 * bar / BARS - 1))

    heights = Counter((each.is_spam, int(BARS * place(each.log_odds))) for each in outcomes)
    steps = (5, 10, 20, 50) if widest < 100 else (10, 100, 1000, 10_000, 100_000)
    marks = [0, *(sign * step for step in steps if place(step) <= 1 for sign in (-1, 1))]
    plot = Plot(
        Axis("log-odds of spam", place, [(mark, f"{mark:,}") for mark in marks]),
        log_count_axis("messages", 1, max(heights.values()), zero=True),
    )
    for is_spam, style in ((False, "ham"), (True, "spam")):
        tops = [(edge(bar + side), heights[is_spam, bar]) for bar in range(BARS) for side in (0, 1)]
        plot.area([(edge(0), 0), *tops, (edge(BARS), 0)], style)
    plot.line([(cut, 0), (cut, math.inf)], "guide")
    return plot.svg()


def calibration(outcomes: Sequence[Outcome]) -> str:
    plot = Plot(share_axis("spam score"), share_axis("share that was spam"))
    bins = reliability(outcomes)
    plot.line([(0, 0), (1, 1)], "guide")
    plot.line([(bin.mean_score, bin.spam_share) for bin in bins], "ink")
    for messages, mean_score, spam_share in bins:
        hint = f"{messages:,} scored about {mean_score:.2f}; {spam_share:.0%} of them were spam"
        plot.dot((mean_score, spam_share), "ink", hint, radius=2.5 + 1.5 * math.log10(messages))
    return plot.svg()


def learning(curve: Sequence[CurvePoint], title: str) -> str:
    series = {
        "ham": [(point.messages, point.ham_lost) for point in curve],
        "spam": [(point.messages, point.spam_missed) for point in curve],
        "ink": [(point.messages, point.one_minus_auc) for point in curve],
    }
    smallest = min((rate for points in series.values() for _, rate in points if rate), default=1)
    plot = Plot(
        log_count_axis(title, curve[0].messages, curve[-1].messages),
        log_share_axis("error", smallest),
    )
    for style, points in series.items():
        known = [(messages, rate) for messages, rate in points if rate is not None]
        plot.line(known, style)
        for messages, rate in known:
            plot.dot((messages, rate), style, f"{percent(rate)} at {messages:,}")
    return plot.svg()
