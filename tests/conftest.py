import tempfile
from pathlib import Path

import pytest

from benchmarks import corpora
from tests.cluster.services import new_redis_location


@pytest.fixture(scope="session")
def corpus():
    """Gives the folder of a public corpus by name, or skips the test."""

    def folder(name):
        try:
            return corpora.folder(name)
        except corpora.MissingCorpusError as reason:
            pytest.skip(str(reason))

    return folder


@pytest.fixture(params=["folder", "redis"])
def location(request, tmp_path):
    """Where a new store of each kind can be made."""
    if request.param == "folder":
        yield str(tmp_path / "store")
    else:
        with new_redis_location() as url:
            yield url


@pytest.fixture
def shared_folder():
    """Unlike `tmp_path`, other users can reach it."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        yield Path(folder)


@pytest.fixture(autouse=True)
def _away_from_the_users_store(monkeypatch, tmp_path_factory):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path_factory.mktemp("data")))
    monkeypatch.delenv("HAMSIFT_STORE", raising=False)
    monkeypatch.delenv("HAMSIFT_TOKEN", raising=False)


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="fail if any test is skipped")


def pytest_sessionfinish(session):
    skipped = session.config.pluginmanager.get_plugin("terminalreporter").stats.get("skipped")
    if skipped and session.config.getoption("--no-skips"):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
