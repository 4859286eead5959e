from math import log

import pytest
from sklearn.metrics import mutual_info_score

from hamsift import Filter, InputError
from tests.examples import SIX


def trained(model):
    f = Filter(model=model, tokenizer="whitespace")
    f.learn_many(SIX)
    return f


def test_top_ranks_by_log_likelihood_ratio():
    top = trained("multinomial").top(3)
    first = top.spam[0]
    assert (first.feature, first.spam, first.ham) == ("free", 3, 0)
    assert first.score == pytest.approx(log((4 / 23) / (1 / 22)))
    assert {item.feature for item in top.ham} == {"meeting", "at", "noon"}


def test_top_ranks_by_mutual_information():
    first = trained("bernoulli").top(1, by="information").spam[0]
    present = [first.feature in text.split() for text, _ in SIX]
    assert first.score * log(2) == pytest.approx(mutual_info_score(present, [y for _, y in SIX]))


def test_an_empty_model_has_no_indicators():
    top = Filter().top()
    assert top.spam == top.ham == []


def test_word_counts_take_a_word_or_a_pair():
    f = Filter()
    f.learn_many(SIX)
    assert f.word_counts("MONEY") == f.word_counts("free money") == (2, 0)
    assert f.word_counts("crypto") == (0, 0)
    for several in "", "win free money":
        with pytest.raises(InputError):
            f.word_counts(several)
