"""What sync learns and moves. Each test runs on a Maildir and against Dovecot."""

import subprocess

import pytest

from hamsift import Filter
from hamsift.errors import StoreError
from hamsift.filter import Engine
from hamsift.mailserver.headers import stamp
from hamsift.mailserver.points import SPAM, Rating
from tests.mailserver.mails import ham, spam
from tests.mailserver.servers import HAMSIFT
from tests.serving import eventually


def labels(box, *raws):
    with Filter.open(box.store) as spam_filter:
        return [getattr(spam_filter.lesson(raw), "label", None) for raw in raws]


def tagged_spam():
    return stamp(spam(), Rating(20.0, SPAM))


def test_the_first_sync_learns_what_the_user_has_filed_and_changes_nothing(box):
    for folder in ("Projects", "Sent"):
        box.create(folder)
    expected = [
        ("Junk", "", "spam"),
        ("Junk", "S", "spam"),
        ("INBOX", "S", "ham"),
        ("INBOX", "", None),
        ("INBOX", "ST", None),
        ("Projects", "", "ham"),
        ("Trash", "S", None),
        ("Sent", "S", None),
    ]
    added = [box.add(folder, spam(), flags) for folder, flags, _ in expected]
    before = {folder: box.contents(folder) for folder, _, _ in expected}
    assert box.sync("--move") == {"spam_lessons": 2, "ham_lessons": 2}
    assert labels(box, *added) == [label for _, _, label in expected]
    assert box.sync("--move") == {}
    assert {folder: box.contents(folder) for folder in before} == before


def test_moves_teach_whether_or_not_the_mail_was_read(box):
    missed, wronged = box.add("INBOX", ham()), box.add("Junk", spam())
    box.sync()
    box.move(missed, "INBOX", "Junk")
    box.move(wronged, "Junk", "INBOX")
    box.sync()
    assert labels(box, missed, wronged) == ["spam", "ham"]


def test_inbox_mail_becomes_ham_once_read(box):
    mail = box.add("INBOX", ham())
    assert box.sync() == {}
    box.read(mail)
    assert box.sync() == {"ham_lessons": 1}


def test_junk_to_trash_is_not_ham_but_on_to_the_inbox_is(box):
    mail = box.add("Junk", spam())
    box.sync()
    box.move(mail, "Junk", "Trash")
    box.sync()
    assert labels(box, mail) == ["spam"]
    box.move(mail, "Trash", "INBOX")
    box.sync("--move")
    assert labels(box, mail) == ["ham"]


def test_our_own_tag_is_never_a_spam_lesson(box):
    mail = box.add("Junk", tagged_spam())
    assert box.sync() == {}
    box.move(mail, "Junk", "INBOX")
    assert box.sync("--move") == {"ham_lessons": 1}
    box.move(mail, "INBOX", "Junk")
    assert box.sync() == {"forgotten": 1}
    assert labels(box, mail) == [None]


def test_only_new_unread_spam_is_filed_and_it_is_no_lesson(box):
    old = box.add("INBOX", spam())
    box.sync("--move")
    new, wanted = box.add("INBOX", spam()), box.add("INBOX", ham())
    restored, deleted = box.add("INBOX", spam(), age=3600), box.add("INBOX", ham(), "T")
    assert box.sync() == {}
    assert box.sync("--move") == {"filed": 1}
    assert box.sync("--move") == {}
    assert box.contents("Junk") == {new: ""}
    assert box.contents("INBOX") == {old: "", wanted: "", restored: "", deleted: "T"}
    assert labels(box, new) == [None]


def test_rescued_mail_stays_rescued(box):
    box.sync()
    mail = box.add("INBOX", spam())
    box.sync("--move")
    box.move(mail, "Junk", "INBOX")
    assert box.sync("--move") == {"ham_lessons": 1}
    with Filter.open(box.store) as spam_filter:
        spam_filter.forget(mail)
        assert spam_filter.classify(mail).verdict == "SPAM"
    box.renumber("INBOX")
    assert box.sync("--move") == {}
    assert box.contents("INBOX") == {mail: ""}


def test_tagged_mail_rescued_between_two_syncs_stays_rescued(box):
    box.sync()
    box.move(box.add("Junk", tagged_spam()), "Junk", "INBOX")
    assert box.sync("--move") == {}


def test_spam_delivered_again_is_not_taken_for_a_rescue(box):
    mail = spam()
    first = box.add("Junk", b"Received: by mx id 1\n" + mail)
    box.sync()
    box.move(first, "Junk", "Trash")
    box.add("INBOX", b"Received: by mx id 2\n" + mail)
    assert box.sync("--move") == {"filed": 1}
    assert labels(box, mail) == ["spam"]


def test_a_mail_in_junk_and_in_the_inbox_teaches_nothing_yet(box):
    mail = box.add("INBOX", box.add("Junk", spam()), "S")
    assert box.sync() == {}
    box.move(mail, "INBOX", "Trash")
    assert box.sync() == {"spam_lessons": 1}


def test_emptying_junk_does_not_make_ham_of_a_copy_left_in_the_inbox(box):
    mail = box.add("INBOX", box.add("Junk", spam()))
    box.sync()
    box.move(mail, "Junk", "Trash")
    assert box.sync() == {}


def test_a_rescue_that_copies_first_and_deletes_later_is_ham(box):
    mail = box.add("Junk", spam())
    box.sync()
    box.add("INBOX", mail)
    assert box.sync("--move") == {}
    box.move(mail, "Junk", "Trash")
    assert box.sync("--move") == {"ham_lessons": 1}


def test_every_copy_of_a_spam_is_filed(box):
    box.sync()
    box.add("INBOX", box.add("INBOX", spam()))
    assert box.sync("--move") == {"filed": 2}
    assert box.contents("INBOX") == {}


def test_renumbering_repeats_no_lesson_and_misses_no_mail(box):
    old = box.add("INBOX", spam())
    box.add("Junk", spam())
    box.sync("--move")
    box.add("INBOX", spam())
    for folder in ("INBOX", "Junk"):
        box.renumber(folder)
    assert box.sync("--move") == {"filed": 1}
    assert box.contents("INBOX") == {old: ""}


def test_it_resumes_where_it_stopped(box, monkeypatch):
    added = [box.add("Junk", spam()) for _ in range(5)]
    teach, calls = Engine.teach, []

    def fail_second(self, requests):
        calls.append(requests)
        if len(calls) == 2:
            raise StoreError("the disk is full")
        return teach(self, requests)

    monkeypatch.setattr("hamsift.mailserver.sync.syncer.BATCH", 2)
    monkeypatch.setattr(Engine, "teach", fail_second)
    assert "disk is full" in box.failure()
    assert box.sync() == {"spam_lessons": 3}
    assert labels(box, *added) == ["spam"] * 5


def test_mail_past_the_limit_is_left_alone(box, monkeypatch):
    for module in ("imap", "maildir"):
        monkeypatch.setattr(f"hamsift.mailserver.sync.{module}.MAX_MESSAGE_BYTES", 1000)
    box.sync()
    box.add("INBOX", spam() + b"x" * 1000)
    assert box.sync("--move") == {"skipped": 1}
    assert box.sync("--move") == {}


@pytest.mark.parametrize("flag", ["--junk", "--skip"])
def test_a_mistyped_folder_is_an_error_and_makes_no_store(box, flag, tmp_path):
    box.store = tmp_path / "new"
    assert "no folder 'Jnuk'" in box.failure(flag, "Jnuk")
    assert not box.store.exists()


def test_watch_follows_the_account_and_keeps_a_second_sync_out(box):
    box.add("Junk", spam())
    command = [HAMSIFT, *box.command("--watch", "--move", "--json", "--interval", "0.1")]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as watcher:
        try:
            assert b'"spam_lessons": 1' in watcher.stdout.readline()
            mail = box.add("INBOX", spam())
            assert b'"filed": 1' in watcher.stdout.readline()
            box.move(mail, "Junk", "INBOX")
            eventually(lambda: labels(box, mail) == ["ham"])
            assert "another hamsift sync" in box.failure()
        finally:
            watcher.kill()
    assert box.sync("--move") == {}
