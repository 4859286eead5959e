import pytest

from hamsift import Filter
from tests.examples import PROBES, chatter

NEWSLETTER = "free prize offer from the garden club"


def trained(**options):
    f = Filter(starter=False, **options)
    f.learn_many(chatter(300))
    return f


def test_a_users_lesson_changes_nobody_elses_verdicts():
    f = trained(per_user=True)
    messages = [NEWSLETTER, *PROBES]
    before = f.score_many(messages)
    assert f.classify(NEWSLETTER, user="ann").verdict == "SPAM"
    f.learn(NEWSLETTER, "ham", user="ann")
    assert f.classify(NEWSLETTER, user="ann").verdict == "HAM"
    assert f.score_many(messages, user="bob") == f.score_many(messages) == before


def test_a_users_layer_merges_with_the_shared_one():
    f = trained(per_user=True)
    f.learn("project meeting notes", "spam", user="ann")
    verdict = f.classify("project meeting notes", user="ann")
    names = [item.feature for item in verdict.evidence]
    assert verdict.verdict == "SPAM"
    assert len(names) == len(set(names))
    assert verdict.bias + sum(e.weight for e in verdict.evidence) == pytest.approx(verdict.log_odds)
    assert f.classify("win cash prize now, cheap pills", user="ann").verdict == "SPAM"
    assert f.classify("lunch agenda draft review call", user="ann").verdict == "HAM"


def test_users_label_and_forget_one_message_apart():
    f = trained(per_user=True)
    f.learn(NEWSLETTER, "ham", user="ann")
    assert f.learn(NEWSLETTER, "spam", user="bob").previous_label is None
    assert not f.forget(NEWSLETTER)
    assert f.forget(NEWSLETTER, user="ann")
    assert f.score_many([NEWSLETTER], user="ann") == f.score_many([NEWSLETTER])
    assert f.lesson(NEWSLETTER, user="bob").label == "spam"


def test_by_default_all_users_meet_in_one_model():
    f = trained()
    f.learn(NEWSLETTER, "ham", user="trainer")
    assert f.classify(NEWSLETTER, user="scanner").verdict == "HAM"
    assert f.forget(NEWSLETTER, user="someone")


def test_one_users_sorted_import_is_mixed_and_changes_no_score_of_another(location):
    by_label = sorted(chatter(400, seed=2), key=lambda pair: pair[1])
    with Filter.open(location, per_user=True, starter=False) as f:
        for text, label in sorted(chatter(150), key=lambda pair: pair[1]):
            f.learn(text, label)
            f.learn(f"{text} too", label, user="bob")
        f.forget(chatter(150)[7][0])
        before = [f.score_many(PROBES, user) for user in (None, "bob")]
        f.learn_many(by_label, user="ann")
        assert [f.score_many(PROBES, user) for user in (None, "bob")] == before
        assert not f.scorer().follower.model.layer("ann").history.is_sorted
        with Filter.open(location) as new:
            assert new.score_many(PROBES, "ann") == f.score_many(PROBES, "ann")


def test_a_rebuild_mixes_each_layer_by_itself():
    alone, beside = trained(per_user=True), trained(per_user=True)
    beside.learn_many(sorted(chatter(2000, seed=2), key=lambda pair: pair[1]), user="ann")
    for f in alone, beside:
        f.learn_many(chatter(50, seed=3), user="bob")
        f.rebuild()
    assert alone.score_many(PROBES, "bob") == beside.score_many(PROBES, "bob")


def test_a_user_who_fills_their_layer_prunes_no_other():
    f = trained(per_user=True, table_mb=1)
    f.learn(NEWSLETTER, "ham", user="bob")
    before, features = f.score_many([NEWSLETTER, *PROBES], "bob"), f.status().features
    rare = [(text + "".join(f" {text[-6:]}y{n}" for n in range(50)), y) for text, y in chatter(900)]
    f.learn_many(rare, user="ann")
    assert f.score_many([NEWSLETTER, *PROBES], "bob") == before
    assert f.status().features - features < 1000


def test_a_user_whose_lessons_are_all_forgotten_leaves_no_layer():
    f = trained(per_user=True)
    f.learn(NEWSLETTER, "ham", user="ann")
    f.forget(NEWSLETTER, user="ann")
    assert f.scorer().follower.model.users == {}
