from datetime import time, timedelta

import pytest
import time_machine
from django.utils import timezone
from django_q.models import OrmQ, Schedule

from reviews.models import Review
from selfimprove.core import limits
from selfimprove.crons import schedules, tasks, watchdog
from tests.support.jobs import utc


def armed_for(project):
    return Schedule.objects.get(args=project.crons.get().pk).next_run


def fire(project, at):
    with time_machine.travel(at):
        tasks.fire(project.crons.get().pk)


def test_the_review_is_armed_for_23_00_in_the_projects_zone(team):
    schedules.sync(utc("2026-03-06 10:00"))
    assert armed_for(team.project) == utc("2026-03-06 17:30")


def test_a_changed_time_is_followed(team):
    schedules.sync(utc("2026-03-06 10:00"))
    form = {"name": "A", "review_time": "02:15", "time_zone": "America/New_York"}
    team.admin.browser.post(team.url("settings-save"), form)
    schedules.sync(utc("2026-03-06 10:01"))
    assert armed_for(team.project) == utc("2026-03-07 07:15")


def test_a_task_delivered_twice_reviews_once_and_arms_the_next_night(team):
    schedules.sync(utc("2026-03-06 10:00"))
    for _ in range(2):
        fire(team.project, utc("2026-03-06 17:30:20"))
    assert [(one.nightly, one.state) for one in team.project.reviews.all()] == [(True, "done")]
    assert armed_for(team.project) == utc("2026-03-07 17:30")


def test_a_week_of_downtime_makes_one_review(team):
    schedules.sync(utc("2026-03-06 10:00"))
    schedules.sync(utc("2026-03-13 10:00"))
    fire(team.project, utc("2026-03-13 10:00"))
    assert team.project.reviews.count() == 1
    assert armed_for(team.project) == utc("2026-03-13 17:30")


@pytest.mark.parametrize(("start", "hour"), [("2026-03-06", 2), ("2026-10-30", 1)])
def test_each_night_has_one_review_when_the_clocks_change(team, start, hour):
    team.project.time_zone, team.project.review_time = "America/New_York", time(hour, 30)
    team.project.save()
    schedules.sync(utc(start))
    days = []
    for _ in range(5):
        due = armed_for(team.project)
        days.append(due.astimezone(team.project.zone).date())
        fire(team.project, due)
    assert days == [utc(start).date() + timedelta(days=number) for number in range(5)]


def test_the_watchdog_arms_lost_schedules_and_drops_those_of_deleted_projects(team):
    watchdog.tick()
    Schedule.objects.filter(args=team.project.crons.get().pk).delete()
    team.outsider.member.project.delete()
    watchdog.tick()
    assert Schedule.objects.get().next_run == armed_for(team.project)


def test_asking_twice_queues_one_review(team):
    assert team.agent.post("/reviews")["id"] == team.api.post("/reviews")["id"]
    assert OrmQ.objects.count() == 1


def test_the_watchdog_requeues_a_lost_review_and_fails_an_abandoned_one(team):
    now = timezone.now()
    lost = team.project.reviews.create(queued_at=now)
    abandoned = team.project.reviews.create(queued_at=now, started_at=now, state="running")
    with time_machine.travel(now + timedelta(seconds=limits.TASK_SECONDS + 1)):
        watchdog.tick()
    assert OrmQ.objects.get().args() == (lost.pk,)
    assert Review.objects.get(pk=abandoned.pk).state == "failed"


def test_health_reports_the_worker_until_it_falls_silent(db, client):
    def alive():
        return client.get("/healthz").json()["worker"]["alive"]

    assert not alive()
    watchdog.tick()
    assert alive()
    with time_machine.travel(timezone.now() + watchdog.SILENCE):
        assert not alive()
