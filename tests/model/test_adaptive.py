import pytest

from benchmarks import corpora
from hamsift import Filter
from hamsift.filter import Engine
from tests.examples import PROBES, chatter


def trained(pairs):
    f = Filter(starter=False)
    f.learn_many(pairs)
    return f


def test_few_lessons_give_milder_scores():
    few, many = (trained(chatter(n)).classify("win cash prize bonus") for n in (8, 800))
    assert 0 < few.log_odds < many.log_odds
    assert (few.verdict, many.verdict) == ("HAM", "SPAM")


def test_little_ham_leans_towards_ham():
    spam = [pair for pair in chatter(600) if pair[1] == "spam"]
    ham = [pair for pair in chatter(600) if pair[1] == "ham"]
    assert trained(ham[:5] + spam).classify("").bias < trained(ham + spam).classify("").bias < 0


def test_a_lesson_about_one_message_spares_the_others():
    f = trained(chatter(600))
    before = [verdict.verdict for verdict in f.classify_many(PROBES)]
    f.learn("project meeting agenda review xyzzy", "spam")
    assert f.classify("project meeting agenda review xyzzy").verdict == "SPAM"
    for was, verdict in zip(before, f.classify_many(PROBES), strict=True):
        assert was == "SPAM" or verdict.verdict == "HAM"


@pytest.mark.parametrize("first", ["spam", "ham"])
@pytest.mark.parametrize("calls", [1, 2])
def test_training_sorted_by_label_is_as_good_as_mixed(corpus, first, calls):
    corpus("enron")
    rows = corpora.enron("train")
    train, test = rows[:4000], rows[4000:6000]
    parts = [[row for row in train if (row[1] == first) == early] for early in (True, False)]
    f = trained(parts[0] + parts[1] if calls == 1 else parts[0])
    f.learn_many(parts[1])

    def errors(model):
        return sum(model.classify(text).verdict.lower() != label for text, label in test)

    assert errors(f) <= 1.3 * errors(trained(train))


def test_a_run_of_single_spam_lessons_does_not_condemn_ham(corpus):
    corpus("enron")
    rows = corpora.enron("train")
    f = Filter(starter=False)
    for text, label in sorted(rows[:2000], key=lambda row: row[1]):
        f.learn(text, label)
    ham = [text for text, label in rows[2000:4000] if label == "ham"]
    assert sum(verdict.verdict == "SPAM" for verdict in f.classify_many(ham)) < len(ham) / 100


def test_a_stem_is_credited_to_its_word():
    mail = b"Subject: 12345 winners\n\nprizes, 12345 prized prizes and a meetup"
    f = trained([*chatter(200), (mail, "spam")])
    assert not [item for item in f.classify(mail).evidence if item.feature.endswith("…")]
    assert "winnings" in [item.feature for item in f.classify("winnings").evidence]


@pytest.mark.parametrize("threshold", [0.01, 0.9999])
def test_a_correction_flips_the_verdict_at_any_threshold(threshold):
    f = Filter(starter=False, threshold=threshold)
    f.learn_many(chatter(300))
    for text, label in chatter(10, seed=5):
        opposite = "ham" if label == "spam" else "spam"
        f.learn(text, opposite)
        assert f.classify(text).verdict == opposite.upper()


@pytest.mark.parametrize("name", ["chinese", "trec07p-20k"])
def test_teaching_only_spam_does_not_condemn_ham(corpus, name):
    corpus(name)
    mails = corpora.mails(name)[:3000]
    spam, ham = ([mail for mail, its in mails if its == label] for label in ("spam", "ham"))
    f = Filter()
    before = sum(verdict.verdict == "SPAM" for verdict in f.classify_many(ham))
    f.learn_many((mail, "spam") for mail in spam)
    assert sum(verdict.verdict == "SPAM" for verdict in f.classify_many(ham)) <= before + 2
    assert f.classify(spam[-1]).verdict == "SPAM"


def test_repeating_an_interrupted_sorted_import_still_mixes_it(tmp_path):
    pairs = sorted(chatter(5000), key=lambda pair: pair[1])

    def interrupted():
        yield from pairs
        yield from pairs[:1] * 3000  # Pushes the last batch through.
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt), Filter.open(tmp_path, starter=False) as f:
        f.learn_many(interrupted())
    with Engine.open(tmp_path) as f:
        f.checkpoint()
        assert f.learn_many(pairs).added == 0
        scores = f.score_many(PROBES)
        f.rebuild()
        assert f.score_many(PROBES) == scores
