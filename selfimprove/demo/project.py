"""Making and removing a person's example project."""

from datetime import datetime
from itertools import count

from django.db import transaction

from selfimprove.core.vocabulary import Role
from selfimprove.demo import replay
from selfimprove.erasure import projects
from selfimprove.projects import members, terms
from selfimprove.projects.access import Actor, Permission
from selfimprove.projects.errors import Invalid
from selfimprove.projects.models import Project, User


@transaction.atomic
def ensure(*, by: Actor, now: datetime) -> Project:
    """Return this person's example project, creating it if they have none.

    It calls no model, and makes nobody an admin who was not one.
    """
    by.require(Permission.RECORD)
    User.objects.select_for_update(no_key=True).order_by("pk").first()  # makers take turns
    if existing := Project.objects.filter(is_demo=True, members__user=by.user).first():
        return existing
    project = Project.objects.create(
        slug=_unused_slug(),
        name="Example",
        is_demo=True,
        time_zone=by.project.time_zone,
        model_calls=0,
    )
    role = Role.ADMIN if by.member.role == Role.ADMIN else Role.OWNER
    with terms.applied(project):
        replay.play(Actor.of(members.admit(project, by.user, role)), now)
    return project


def remove(*, by: Actor) -> None:
    by.require(Permission.DECIDE)
    if not by.project.is_demo:
        raise Invalid(
            "This is not an example project. An admin can delete it under Settings, Data."
        )
    projects.delete(by.project.slug, by=Actor(by.project, by.user, Role.ADMIN))


def _unused_slug() -> str:
    taken = set(Project.objects.filter(slug__startswith="demo").values_list("slug", flat=True))
    slugs = (f"demo-{number}".removesuffix("-1") for number in count(1))
    return next(slug for slug in slugs if slug not in taken)
