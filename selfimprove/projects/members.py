"""Creating projects and deciding who belongs to them."""

from typing import Any

from django.db import transaction
from django.db.models import CASCADE, ForeignObjectRel, QuerySet

from selfimprove.core.vocabulary import Role
from selfimprove.projects.access import Actor, Permission
from selfimprove.projects.errors import Conflict, Invalid
from selfimprove.projects.models import Invitation, Member, Project, User


@transaction.atomic
def create_project(slug: str, admin: User, **settings: str) -> Project:
    """Create a project with its first admin. A malformed or taken slug is a ValidationError."""
    project = Project(slug=slug, **{"name": slug.replace("-", " ").capitalize()} | settings)
    project.full_clean()
    project.save()
    admit(project, admin, Role.ADMIN)
    return project


def may_create_projects(user: User) -> bool:
    """Say whether a user may create projects: they run the server or a real project.

    Anyone can be admin of an example.
    """
    administered = user.memberships.filter(role=Role.ADMIN, project__is_demo=False)
    return user.is_superuser or administered.exists()


def admit(project: Project, user: User, role: Role) -> Member:
    """Make the user a member with at least this role."""
    member, _ = Member.objects.get_or_create(project=project, user=user, defaults={"role": role})
    if not member.may_grant(role):
        member.role = role
        member.save(update_fields=["role"])
    return member


@transaction.atomic
def enrol(slug: str, username: str, role: Role) -> Member:
    """Make the account and membership that a token of this role needs, if they are missing."""
    if (project := Project.objects.filter(slug=slug).first()) is None:
        raise Invalid(f"There is no project {slug}. Make it: selfimprove project create {slug}")
    if (user := User.objects.filter(username=username).first()) is None:
        user = User(username=username)
        user.set_unusable_password()
        user.full_clean()
        user.save()
    return admit(project, user, Role.VIEWER if role is Role.AGENT else role)


@transaction.atomic
def change_role(member: Member, role: Role, *, by: Actor) -> None:
    by.require(Permission.ADMINISTER)
    if role is not Role.VIEWER and not member.user.is_active:
        raise Conflict(f"{member.user} cannot sign in, so cannot be an {role}.")
    if role is not Role.ADMIN:
        _step_down(member)
    Member.objects.filter(pk=member.pk).update(role=role)


@transaction.atomic
def remove(member: Member, *, by: Actor) -> None:
    by.require(Permission.ADMINISTER)
    _step_down(member)
    member.delete()


def belongings(member: Member) -> dict[str, int]:
    """Count what is deleted with a member, by the plural of each kind's name."""
    counts: dict[str, int] = {}
    for relation in Member._meta.get_fields(include_hidden=True):
        if isinstance(relation, ForeignObjectRel) and relation.on_delete is CASCADE:
            model: Any = relation.related_model
            rows = model._default_manager.filter(**{relation.field.name: member})
            if not model._meta.auto_created and (count := rows.count()):
                counts[str(model._meta.verbose_name_plural)] = count
    return counts


def deciders(project: Project) -> QuerySet[User]:
    """The people who can answer an escalation."""
    return User.objects.filter(
        is_active=True, memberships__project=project, memberships__role__in=Permission.DECIDE.value
    ).order_by("username")


def require_another_admin(member: Member) -> None:
    """Refuse if this is the only admin who can sign in. Call it inside a transaction.

    The lock stops two admins from demoting each other at once.
    """
    admins = Member.objects.select_for_update().filter(project=member.project, role=Role.ADMIN)
    if [admin for admin in admins.order_by("pk") if admin.user.is_active] == [member]:
        raise Conflict(f"{member.user} is the only admin. Make somebody else an admin first.")


def _step_down(member: Member) -> None:
    """Refuse to demote the only admin, and delete the member's unused invitations."""
    require_another_admin(member)
    # Or they could let themselves back in with a link that they made earlier.
    Invitation.objects.filter(project=member.project, invited_by=member.user, used_at=None).delete()
