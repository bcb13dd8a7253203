"""Kills a worker before each write of a review in turn, then reviews again. Prints what is left."""

import json
import os
import signal
from datetime import timedelta
from itertools import count

from selfimprove.server import startup


def new_project(name):
    from django.utils import timezone

    from tests.support.factories import ProjectFactory
    from tests.support.team import Person, failure, recovery

    owner = Person(ProjectFactory(slug=name), name, "owner")
    worked = recovery("python migrate.py", "make stop")
    owner.agent.send(*failure.build_batch(3, recovery=worked, severity="critical"))
    owner.agent.record("Unexplained")
    owner.agent.record("Went well", type="success", lesson="Do it again.")
    owner.agent.post("/drafts", kind="rule", content="- Be kind.")
    project = owner.actor.project
    # Nothing is ever sent: no worker runs on this database.
    project.channels.create(name="Chat", address="json://127.0.0.1:9", created_at=timezone.now())
    return project


def was_killed_reviewing(project, write_number):
    from django.db import connection
    from django.utils import timezone

    from reviews.nightly import runner

    writes = count(1)

    def kill_in_time(execute, sql, *rest):
        if sql.startswith(("INSERT", "UPDATE", "DELETE")) and next(writes) == write_number:
            os.kill(os.getpid(), signal.SIGKILL)
        return execute(sql, *rest)

    review = project.reviews.create(queued_at=timezone.now())
    connection.close()
    if (worker := os.fork()) == 0:
        with connection.execute_wrapper(kill_in_time):
            runner.run_review(review.pk, timezone.now())
        os._exit(0)
    return os.WIFSIGNALED(os.waitpid(worker, 0)[1])


def after_another_review(project):
    from django.utils import timezone

    from reviews.nightly import attempts, runner
    from selfimprove.core import limits

    later = timezone.now() + timedelta(seconds=limits.TASK_SECONDS + 1)
    attempts.close_stale(later)
    runner.close_stale(later)
    runner.run_review(project.reviews.create(queued_at=later).pk, later)
    return {
        "learnings": [
            {
                "status": one.status,
                "lessons": one.lessons.count(),
                "moves": list(
                    one.timeline.exclude(to_status="").values_list("to_status", flat=True)
                ),
            }
            for one in project.learnings.order_by("pk")
        ],
        "patterns": project.patterns.count(),
        "drafts": [
            (one.kind, one.steps.count())
            for one in project.drafts.exclude(learning=None).order_by("-kind")
        ],
        "notices": {one.key: one.digests.count() for one in project.notifications.all()},
    }


if __name__ == "__main__":
    startup.prepare()
    for number in count(1):
        project = new_project(f"killed-at-{number}")
        killed = was_killed_reviewing(project, number)
        print(json.dumps(after_another_review(project)), flush=True)
        if not killed:
            break
