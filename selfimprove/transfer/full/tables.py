"""What the full export holds, and what it leaves out. The columns come from the models.

Names of tables and columns are part of the format. To add to it:
- A new model gets a line in `TABLES`, or in `LEFT_OUT` with the reason.
- A new column is exported by itself. Give it a default, or let it be blank or null, so that older
  files load. A JSON column also needs its shape in `checking._RULES`.
- A column that is renamed, dropped or filled in by a migration gets a line in `upgrading`.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

from django.apps import apps
from django.db import models
from django.db.models import Q, QuerySet

from learnings.guards import access as guards
from selfimprove.memory import access, history
from selfimprove.projects.access import Actor
from selfimprove.projects.models import Member, Project, User

Column: TypeAlias = "models.Field[Any, Any]"
PEOPLE = (User, Member)  # a row names them by username


@dataclass(frozen=True)
class Table:
    name: str
    label: str
    project: str = "project"  # the way from a row to its project
    # A column that never changes, by which a row that has been loaded is known again.
    known_by: str = ""
    without: tuple[str, ...] = ()
    # Narrows the rows down to those that a person may see.
    visible: Callable[[Actor], Q] = lambda actor: Q()
    # A project that has only such rows is still empty.
    is_incidental: bool = False

    @cached_property
    def model(self) -> Any:
        return apps.get_model(self.label)

    @cached_property
    def columns(self) -> list[Column]:
        return [
            field
            for field in self.model._meta.concrete_fields
            if not (field.primary_key or field.name in ("project", *self.without))
        ]

    @cached_property
    def links(self) -> list[Any]:
        """List the table's many-to-many fields, each of which is a list in a row."""
        return list(self.model._meta.many_to_many)

    def rows(self, project: Project) -> QuerySet[Any]:
        rows: QuerySet[Any] = self.model.objects.filter(**{self.project: project})
        return rows.order_by("pk")


def _visible_origins(actor: Actor) -> Q:
    """Match the import origins that this person's export may hold.

    One that holds a waiting update or job is not part of the project yet.
    """
    is_decided = Q(correction__event__isnull=True, correction__report__isnull=True)
    return (
        is_decided & Q(pending__isnull=True) & (Q(memory=None) | Q(memory__in=access.known(actor)))
    )


def _of_visible_guards(actor: Actor) -> Q:
    """Match the rows of the guards that this person may see."""
    return Q(guard__in=guards.visible(actor))


_LEARNING, _LESSON = "learning__project", "lesson__learning__project"

# A project keeps its own name. The terms to redact are as secret as a password.
SETTINGS = Table(
    "settings",
    "projects.Project",
    without=("slug", "name", "created_at", "redaction_terms", "totals_zone", "is_demo"),
)
# A table stands after those that its required columns point to.
TABLES = (
    Table("areas", "projects.Area"),
    Table("learnings", "learnings.Learning", known_by="slug"),
    Table("tags", "learnings.Tag", _LEARNING),
    Table("passages", "learnings.Passage", _LEARNING),
    Table("extras", "transfer.Extra", _LEARNING),
    Table("grouping_keys", "learnings.GroupKey"),
    Table("events", "learnings.Event", known_by="uid"),
    Table("lessons", "learnings.Lesson", _LEARNING, "created_at", without=("text_hash",)),
    Table("thinned_events", "learnings.ThinnedEvent", "example__project"),
    Table("call_counts", "learnings.CallCount", known_by="uid"),
    Table("lesson_subjects", "learnings.Subject", _LESSON),
    Table("lesson_repos", "learnings.ScopeRepo", _LESSON),
    Table("deliveries", "learnings.Delivery", _LESSON, "at"),
    Table("feedback", "learnings.Feedback", _LESSON, "at"),
    Table("timeline", "learnings.Activity", _LEARNING, "at"),
    Table(
        "guards",
        "learnings.Guard",
        known_by="created_at",
        without=("before_decision",),
        visible=lambda actor: Q(pk__in=guards.visible(actor)),
    ),
    Table("guard_tests", "learnings.GuardTest", "guard__project", "at", visible=_of_visible_guards),
    Table(
        "guard_records",
        "learnings.GuardRecord",
        "guard__project",
        "uid",
        visible=_of_visible_guards,
    ),
    Table("reviews", "reviews.Review", known_by="queued_at", is_incidental=True),
    Table("attempts", "reviews.Attempt", _LEARNING),
    Table("repo_questions", "reviews.RepoQuestion", _LEARNING),
    Table("suggestions", "reviews.Suggestion", _LEARNING),
    Table("patterns", "reviews.Pattern"),
    Table("cycles", "reviews.Cycle", known_by="started_at"),
    Table("evolver_pauses", "reviews.EvolverPause"),
    Table("drafts", "reviews.Draft"),
    Table("draft_steps", "reviews.DraftStep", "draft__project", "at"),
    Table("memory", "learnings.Memory", visible=lambda actor: Q(pk__in=access.known(actor))),
    Table(
        "memory_changes",
        "learnings.MemoryChange",
        known_by="at",
        visible=lambda actor: Q(pk__in=history.changes(actor)),
    ),
    Table(
        "memory_versions",
        "learnings.MemoryVersion",
        "entry__project",
        visible=lambda actor: Q(pk__in=history.versions(actor)),
    ),
    Table(
        "extractions",
        "learnings.Extraction",
        "member__project",
        visible=lambda actor: Q(member__user=actor.user),
    ),
    Table("rules", "rules.Rule", known_by="created_at", visible=lambda actor: Q(author=actor.user)),
    Table(
        "quotations",
        "rules.Quotation",
        "rule__project",
        "uid",
        visible=lambda actor: Q(rule__author=actor.user),
    ),
    Table("compressions", "reviews.Compression", known_by="at", is_incidental=True),
    Table("jobs", "crons.TempJob", known_by="slug", without=("notification",)),
    Table("heartbeats", "crons.Heartbeat", "member__project", "agent"),
    Table("reflections", "crons.Reflection", "heartbeat__member__project", "uid"),
    Table("imports", "transfer.Batch", known_by="at", is_incidental=True),
    Table(
        "origins",
        "transfer.Origin",
        without=("correction", "pending", "replaced"),  # the last is an undo, by this server's keys
        visible=_visible_origins,
    ),
)

_ACCESS = "It grants access, which only the new server's admins may do."
_COUNTED = "It is counted again from the events and deliveries."
LEFT_OUT = {
    "projects.User": "Accounts and passwords belong to a server. Rows name people by username.",
    "projects.Member": _ACCESS,
    "projects.Token": _ACCESS,
    "projects.HookContact": "It belongs to a token.",
    "projects.Invitation": _ACCESS,
    "projects.SignInLink": _ACCESS,
    "projects.Submission": "It belongs to a browser's session with this server.",
    "learnings.PendingCorrection": "It waits for its person's consent.",
    "learnings.Merge": "It is an undo, by this server's ids. What was merged is exported.",
    "learnings.SearchEntry": "It is made again from the learnings.",
    "learnings.LearningTotal": _COUNTED,
    "learnings.ProjectTotal": _COUNTED,
    "learnings.VariantTotal": _COUNTED,
    "learnings.LessonTotal": _COUNTED,
    "reviews.Channel": "Its address is a secret.",
    "reviews.Digest": "It is a message to a channel.",
    "reviews.Notification": "It is made again for whatever is still open.",
    "crons.Cron": "It is made again from the settings.",
    "crons.Run": "It is a worker's claim on a due time. The review that it ran is exported.",
    "crons.Pulse": "It belongs to the server.",
    "server.Installation": "It belongs to the server, and holds its secret key.",
}
