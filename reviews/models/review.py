from django.db import models

from learnings.models import Event, Learning, Lesson
from selfimprove.projects.models import Project, User


class Review(models.Model):
    """One line of the review log. Empty nights get one too."""

    class State(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"

    PENDING = (State.QUEUED, State.RUNNING)

    project = models.ForeignKey(Project, models.CASCADE, related_name="reviews")
    nightly = models.BooleanField(default=False)
    requested_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    state = models.CharField(max_length=16, choices=State, default=State.QUEUED)
    error = models.TextField(blank=True)
    queued_at = models.DateTimeField()
    started_at = models.DateTimeField(null=True)
    finished_at = models.DateTimeField(null=True)

    reviewed = models.PositiveIntegerField(default=0)
    fixed = models.PositiveIntegerField(default=0)
    escalated = models.PositiveIntegerField(default=0)
    promoted = models.PositiveIntegerField(default=0)
    postponed = models.PositiveIntegerField(default=0, help_text="For want of the model.")
    consolidated = models.PositiveIntegerField(default=0, help_text="Memory entries joined.")
    # Set when it ends, as a later review may take a pattern or draft over.
    patterns_found = models.PositiveIntegerField(null=True)
    drafts_written = models.PositiveIntegerField(null=True)
    memory_trouble = models.TextField(blank=True, help_text="Why a model's merge was not taken.")

    model_calls = models.PositiveIntegerField(default=0)
    input_tokens = models.PositiveIntegerField(default=0)
    output_tokens = models.PositiveIntegerField(default=0)
    model_trouble = models.TextField(blank=True, help_text="Why the model could not be asked.")

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"Review {self.pk}"


class Attempt(models.Model):
    """The one try at fixing a learning. The row exists before the work starts."""

    class Confidence(models.TextChoices):
        HIGH = "high"
        LOW = "low"

    learning = models.OneToOneField(Learning, models.CASCADE, related_name="attempt")
    review = models.ForeignKey(Review, models.SET_NULL, null=True, related_name="attempts")
    claimed_at = models.DateTimeField()
    finished_at = models.DateTimeField(null=True)
    fixed = models.BooleanField(default=False)

    tried = models.TextField(blank=True, help_text="What each source said, one to a line.")
    source = models.CharField(max_length=16, choices=Lesson.Source, blank=True)
    confidence = models.CharField(max_length=16, choices=Confidence, blank=True)
    lesson = models.TextField(blank=True, help_text="Adopted if fixed, else only proposed.")
    root_cause = models.TextField(blank=True)
    correct_version = models.TextField(blank=True)
    behaviour_change = models.TextField(blank=True)
    flag = models.TextField(blank=True, help_text="Why only a person may accept this fix.")
    evidence = models.ManyToManyField(Event, related_name="+")

    def __str__(self) -> str:
        return f"Attempt on learning {self.learning_id}"
