import gc
import os
import signal

import pytest
from hypothesis import settings

from tests.support import corpus
from tests.support.installation import PATIENT_HOOKS, Installation, Machine, Site
from tests.support.team import Team

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_configure():
    """A background job ignores Ctrl-C, and so would each process that a test starts."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_itemcollected(item):
    if {"db", "transactional_db"} & set(item.fixturenames):
        item.add_marker("database")


def pytest_collection_finish():
    """Or the collector would look through every module and test, again and again."""
    gc.freeze()
    gc.set_threshold(10_000)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """Fail a test that is skipped in CI, which has all that tests need but the benchmark data."""
    report = yield
    if report.skipped and os.environ.get("CI") and corpus.MISSING not in str(report.longrepr):
        report.outcome, report.longrepr = "failed", f"Skipped in CI: {report.longrepr}"
    return report


@pytest.fixture
def team(db):
    return Team()


@pytest.fixture
def machine(tmp_path_factory):
    return Machine(tmp_path_factory.mktemp("machine"))


@pytest.fixture(scope="session")
def shared_server(tmp_path_factory):
    server = Installation(tmp_path_factory.mktemp("server"))
    server.env |= PATIENT_HOOKS
    with server.serving(), server.console() as console:
        yield server, console
    assert "Traceback" not in server.log.read_text()


@pytest.fixture
def site(shared_server, tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("site"), *shared_server)
    site.env |= PATIENT_HOOKS
    return site
