from django.db import models

from learnings.models.event import Event
from learnings.models.learning import Learning
from selfimprove.core import limits
from selfimprove.core.vocabulary import Trust
from selfimprove.projects.choices import choices
from selfimprove.projects.models import User

# Matches the deliveries whose mistake was made anyway.
REPEATED = models.Q(repeated_by__isnull=False) | models.Q(breached_at__isnull=False)


class Lesson(models.Model):
    """One version of what to do next time. Only the one that its learning points to is served."""

    class Source(models.TextChoices):
        PERSON = "person", "a person"
        AGENT = "agent", "an agent"
        CATALOGUE = "catalogue", "the catalogue"
        RECOVERY = "recovery", "a repeated recovery"
        MODEL = "model", "the model"

    learning = models.ForeignKey(Learning, models.CASCADE, related_name="lessons")
    version = models.PositiveIntegerField()
    supersedes = models.ForeignKey("self", models.SET_NULL, null=True, related_name="+")
    text = models.TextField()
    text_hash = models.CharField(max_length=64, db_index=True, default="", editable=False)
    trust = models.CharField(max_length=16, choices=choices(Trust), db_index=True)
    source = models.CharField(max_length=16, choices=Source)
    author = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    imported = models.BooleanField(default=False, help_text="It is decided with its import.")
    witnesses = models.ManyToManyField(
        User,
        related_name="+",
        help_text="The people whose sessions or agents it came from. "
        "Until it is approved, only their agents have it pushed.",
    )
    created_at = models.DateTimeField()
    used_at = models.DateTimeField(null=True, help_text="When it was last served, to the day.")
    score = models.FloatField(
        default=0, help_text="From -1 to 1: what repeats and feedback say of it."
    )
    thinned_sessions = models.PositiveIntegerField(default=0, help_text="Of thinned deliveries.")

    class Meta:
        ordering = ["-version"]
        constraints = [
            models.UniqueConstraint(fields=["learning", "version"], name="one_of_each_version"),
            models.CheckConstraint(condition=~models.Q(text=""), name="lesson_has_text"),
        ]

    def __str__(self) -> str:
        return f"Version {self.version} of the lesson for learning {self.learning_id}"

    @property
    def repos(self) -> list[str]:
        """List the repos in which the lesson applies.

        None means everywhere.
        """
        return sorted(scope.repo for scope in self.scopes.all())

    @property
    def subjects(self) -> list[str]:
        """The missing modules or commands that it is about. None means any."""
        return sorted(subject.name for subject in self.subject_set.all())


class Subject(models.Model):
    lesson = models.ForeignKey(Lesson, models.CASCADE)
    name = models.CharField(max_length=limits.NAME_LENGTH)

    def __str__(self) -> str:
        return self.name


class ScopeRepo(models.Model):
    lesson = models.ForeignKey(Lesson, models.CASCADE, related_name="scopes")
    repo = models.CharField(max_length=limits.PATH_LENGTH)

    def __str__(self) -> str:
        return self.repo


class Delivery(models.Model):
    """A lesson reached one agent's context."""

    class Moment(models.TextChoices):
        FAILURE = "failure", "on its failure"
        PROMPT = "prompt", "on a prompt"
        BRIEFING = "briefing", "at session start"
        REQUEST = "request", "on request"

    lesson = models.ForeignKey(Lesson, models.CASCADE, related_name="deliveries", db_index=False)
    user = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    session = models.CharField(max_length=limits.NAME_LENGTH, db_index=True)
    context = models.CharField(
        max_length=limits.NAME_LENGTH,
        blank=True,
        help_text="A subagent's id. Blank: the main agent.",
    )
    moment = models.CharField(max_length=16, choices=Moment)
    call_id = models.CharField(
        max_length=limits.NAME_LENGTH, blank=True, help_text="The failed call that it answered."
    )
    key_hash = models.CharField(max_length=64, blank=True, help_text="That failure's grouping key.")
    at = models.DateTimeField()
    dropped_at = models.DateTimeField(null=True, help_text="When compaction emptied that context.")
    repeated_by = models.ForeignKey(Event, models.SET_NULL, null=True, related_name="+")
    breached_at = models.DateTimeField(null=True, help_text="Of a repeat that left no event.")

    class Meta:
        verbose_name_plural = "deliveries"
        indexes = [
            models.Index(fields=["lesson", "session"]),
            models.Index(fields=["lesson", "-at"]),
            models.Index(fields=["lesson"], condition=REPEATED, name="repeated_deliveries"),
        ]

    def __str__(self) -> str:
        return f"Lesson {self.lesson_id} in session {self.session}"


class Feedback(models.Model):
    """What an agent or a person thought of a lesson."""

    class Verdict(models.TextChoices):
        HELPFUL = "helpful"
        HARMFUL = "harmful"

    lesson = models.ForeignKey(Lesson, models.CASCADE, related_name="feedback")
    user = models.ForeignKey(User, models.CASCADE, related_name="+")
    session = models.CharField(max_length=limits.NAME_LENGTH, blank=True)
    verdict = models.CharField(max_length=16, choices=Verdict)
    note = models.TextField(blank=True)
    at = models.DateTimeField()

    class Meta:
        verbose_name_plural = "feedback"
        constraints = [
            models.UniqueConstraint(
                fields=["lesson", "user", "session"], name="one_verdict_per_session"
            )
        ]

    def __str__(self) -> str:
        return f"Lesson {self.lesson_id} was {self.verdict}"
