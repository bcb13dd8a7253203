"""These tables belong to the app `reviews`, which holds their migrations."""

from django.db import models

from selfimprove.projects.models import Project


class Compression(models.Model):
    """A call to the model outside a review: to shorten a memory entry, or for the reviewer."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="compressions")
    at = models.DateTimeField()
    tokens = models.PositiveIntegerField(default=0)

    class Meta:
        app_label = "reviews"

    def __str__(self) -> str:
        return f"Compression {self.pk}"
