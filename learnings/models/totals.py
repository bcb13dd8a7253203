"""Running totals, so that a page need not count events. `learnings.totals` keeps them.

A day is one of the project's time zone.
"""

from django.db import models

from learnings.models.event import GroupKey
from learnings.models.learning import Learning
from selfimprove.core import limits
from selfimprove.core.vocabulary import ErrorType
from selfimprove.projects.choices import choices
from selfimprove.projects.models import Project

BREAKDOWN = ("day", "repo", "runtime", "error_type", "is_mistake")


class EventTotal(models.Model):
    """The events of one day in one repo and runtime, thinned ones included."""

    day = models.DateField()
    repo = models.CharField(max_length=limits.PATH_LENGTH, blank=True)
    runtime = models.CharField(max_length=limits.NAME_LENGTH, blank=True)
    error_type = models.CharField(max_length=32, choices=choices(ErrorType), blank=True)
    is_mistake = models.BooleanField(help_text="An error or a correction, and not churn.")
    events = models.IntegerField()
    firsts = models.IntegerField(help_text="Events that are the earliest of their learning.")
    seconds = models.BigIntegerField(help_text="From each failure to the call that worked.")

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return f"{self.events} on {self.day}"


class LearningTotal(EventTotal):
    learning = models.ForeignKey(Learning, models.CASCADE, related_name="totals", db_index=False)
    sessions = models.IntegerField(help_text="Each counts with its first stored event.")
    sessionless = models.IntegerField(help_text="Events that name no session.")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["learning", *BREAKDOWN], name="one_learning_total")
        ]


class ProjectTotal(EventTotal):
    """The sum of its learnings' totals."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="totals", db_index=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", *BREAKDOWN], name="one_project_total")
        ]


class VariantTotal(models.Model):
    """The whole events of a learning that have one error line."""

    learning = models.ForeignKey(Learning, models.CASCADE, related_name="variants", db_index=False)
    key = models.ForeignKey(GroupKey, models.CASCADE, related_name="+")
    subject = models.CharField(max_length=limits.NAME_LENGTH, blank=True)
    headline = models.CharField(max_length=limits.TITLE_LENGTH, blank=True)
    events = models.IntegerField()
    # No foreign key, which would keep that event from being thinned.
    example = models.BigIntegerField(help_text="The id of the first of them.")

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["learning", "key", "subject", "headline"], name="one_variant_total"
            )
        ]

    def __str__(self) -> str:
        return self.headline


class LessonTotal(models.Model):
    """What became of a lesson, in its present words. A session counts on its last day."""

    learning = models.ForeignKey(Learning, models.CASCADE, related_name="+", db_index=False)
    day = models.DateField()
    shown = models.IntegerField(help_text="Sessions that were shown it.")
    repeated = models.IntegerField(help_text="Of those, with the same mistake afterwards.")
    missed = models.IntegerField(help_text="Sessions that had the mistake and were not shown it.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["learning", "day"], name="one_lesson_total")]

    def __str__(self) -> str:
        return f"Lesson of learning {self.learning_id} on {self.day}"


TOTALS = (LearningTotal, ProjectTotal, VariantTotal, LessonTotal)
