"""What the tests with real workers do inside a server's own environment."""

import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

import time_machine

from selfimprove.server import startup
from tests.support.installation import wait_until


def burst(slug, address, count):
    """Give the project's admin a channel, and reminders that all fall due at once."""
    from django.db import transaction

    from selfimprove.crons.jobs import jobs
    from selfimprove.projects.access import Actor
    from selfimprove.projects.models import Member

    member, now = Member.objects.get(project__slug=slug), datetime.now(UTC)
    member.project.channels.create(name="Chat", address=address, member=member, created_at=now)
    with transaction.atomic():
        for number in range(count):
            new = jobs.NewJob.model_construct(purpose=f"Job {number}", at="now")
            jobs.create(new, by=Actor.of(member), now=now)


def hold_reviews_until(gate):
    """Make each review last until that file exists."""
    from reviews.nightly import steps

    run = steps.run
    steps.run = lambda *arguments: wait_until(gate.exists) and run(*arguments)


if __name__ == "__main__":  # a worker whose clock is this many days ahead
    if days := int(sys.argv[1]):
        time_machine.travel(datetime.now(UTC) + timedelta(days=days)).start()
    startup.load()
    from selfimprove.crons import worker

    for gate in sys.argv[2:]:
        hold_reviews_until(Path(gate))
    worker.run()
