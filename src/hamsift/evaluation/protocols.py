"""The three ways to test a filter on messages that it has not learned. None touches a store.

Messages are (message, label) pairs or a source's entries, and are read once. `options` are those
of `Filter`, except that the starter is off unless it is asked for.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from hamsift.errors import InputError
from hamsift.evaluation import sampling
from hamsift.evaluation.examples import Example, Labelled, set_aside
from hamsift.evaluation.feedback import FIRST_LESSONS
from hamsift.evaluation.record import CurvePoint, Evaluation
from hamsift.evaluation.sampling import Split
from hamsift.plumbing.progress import Progress

CURVE_STRIDES = (729, 243, 81, 27, 9, 3)
"""A learning curve has a point at one in so many messages."""
CURVE_START = 10


def held_out(
    train: Labelled,
    test: Labelled,
    *,
    curve: bool = False,
    progress: Progress[Example] | None = None,
    **options: Any,
) -> Evaluation:
    """Learns one set of messages, then classifies another."""
    evaluation = Evaluation("held out", options, progress)
    with set_aside(train) as lessons, set_aside(test) as tests:
        split = Split(_at_least_one(lessons, "learn"), _at_least_one(tests, "test"))
        return _run(evaluation, lambda: [split], curve)


def cross_validated(
    messages: Labelled,
    folds: int,
    *,
    curve: bool = False,
    progress: Progress[Example] | None = None,
    **options: Any,
) -> Evaluation:
    """Classifies each message once, with a filter that learned all the other folds."""
    evaluation = Evaluation(f"{folds}-fold cross-validation", options, progress)
    with set_aside(messages) as examples:
        return _run(evaluation, lambda: sampling.folds(examples, folds), curve)


def online(
    messages: Labelled,
    *,
    only_mistakes: bool = False,
    corrections: bool = False,
    ungroup: bool = False,
    progress: Progress[Example] | None = None,
    **options: Any,
) -> Evaluation:
    """TREC's protocol: from an empty model, classifies each message in turn and then learns it.

    With `only_mistakes`, it learns just those that it got wrong or was unsure of. With
    `corrections`, it learns the first 400 untested, and then only half of the spam that it missed
    and a fifth of the ham that it lost, each 50 messages later. With `ungroup`, messages that come
    grouped by label are first mixed, as arriving mail would be.
    """
    if only_mistakes and corrections:
        raise InputError("choose only_mistakes or corrections, not both")
    feedback = "mistakes and unsure verdicts" if only_mistakes else "every message"
    if corrections:
        feedback = f"the first {FIRST_LESSONS} messages and then some mistakes"
    evaluation = Evaluation(f"online, learning {feedback}", options, progress)
    with set_aside(messages) as examples:
        if ungroup and sampling.grouped_by_label([each.label == "spam" for each in examples]):
            examples = sampling.mixed(examples)
            evaluation.protocol += ", with the spam spread evenly among the ham"
        if corrections:
            _at_least_one(examples[FIRST_LESSONS:], f"test after the first {FIRST_LESSONS}")
            evaluation.run_corrections(examples)
        else:
            evaluation.run_online(_at_least_one(examples, "test"), only_mistakes=only_mistakes)
    sizes = (len(evaluation.outcomes) // stride for stride in (*CURVE_STRIDES, 1))
    evaluation.curve = [
        CurvePoint.of(size, evaluation.outcomes[:size]) for size in sizes if size >= CURVE_START
    ]
    return evaluation


def _run(whole: Evaluation, splits: Callable[[], Iterable[Split]], curve: bool) -> Evaluation:
    def point(stride: int) -> CurvePoint:
        thin = (Split(sampling.thinned(train, stride), test) for train, test in splits())
        part = whole.another().run_splits(thin)
        part.filter.close()
        return CurvePoint.of(part.taught.total(), part.outcomes)

    if not curve:
        return whole.run_splits(splits())
    # The smaller models come first, so that none is in memory beside the whole one.
    lessons = min(len(split.train) for split in splits())
    points = [point(stride) for stride in CURVE_STRIDES if lessons // stride >= CURVE_START]
    whole.run_splits(splits())
    whole.curve = [*points, CurvePoint.of(whole.taught.total(), whole.outcomes)]
    return whole


def _at_least_one(examples: Sequence[Example], purpose: str) -> Sequence[Example]:
    if not examples:
        raise InputError(f"there are no messages to {purpose}")
    return examples
