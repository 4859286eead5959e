import json

import pytest

from hamsift import Filter
from hamsift.plumbing import pool
from tests.cli.running import fields, output, process, run
from tests.sources.samples import mail, mbox

pytestmark = pytest.mark.usefixtures("textbook_store")


def test_a_verdict_is_one_line():
    assert output("classify", "--text", "free money") == "SPAM 0.9165\n"
    assert output("classify", stdin=b"meeting today\n") == "HAM  0.1323\n"


def test_json_has_the_fields_of_the_http_reply():
    assert fields("classify", "--text", "free money") == {
        "verdict": "SPAM",
        "spam_score": pytest.approx(0.9165, abs=1e-4),
        "confidence": pytest.approx(0.9165, abs=1e-4),
        "unsure": False,
        "top_features": ["free", "money"],
        "model_version": 6,
        "source": None,
    }


def test_the_threshold_can_be_overridden():
    assert output("classify", "--text", "free money", "--threshold", 0.95) == "HAM  0.9165 unsure\n"


def test_standard_input_is_mail_only_if_it_starts_with_headers():
    encoded = mail("ZnJlZSBtb25leQ==", "Content-Transfer-Encoding: base64")
    assert output("classify", stdin=encoded) == "SPAM 0.9165\n"
    assert output("classify", stdin=mbox(encoded)) == "SPAM 0.9165\n"
    assert output("classify", stdin=b"Note: free money") == "SPAM 0.9165\n"
    assert output("classify", stdin=b"spam,free\nham,money\n").count("\n") == 1


def test_each_line_says_where_its_message_is(tmp_path, six_csv):
    box = tmp_path / "box\x1b"
    box.write_bytes(mbox(mail("free money"), mail("meeting today")))
    lines = output("classify", box, six_csv).splitlines()
    assert lines[:2] == [
        f"SPAM 0.9165  {tmp_path}/box\\x1b:1",
        f"HAM  0.1323  {tmp_path}/box\\x1b:2",
    ]
    assert [line.split()[-1] for line in lines[2:]] == [f"{six_csv}:{n}" for n in range(2, 8)]


@pytest.mark.parametrize("cores", [1, 3])
def test_any_number_of_cores_gives_the_librarys_scores_in_order(
    large_csv, textbook_store, monkeypatch, cores
):
    monkeypatch.setattr(pool, "cores", lambda: cores)
    found = [json.loads(line) for line in output("classify", large_csv, "--json").splitlines()]
    texts = [row.split(",")[1] for row in large_csv.read_text().splitlines()]
    with Filter.open(textbook_store) as library:
        assert [row["spam_score"] for row in found] == library.score_many(texts)
    assert [row["source"] for row in found] == [f"{large_csv}:{n}" for n in range(1, 30_001)]


@pytest.mark.parametrize("cores", [1, 2])
def test_verdicts_before_a_bad_row_are_not_lost(large_csv, monkeypatch, cores):
    monkeypatch.setattr(pool, "cores", lambda: cores)
    large_csv.write_text(large_csv.read_text() + 'ham,"open\n')
    ran = run("classify", large_csv)
    assert (ran.status, ran.out.count("\n")) == (1, 30_000)
    assert "line 30001" in ran.err


def test_text_in_another_encoding_is_refused_until_it_is_named():
    text = "free money é".encode("cp1252")
    assert "--encoding" in run("classify", stdin=text).err
    assert output("classify", "--encoding", "cp1252", stdin=text) == "SPAM 0.9165\n"


def test_children_leave_a_redirected_input_and_output_alone(textbook_store, tmp_path):
    mbox = tmp_path / "large.mbox"
    mbox.write_bytes(
        b"".join(b"From a\nSubject: %d\n\n%s\n\n" % (n, b"win " * 999) for n in range(1500))
    )
    with mbox.open("rb") as redirected, process("classify", stdin=redirected) as running:
        lines = running.communicate(timeout=60)[0].splitlines()
    assert len(set(lines)) == len(lines) == 1500
