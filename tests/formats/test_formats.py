"""Every later release opens, whole, what a released one stored."""

import json
import shutil

import pytest

from benchmarks import corpora
from hamsift import Filter
from hamsift.cluster.events import read_feedback
from hamsift.filter import Engine
from hamsift.filter.checking import check
from hamsift.message import digest
from tests.formats.released import FORMAT_1, FORMAT_2, LESSONS, MAIL, lessons_of, load_into_redis

each_format = pytest.mark.parametrize("folder", [FORMAT_1, FORMAT_2], ids=["1", "2"])


@pytest.fixture(params=["store", "backup"])
def released(request, folder, location):
    if request.param == "backup":
        Filter.restore(folder / "backup.zip", location)
    elif "://" in location:
        load_into_redis(folder, location)
    else:
        shutil.copytree(folder / "store", location)
    with Engine.open(location, create=False) as f:
        yield f
    assert check(location).damage == []


@each_format
def test_every_lesson_and_setting_is_there(released):
    assert lessons_of(released) == LESSONS
    assert [lesson.teacher for lesson in released.lessons()] == [user for _, _, user in LESSONS]
    settings = released.settings
    assert (settings.threshold, settings.per_user, settings.starter) == (0.9, True, False)
    assert (released.status().spam_lessons, released.status().ham_lessons) == (3, 3)
    assert (released.word_counts("prize"), released.word_counts("secret")) == ((2, 0), (0, 0))


@each_format
def test_lessons_keep_their_identity(released):
    lesson = released.lesson(MAIL)
    assert (lesson.id, lesson.message.links) == (digest(MAIL), ("https://example.org/m",))
    assert released.lesson(lesson.message) == lesson
    assert released.learn("lunch at noon", "spam").previous_label == "ham"
    assert released.forget(MAIL)
    assert released.forget(id="invoice-1")
    assert released.forget("garden club news", user="ann")
    released.rebuild()
    assert (released.status().spam_lessons, released.status().ham_lessons) == (3, 0)


@each_format
def test_kafka_events_are_read(folder):
    f = Engine(per_user=True)
    records = map(json.loads, (folder / "events.jsonl").read_text().splitlines())
    text, mail, forget = (read_feedback(key.encode(), value.encode()) for key, value in records)
    f.teach([text, mail])
    assert lessons_of(f) == [LESSONS[0], ("The minutes are ready.", "ham", "ann")]
    assert f.lesson(MAIL, user="ann").id == "m1"
    f.teach([forget])
    assert lessons_of(f) == [LESSONS[0]]


@each_format
def test_an_export_gives_the_scores_that_it_gave(folder):
    with Filter.open(folder / "export.bin") as f:
        assert f.score_many(["a prize", "at noon"]) == pytest.approx([0.5661, 0.3319], abs=1e-4)


def test_an_export_of_real_mail_gives_the_verdicts_that_it_gave(corpus):
    corpus("spamassassin")
    mails = [mail for mail, _ in corpora.mails("spamassassin")[3000:]]
    given = "".join((FORMAT_1 / "spamassassin-verdicts.txt").read_text().split())
    with Filter.open(FORMAT_1 / "spamassassin.bin") as f:
        same = [
            now.verdict[0] == then for now, then in zip(f.classify_many(mails), given, strict=True)
        ]
    assert sum(same) >= 0.99 * len(same)


def test_an_old_export_is_read_with_the_header_features_that_it_learned(tmp_path):
    mail = b"Received: from localhost by mx.example\nFrom: ann@example.org\n\nHello"
    with Filter.open(FORMAT_1 / "spamassassin.bin") as f:
        verdict = f.classify(mail)
        f.export(tmp_path / "again")
    assert "received:localhost" in [item.feature for item in verdict.evidence]
    with Filter.open(tmp_path / "again") as f:
        assert f.classify(mail).log_odds == pytest.approx(verdict.log_odds)
