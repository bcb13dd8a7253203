"""Narrowing figures down to a repo, a runtime or both."""

from dataclasses import dataclass

from django.db.models import Exists, OuterRef, Q

from learnings.models import CallCount, Event


@dataclass(frozen=True)
class Place:
    """A blank field means any. It is false if both are blank."""

    project: int
    repo: str = ""
    runtime: str = ""

    def __bool__(self) -> bool:
        return bool(self.repo or self.runtime)

    def of_rows(self, prefix: str = "") -> Q:
        """Match rows that have a repo and a runtime, as events do."""
        named = {"repo": self.repo, "runtime": self.runtime}
        return Q(**{prefix + column: value for column, value in named.items() if value})

    def of_sessions(self) -> Q:
        """Match rows that only name a session, by where that session made calls or mistakes."""
        if not self:
            return Q()
        # The project is compared in a way that no index serves, so that the session's is used.
        here = self.of_rows() & Q(session=OuterRef("session")) & ~Q(project__lt=self.project)
        here &= ~Q(project__gt=self.project)
        known = Exists(CallCount.objects.filter(here)) | Exists(Event.objects.filter(here))
        return ~Q(session="") & Q(known)
