"""The adaptive kind's weights, step and insisting, each worked by hand."""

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
NEVER_INSISTS = replace(TUNING, spam_doubted=-99, ham_doubted=99, clearance=-99)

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
WEIGHT = TRUST * 1.35 * EVIDENCE / LENGTH  # 0.413
BIAS = -TRUST * 0.7 / (1 + 40 / 100)  # -0.308


def test_a_weight_is_trusted_evidence_over_length(layer):
    weights = Adaptive(0.05).judge(layer, extractor.read("free offer"))
    assert weights.bias == pytest.approx(BIAS)
    assert weights.log_odds() - weights.bias == pytest.approx(WEIGHT, rel=1e-3)


def test_the_step_is_the_error_times_each_features_leverage(layer):
    undo = Adaptive(0.05, tuning=NEVER_INSISTS).learn(
        layer, extractor.read("free offer"), False, 1, 0.96
    )
    error = 1 / (1 + exp(-WEIGHT - 1.7))  # 0.892: it leaned to spam, and should be ham by a margin
    step = -6.5 * error * TRUST  # -3.57
    assert undo.step / UNIT == pytest.approx(step, rel=1e-3)
    assert correction(layer, "free") == pytest.approx(step * (EVIDENCE + 0.3) / LENGTH, rel=1e-3)
    assert correction(layer, "offer") == pytest.approx(step * (0 + 0.3) / LENGTH, rel=1e-3)
    assert correction(layer, "lunch") == 0


def test_insisting_carries_a_lesson_past_doubt_through_its_rarest_features(layer):
    features = extractor.read("lunch offer")
    layer.count(features, True, 1)
    gap = 3.5 + 1.5 - log_odds(layer, "lunch offer")
    undo = Adaptive(0.05).insist(layer, extractor.read("lunch offer"), True, 0.96)
    assert log_odds(layer, "lunch offer") == pytest.approx(3.5 + 1.5, abs=1e-3)

    # The share that words carry is the square of trust. The message as a whole carries the rest.
    lessons = 2 / (1 / 11 + 1 / 40)
    trust = lessons / (lessons + 10)
    assert undo.on_rare / UNIT == pytest.approx(gap * trust**2, rel=1e-4)
    assert undo.on_whole / UNIT == pytest.approx(gap * (1 - trust**2), rel=1e-4)
    # `lunch` is in 41 lessons and `offer` in one, and a word's part falls with the square of that.
    assert correction(layer, "lunch") == pytest.approx(correction(layer, "offer") / 41**2, rel=0.02)


def test_a_lesson_that_is_beyond_doubt_is_not_insisted_on(layer):
    assert log_odds(layer, "lunch") < -0.5
    assert Adaptive(0.05).insist(layer, extractor.read("lunch"), False, 0.96) is None


def test_the_undo_record_takes_everything_back(layer):
    before = sorted(layer.table.entries())
    kind = Adaptive(0.05)
    undo = kind.learn(layer, extractor.read("lunch offer"), True, 1, 0.96)
    assert undo.step and undo.on_rare and undo.on_whole
    kind.unlearn(layer, extractor.read("lunch offer"), True, 1, undo)
    assert (sorted(layer.table.entries()), layer.spam, layer.ham) == (before, 10, 40)
