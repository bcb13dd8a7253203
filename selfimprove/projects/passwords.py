"""Links with which a member chooses a new password."""

from django.contrib.auth.tokens import default_token_generator
from django.core.signing import BadSignature, Signer
from django.urls import reverse

from selfimprove.core.vocabulary import Role
from selfimprove.projects.access import Actor, Permission
from selfimprove.projects.errors import Forbidden
from selfimprove.projects.models import Member, Project, User

_SALT = "password link"


def reset_path(member: Member, *, by: Actor) -> str:
    """Make the path of a link with which a member chooses a new password."""
    _require_right(member, by)
    name = Signer(salt=_SALT).sign_object([member.pk, by.user.pk])
    return reverse("password-reset", args=[name, default_token_generator.make_token(member.user)])


def person_named(name: str) -> User | None:
    """Find whom a password link is for, as long as its maker could make it again."""
    try:
        member_id, maker_id = Signer(salt=_SALT).unsign_object(name)
        member = Member.objects.get(pk=member_id)
        maker = member.project.members.get(user=maker_id, user__is_active=True)
        _require_right(member, Actor.of(maker))
    except (BadSignature, Member.DoesNotExist, Forbidden):
        return None
    return member.user


def _require_right(member: Member, by: Actor) -> None:
    """Refuse a password link for an account that reaches further than its maker's.

    A link's maker could become that person, so it must open no door that is shut to them.
    """
    by.require(Permission.ADMINISTER)
    person = member.user
    administered = Member.objects.filter(user=by.user, role=Role.ADMIN).values("project")
    elsewhere = Project.objects.filter(members__user=person, is_demo=False)
    reaches_further = (
        person.is_staff or person.is_superuser or elsewhere.exclude(pk__in=administered).exists()
    )
    if reaches_further and not by.user.is_superuser:
        raise Forbidden(
            f"{person}'s account reaches beyond the projects that you manage. "
            "Ask whoever runs this server."
        )
