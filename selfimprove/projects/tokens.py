"""API tokens: shown once, stored hashed, revocable."""

from datetime import datetime, timedelta
from typing import Any

from django.db import connection, transaction

from selfimprove.core.vocabulary import Role
from selfimprove.projects import bearer, late_writes
from selfimprove.projects.access import Actor, Permission
from selfimprove.projects.errors import Forbidden
from selfimprove.projects.models import HookContact, Member, Project, Token, User
from selfimprove.projects.terms import clean

PREFIX = "selfimprove_"  # lets redaction recognise our own tokens
# Noting every use would turn each read into a write.
LAST_USED_PRECISION = timedelta(minutes=5)

# Every request starts with this. Building it with the ORM took a quarter of a recall's time.
_LOOKUP = """
    SELECT project.*, token.id AS token_id, token.role AS token_role, member.role AS member_role,
        member.user_id, person.username, token.last_used_at >= %(since)s AS use_is_noted,
        contact.at >= %(since)s AS hook_is_noted
    FROM projects_token AS token
    JOIN projects_member AS member ON member.id = token.member_id
    JOIN projects_project AS project ON project.id = member.project_id
    JOIN projects_user AS person ON person.id = member.user_id
    LEFT JOIN projects_hookcontact AS contact
        ON contact.token_id = token.id AND contact.runtime = %(runtime)s
    WHERE token.secret_hash = %(hash)s AND token.revoked_at IS NULL AND person.is_active
"""


def issue(member: Member, role: Role, name: str = "") -> str:
    """Create a token and give its secret, which cannot be had again."""
    if not member.may_grant(role):
        raise Forbidden(f"{member.user} is a {member.role} here, so cannot have an {role} token.")
    secret = bearer.generate(PREFIX)
    Token.objects.create(
        member=member,
        role=role,
        name=clean(name, 100),
        prefix=secret[: len(PREFIX) + 4],
        secret_hash=bearer.secret_hash(secret),
    )
    return secret


def authenticate(secret: str, now: datetime, runtime: str = "") -> Actor | None:
    """Find whom a token stands for, and note its use: by that runtime's hook, if one is named."""
    since = connection.ops.adapt_datetimefield_value(now - LAST_USED_PRECISION)
    wanted = {"since": since, "runtime": runtime, "hash": bearer.secret_hash(secret)}
    found = Project.objects.raw(_LOOKUP, wanted)
    project: Any = next(iter(found), None)  # with the other columns as attributes
    if project is None:
        return None
    if not project.use_is_noted or (runtime and not project.hook_is_noted):
        late_writes.run(lambda: _note_use(project.token_id, runtime, now), project.pk)
    # The person's other fields are loaded if they are asked for.
    user = User.from_db(found.db, ["id", "username"], [project.user_id, project.username])
    # A person who was demoted does not keep their old powers through a token.
    member = Member(role=project.member_role)
    role = project.token_role if member.may_grant(project.token_role) else member.role
    return Actor(project, user, Role(role))


@transaction.atomic  # on SQLite, only a transaction is sure of its turn
def _note_use(token: int, runtime: str, now: datetime) -> None:
    if Token.objects.filter(pk=token).update(last_used_at=now) and runtime:
        HookContact.objects.update_or_create(token_id=token, runtime=runtime, defaults={"at": now})


def last_hooks(member: Member) -> dict[str, datetime]:
    """When each runtime last called with one of this member's tokens that still work."""
    contacts = HookContact.objects.filter(token__member=member, token__revoked_at=None)
    return dict(contacts.order_by("at").values_list("runtime", "at"))


def revoke(token: Token, *, by: Actor, now: datetime) -> None:
    if token.member.user != by.user:
        by.require(Permission.ADMINISTER)
    Token.objects.filter(pk=token.pk, revoked_at=None).update(revoked_at=now)
