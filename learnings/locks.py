"""Row locks. SQLite needs none, since its transactions already take turns."""

from learnings.models import Learning
from selfimprove.projects.errors import Conflict


def lock_learning(learning: Learning) -> None:
    """Read the learning again, and keep it as it is until the transaction ends."""
    try:
        learning.refresh_from_db(from_queryset=Learning.objects.select_for_update(no_key=True))
    except Learning.DoesNotExist as error:
        raise Conflict("This learning has just been deleted, or merged into another.") from error


def lock_for_deletion(learning: Learning) -> None:
    """Lock the learning, also against whoever is adding a row to it or to its lessons."""
    lock_learning(learning)
    list(Learning.objects.select_for_update().filter(pk=learning.pk).values("pk"))
    list(learning.lessons.select_for_update().values("pk"))
