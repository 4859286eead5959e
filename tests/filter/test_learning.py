import random

import pytest

from hamsift import Filter, InputError
from hamsift.filter import Engine, Learn, Tally
from tests.examples import KINDS, PROBES, SIX, chatter

LESSONS = chatter(150)


@pytest.fixture(params=KINDS)
def make(request):
    def make(pairs=LESSONS):
        f = Filter(model=request.param, starter=False)
        f.learn_many(pairs)
        return f

    return make


def state(f):
    status = f.status()
    return status.spam_lessons, status.ham_lessons, status.features, f.score_many(PROBES)


def test_one_at_a_time_equals_a_batch(make):
    f = make([])
    for text, label in LESSONS:
        f.learn(text, label)
    assert state(f) == state(make())


def test_a_lesson_reports_what_it_changed(make):
    f = make()
    before = f.classify("a strange offer").spam_score
    learned = f.learn("a strange offer", "spam", id="m1")
    assert (learned.id, learned.previous_label, learned.score_before) == ("m1", None, before)
    assert learned.score_after == f.classify("a strange offer").spam_score > before


def test_learning_twice_changes_nothing(make):
    f = make()
    first = f.learn("cheap pills, win cash", "spam")
    before, version = state(f), f.status().model_version
    second = f.learn("cheap pills, win cash", "spam")
    assert (second.id, second.previous_label) == (first.id, "spam")
    assert (state(f), f.status().model_version) == (before, version)


def test_a_second_import_changes_nothing(make):
    f = make(LESSONS * 2)
    before = state(f)
    assert f.learn_many(LESSONS * 2) == Tally(unchanged=300)
    assert state(f) == before
    assert before[0] + before[1] == 300


def test_a_known_lesson_that_is_now_misjudged_takes_a_step_but_no_counts():
    f = Filter(starter=False)
    f.learn_many(LESSONS)
    f.learn("team budget offer", "spam")
    f.set_threshold(0.9999)
    assert f.classify("team budget offer").verdict == "HAM"
    before = state(f)
    f.learn("team budget offer", "spam")
    assert f.classify("team budget offer").verdict == "SPAM"
    assert state(f)[:3] == before[:3]


def test_the_opposite_label_replaces_the_first(make):
    f = make()
    f.learn("an odd little note", "spam")
    learned = f.learn("an odd little note", "ham")
    assert learned.previous_label == "spam"
    assert learned.score_after < 0.5 < learned.score_before
    assert state(f) == state(make([*LESSONS, ("an odd little note", "ham")]))


def test_the_last_label_of_an_import_wins(make):
    f = make([("x", "spam"), ("x", "spam"), ("x", "ham")])
    assert state(f)[:2] == (0, 1)


def test_an_id_takes_new_content(make):
    f = make()
    f.learn("first draft", "ham", id="a")
    f.learn("second version", "ham", id="a")
    assert state(f) == state(make([*LESSONS, ("second version", "ham")]))


def test_a_message_is_one_lesson_with_and_without_an_id(make):
    f = make([])
    f.learn("x", "spam")
    assert f.learn("x", "spam", id="a").previous_label == "spam"
    assert f.learn("x", "ham").id == "a"
    assert state(f)[:2] == (0, 1)
    f.learn("x", "ham", id="b")
    assert state(f)[:2] == (0, 2)


def test_forgetting_at_once_restores_the_model_exactly(make):
    f = make()
    f.learn("win free money prize", "ham")
    assert f.forget("win free money prize")
    assert state(f) == state(make())


def test_forgetting_an_unknown_message_says_so(make):
    f = make()
    assert f.forget("never seen") is False
    assert f.forget(id="never-given") is False
    assert f.status().model_version == len(LESSONS)


def test_rebuild_gives_the_model_that_never_saw_the_forgotten(make):
    pairs = LESSONS + LESSONS[:20]
    f = make(pairs)
    forgotten = random.Random(0).sample(LESSONS, 30)
    for text, _ in forgotten:
        f.forget(text)
    expected = state(make([pair for pair in pairs if pair not in forgotten]))
    assert state(f)[:3] == expected[:3]
    assert f.settings.model == "adaptive" or state(f) == expected
    f.rebuild()
    assert state(f) == expected


def test_rebuild_changes_the_kind_and_takes_its_defaults():
    f = Filter()
    f.learn_many(SIX)
    f.rebuild(model="bernoulli", tokenizer="whitespace")
    assert f.classify("free money").spam_score == pytest.approx(0.9660, abs=5e-5)
    assert (f.settings.alpha, f.settings.threshold) == (1, 0.5)


@pytest.mark.parametrize("starter", [True, False])
@pytest.mark.parametrize("lessons", [6, 40, 600])
def test_one_correction_flips_the_verdict(starter, lessons):
    f = Filter(starter=starter)
    f.learn_many(chatter(lessons, seed=1))
    for text, label in chatter(10, seed=2):
        opposite = "ham" if label == "spam" else "spam"
        f.learn(text, opposite)
        assert f.classify(text).verdict == opposite.upper()


def test_a_bad_label_stores_nothing(make):
    f = make([])
    with pytest.raises(InputError, match="label"):
        f.learn_many([*chatter(5000), ("text", "maybe")])
    assert state(f)[:2] == (0, 0)


@pytest.mark.parametrize("name", ["", "a\x1fb", "x" * 257, 7, "\ud800"])
def test_a_bad_id_or_user_is_refused(name):
    for keyword in "id", "user":
        with pytest.raises(InputError, match="printable"):
            Filter().learn("text", "spam", **{keyword: name})


@pytest.mark.parametrize("text", ["", "\0", "lone \ud800 surrogate", "w" * 100_000])
def test_odd_text_is_learned_and_forgotten(make, text):
    f = make(SIX)
    f.learn(text, "spam")
    assert state(f)[0] == 4
    assert f.forget(text)
    assert state(f) == state(make(SIX))


def test_repeats_in_one_batch_are_stored_once():
    f = Engine()
    f.teach([Learn.of("see you at the meeting tomorrow", "spam") for _ in range(20)])
    assert f.status().model_version == 1


def test_a_ready_request_is_learned_as_its_parts_would_be():
    parts = ("cheap watches", "spam", "post-17", "ada")
    assert Engine(per_user=True).carry_out(Learn.of(*parts)) == Filter(per_user=True).learn(*parts)
