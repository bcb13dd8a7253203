from django.db import models


class Installation(models.Model):
    """What all the machines of an installation share. There is one row."""

    secret_key = models.CharField(max_length=100, editable=False)
    backed_up_at = models.DateTimeField(null=True)
    restored_at = models.DateTimeField(null=True, help_text="Clients then send everything again.")
    backup_bytes = models.PositiveBigIntegerField(default=0)

    def __str__(self) -> str:
        return "This installation"
