import shlex
import subprocess

import pytest

from hamsift import Filter
from hamsift.plumbing import pool, spool
from tests.cli.running import COMMAND, SIX_MESSAGES, TEXTBOOK, fields, lessons, output, refusal, run
from tests.sources.samples import mail, mbox

pytestmark = pytest.mark.usefixtures("named_store")


def test_it_says_how_it_read_the_file_and_what_it_learned(six_csv):
    assert output("train", six_csv).splitlines() == [
        f"{six_csv}: 3 spam, 3 ham (CSV, header on line 1, text in 'text', labels in 'label')",
        "Learned 6 new messages; 0 relabelled, 0 already known.",
    ]


def test_repeats_count_but_a_second_import_changes_nothing(six_csv):
    six_csv.write_text(SIX_MESSAGES + "spam,win prize now\n")
    assert fields("train", six_csv)["added"] == 7
    before = fields("status")
    assert fields("train", six_csv)["unchanged"] == 7
    assert fields("status") == before
    assert lessons() == (4, 3)


def test_mail_from_several_kinds_of_source_in_one_run(tmp_path, six_csv):
    (tmp_path / "Junk").write_bytes(mbox(mail("pills"), mail("watches")))
    (tmp_path / "one.eml").write_bytes(mail("minutes"))
    output("train", "--spam", tmp_path / "Junk", six_csv, "--ham", tmp_path / "one.eml")
    assert lessons() == (5, 4)


def test_a_bad_last_row_stores_nothing(six_csv, large_csv, named_store):
    large_csv.write_text(large_csv.read_text() + "spma,oops\n")
    assert "large.csv, line 30001: 'spma'" in refusal("train", six_csv, large_csv)
    assert not named_store.exists()


def test_skip_bad_counts_and_names_what_it_skipped(six_csv):
    six_csv.write_text(SIX_MESSAGES + "spma,oops\n")
    ran = run("train", six_csv, "--skip-bad")
    assert "3 spam, 3 ham, 1 skipped" in ran.out
    assert "line 8" in ran.err
    assert lessons() == (3, 3)


def test_a_dry_run_creates_no_store(six_csv, named_store):
    assert "6 messages read, nothing stored" in output("train", six_csv, "--dry-run")
    assert "threshold" in refusal("train", six_csv, "--dry-run", "--threshold", "2")
    assert not named_store.exists()


def test_empty_input_is_not_a_lesson(named_store):
    assert "no messages" in refusal("train", "--spam", "-", stdin=b"\n")
    assert not named_store.exists()


def test_one_path_cannot_be_both_spam_and_ham():
    assert "given twice" in refusal("train", "--spam", "a.mbox", "--ham", "a.mbox")


def test_a_correction_replaces_the_label_and_shows_the_score_move(textbook_store):
    learned = fields("train", "--ham", "--text", "win prize now")
    assert learned["previous_label"] == "spam"
    assert learned["score_after"] < learned["score_before"]
    assert lessons() == (2, 4)
    again = output("train", "--spam", "-", stdin=b"win prize now\n")
    assert f"Relabelled from ham to spam: spam score {learned['score_after']:.4f} before" in again


def test_an_id_names_one_message(six_csv):
    assert "--id names one message" in refusal("train", six_csv, "--id", "a")
    assert fields("train", "--spam", "--id", "ticket-1", stdin=mail("pills"))["id"] == "ticket-1"


def test_options_that_contradict_the_store_are_refused(textbook_store, six_csv):
    assert "rebuild" in refusal("train", six_csv, "--model", "bernoulli")


def test_a_users_lessons_move_only_that_users_score(six_csv):
    def scores():
        return [fields("classify", "--text", "yoga", "--user", u)["spam_score"] for u in "ab"]

    output("train", six_csv, "--per-user")
    before = scores()
    output("train", "--spam", "--text", "yoga", "--user", "a")
    assert scores()[0] > before[0]
    assert scores()[1] == before[1]


def test_process_substitution_is_read_once(six_csv):
    command = f"{shlex.join(COMMAND)} train <(gzip < {six_csv}) --spam <(echo cheap pills)"
    subprocess.run(["bash", "-c", command], check=True, capture_output=True)
    assert lessons() == (4, 3)


def test_workers_and_a_spool_on_disk_give_the_librarys_model(large_csv, named_store, monkeypatch):
    monkeypatch.setattr(pool, "cores", lambda: 2)
    monkeypatch.setattr(spool, "MEMORY_BYTES", 1000)
    output("train", large_csv)
    expected = Filter()
    expected.learn_many(row.split(",")[::-1] for row in large_csv.read_text().splitlines())
    with Filter.open(named_store) as trained:
        texts = ["free money 7", "lunch 12", "notes"]
        assert trained.score_many(texts) == expected.score_many(texts)


def test_enron_end_to_end_gives_the_published_errors(corpus):
    output("train", corpus("enron") / "train.jsonl", *TEXTBOOK)
    assert lessons() == (16_163, 15_553)
    verdicts = output("classify", corpus("enron") / "test.jsonl").splitlines()
    assert (len(verdicts), sum(line.startswith("SPAM") for line in verdicts)) == (2000, 995 + 17)
