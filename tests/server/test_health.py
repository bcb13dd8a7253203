import errno
import sqlite3
from datetime import timedelta

import pytest
import time_machine
from django.db import OperationalError, connection, transaction
from django.utils import timezone

from selfimprove.crons import health, watchdog
from selfimprove.projects import outages
from selfimprove.server.models import Installation
from tests.support.team import failure

LATE = health.HELD_UP + timedelta(seconds=1)


@pytest.fixture
def problems(team, client):
    watchdog.tick()

    def ask():
        response = client.get("/healthz")
        assert response.status_code == 200
        assert team.project.slug not in response.text
        return response.json()["problems"]

    return ask


def banner(team, person):
    page = person.browser.get(team.url("learnings")).text
    return page.partition('id="health"')[2].partition("</div>")[0]


def system(team):
    return team.admin.browser.get(team.url("system")).text


def test_all_is_well_after_a_tick(team, problems):
    assert (problems(), banner(team, team.admin)) == ([], "")
    assert all(word in system(team) for word in ["Running", "Keeping up", "On time"])


def test_a_silent_worker_is_reported_to_all_with_a_link_for_admins(team, problems):
    with time_machine.travel(timezone.now() + watchdog.SILENCE):
        assert problems() == ["stalled-worker"]
        assert "last heard from" in banner(team, team.viewer)
        assert team.url("system") not in banner(team, team.viewer)
        assert team.url("system") in banner(team, team.admin)
        assert "Stalled" in system(team)


def test_an_overdue_nightly_review_is_missed(team, problems):
    team.project.crons.update(next_run_at=timezone.now() - LATE)
    assert problems() == ["missed-review"]
    assert "overdue" in banner(team, team.viewer)
    assert "Missed" in system(team)


def test_a_failed_review_is_missed_in_its_own_project_until_another_is_done(team, problems):
    team.project.reviews.create(queued_at=timezone.now(), state="failed", error="It stopped.")
    assert problems() == ["missed-review"]
    assert "It stopped." in system(team)
    elsewhere = team.outsider.browser.get(f"/p/{team.outsider.actor.project.slug}/system/")
    assert "On time" in elsewhere.text
    team.review()
    assert problems() == []


def test_work_that_no_worker_takes_is_a_backlog(team, problems, client):
    team.agent.post("/reviews")
    team.agent.post("/crons", purpose="Check the deploy", at="in 1 minute")
    assert (problems(), client.get("/healthz").json()["backlog"]["tasks"]) == ([], 1)
    with time_machine.travel(timezone.now() + LATE):
        assert problems() == ["stalled-worker", "missed-review", "backlog"]
        backlog = client.get("/healthz").json()["backlog"]
        assert backlog["tasks"] >= 2  # the nightly reviews too, when the test runs at that time
        assert backlog["oldest_seconds"] >= LATE.total_seconds()
        assert "have been waiting for up to 5" in banner(team, team.viewer)
        assert "Behind" in system(team)


def test_the_system_page_has_the_last_backup_and_no_page_has_the_key(team):
    assert "None has been made" in system(team)
    key = "the key " * 5
    Installation.objects.create(
        pk=1, secret_key=key, backed_up_at=timezone.now(), backup_bytes=2048
    )
    page = system(team)
    assert all(text in page for text in ["2.0\N{NO-BREAK SPACE}KB", connection.display_name])
    team.admin.user.is_staff = team.admin.user.is_superuser = True
    team.admin.user.save()
    in_admin = team.admin.browser.get("/admin/server/installation/1/change/").text
    assert ("2048" in in_admin, "the key" in in_admin + page) == (True, False)


def no_room(execute, statement, *rest):
    if statement.startswith("INSERT"):
        raise OSError(errno.ENOSPC, "No space left on device")
    return execute(statement, *rest)


def test_a_full_disk_is_a_503_for_the_api_and_for_a_page(team):
    agent, browser = team.agent, team.owner.browser
    with connection.execute_wrapper(no_room):
        answer = agent.call("POST", "/events", {"events": [failure()]})
        page = browser.post(team.url("review-now"))
    assert (answer.status_code, answer["Retry-After"]) == (503, str(outages.RETRY_SECONDS))
    assert "again" in answer.json()["detail"]
    assert (page.status_code, "disk is full" in page.text) == (503, True)
    assert not team.project.events.exists()


def test_bad_sql_is_no_outage(db):
    with pytest.raises(Exception, match="no_such_table") as raised, transaction.atomic():
        connection.cursor().execute("SELECT * FROM no_such_table")
    assert outages.find_outage(raised.value) is None


def test_a_failed_rollback_does_not_hide_that_sqlite_is_full():
    """SQLite ends the transaction by itself, so Django's savepoint is gone."""
    database = sqlite3.connect(":memory:")
    database.executescript("CREATE TABLE t (x); PRAGMA max_page_count=2")

    def attempt(statement):
        try:
            database.execute(statement)
        except sqlite3.Error as error:
            raise OperationalError(*error.args) from error

    def write_and_roll_back():
        try:
            attempt("INSERT INTO t VALUES (zeroblob(100000))")
        finally:
            attempt("ROLLBACK TO SAVEPOINT s1")

    with pytest.raises(OperationalError, match="savepoint") as raised:
        write_and_roll_back()
    database.close()
    assert outages.describe(outages.find_outage(raised.value)) == "database or disk is full"
