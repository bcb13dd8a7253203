from django.db import models
from django.db.models import F
from django.db.models.functions import Lower
from django.urls import reverse

from selfimprove.core import limits, quoting
from selfimprove.core.vocabulary import ErrorType, LearningType, Severity, Status
from selfimprove.projects.choices import choices
from selfimprove.projects.models import Project, User

# Sorts the worst first.
SEVERITY_RANK = models.Case(
    *(models.When(severity=severity.value, then=rank) for rank, severity in enumerate(Severity))
)


class Learning(models.Model):
    """A group of events of one kind, and what became of it."""

    class PromotedTo(models.TextChoices):
        BUG_FIXES = "bug-fixes", "Bug fixes"
        IMPROVEMENTS = "improvements", "Improvements"

    project = models.ForeignKey(Project, models.CASCADE, related_name="learnings")
    slug = models.SlugField(max_length=120, db_index=False)
    title = models.CharField(max_length=limits.TITLE_LENGTH)
    type = models.CharField(max_length=16, choices=choices(LearningType))
    severity = models.CharField(
        max_length=16, choices=choices(Severity), default=Severity.MEDIUM.value
    )
    error_type = models.CharField(max_length=32, choices=choices(ErrorType), blank=True)
    area = models.CharField(max_length=limits.NAME_LENGTH, blank=True)
    task_slug = models.CharField(max_length=limits.NAME_LENGTH, blank=True)

    context = models.TextField(blank=True)
    issue = models.TextField(blank=True)
    cause = models.TextField(blank=True)
    correction = models.TextField(blank=True)
    lesson = models.OneToOneField(
        "Lesson", models.SET_NULL, null=True, blank=True, related_name="current_for"
    )

    reported = models.BooleanField(default=False, help_text="Written down on purpose.")
    imported = models.BooleanField(default=False, help_text="From a file, so kept out of queues.")
    churn = models.BooleanField(default=False, help_text="Part of the edit-compile-test loop.")
    author = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    by_agent = models.BooleanField(default=False)

    count = models.PositiveIntegerField(default=0)
    first_seen = models.DateTimeField()
    last_seen = models.DateTimeField()

    status = models.CharField(max_length=16, choices=choices(Status), default=Status.RAW.value)
    status_since = models.DateTimeField()
    regressed = models.BooleanField(default=False, help_text="It has come back at least once.")
    promoted_to = models.CharField(max_length=16, choices=PromotedTo, blank=True)
    assignee = models.ForeignKey(User, models.SET_NULL, null=True, blank=True, related_name="+")
    snoozed_until = models.DateTimeField(null=True, blank=True)
    archived_at = models.DateTimeField(
        null=True, blank=True, help_text="Its lesson is kept, but not served."
    )

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "slug"], name="one_slug_per_project"),
            models.CheckConstraint(
                condition=models.Q(status__in=[status.value for status in Status]),
                name="learning_has_a_status",
            ),
        ]
        indexes = [
            models.Index(fields=["project", "-last_seen"]),
            models.Index(fields=["project", "-count", "-last_seen"]),
            models.Index(fields=["project", "status", "-last_seen"]),
            models.Index(fields=["project", "status", "-status_since"]),
            models.Index(fields=["project", "promoted_to", "-last_seen"]),
            models.Index(fields=["project", "severity", "-last_seen"]),
            models.Index(fields=["project", "type", "-last_seen"]),
            models.Index(F("project"), Lower("area"), "last_seen", name="learnings_by_area"),
        ]

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("learning", args=[self.project.slug, self.pk])

    @property
    def written(self) -> str:
        """Return the text in which a report may quote an error."""
        return f"{self.context} {self.issue} {self.lesson.text if self.lesson else ''}"

    def quotes(self, headline: str, subject: str) -> bool:
        """Say whether this was reported by hand, and is about the failure with that error line."""
        subjects = self.lesson.subjects if self.lesson and subject else []
        if self.reported and subject and not subjects:
            return quoting.quotes_same_kind(self.written, headline) and self.is_widened
        return self.reported and quoting.quotes_failure(self.written, subjects, headline, subject)

    @property
    def is_widened(self) -> bool:
        """Whether it reports something missing, and its lesson is for anything of that kind."""
        is_open = self.reported and not (self.lesson and self.lesson.subjects)
        return is_open and self.events.exclude(subject="").exists()


class Tag(models.Model):
    learning = models.ForeignKey(Learning, models.CASCADE, related_name="tags")
    name = models.CharField(max_length=limits.TAG_LENGTH, db_index=True)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["learning", "name"], name="tagged_once")]

    def __str__(self) -> str:
        return self.name


class Activity(models.Model):
    """One line of a learning's timeline, whether a person or the product wrote it."""

    learning = models.ForeignKey(Learning, models.CASCADE, related_name="timeline")
    at = models.DateTimeField()
    by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    by_agent = models.BooleanField(default=False)
    from_status = models.CharField(max_length=16, choices=choices(Status), blank=True)
    to_status = models.CharField(max_length=16, choices=choices(Status), blank=True)
    note = models.TextField(blank=True)
    is_comment = models.BooleanField(default=False)
    of_import = models.BooleanField(default=False, help_text="Undoing the import may delete it.")
    lesson_before = models.ForeignKey(
        "Lesson", models.SET_NULL, null=True, related_name="+", help_text="What undo restores."
    )

    class Meta:
        ordering = ["-pk"]
        verbose_name_plural = "activities"
        indexes = [
            models.Index(fields=["by"], condition=models.Q(is_comment=True), name="comments")
        ]

    def __str__(self) -> str:
        return self.note or f"{self.from_status} to {self.to_status}"


class SearchEntry(models.Model):
    """A learning as search terms.

    On SQLite, triggers copy these rows to the full-text index. A migration that alters this table
    rebuilds it without them, so must create them again.
    """

    learning = models.OneToOneField(
        Learning, models.CASCADE, primary_key=True, related_name="search_entry"
    )
    about = models.TextField(help_text="What recall matches.")
    evidence = models.TextField(help_text="What only the search box matches.")
    labels = models.TextField(default="", help_text="Its project, task and tags, as a term each.")

    class Meta:
        verbose_name_plural = "search entries"

    def __str__(self) -> str:
        return f"Search terms of learning {self.pk}"
