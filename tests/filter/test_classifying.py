import math
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hamsift import Filter, InputError, TooLargeError
from hamsift.message import MAX_MESSAGE_BYTES
from tests.examples import KINDS, PROBES, SIX, chatter

MAIL = b"From: Ann <ann@example.org>\nSubject: free lunch\n\nWin a prize at noon, win!\n"


@pytest.fixture(scope="module", params=KINDS)
def f(request):
    f = Filter(model=request.param)
    f.learn_many([*chatter(200), (MAIL, "spam")])
    return f


@pytest.mark.parametrize("model", KINDS)
@pytest.mark.parametrize("labels", [(), ("spam",), ("ham",)])
def test_without_both_classes_everything_is_unsure_ham(model, labels):
    f = Filter(model=model, starter=False)
    f.learn_many(pair for pair in chatter(300) if pair[1] in labels)
    for verdict in f.classify_many([*PROBES, "", MAIL]):
        assert (verdict.verdict, verdict.unsure) == ("HAM", True)
        assert math.isfinite(verdict.log_odds)


@settings(derandomize=True, deadline=None)
@given(message=st.sampled_from([*PROBES, MAIL]) | st.text(st.characters()) | st.binary())
def test_the_evidence_is_the_score(f, message):
    verdict = f.classify(message)
    total = verdict.bias + sum(item.weight for item in verdict.evidence)
    assert total == pytest.approx(verdict.log_odds, abs=1e-9)
    assert verdict.spam_score == pytest.approx(1 / (1 + math.exp(-verdict.log_odds)))
    assert f.score_many([message]) == [verdict.spam_score]


def test_top_features_are_the_strongest_on_the_verdicts_side(f):
    for verdict in f.classify_many([*PROBES, MAIL]):
        spam = verdict.verdict == "SPAM"
        side = [item.feature for item in verdict.evidence if (item.weight > 0) == spam]
        assert verdict.top_features == side[:5]
        assert verdict.confidence == (verdict.spam_score if spam else 1 - verdict.spam_score)


def test_evidence_names_each_feature_once(f):
    names = [item.feature for item in f.classify(MAIL).evidence]
    assert len(names) == len(set(names))
    assert {"win", "a prize", "subject:free", "from:ann"} <= set(names)


def test_evidence_is_that_of_the_moment_of_the_verdict():
    f = Filter(starter=False)
    f.learn_many(SIX)
    expected, verdict = f.classify("free lunch").evidence, f.classify("free lunch")
    f.learn("free lunch", "ham")
    assert verdict.evidence == expected != f.classify("free lunch").evidence


def test_the_verdict_flips_just_above_the_threshold():
    def at(threshold):
        f = Filter(model="multinomial", threshold=threshold)
        f.learn_many(SIX)
        return f.classify("free money")

    score = at(0.5).spam_score
    assert (at(score).verdict, at(score).unsure) == ("HAM", True)
    assert (at(score - 1e-9).verdict, at(score - 1e-9).unsure) == ("SPAM", False)


def test_threads_get_the_same_scores(f):
    messages = [*PROBES, MAIL, "ünïcödé 中文"] * 20
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(f.score_many, [messages] * 8)) == [f.score_many(messages)] * 8


@pytest.mark.parametrize(
    "options",
    [
        {"model": "svm"},
        {"alpha": 0},
        {"alpha": math.nan},
        {"threshold": 1},
        {"table_mb": 0},
        {"authserv_id": "mx.example; spf"},
    ],
)
def test_impossible_options_are_refused(options):
    with pytest.raises(InputError, match=next(iter(options))):
        Filter(**options)


def test_bad_messages_are_refused(f):
    with pytest.raises(InputError, match="list"):
        f.score_many("one message")
    with pytest.raises((InputError, TypeError)):
        f.classify(None)
    with pytest.raises(TooLargeError):
        f.classify("x" * (MAX_MESSAGE_BYTES + 1))
