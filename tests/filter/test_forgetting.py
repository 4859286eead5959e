"""Taking lessons back leaves a model as good as one that never had them."""

import random
import threading

import pytest

from benchmarks import corpora
from hamsift import Filter
from hamsift.filter import Engine, Forget
from hamsift.message import read_message
from tests.examples import chatter
from tests.serving import eventually, serving

OTHER = {"spam": "ham", "ham": "spam"}


@pytest.fixture(scope="module")
def mails(corpus):
    corpus("spamassassin")
    return random.Random(0).sample(corpora.mails("spamassassin"), 4000)


def mislead(f, mails, truth):
    """Teaches 400 mails the wrong label, each followed by three true lessons."""
    victims = [pair for pair in mails[500:3000] if pair[1] == truth][:400]
    rest = iter([pair for pair in mails[500:3000] if pair not in victims])
    f.learn_many(mails[:500])
    f.learn_many(
        pair
        for mail, _ in victims
        for pair in [(mail, OTHER[truth]), next(rest), next(rest), next(rest)]
    )
    return [mail for mail, _ in victims]


def errors(f, mails):
    """Ham lost and spam missed, of 1,000 other mails."""
    wrong = [label for mail, label in mails[3000:] if f.classify(mail).verdict.lower() != label]
    return wrong.count("ham"), wrong.count("spam")


def as_good(measured, rebuilt):
    return measured[0] <= rebuilt[0] + 1 and measured[1] <= rebuilt[1] + 6


@pytest.mark.parametrize("truth", ["spam", "ham"])
@pytest.mark.parametrize("undo", ["forget", "relabel", "import"])
def test_wrong_lessons_that_are_undone_leave_no_harm(mails, truth, undo):
    f = Filter()
    victims = mislead(f, mails, truth)
    if undo == "import":
        f.learn_many((mail, truth) for mail in victims)
    for mail in victims if undo != "import" else ():
        f.forget(mail) if undo == "forget" else f.learn(mail, truth)
    measured = errors(f, mails)
    f.rebuild()
    assert as_good(measured, errors(f, mails))


def test_a_server_mends_its_model_by_itself(mails, location, tmp_path):
    with Filter.open(location) as f:
        ids = [f.lesson(mail).id for mail in mislead(f, mails, "ham")]
    with serving(location) as server, Filter.open(location) as f:
        for id in ids:
            server.client.delete(f"/v1/feedback/{id}").raise_for_status()
        fresh = Filter()
        fresh.learn_many((lesson.message, lesson.label) for lesson in f.lessons())
        eventually(lambda: f.refresh() or as_good(errors(f, mails), errors(fresh, mails)))


@pytest.mark.parametrize("end", ["close", "kill"])
def test_a_server_that_stops_before_it_has_mended_leaves_no_harm(mails, tmp_path, monkeypatch, end):
    monkeypatch.setattr("hamsift.filter.background.TEND_SECONDS", 3600)
    f = Filter.open(tmp_path)
    victims = mislead(f, mails, "ham")
    f.follow()
    for mail in victims:
        f.forget(mail)
    f.__exit__(KeyboardInterrupt if end == "kill" else None)
    with Filter.open(tmp_path) as f:
        measured = errors(f, mails)
        f.rebuild()
        assert measured == errors(f, mails)


def test_mending_one_users_layer_reads_only_that_users_lessons(monkeypatch):
    f = Filter(per_user=True, starter=False)
    f.learn_many(chatter(300))
    f.learn_many(chatter(30, seed=1), user="ann")
    monkeypatch.setattr("hamsift.filter.replay.entries", None)
    build = f.scorer().follower.state.build
    for text, label in chatter(30, seed=1) * 2:
        f.learn(text, OTHER[f.lesson(text, user="ann").label], user="ann")
        assert not f.scorer().follower.model.skewed_layers(), label
    assert f.scorer().follower.state.build != build


def test_readers_get_their_turn_between_the_forgets_of_one_batch():
    pairs = chatter(1000)
    f = Engine(model="multinomial")
    f.learn_many(pairs)
    follower, seen = f.scorer().follower, []

    class Watched:
        def __enter__(self):
            seen.append(sum(follower.model.lessons()))

        def __exit__(self, *_):
            pass

    follower.lock = Watched()
    f.teach([Forget.of(text) for text, _ in pairs])
    follower.lock = threading.Lock()
    assert seen == list(range(1000, 0, -1))


MAIL = b"From: ann@example.org\nSubject: Offer\nMessage-ID: <1@example.org>\n\nCheap watches\n"
FORMS = {"raw": MAIL, "read": read_message(MAIL)}


@pytest.mark.parametrize("given", FORMS)
@pytest.mark.parametrize("taught", FORMS)
def test_a_mail_is_one_lesson_whether_it_is_given_raw_or_read(location, taught, given):
    with Filter.open(location) as f:
        id = f.learn(FORMS[taught], "spam").id
        assert f.lesson(f.lesson(id=id).message).id == id
        assert f.learn(FORMS[given], "spam").previous_label == "spam"
        assert f.learn(FORMS[given], "ham").id == id
        assert [lesson.label for lesson in f.lessons()] == ["ham"]
        assert f.lesson(MAIL) == f.lesson(FORMS["read"]) == f.lesson(id=id)
        assert f.forget(FORMS[given])
        assert (list(f.lessons()), f.status().features) == ([], 0)


def test_two_mails_that_read_alike_are_two_lessons():
    head = b"Subject: scan\nContent-Type: image/png\n\n"
    f = Filter()
    f.learn_many([(head + b"one", "ham"), (head + b"two", "ham")])
    assert f.forget(head + b"one")
    assert f.lesson(head + b"two") and f.status().ham_lessons == 1
