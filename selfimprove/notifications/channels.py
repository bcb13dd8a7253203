"""What an admin does with the places that digests go to."""

from datetime import datetime

from django.db import transaction
from django.db.models import QuerySet

from selfimprove.notifications import message, services
from selfimprove.notifications.models import Channel
from selfimprove.projects.access import Actor, Permission
from selfimprove.projects.errors import Conflict, Invalid
from selfimprove.projects.locks import lock_project
from selfimprove.projects.models import Member, Project
from selfimprove.projects.terms import clean

NAME_LENGTH = 100


def recipients(project: Project) -> QuerySet[Member]:
    """List the members who can have a channel.

    A viewer decides nothing, but hears from their own jobs.
    """
    active = project.members.filter(user__is_active=True)
    return active.select_related("user").order_by("user__username")


@transaction.atomic
def add(name: str, address: str, member: Member | None, *, by: Actor, now: datetime) -> Channel:
    """Add a channel, for the whole team if no member is given, unless they have that address.

    It gets only what is gathered from now on.
    """
    by.require(Permission.ADMINISTER)
    if member and member not in recipients(by.project):
        raise Invalid(f"{member.user} is not an active member of this project.")
    services.check(address)
    lock_project(by.project)
    if same := by.project.channels.filter(address=address, member=member).first():
        raise Conflict(f"That address is already added, as {same}.")
    return by.project.channels.create(
        name=clean(name, NAME_LENGTH), address=address, member=member, created_at=now
    )


def send_test(channel: Channel, *, by: Actor, now: datetime) -> str:
    """Send a test message once, and give what went wrong, or ""."""
    by.require(Permission.ADMINISTER)
    test = channel.digests.create(created_at=now, tries=1)
    error = services.send(channel.address, message.for_test(channel.project))
    channel.digests.filter(pk=test.pk).update(error=error, sent_at=None if error else now)
    return error


@transaction.atomic
def remove(channel: Channel, *, by: Actor) -> None:
    by.require(Permission.ADMINISTER)
    lock_project(channel.project)  # or a digest could be added to it meanwhile
    channel.delete()
