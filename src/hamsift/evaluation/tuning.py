"""Chooses alpha and the threshold by cross-validation on a filter's own lessons."""

import math
from collections.abc import Iterable, Sequence
from decimal import ROUND_DOWN, ROUND_UP, Context, Decimal
from typing import Literal

from msgspec import Struct, structs

from hamsift import Filter
from hamsift.errors import InputError
from hamsift.evaluation.examples import Example, set_aside
from hamsift.evaluation.metrics import Confusion, Outcome, confusion, rank
from hamsift.evaluation.record import Evaluation
from hamsift.evaluation.sampling import Split, folds
from hamsift.filter import Learn
from hamsift.plumbing.progress import Progress

FOLDS = 5
ALPHAS = (0.01, 0.03, 0.1, 0.3, 1.0)
WORTHWHILE = 0.9
"""Another alpha must cut 1-AUC to this share of the present one's. Less is mostly noise."""
DOUBT = 0.05
"""The chance that the chosen threshold loses more ham than was asked."""

Obstacle = Literal["too_few_ham", "ham_scored_as_certain_spam"]


class Trial(Struct, frozen=True):
    """One choice of settings, and how it did on lessons that it had not learned."""

    alpha: float
    threshold: float
    one_minus_auc: float
    counts: Confusion


class Tuning(Struct, frozen=True):
    present: Trial
    chosen: Trial
    trials: list[Trial]
    """Each alpha, at the present threshold."""
    obstacle: Obstacle | None
    """Why the threshold was left as it is."""


def tune(
    filter: Filter,
    ham_loss: float,
    alphas: Sequence[float] = ALPHAS,
    progress: Progress[Example] | None = None,
) -> Tuning:
    """The settings that lose at most `ham_loss` of ham. The filter is not changed."""
    if not 0 < ham_loss < 1:
        raise InputError("the share of ham that may be lost must be above 0 and below 100%")
    settings = filter.settings
    outcomes = {}
    lessons = (Learn.again(lesson) for lesson in filter.lessons() if lesson.features is None)
    with set_aside(lessons) as examples:
        for alpha in sorted({settings.alpha, *alphas}):
            options = structs.asdict(settings) | {"alpha": alpha}
            outcomes[alpha] = _cross_validate(examples, Evaluation("tuning", options, progress))
    trials = {alpha: _trial(alpha, settings.threshold, outcomes[alpha]) for alpha in outcomes}

    present = trials[settings.alpha]
    better = [t for t in trials.values() if t.one_minus_auc < WORTHWHILE * present.one_minus_auc]
    ranked = [*sorted(better, key=lambda trial: trial.one_minus_auc), present]
    threshold = choose_threshold(outcomes[ranked[0].alpha], ham_loss)
    if isinstance(threshold, float):
        chosen = _trial(ranked[0].alpha, threshold, outcomes[ranked[0].alpha])
        return Tuning(present, chosen, list(trials.values()), None)
    # With no new threshold to make up for it, a new alpha must not cost any ham.
    chosen = next(trial for trial in ranked if trial.counts.fp <= present.counts.fp)
    return Tuning(present, chosen, list(trials.values()), threshold)


def choose_threshold(outcomes: Iterable[Outcome], ham_loss: float) -> float | Obstacle:
    """The lowest threshold, not under 0.5, that these ham show to keep the loss in bounds."""
    scores = sorted((each.spam_score for each in outcomes if not each.is_spam), reverse=True)
    if len(scores) < ham_needed(ham_loss):
        return "too_few_ham"
    highest_kept = max(scores[_losses_allowed(len(scores), ham_loss)], 0.5)
    if highest_kept == 1:
        return "ham_scored_as_certain_spam"
    # Rounded up, to two digits of its distance from 1.
    return float(1 - Context(2, ROUND_DOWN).subtract(1, Decimal(highest_kept)))


def ham_needed(ham_loss: float) -> int:
    """So many ham must pass without a loss to show that the true rate is at most this."""
    return math.ceil(math.log(DOUBT) / math.log1p(-ham_loss))


def least_loss_shown(ham: int) -> float:
    """The lowest rate that so many ham can show, rounded up to two digits."""
    return float(Context(2, ROUND_UP).create_decimal(-math.expm1(math.log(DOUBT) / ham)))


def _losses_allowed(ham: int, rate: float) -> int:
    """The largest k such that, were the true rate `rate`, at most k losses would be a fluke."""
    log_chance, chance_so_far = ham * math.log1p(-rate), 0.0
    for losses in range(ham):
        chance_so_far += math.exp(log_chance)
        if chance_so_far > DOUBT:
            return max(losses - 1, 0)
        log_chance += math.log((ham - losses) / (losses + 1) * rate / (1 - rate))
    return ham - 1


def _trial(alpha: float, threshold: float, outcomes: Sequence[Outcome]) -> Trial:
    ranking = rank(outcomes)
    if ranking is None:
        raise InputError("the same messages were taught as both spam and ham")
    return Trial(alpha, threshold, ranking.misranked(), confusion(outcomes, threshold))


def _cross_validate(examples: Sequence[Example], evaluation: Evaluation) -> list[Outcome]:
    # Copies are one piece of evidence about the rate of loss, so each digest is tested once.
    evaluation.run_splits(
        Split(train, list({example.digest: example for example in test}.values()))
        for train, test in folds(examples, FOLDS)
    )
    evaluation.filter.close()
    return evaluation.outcomes
