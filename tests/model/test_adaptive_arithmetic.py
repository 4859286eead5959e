"""The adaptive kind's weights, step and belief, each worked by hand."""

from math import exp, log, sqrt

import pytest
from msgspec.structs import replace

from hamsift.features.extract import Extractor
from hamsift.features.scheme import Scheme
from hamsift.model.kinds.adaptive import Adaptive
from hamsift.model.kinds.tuning import TUNING
from hamsift.model.layer import Layer
from hamsift.model.table import Table

UNIT = 65536

extractor = Extractor(Scheme("whitespace"))


@pytest.fixture
def layer():
    """Counts alone: `free` is in all of 10 spam and 4 of 40 ham, and `lunch` in all the ham."""
    layer = Layer(Table(10_000))
    for text, spam, copies in ("free", True, 10), ("free lunch", False, 4), ("lunch", False, 36):
        layer.count(extractor.read(text), spam, copies)
    return layer


def log_odds(layer, text):
    return Adaptive(0.05).judge(layer, extractor.read(text)).log_odds()


def correction(layer, word):
    key = extractor.key_of(word)
    return next(units for its, _, _, units in layer.table.entries() if its == key) / UNIT


# Of "free offer", before it is learned. Its features are two words and the message as a whole.
LESSONS = 2 / (1 / 10 + 1 / 40)  # 16
TRUST = LESSONS / (LESSONS + 10)  # 0.615
EVIDENCE = log((0.025 + LESSONS * 10 / 10) / (0.025 + LESSONS * 4 / 40))  # 2.29, all from `free`
LENGTH = sqrt(10 + EVIDENCE**2 + 2 * 3)  # 4.61
WEIGHT = TRUST * 1.1 * EVIDENCE / LENGTH  # 0.337
BIAS = -TRUST * 0.7 / (1 + 40 / 100)  # -0.308


def test_a_weight_is_trusted_evidence_over_length(layer):
    weights = Adaptive(0.05).judge(layer, extractor.read("free offer"))
    assert weights.bias == pytest.approx(BIAS)
    assert weights.log_odds() - weights.bias == pytest.approx(WEIGHT, rel=1e-3)


def test_the_step_is_the_error_times_each_features_leverage(layer):
    undo = Adaptive(0.05).learn(layer, extractor.read("free offer"), False, 1, 0.96)
    error = 1 / (1 + exp(-WEIGHT - 1.7))  # 0.885: it leaned to spam, and should be ham by a margin
    step = -9 * error * TRUST  # -4.90
    assert undo.step / UNIT == pytest.approx(step, rel=1e-3)
    assert correction(layer, "free") == pytest.approx(step * (EVIDENCE + 0.5) / LENGTH, rel=1e-3)
    assert correction(layer, "offer") == pytest.approx(step * (0 + 0.5) / LENGTH, rel=1e-3)
    assert correction(layer, "lunch") == 0


def test_a_surprising_lesson_takes_a_smaller_step(layer):
    weights = Adaptive(0.05).judge(layer, extractor.read("lunch offer"))
    lead = weights.log_odds() - weights.bias
    kind = Adaptive(0.05, tuning=replace(TUNING, spam_surprise=0.25))
    undo = kind.learn(layer, extractor.read("lunch offer"), True, 1, 0.96)
    error, belief = 1 / (1 + exp(lead - 1.7)), exp(lead + 0.25)
    assert belief < 0.8
    assert undo.step / UNIT == pytest.approx(9 * error * belief**2 * TRUST, rel=1e-3)


@pytest.mark.parametrize(
    ("spam", "threshold", "held_to"),
    [
        (True, 0.96, 5),
        (False, 0.96, -2),
        (True, 0.999, log(999) + 0.3),
        (False, 0.01, -log(99) - 0.3),
    ],
)
def test_the_very_message_is_held_to_its_label(layer, spam, threshold, held_to):
    text = "lunch offer" if spam else "free offer"
    Adaptive(0.05, tuning=replace(TUNING, rate=0)).learn(
        layer, extractor.read(text), spam, 1, threshold
    )
    assert log_odds(layer, text) == pytest.approx(held_to, abs=1e-3)
    assert abs(log_odds(layer, f"{text} today")) < 2


def test_the_undo_record_takes_everything_back(layer):
    before = sorted(layer.table.entries())
    kind = Adaptive(0.05)
    undo = kind.learn(layer, extractor.read("lunch offer"), True, 1, 0.999)
    assert undo.step and undo.memory
    kind.unlearn(layer, extractor.read("lunch offer"), True, 1, undo)
    assert (sorted(layer.table.entries()), layer.spam, layer.ham) == (before, 10, 40)
