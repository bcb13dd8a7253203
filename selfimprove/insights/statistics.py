"""What has been captured, and what became of it."""

from dataclasses import dataclass
from datetime import date, datetime

from django.db.models import Count, Exists, F, OuterRef, Q, Sum

from learnings import trends
from learnings.models import Activity
from selfimprove.core.vocabulary import Status
from selfimprove.projects.models import Project


@dataclass(frozen=True)
class Statistics:
    """Each figure but `events` counts learnings. `escalated` is those that ever were."""

    totals: dict[str, int]
    by_type: list[dict[str, object]]
    by_error_type: list[dict[str, object]]
    daily_events: list[tuple[date, int]]


def of(project: Project, now: datetime) -> Statistics:
    """Count a project's learnings by outcome, in all and by type, and its daily events."""
    asked = Activity.objects.filter(learning=OuterRef("pk"), to_status=Status.ESCALATED)
    tally = {
        "captured": Count("pk"),
        "events": Sum("count", default=0),
        "self_fixed": Count("pk", filter=Q(attempt__fixed=True)),
        "escalated": Count("pk", filter=Q(Exists(asked))),
        "promoted": Count("pk", filter=Q(status=Status.PROMOTED)),
    }

    def by(field: str) -> list[dict[str, object]]:
        """Return the same counts for each value of this field."""
        rows = project.learnings.values(name=F(field)).annotate(**tally)
        return [dict(row) for row in rows.order_by(F("captured").desc(), "name")]

    return Statistics(
        totals=project.learnings.aggregate(**tally),
        by_type=by("type"),
        by_error_type=by("error_type"),
        daily_events=trends.of_project(project, now),
    )
