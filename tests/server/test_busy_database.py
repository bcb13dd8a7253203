"""A hook's lesson does not wait for the write lock, and its event is not lost."""

import sqlite3
from contextlib import closing, contextmanager

import pytest

from selfimprove.client.api import Server
from selfimprove.client.errors import Unreachable
from tests.support.hook_payloads import LESSON, counts, teach
from tests.support.installation import POSTGRESQL, wait_until
from tests.support.sample import failure

pytestmark = pytest.mark.database


@contextmanager
def locked(site):
    """Hold the lock that an import holds."""
    if POSTGRESQL:
        import psycopg

        with psycopg.connect(site.server.env["DATABASE_URL"]) as database:
            lock = "SELECT 1 FROM projects_project WHERE slug = %s FOR NO KEY UPDATE"
            database.execute(lock, [site.slug])
            yield
    else:
        with closing(sqlite3.connect(site.server.data / "selfimprove.db", timeout=20)) as database:
            database.execute("BEGIN IMMEDIATE")
            yield


def test_more_hooks_than_web_threads_are_answered_while_the_database_is_locked(site):
    teach(site)
    hook = Server(site.url, site.token("agent"), timeout=10)
    hook.hook = "codex"
    with locked(site):
        for number in range(12):
            answer = hook.post("/failures", {"event": failure(number, repo=""), "confirms": True})
            assert (LESSON in answer["text"], answer["result"]["late"]) == (True, True)
        with pytest.raises(Unreachable, match="503"):  # so its spool keeps the event
            hook.post("/events", {"events": [failure(0, repo="")]})
    wait_until(lambda: counts(site) == [13])


def test_a_failure_with_no_lesson_is_answered_too(site):
    hook = Server(site.url, site.token("agent"), timeout=10)
    hook.hook = "codex"
    with locked(site):
        answer = hook.post("/failures", {"event": failure(0)})
    assert (answer["lessons"], answer["result"]["late"]) == ([], True)
    wait_until(lambda: counts(site) == [1])
