"""One of several processes. Prints the learnings that it won, once it is told to start."""

import json
import sys
from contextlib import suppress

from selfimprove.server import startup


def race(what, slug):
    from django.utils import timezone

    from reviews.inbox import decisions
    from reviews.nightly import attempts
    from selfimprove.projects.access import Actor
    from selfimprove.projects.errors import Conflict
    from selfimprove.projects.models import Member

    actor = Actor.of(Member.objects.get(project__slug=slug))
    review = actor.project.reviews.create(queued_at=timezone.now(), state="running")
    learnings = list(actor.project.learnings.order_by("pk"))  # all four read the same status
    print("ready", flush=True)
    input()
    for learning in learnings:
        with suppress(Conflict):
            if what == "resolve":
                decisions.resolve(learning, f"From {review}.", by=actor, now=timezone.now())
                yield learning.pk
            elif attempts.make(learning, review, timezone.now()):
                yield learning.pk


if __name__ == "__main__":
    startup.load()
    print(json.dumps(list(race(*sys.argv[1:]))))
