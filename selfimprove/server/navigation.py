"""What the frame around every page of a project shows."""

import shlex
import shutil
import sys
from pathlib import Path

from django.conf import settings
from django.http import HttpRequest
from django.utils import timezone
from django.utils.functional import SimpleLazyObject

from reviews.inbox import sources
from selfimprove.crons import health
from selfimprove.crons.jobs import jobs
from selfimprove.memory import listing
from selfimprove.projects.access import Actor
from selfimprove.projects.models import Project


def context(request: HttpRequest) -> dict[str, object]:
    """Give templates the actor, their projects and the navigation's counts."""
    actor: Actor | None = getattr(request, "actor", None)
    if actor is None:
        return {}
    now = timezone.now()
    asking = sources.count(actor, now)
    return {
        "actor": actor,
        "project": actor.project,
        "projects": Project.objects.filter(members__user=actor.user),
        "activation": lambda: _activation(request),
        # Lazy, as a fragment has no banner.
        "health": SimpleLazyObject(
            lambda: health.check(Project.objects.filter(pk=actor.project.pk), now)
        ),
        "waiting": {
            "escalations": asking,
            "memory": listing.awaiting_decision(actor).count(),
            "jobs": jobs.unread(actor).count(),
            "all": asking,
        },
    }


def _activation(request: HttpRequest) -> str:
    """Give the command that activates this server's environment, if it is needed.

    `make run` leaves the command off the PATH. Only whoever sits at this machine is told.
    """
    script = Path(sys.executable).with_name("activate")
    is_here = request.META.get("REMOTE_ADDR") in ("127.0.0.1", "::1") and not settings.PUBLIC_URL
    if is_here and request.user.is_staff and script.exists() and not shutil.which("selfimprove"):
        return f"source {shlex.quote(str(script))}"
    return ""
