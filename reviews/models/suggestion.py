from django.db import models

from learnings.models import Learning
from selfimprove.core import limits
from selfimprove.projects.models import User


class Suggestion(models.Model):
    """What a person's reviewer wrote about a due failure. No agent gets it unapproved."""

    learning = models.OneToOneField(Learning, models.CASCADE, related_name="suggestion")
    author = models.ForeignKey(User, models.CASCADE, related_name="+")
    title = models.CharField(max_length=limits.TITLE_LENGTH, blank=True)
    cause = models.TextField(blank=True)
    lesson = models.TextField(blank=True, help_text="Blank: there is nothing to learn.")
    flag = models.TextField(blank=True, help_text="Why the lesson is not fit to propose.")
    created_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"Suggestion for learning {self.learning_id}"

    @property
    def proposal(self) -> str:
        """Return the suggested lesson, or "" if it is flagged as harmful."""
        return "" if self.flag else self.lesson

    @property
    def account(self) -> str:
        """Say what the reviewer found, for the list of what was tried."""
        if not self.lesson:
            return f"The reviewer found nothing to learn. {self.cause}".strip()
        if self.flag:
            return f"The reviewer proposed: {self.lesson} {self.flag}"
        return f"The reviewer wrote the proposal. {self.cause}".strip()
