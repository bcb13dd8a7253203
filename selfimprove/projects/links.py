"""Links that work once: signing in without a password, and invitations."""

from datetime import datetime, timedelta
from typing import TypeVar

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest
from django.urls import reverse

from selfimprove.core import limits
from selfimprove.core.vocabulary import Role
from selfimprove.projects import bearer, members
from selfimprove.projects.access import Actor, Permission
from selfimprove.projects.errors import Conflict
from selfimprove.projects.models import Invitation, Member, SignInLink, User

Link = TypeVar("Link", Invitation, SignInLink)
DEFAULT_ADDRESS = "http://127.0.0.1:8000"


class Spent(Conflict):
    def __init__(self) -> None:
        super().__init__("This link has been used, or has expired.")


def absolute(path: str, request: HttpRequest | None = None) -> str:
    """Make a page's URL: at the public address, else the request's, else the server's own."""
    if settings.PUBLIC_URL:
        return f"{settings.PUBLIC_URL}{path}"
    if request:
        return request.build_absolute_uri(path)
    if settings.ADDRESS_FILE.exists():
        return f"{settings.ADDRESS_FILE.read_text()}{path}"
    return f"{DEFAULT_ADDRESS}{path}"


def sign_in_path(user: User, now: datetime) -> str:
    """Create a sign-in link that works once, and return its path."""
    secret = bearer.generate()
    SignInLink.objects.create(
        user=user,
        secret_hash=bearer.secret_hash(secret),
        expires_at=now + timedelta(hours=limits.SIGN_IN_LINK_HOURS),
    )
    return reverse("sign-in-link", args=[secret])


def use_sign_in(secret: str, now: datetime) -> User:
    """Use up a sign-in link and return its user, or raise `Spent`."""
    links = SignInLink.objects.filter(secret_hash=bearer.secret_hash(secret), user__is_active=True)
    if not usable(links, now).update(used_at=now):
        raise Spent
    return links.get().user


def invitation_path(role: Role, *, by: Actor, now: datetime) -> str:
    """Create an invitation with this role, and return its link's path."""
    by.require(Permission.ADMINISTER)
    secret = bearer.generate()
    Invitation.objects.create(
        project=by.project,
        role=role,
        invited_by=by.user,
        secret_hash=bearer.secret_hash(secret),
        expires_at=now + timedelta(days=limits.INVITATION_DAYS),
    )
    return reverse("invitation", args=[secret])


def find_invitation(secret: str, now: datetime) -> Invitation:
    if invitation := usable(
        Invitation.objects.filter(secret_hash=bearer.secret_hash(secret)), now
    ).first():
        return invitation
    raise Spent


@transaction.atomic
def accept(invitation: Invitation, user: User, now: datetime) -> Member:
    """Add the user, who may not be saved yet, unless somebody else used the link first."""
    if not usable(Invitation.objects.filter(pk=invitation.pk), now).update(used_at=now):
        raise Spent
    if user.pk is None:
        user.save()
    return members.admit(invitation.project, user, Role(invitation.role))


def delete_expired(now: datetime) -> None:
    for model in (Invitation, SignInLink):
        model.objects.filter(expires_at__lte=now).delete()


def usable(links: QuerySet[Link], now: datetime) -> QuerySet[Link]:
    """Keep the links that are neither used nor expired."""
    return links.filter(used_at=None, expires_at__gt=now)
