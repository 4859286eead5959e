import os
import signal
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import pytest

from hamsift.cli.main import COMMANDS, main
from tests.cli.running import fields, output, process, refusal, run
from tests.sources.samples import mail

READERS = [["classify", "--text", "x"], ["explain", "--text", "x"], ["status"], ["top"]]


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_is_listed_and_has_an_example(command, capsys):
    assert f"\n  {command} " in output("--help")
    with pytest.raises(SystemExit, match="0"):
        main([command, "--help"])
    assert f"hamsift {command}" in capsys.readouterr().out.lower().partition("example")[2]


def test_version():
    assert output("--version") == f"hamsift {version('hamsift')}\n"


@pytest.mark.parametrize(
    "arguments",
    [
        ["trian"],
        ["train"],
        ["classify", "--bogus"],
        ["classify", "--text", "a", "b.eml"],
        ["classify", "--encoding", "hex"],
        ["train", "a.csv", "--labels", "1=maybe"],
        ["top", "--count", "0"],
    ],
)
def test_misuse_is_one_line_and_status_2(arguments):
    assert refusal(*arguments)
    assert run(*arguments).status == 2


def test_a_missing_file_is_one_line_without_its_control_characters():
    assert (
        refusal("classify", "no\x1b[2J\n") == "hamsift: no\\x1b[2J\\n: No such file or directory\n"
    )


def test_a_missing_extra_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "redis", None)
    for name in [name for name in sys.modules if name.startswith("hamsift.store.redis")]:
        monkeypatch.delitem(sys.modules, name)
    assert ".[cluster]" in refusal("status", "--store", "redis://127.0.0.1:1")


@pytest.mark.parametrize(
    "arguments",
    [*READERS, ["forget", "--text", "x"], ["rebuild"], ["backup", "b"], ["export", "e"]],
)
def test_only_train_creates_a_named_store(arguments, named_store):
    assert "does not exist" in refusal(*arguments)
    assert not named_store.exists()


@pytest.mark.parametrize("arguments", READERS)
def test_reading_works_before_any_training_and_leaves_nothing(arguments):
    assert fields(*arguments)
    assert not list(Path(os.environ["XDG_DATA_HOME"]).iterdir())


def test_the_default_store_is_in_the_data_folder(six_csv):
    output("train", six_csv)
    status = fields("status")
    assert (status["store"], status["spam_lessons"]) == (
        os.environ["XDG_DATA_HOME"] + "/hamsift",
        3,
    )


def test_an_empty_store_option_does_not_mean_the_default(six_csv):
    assert "--store is empty" in refusal("train", six_csv, "--store", "")


def test_a_closed_pipe_is_quiet(textbook_store, large_csv):
    with process("classify", large_csv) as running:
        running.stdout.readline()
        running.stdout.close()
        assert (running.stderr.read(), running.wait()) == (b"", 141)


def test_a_full_disk_is_one_line(textbook_store):
    with Path("/dev/full").open("wb") as full, process("status", stdout=full) as running:
        assert (running.stderr.read(), running.wait()) == (b"hamsift: No space left on device\n", 1)


@pytest.mark.parametrize(("sign", "status"), [(signal.SIGINT, 130), (signal.SIGKILL, -9)])
def test_an_interrupted_run_is_quiet_and_leaves_no_worker(textbook_store, large_csv, sign, status):
    def default_interrupt():
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    with process("classify", *[large_csv] * 20, preexec_fn=default_interrupt) as running:
        for _ in range(20_000):
            running.stdout.readline()
        running.send_signal(sign)
        # Workers hold these pipes too, so the pipes end only when every worker has.
        assert (running.communicate(timeout=60)[1], running.returncode) == (b"", status)


def test_one_mail_loads_nothing_that_only_other_work_needs(textbook_store, tmp_path):
    (tmp_path / "one.eml").write_bytes(mail("free money"))
    script = "import sys; from hamsift.cli.main import main; main(); print(*sys.modules)"
    loaded = subprocess.check_output(
        [sys.executable, "-c", script, "classify", tmp_path / "one.eml"], text=True
    ).split()
    assert "hamsift.cli.classify" in loaded
    assert not {"asyncio", "csv", "gzip", "multiprocessing", "platformdirs", "tqdm"} & {*loaded}
