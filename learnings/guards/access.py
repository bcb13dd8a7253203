"""Which guards a person may see, and which their agents are given."""

from django.db.models import Q, QuerySet

from learnings.models import Guard
from selfimprove.core.vocabulary import Status, Trust
from selfimprove.projects.access import Actor

# `Guard.lapse`, as a query.
LAPSED = (
    Q(learning__status__in=[Status.DISMISSED, Status.RESOLVED])
    | Q(learning__archived_at__isnull=False)
    | Q(learning__isnull=False, trust=Trust.APPROVED) & ~Q(learning__lesson__trust=Trust.APPROVED)
)


def visible(actor: Actor) -> QuerySet[Guard]:
    """List the project's guards, and this person's own rules."""
    return actor.project.guards.filter(Q(learning__isnull=False) | Q(author=actor.user))


def served(actor: Actor) -> QuerySet[Guard]:
    """List the guards that this person's agents obey: approved, or from their own history."""
    trusted = Q(trust=Trust.APPROVED) | Q(trust=Trust.OBSERVED, author=actor.user)
    return visible(actor).filter(trusted, state=Guard.State.ON).exclude(LAPSED)


def undecided(guards: QuerySet[Guard]) -> QuerySet[Guard]:
    """List the guards to offer with their learning: unapproved, or sent back to their owner."""
    unapproved = ~Q(trust=Trust.APPROVED) & Q(state__in=[Guard.State.ON, Guard.State.PROPOSED])
    return guards.filter(unapproved | Q(asks=True)).exclude(LAPSED)


def asking(actor: Actor) -> QuerySet[Guard]:
    """List the guards that ask for a decision by themselves."""
    return visible(actor).filter(asks=True).exclude(LAPSED)


def silenced_keys(actor: Actor) -> list[str]:
    """The keys of the guards that this person's machines learned, and must no longer apply."""
    learned = actor.project.guards.filter(author=actor.user).exclude(key="")
    return list(learned.exclude(pk__in=served(actor)).values_list("key", flat=True))


def with_lessons(guards: QuerySet[Guard]) -> QuerySet[Guard]:
    """Fetch what a guard's reason and scope are read from, in a few queries for any number."""
    related = guards.select_related("learning__lesson", "author")
    return related.prefetch_related("learning__lesson__scopes")
