import shutil

import pytest

from benchmarks import corpora
from hamsift.filter import Engine
from tests.mailserver import mails
from tests.mailserver.servers import MissingProgramError


@pytest.hookimpl(wrapper=True)
def pytest_runtest_setup():
    try:
        return (yield)
    except MissingProgramError as reason:
        pytest.skip(str(reason))


pytest_runtest_call = pytest_runtest_setup


@pytest.fixture(scope="session")
def shared_store(tmp_path_factory):
    """A trained store for tests that teach nothing."""
    folder = tmp_path_factory.mktemp("mail") / "store"
    with Engine.open(folder, starter=False) as spam_filter:
        spam_filter.learn_many(mails.lessons())
    return folder


@pytest.fixture
def store(shared_store, tmp_path):
    return shutil.copytree(shared_store, tmp_path / "store")


@pytest.fixture
def trained(store):
    with Engine.open(store) as spam_filter:
        yield spam_filter


@pytest.fixture
def spamassassin(corpus):
    """Every mail of that corpus, as it is and with CRLF."""
    corpus("spamassassin")
    return [form for raw, _ in corpora.mails("spamassassin") for form in (raw, mails.crlf(raw))]
