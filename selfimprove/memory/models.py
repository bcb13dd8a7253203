"""These tables belong to the app `learnings`, which holds their migrations."""

from django.db import models
from django.db.models.functions import Length
from django.db.models.lookups import Range
from django.urls import reverse

from selfimprove.core import limits
from selfimprove.core.vocabulary import Category, MemoryTag, Trigger, Trust
from selfimprove.projects.choices import choices
from selfimprove.projects.models import Member, Project, User

# Sorts the most important first.
PRIORITY = models.Case(
    *(models.When(category=category.value, then=rank) for rank, category in enumerate(Category))
)


class MemoryState(models.Model):
    """All that a change can alter, and so all that an undo restores."""

    text = models.TextField()
    category = models.CharField(max_length=16, choices=choices(Category))
    tag = models.CharField(max_length=16, choices=[(tag.value, tag.value) for tag in MemoryTag])
    repo = models.CharField(max_length=limits.PATH_LENGTH, blank=True, help_text="Blank: all.")
    is_private = models.BooleanField(default=False, help_text="To its author and their agents.")
    is_approved = models.BooleanField(default=False, help_text="For every member's agents.")
    is_deleted = models.BooleanField(default=False)

    class Meta:
        abstract = True

    def state(self) -> dict[str, object]:
        """Return the fields that a version records, as a dict."""
        return {field.name: getattr(self, field.name) for field in MemoryState._meta.fields}


class Memory(MemoryState):
    """One dense fact."""

    rivals: list["Memory"]  # set by `listing.entries`

    project = models.ForeignKey(Project, models.CASCADE, related_name="memory")
    author = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    trigger = models.CharField(
        max_length=16, choices=choices(Trigger), blank=True, help_text="What it was extracted on."
    )
    contradicts = models.ManyToManyField("self", blank=True)
    revision = models.PositiveIntegerField(default=0)
    created_at = models.DateTimeField()
    updated_at = models.DateTimeField()

    class Meta:
        app_label = "learnings"
        verbose_name = "memory entry"
        verbose_name_plural = "memory entries"
        constraints = [
            models.CheckConstraint(
                condition=Range(Length("text"), (1, limits.MEMORY_LENGTH)), name="memory_is_short"
            ),
            models.CheckConstraint(
                condition=models.Q(category__in=[category.value for category in Category]),
                name="memory_has_a_category",
            ),
            models.CheckConstraint(
                condition=models.Q(tag__in=[tag.value for tag in MemoryTag]),
                name="memory_has_one_tag",
            ),
        ]

    def __str__(self) -> str:
        return f"Memory entry {self.pk}"  # not its text: Django admin's log quotes this

    def get_absolute_url(self) -> str:
        return reverse("memory-entry", args=[self.project.slug, self.pk])

    @property
    def trust(self) -> Trust:
        return Trust.APPROVED if self.is_approved else Trust.UNREVIEWED


class MemoryChange(models.Model):
    """One step of the history. A consolidation touches several entries, and is undone as one."""

    class Kind(models.TextChoices):
        ADDED = "added"
        JOINED = "joined", "Added a related fact"
        EDITED = "edited"
        APPROVED = "approved"
        SHARED = "shared"
        CONFIRMED = "confirmed", "Kept beside what it seemed to contradict"
        DELETED = "deleted"
        CONSOLIDATED = "consolidated"
        UNDONE = "undone", "Undid a change"

    project = models.ForeignKey(Project, models.CASCADE, related_name="memory_changes")
    kind = models.CharField(max_length=16, choices=Kind)
    by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    by_agent = models.BooleanField(default=False)
    at = models.DateTimeField()
    original = models.TextField(blank=True, help_text="The longer text that a model compressed.")

    class Meta:
        app_label = "learnings"
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"Memory change {self.pk}"


class MemoryVersion(MemoryState):
    """An entry as a change left it."""

    entry = models.ForeignKey(Memory, models.CASCADE, related_name="versions")
    change = models.ForeignKey(MemoryChange, models.CASCADE, related_name="versions")
    revision = models.PositiveIntegerField()

    class Meta:
        app_label = "learnings"
        ordering = ["-pk"]
        constraints = [
            models.UniqueConstraint(fields=["entry", "revision"], name="one_of_each_revision")
        ]

    def __str__(self) -> str:
        return f"Revision {self.revision} of memory entry {self.entry_id}"


class Extraction(models.Model):
    """A fact has been taken from a session, so a later scan does not bring it back."""

    member = models.ForeignKey(Member, models.CASCADE, related_name="extractions")
    fact_hash = models.CharField(max_length=64)
    at = models.DateTimeField()

    class Meta:
        app_label = "learnings"
        constraints = [
            models.UniqueConstraint(fields=["member", "fact_hash"], name="extracted_once")
        ]

    def __str__(self) -> str:
        return f"Extraction {self.pk}"
