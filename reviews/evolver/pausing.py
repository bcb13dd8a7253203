"""The switch that stops every evolver of a project from starting a cycle."""

from datetime import datetime

from reviews.models import EvolverPause
from selfimprove.projects.access import Actor, Permission
from selfimprove.projects.models import Project


def current(project: Project) -> EvolverPause | None:
    """Return the project's evolver pause, or None if it is not paused."""
    return EvolverPause.objects.filter(project=project).select_related("by").first()


def switch(paused: bool, *, by: Actor, now: datetime) -> None:
    """Pause or resume the project's evolvers."""
    by.require(Permission.DECIDE)
    if paused:
        EvolverPause.objects.get_or_create(project=by.project, defaults={"by": by.user, "at": now})
    else:
        EvolverPause.objects.filter(project=by.project).delete()
