"""Who answers for the escalations of each context area."""

from django.db import transaction
from django.db.models import QuerySet

from selfimprove.core import limits
from selfimprove.projects import members
from selfimprove.projects.access import Actor, Permission
from selfimprove.projects.errors import Invalid
from selfimprove.projects.models import Area, Member, Project, User
from selfimprove.projects.terms import clean


def candidates(project: Project) -> QuerySet[Member]:
    """The members who can own an area."""
    able = project.members.filter(user__in=members.deciders(project))
    return able.select_related("user").order_by("user__username")


def owner(project: Project, area: str) -> User | None:
    """Find the area's owner, else the project's. With neither, every owner answers for it."""
    owned = project.areas.filter(owner__in=candidates(project)).select_related("owner__user")
    # Compared here, as SQLite knows the case of ASCII letters only.
    owners = {one.name.casefold(): one.owner.user for one in owned}
    return owners.get(area.casefold()) or owners.get("")


@transaction.atomic
def assign(name: str, to: Member, *, by: Actor) -> Area:
    """Give an area its owner, in place of any other. A blank name stands for the project."""
    by.require(Permission.ADMINISTER)
    project = Project.objects.select_for_update(no_key=True).get(pk=by.project.pk)
    if to not in candidates(project):
        raise Invalid(f"{to.user} is not an owner or an admin of this project.")
    name = clean(name, limits.NAME_LENGTH).strip()
    same = (one for one in project.areas.all() if one.name.casefold() == name.casefold())
    area = next(same, Area(project=project))
    area.name, area.owner = name, to
    area.save()
    return area


def remove(area: Area, *, by: Actor) -> None:
    """Take an area's own owner away."""
    by.require(Permission.ADMINISTER)
    area.delete()
