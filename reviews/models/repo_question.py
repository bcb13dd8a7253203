from django.db import models

from learnings.models import Learning
from selfimprove.core import limits


class RepoQuestion(models.Model):
    """An owner was asked whether a lesson applies in another repo too. That is asked only once."""

    learning = models.ForeignKey(Learning, models.CASCADE, related_name="repo_questions")
    repo = models.CharField(max_length=limits.PATH_LENGTH)
    answered_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return f"Learning {self.learning_id} in {self.repo}"
