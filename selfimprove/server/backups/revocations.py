"""Keep tokens revoked across a restore, as the backup may be from before they were."""

import logging
from dataclasses import dataclass, field
from datetime import datetime

from django.db import DatabaseError, connection

from selfimprove.projects.models import Project, Token
from selfimprove.server.models import Installation

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Known:
    """What the database that is being replaced knows of tokens."""

    revoked_at: dict[str, datetime | None] = field(default_factory=dict)  # by each secret's hash
    projects: frozenset[datetime] = frozenset()  # when each was made, which tells it from others
    backed_up_at: datetime | None = None


def read() -> Known:
    """Read what the live database knows of tokens, even if it is new, old or damaged."""
    try:
        if Token._meta.db_table not in connection.introspection.table_names():
            return Known()
        return Known(
            dict(Token.objects.values_list("secret_hash", "revoked_at")),
            frozenset(Project.objects.values_list("created_at", flat=True)),
            Installation.objects.values_list("backed_up_at", flat=True).first(),
        )
    except DatabaseError:
        log.warning("The old data cannot be read, so tokens revoked since the backup work again.")
        return Known()


def apply(known: Known, now: datetime) -> None:
    """Revoke each restored token that had been revoked, or had gone with its member."""
    for token in list(Token.objects.filter(revoked_at=None).select_related("member__project")):
        if revoked_at := known.revoked_at.get(
            token.secret_hash, now if _was_had(token, known) else None
        ):
            Token.objects.filter(pk=token.pk).update(revoked_at=revoked_at)


def _was_had(token: Token, known: Known) -> bool:
    """Say whether the replaced database once held this token."""
    is_older = known.backed_up_at is not None and token.created_at <= known.backed_up_at
    return is_older and token.member.project.created_at in known.projects
