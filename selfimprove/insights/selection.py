"""What Insights is asked about: a period, and perhaps a repo, a runtime or an error type."""

from dataclasses import dataclass
from datetime import date, datetime, time, timedelta

from django.db.models import Q

from learnings.lessons.places import Place
from selfimprove.projects.models import Project

LISTED = 10
BREAKDOWNS = ("repo", "runtime", "error_type")


@dataclass(frozen=True)
class Selection:
    project: Project
    now: datetime
    days: int  # before today. 0 means all time
    repo: str = ""
    runtime: str = ""
    error_type: str = ""

    @property
    def today(self) -> date:
        return self.now.astimezone(self.project.zone).date()

    @property
    def since(self) -> datetime | None:
        """The start of its first day."""
        first = self.today - timedelta(days=self.days)
        return datetime.combine(first, time(), self.project.zone) if self.days else None

    @property
    def place(self) -> Place:
        return Place(self.project.pk, self.repo, self.runtime)

    def of_times(self, column: str) -> Q:
        """Match the rows whose time in this column is within the period."""
        return Q(**{f"{column}__gte": self.since}) if self.since else Q()

    def of_type(self, prefix: str = "") -> Q:
        """Match the rows of the chosen error type, if one was chosen."""
        return Q(**{f"{prefix}error_type": self.error_type}) if self.error_type else Q()

    def of_days(self) -> Q:
        """Match the rows that have a day, a repo and a runtime."""
        return self.place.of_rows() & (Q(day__gte=self.since.date()) if self.since else Q())

    def of_mistakes(self) -> Q:
        """Match the totals of mistakes. Failing to compile is how code gets written, so is none."""
        return self.of_days() & self.of_type() & Q(is_mistake=True)
