import json
import os

import pytest

from hamsift import Filter
from hamsift.cli.main import main
from tests.evaluation.samples import labelled, write_jsonl


@pytest.fixture(autouse=True)
def _files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_jsonl(tmp_path / "train.jsonl", labelled(150))
    write_jsonl(tmp_path / "test.jsonl", labelled(60, seed=1))


@pytest.fixture
def evaluate(capsys):
    def as_json(*arguments):
        assert main(["evaluate", "--json", *map(str, arguments)]) == 0
        return json.loads(capsys.readouterr().out)

    return as_json


SPLIT = ["--train", "train.jsonl", "--test", "test.jsonl"]


@pytest.mark.parametrize(
    ("model", "counts"), [("bernoulli", [999, 30, 962, 9]), ("multinomial", [995, 17, 975, 13])]
)
def test_enron_gives_the_published_counts(corpus, evaluate, model, counts):
    train, test = (corpus("enron") / name for name in ("train.jsonl", "test.jsonl"))
    found = evaluate("--train", train, "--test", test, "--model", model, "--tokenizer=whitespace")
    assert [found[name] for name in ("tp", "fp", "tn", "fn")] == counts
    assert found["seen_in_training"] == 334


@pytest.mark.parametrize(
    "arguments",
    [
        ["--train", "test.jsonl", "--test", "train.jsonl"],
        ["--folds", "3", "train.jsonl"],
        ["--online", "train.jsonl"],
        ["--online", "train.jsonl", "--feedback", "mistakes"],
    ],
)
def test_each_protocol_tests_every_message_once(evaluate, arguments):
    found = evaluate(*arguments, "--model", "multinomial")
    assert (found["tp"] + found["fn"], found["tn"] + found["fp"]) == (50, 100)
    assert found["one_minus_auc"] < 0.3


def test_the_terminal_shows_what_the_json_holds(evaluate, capsys):
    found = evaluate(*SPLIT)
    assert main(["evaluate", *SPLIT]) == 0
    shown = " ".join(capsys.readouterr().out.split())
    assert "spam TP {tp} FN {fn} ham FP {fp} TN {tn}".format(**found) in shown
    assert f"Accuracy {found['accuracy']:.2%}" in shown
    assert "Only 40 ham were tested" in shown


def test_the_starter_is_left_out_unless_asked_for(evaluate):
    assert evaluate(*SPLIT)["settings"]["starter"] is False
    assert evaluate(*SPLIT, "--starter")["settings"]["starter"] is True


def test_the_store_is_neither_made_nor_changed(evaluate, tmp_path):
    expected = evaluate(*SPLIT, "--store", "missing")
    assert not (tmp_path / "missing").exists()
    assert not any(os.scandir(os.environ["XDG_DATA_HOME"]))

    with Filter.open(tmp_path / "store") as filter:
        filter.learn_many(labelled(60, seed=1))
    before = {path: path.read_bytes() for path in (tmp_path / "store").iterdir()}
    assert evaluate(*SPLIT, "--store", "store") == expected
    assert {path: path.read_bytes() for path in (tmp_path / "store").iterdir()} == before


def test_online_mixes_the_spam_and_ham_of_separate_folders(evaluate, tmp_path):
    for number, (text, label) in enumerate(labelled(90)):
        (tmp_path / "mail" / label).mkdir(parents=True, exist_ok=True)
        (tmp_path / "mail" / label / f"{number:02}.eml").write_text(f"Subject: note\n\n{text}\n")
    found = evaluate("--online", "mail", "--model", "multinomial")
    assert (found["tp"] + found["fn"], found["tn"] + found["fp"]) == (30, 60)
    assert "grouped by label" not in "".join(found["cautions"])
    assert found["one_minus_auc"] < 0.15


def test_a_pipe_can_be_cross_validated(evaluate, tmp_path):
    reader, writer = os.pipe()
    with os.fdopen(writer, "wb") as pipe:
        pipe.write((tmp_path / "test.jsonl").read_bytes())
    with os.fdopen(reader, "rb"):
        assert evaluate("--folds", 3, f"/dev/fd/{reader}") == evaluate("--folds", 3, "test.jsonl")


def test_the_report_says_where_each_mistake_is(evaluate, tmp_path):
    mislabelled = ("spamword1 spamword2 spamword3 spamword4 spamword5", "ham")
    write_jsonl(tmp_path / "test.jsonl", [*labelled(60, seed=1), mislabelled])
    evaluate(*SPLIT, "--model", "multinomial", "--report", "report.html")
    assert "test.jsonl:61<" in (tmp_path / "report.html").read_text()


def test_skipped_rows_are_counted_aloud(tmp_path, capsys):
    with (tmp_path / "test.jsonl").open("a") as file:
        file.write('{"text": "torn\n')
    assert main(["evaluate", *SPLIT]) == 1
    assert "line 61" in capsys.readouterr().err
    assert main(["evaluate", *SPLIT, "--skip-bad"]) == 0
    assert "line 61" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        ([], 2, "give --train PATH --test PATH"),
        (["--train", "train.jsonl"], 2, "give --train PATH --test PATH"),
        ([*SPLIT, "--online", "test.jsonl"], 2, "give --train PATH --test PATH"),
        ([*SPLIT, "--feedback", "mistakes"], 2, "only to --online"),
        ([*SPLIT, "--report", "train.jsonl"], 2, "does not end in .html"),
        ([*SPLIT, "--report", "nowhere/report.html"], 2, "no folder"),
        (["--folds", "0", "test.jsonl"], 1, "at least 2 folds"),
        (["--folds", "21", "test.jsonl"], 1, "20 spam"),
        (["--online", "missing.csv"], 1, "missing.csv: No such file"),
    ],
)
def test_a_bad_request_gets_one_clear_line(capsys, arguments, status, cause):
    assert main(["evaluate", *arguments]) == status
    output, error = capsys.readouterr()
    assert cause in error
    assert (output, error.count("\n")) == ("", 1)


def test_online_with_late_corrections(evaluate, tmp_path):
    write_jsonl(tmp_path / "long.jsonl", labelled(600))
    found = evaluate("--online", "long.jsonl", "--feedback", "corrections")
    assert sum(found[count] for count in ("tp", "fp", "tn", "fn")) == 200
    assert "some mistakes" in found["protocol"]
