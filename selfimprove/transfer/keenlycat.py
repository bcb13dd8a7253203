"""What `search-learnings` and `review-learnings` ask, as the scripts that they replace meant it."""

from dataclasses import dataclass
from datetime import datetime

from django.db.models import Count, Exists, Min, OuterRef, Q, QuerySet
from django.db.models.functions import Lower

from learnings import search
from learnings.models import Learning, Tag
from learnings.models.learning import SEVERITY_RANK
from selfimprove.core import limits
from selfimprove.core.vocabulary import LearningType, Status
from selfimprove.projects.models import Project

KEY_LESSONS = 10
TOP_TAGS = 10
_SEARCHED = ("title", "context", "issue", "correction", "lesson__text")


@dataclass(frozen=True)
class Matches:
    total: int
    count: int
    items: list[Learning]


@dataclass(frozen=True)
class Summary:
    since: datetime
    total: int
    by_type: dict[str, int]
    lessons: list[Learning]
    tags: dict[str, int]


def latest(project: Project, query: str, *, tag: str, kind: str, limit: int) -> Matches:
    """Find the last matches, oldest first. A word may be part of another, or in another form."""
    learnings = _tagged(project, tag)
    if kind:
        learnings = learnings.filter(type=kind)
    ids = list(learnings.order_by("last_seen", "pk").values_list("pk", flat=True))
    if query.strip():
        found = {learning.pk for learning in search.find(learnings.only("project"), query)[:]}
        found.update(_containing(learnings, query))
        ids = [pk for pk in ids if pk in found]
    shown = search.Results(_with_lessons(learnings), ids)[max(0, len(ids) - limit) :]
    return Matches(_tagged(project, "").count(), len(ids), shown)


def summary(project: Project, since: datetime, *, tag: str) -> Summary:
    """Sum up recent learnings: counts by type, key lessons and top tags."""
    recent = _tagged(project, tag).filter(last_seen__gte=since)
    counts = dict(recent.values_list("type").annotate(Count("pk")))
    taught = _with_lessons(recent).exclude(lesson=None).filter(archived_at=None)
    tags = Tag.objects.filter(learning__in=recent).values(folded=Lower("name"))
    top = tags.annotate(spelling=Min("name"), uses=Count("pk")).order_by("-uses", "folded")
    return Summary(
        since=since,
        total=sum(counts.values()),
        by_type={kind.value: counts.get(kind, 0) for kind in LearningType},
        lessons=list(taught.order_by(SEVERITY_RANK, "-count", "-last_seen", "-pk")[:KEY_LESSONS]),
        tags={row["spelling"]: row["uses"] for row in top[:TOP_TAGS]},
    )


def _tagged(project: Project, part: str) -> QuerySet[Learning]:
    """List the learnings that are not dismissed, and have this text in a tag if it is given."""
    learnings = project.learnings.exclude(status=Status.DISMISSED)
    tags = Tag.objects.filter(learning=OuterRef("pk"), name__icontains=part)
    return learnings.filter(Exists(tags)) if part else learnings


def _containing(learnings: QuerySet[Learning], query: str) -> QuerySet[Learning, int]:
    """Return the ids of the learnings whose text holds every word of the query."""
    for word in query.split()[: limits.QUERY_WORDS]:
        places = ((f"{field}__icontains", word) for field in _SEARCHED)
        learnings = learnings.filter(Q(*places, _connector=Q.OR))
    return learnings.values_list("pk", flat=True)


def _with_lessons(learnings: QuerySet[Learning]) -> QuerySet[Learning]:
    return learnings.prefetch_related("tags", "lesson__scopes", "lesson__subject_set")
