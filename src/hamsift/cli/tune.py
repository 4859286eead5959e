"""Chooses alpha and the threshold by cross-validation on the lessons in the store.

The threshold is the lowest that loses no more ham than you allow, with 95% confidence. With too
few ham lessons to show that, it is left as it is. A new alpha rebuilds the model.

examples:
  hamsift tune --dry-run
  hamsift tune --ham-loss 0.5%
"""

from argparse import ArgumentParser, ArgumentTypeError, Namespace

from msgspec import structs

from hamsift.cli.options import add_json_option, add_store_option, open_filter
from hamsift.cli.progress import progress
from hamsift.cli.terminal import YELLOW, paint, print_json
from hamsift.evaluation.findings import percent
from hamsift.evaluation.tuning import (
    ALPHAS,
    FOLDS,
    Trial,
    Tuning,
    ham_needed,
    least_loss_shown,
    tune,
)

LEAST_HAM_LOSS, MOST_HAM_LOSS = 1e-6, 0.5
LARGEST_BARE_FRACTION = 0.05


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--ham-loss",
        type=_rate,
        default="0.1%",
        metavar="RATE",
        help="the share of ham that may be called SPAM (default: %(default)s)",
    )
    add("--keep-alpha", action="store_true", help="choose only the threshold, which is quicker")
    add("--dry-run", action="store_true", help="show the choice, and change nothing")
    add_store_option(parser)
    add_json_option(parser)


def run(args: Namespace) -> int:
    with open_filter(args, create=False) as filter:
        tuning = tune(filter, args.ham_loss, () if args.keep_alpha else ALPHAS, progress)
        present, chosen = tuning.present, tuning.chosen
        applied = chosen != present and not args.dry_run
        if applied and chosen.alpha != present.alpha:
            filter.rebuild(alpha=chosen.alpha, threshold=chosen.threshold)
        elif applied:
            filter.set_threshold(chosen.threshold)
    if args.json:
        choice = {"alpha": chosen.alpha, "threshold": chosen.threshold, "applied": applied}
        print_json({**choice, "ham_loss": args.ham_loss, **structs.asdict(tuning)})
    else:
        _show(tuning, args.ham_loss, applied)
    return 0


def _show(tuning: Tuning, ham_loss: float, applied: bool) -> None:
    present, chosen, counts = tuning.present, tuning.chosen, tuning.present.counts
    print(f"{FOLDS}-fold cross-validation on {counts.ham:,} ham and {counts.spam:,} spam.\n")
    print(f"{'':8}{'alpha':>6}{'threshold':>12}{'1-AUC':>10}{'ham lost':>18}{'spam missed':>18}")
    for trial in tuning.trials:
        print(_row("present" if trial == present else "", trial))
    print("" if chosen == present else _row("chosen", chosen) + "\n")
    if tuning.obstacle:
        print(paint(_why_not(tuning, ham_loss), YELLOW))
    else:
        print(
            f"On mail like these lessons, the filter then loses at most {_short(ham_loss)} of ham."
        )
    if applied:
        print(f"The store now has alpha {chosen.alpha:g} and threshold {chosen.threshold}.")
    else:
        print("Nothing was changed." if chosen == present else "Dry run: nothing was changed.")


def _row(name: str, trial: Trial) -> str:
    counts = trial.counts
    lost = f"{counts.fp:,} ({percent(counts.ham_lost)})"
    missed = f"{counts.fn:,} ({percent(counts.spam_missed)})"
    ranking = percent(trial.one_minus_auc)
    return f"{name:8}{trial.alpha:>6g} {trial.threshold:>11}{ranking:>10}{lost:>18}{missed:>18}"


def _why_not(tuning: Tuning, ham_loss: float) -> str:
    if tuning.obstacle == "ham_scored_as_certain_spam":
        return (
            f"The threshold stays: too much ham has a spam score of 1 for any threshold to lose "
            f"only {_short(ham_loss)}. Look for wrong labels, or try the adaptive model."
        )
    ham = tuning.present.counts.ham
    return (
        f"The threshold stays: showing a loss of at most {_short(ham_loss)} takes "
        f"{ham_needed(ham_loss):,} different ham lessons.\n"
        f"These {ham:,} are enough for --ham-loss {_short(least_loss_shown(ham))}."
    )


def _short(share: float) -> str:
    return f"{100 * share:g}%"


def _rate(text: str) -> float:
    try:
        rate = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        raise ArgumentTypeError(f"{text!r} is not a rate such as 0.1%") from None
    # Read as a fraction, a percentage without its sign would lose a hundred times the ham.
    if not text.endswith("%") and rate > LARGEST_BARE_FRACTION:
        raise ArgumentTypeError(f"{text!r} is ambiguous: write a percentage, such as {text}%")
    if not LEAST_HAM_LOSS <= rate <= MOST_HAM_LOSS:
        raise ArgumentTypeError(f"{text!r} is not from 0.0001% to 50%")
    return rate
