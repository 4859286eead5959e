"""An evaluation in words, the same for the terminal and for the report."""

from typing import NamedTuple

from hamsift.evaluation.metrics import STRICT_HAM_LOSS
from hamsift.evaluation.record import Evaluation
from hamsift.evaluation.sampling import grouped_by_label
from hamsift.message import Label


class Row(NamedTuple):
    name: str
    value: str
    meaning: str


def percent(share: float | None) -> str:
    """Two decimals, and more where those would hide the distance from 0% or 100%."""
    if share is None:
        return "n/a"
    distance, decimals = 100 * min(share, 1 - share), 2
    while 0 < distance < 10 ** (1 - decimals) and decimals < 5:
        decimals += 1
    return f"{share:.{decimals}%}"


def setup(evaluation: Evaluation) -> str:
    settings = evaluation.filter.settings
    return (
        f"{evaluation.protocol}; {settings.model} model, {settings.tokenizer} tokenizer, "
        f"alpha {settings.alpha:g}, threshold {settings.threshold}, "
        f"{'with' if settings.uses_starter else 'no'} starter"
    )


def rows(evaluation: Evaluation) -> list[Row]:
    metrics = evaluation.metrics
    interval = " to ".join(map(percent, metrics.one_minus_auc_interval or ())) or "n/a"
    tested = len(evaluation.outcomes)
    found = [
        Row("False-positive rate", percent(metrics.false_positive_rate), "of ham was called SPAM"),
        Row("Recall", percent(metrics.recall), "of spam was caught"),
        Row("Precision", percent(metrics.precision), "of SPAM verdicts were right"),
        Row("Accuracy", percent(metrics.accuracy), "of all verdicts were right"),
        Row("F1", percent(metrics.f1), "the harmonic mean of precision and recall"),
        Row("1-AUC", percent(metrics.one_minus_auc), f"95% interval {interval}"),
        Row(
            f"Spam missed at {STRICT_HAM_LOSS:.1%} ham lost",
            percent(metrics.spam_missed_at_strict_threshold),
            "with the threshold moved to that point",
        ),
        Row("Calibration error", percent(metrics.calibration_error), "spam score against truth"),
        Row("Unsure", f"{metrics.unsure:,}", f"of {tested:,} verdicts"),
        Row("Also in training", f"{evaluation.seen_in_training:,}", f"of {tested:,} test messages"),
    ]
    if evaluation.corrected is not None:
        mistakes = f"of {metrics.fp + metrics.fn:,} mistakes"
        found.append(Row("Put right by one lesson", f"{evaluation.corrected:,}", mistakes))
    return found


def cautions(evaluation: Evaluation) -> list[str]:
    """The reasons, if any, not to take the figures as they stand."""
    metrics, found = evaluation.metrics, []
    if seen := evaluation.seen_in_training:
        share = seen / len(evaluation.outcomes)
        found.append(
            f"The filter had learned a copy of {seen:,} of the test messages ({share:.1%}), "
            "which flatters the figures."
        )
    tests: dict[Label, int] = {"spam": metrics.spam, "ham": metrics.ham}
    for label, tested in tests.items():
        if not evaluation.taught[label]:
            found.append(f"The filter was taught no {label}.")
        if not tested:
            found.append(f"No {label} was tested, so the figures that need some are n/a.")
    if 0 < metrics.ham < 1 / STRICT_HAM_LOSS:
        found.append(
            f"Only {metrics.ham:,} ham were tested: "
            f"a loss of less than {percent(1 / metrics.ham)} cannot be seen."
        )
    if evaluation.is_online and grouped_by_label([each.is_spam for each in evaluation.outcomes]):
        found.append(
            "The messages are grouped by label, unlike arriving mail, so these online figures "
            "mean little. Put the messages in order of arrival, or use cross-validation."
        )
    return found
