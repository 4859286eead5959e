from collections import Counter

import pytest

from hamsift import Filter
from hamsift.errors import InputError
from hamsift.evaluation import cross_validated, findings, held_out, online
from hamsift.evaluation.examples import set_aside
from hamsift.evaluation.mistakes import EXCERPT_LENGTH, KEPT_PER_LABEL
from hamsift.evaluation.sampling import folds
from tests.evaluation.samples import labelled

TEXTBOOK = {"model": "multinomial", "tokenizer": "whitespace"}


def scores(evaluation):
    return [outcome.spam_score for outcome in evaluation.outcomes]


def test_held_out_scores_are_those_of_a_filter_without_the_starter():
    train, test = labelled(90), labelled(30, seed=1)
    expected = Filter(starter=False)
    expected.learn_many(train)
    evaluation = held_out(train, test)
    assert scores(evaluation) == pytest.approx(expected.score_many([text for text, _ in test]))
    assert not evaluation.filter.settings.starter
    assert evaluation.taught == {"spam": 30, "ham": 60}


def test_test_messages_that_were_learned_are_counted_and_announced():
    train = labelled(60)
    evaluation = held_out(train, train[:4] + labelled(16, seed=1))
    assert evaluation.seen_in_training == 4
    assert "4 of the test messages (20.0%)" in findings.cautions(evaluation)[0]


def test_the_learning_curve_ends_at_the_result_and_does_not_change_it():
    train, test = labelled(300) * 2, labelled(300, seed=1)
    plain, drawn = (held_out(train, test, curve=c) for c in (False, True))
    assert scores(drawn) == scores(plain)
    assert [point.messages for point in drawn.curve] == [23, 68, 201, 600]
    assert drawn.curve[0].one_minus_auc > drawn.curve[-1].one_minus_auc
    assert drawn.curve[-1].one_minus_auc == plain.metrics.one_minus_auc


def test_cross_validation_learns_nothing_from_copies_of_a_test_message():
    # Each message is one word of its own, so only a leaked copy could move its score.
    pairs = [(f"word{n}", "spam" if n % 2 else "ham") for n in range(20)] * 3
    evaluation = cross_validated(pairs, 5, **TEXTBOOK)
    assert scores(evaluation) == pytest.approx([0.5] * 60)
    assert evaluation.seen_in_training == 0


def test_every_fold_has_the_same_balance_even_from_a_sorted_file():
    pairs = sorted(labelled(60), key=lambda pair: pair[1])
    with set_aside(pairs) as examples:
        balances = [Counter(each.label for each in test) for _, test in folds(examples, 4)]
    assert balances == [{"spam": 5, "ham": 10}] * 4


def test_messages_past_the_memory_limit_come_back_the_same(monkeypatch):
    pairs = labelled(60)
    expected = scores(cross_validated(pairs, 3))
    monkeypatch.setattr("hamsift.plumbing.spool.MEMORY_BYTES", 500)
    assert scores(cross_validated(iter(pairs), 3)) == expected


@pytest.mark.parametrize(("count", "cause"), [(1, "at least 2 folds"), (5, "3 spam and 6 ham")])
def test_folds_that_cannot_be_filled_are_refused(count, cause):
    with pytest.raises(InputError, match=cause):
        cross_validated(labelled(9) * 5, count)


def test_online_scores_each_message_before_learning_it():
    pairs, model, expected = labelled(40), Filter(starter=False), []
    for text, label in pairs:
        expected.append(model.learn(text, label).score_before)
    assert scores(online(pairs)) == pytest.approx(expected)


def test_online_can_learn_only_mistakes_and_unsure_verdicts():
    evaluation = online(labelled(600), only_mistakes=True)
    needed = sum(outcome.wrong or outcome.unsure for outcome in evaluation.outcomes)
    status = evaluation.filter.status()
    assert status.spam_lessons + status.ham_lessons == needed < 600


def test_online_counts_only_the_mistakes_that_one_lesson_put_right():
    ham = [("agenda " * n, "ham") for n in (1, 2, 3)]
    pairs = [ham[0], ("prize", "spam"), *ham[1:], ("agenda\t", "spam")]
    evaluation = online(pairs, **TEXTBOOK)
    assert (evaluation.metrics.fn, evaluation.corrected) == (2, 1)


def test_an_online_run_on_a_sorted_file_is_called_meaningless():
    pairs = labelled(60)
    by_label = sorted(pairs, key=lambda pair: pair[1])
    assert "order of arrival" in findings.cautions(online(by_label))[-1]
    assert "order of arrival" not in "".join(findings.cautions(online(pairs)))


def test_only_the_worst_mistakes_are_kept_and_only_in_part():
    train = [("prize", "spam"), ("agenda", "ham")]
    test = [("prize " * (n * 7 % 100 + 1), "ham") for n in range(100)]
    worst = held_out(train, test, **TEXTBOOK).mistakes.of
    lengths = [len(test[int(each.place.split()[1]) - 1][0].split()) for each in worst["ham"]]
    assert lengths == list(range(100, 100 - KEPT_PER_LABEL, -1))
    assert len(worst["ham"][0].excerpt) == EXCERPT_LENGTH + 1
    assert worst["ham"][0].evidence == [("prize", pytest.approx(worst["ham"][0].log_odds))]
    assert worst["spam"] == []


def test_nothing_to_test_is_an_error():
    with pytest.raises(InputError, match="no messages to test"):
        held_out(labelled(9), [])


@pytest.mark.parametrize(
    ("share", "shown"),
    [(0, "0.00%"), (0.9805, "98.05%"), (0.00006, "0.0060%"), (0.99996, "99.9960%"), (None, "n/a")],
)
def test_a_small_error_is_not_rounded_away(share, shown):
    assert findings.percent(share) == shown
