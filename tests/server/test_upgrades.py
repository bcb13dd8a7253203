"""A database of each release opens whole in today's code. keep_release.py adds a release."""

import json
import lzma
import sqlite3
from contextlib import closing

import pytest

from selfimprove.client.api import Server
from tests.support import sample
from tests.support.installation import POSTGRESQL, Installation
from tests.tools.faults.processes import Serve
from tests.tools.keep_release import RELEASES, count_rows

pytestmark = pytest.mark.database

VERSIONS = sorted(path.stem for path in RELEASES.glob("*.json"))


def is_part_of(then, now):
    """A later version may add fields to an answer."""
    if isinstance(then, dict) and isinstance(now, dict):
        return all(key in now and is_part_of(value, now[key]) for key, value in then.items())
    if isinstance(then, list) and isinstance(now, list):
        return len(then) == len(now) and all(map(is_part_of, then, now))
    return then == now


def test_there_is_a_release_to_open():
    assert "0.1.0" in VERSIONS


@pytest.mark.parametrize("release", VERSIONS)
def test_a_released_database_opens_whole_and_goes_on_working(release, tmp_path):
    expected = json.loads((RELEASES / f"{release}.json").read_bytes())
    old = tmp_path / "old.db"
    old.write_bytes(lzma.decompress((RELEASES / f"{release}.db.xz").read_bytes()))
    server = Installation(tmp_path, migrated=False)
    with server.console() as console:
        if POSTGRESQL:
            console("restore", str(old))
        else:
            server.data.mkdir(exist_ok=True)
            old.rename(server.data / "selfimprove.db")
        console("login-link")  # it migrates, and changes only its own table
        console("backup", str(tmp_path / "new.db"))
        token = sample.token(console, "owner")
    expected["rows"]["projects_signinlink"] += 1
    assert is_part_of(expected["rows"], count_rows(tmp_path / "new.db"))

    # No worker yet: it would catch up on all the nights since the release.
    with server.serving("--web-only"):
        api = Server(server.url, token)
        for route, items in sample.lists(api).items():
            assert is_part_of(expected["lists"][route], items), route
        assert sample.searches(api) == expected["searches"]
        assert sample.recalled(api) == expected["recalled"]

        events = [sample.failure(0), sample.failure("after-the-upgrade")]
        replayed, new = api.post("/events", {"events": events})["results"]
        assert (replayed["duplicate"], new["duplicate"]) == (True, False)
        assert [new["learning"]] == expected["searches"]["locked"]
        worker = Serve(server, "worker", "--worker-only")
        try:
            sample.review(api)
        finally:
            worker.stop()


@pytest.mark.slow
def test_a_released_databases_remotes_get_the_name_that_clients_now_send(tmp_path):
    server = Installation(tmp_path, postgresql=None, migrated=False)
    server.data.mkdir(exist_ok=True)
    old = server.data / "selfimprove.db"
    old.write_bytes(lzma.decompress((RELEASES / "0.1.0.db.xz").read_bytes()))
    with closing(sqlite3.connect(old)) as database, database:
        database.execute("UPDATE learnings_event SET repo = 'example.com/Acme/API'")
    server.run("login-link")
    with closing(sqlite3.connect(old)) as database:
        repos = database.execute("SELECT DISTINCT repo FROM learnings_event").fetchall()
    assert repos == [("example.com/acme/api",)]
