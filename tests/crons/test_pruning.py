from datetime import timedelta

import time_machine
from axes.models import AccessAttempt
from django.contrib.sessions.models import Session
from django.utils import timezone
from django_q.models import Task

from reviews.nightly import runner
from selfimprove.crons import pruning, schedules, tasks
from selfimprove.crons.models import Run
from selfimprove.llm.models import Compression
from selfimprove.notifications.models import Digest


def test_the_workers_review_prunes_records_once_they_are_old(team):
    now = timezone.now()
    schedules.sync(now)
    team.project.crons.get().runs.create(due_at=now, started_at=now)
    team.project.compressions.create(at=now)
    Task.objects.create(id="t", started=now, stopped=now, success=False)
    AccessAttempt.objects.create(username="ann", failures_since_start=1)
    team.owner.browser.get("/")
    cycle = team.agent.post("/cycles", repo="a/b", intent="innovate")["id"]
    team.agent.post(f"/cycles/{cycle}/finish", outcome="failed", summary="No luck", log="Long")

    def left_after(days):
        with time_machine.travel(now + timedelta(days=days)):
            tasks.review(runner.request(by=team.owner.actor, now=timezone.now())[0].pk)
        tables = (Run, Compression, Task, AccessAttempt, Session)
        texts = team.project.cycles.values_list("summary", "log").get()
        return [model for model in tables if model.objects.exists()], texts

    assert left_after(0) == ([Run, Compression, Task, AccessAttempt, Session], ("No luck", "Long"))
    assert left_after(89) == ([Run, Compression, Task], ("No luck", "Long"))
    assert left_after(181) == ([], ("No luck", ""))


def test_old_notifications_go_and_nobody_is_told_anything_twice(team):
    now = timezone.now()
    team.project.channels.create(name="Chat", address="no address", created_at=now)
    settled, waiting = team.escalated(), team.escalated(output="Error: disk is on fire")
    team.api.post(f"/escalations/{settled}/dismiss")
    team.agent.post("/drafts", kind="rule", content="- Be kind.")
    team.review()
    later = now + timedelta(days=pruning.RECORD_DAYS + 1)
    told = team.project.notifications

    pruning.run(team.project, later)
    assert told.filter(learning=settled).exists()  # its digest has yet to be sent
    Digest.objects.update(next_try_at=None, sent_at=now)
    pruning.run(team.project, later)
    assert (told.filter(learning=settled).count(), told.filter(learning=waiting).count()) == (0, 1)
    team.review()
    assert not Digest.objects.exists()
