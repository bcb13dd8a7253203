"""What is left of a deleted row: in Django admin's log, in the search index and in the files."""

from django.contrib.admin.models import LogEntry
from django.contrib.contenttypes.models import ContentType
from django.db import OperationalError, connection, transaction
from django.db.models import QuerySet

from selfimprove.crons import schedules
from selfimprove.crons.models import TempJob
from selfimprove.projects import ownership, write_log

GONE = "[deleted]"


def clear() -> None:
    """Clear what a deletion leaves behind. SQLite overwrites the rows itself (`secure_delete`)."""
    _blank_admin_log()
    if connection.vendor == "sqlite":
        transaction.on_commit(_tidy_files, robust=True)


def disarm(jobs: QuerySet[TempJob]) -> list[TempJob]:
    """Take jobs out of the task queue, which quotes their purpose. Give those that were armed."""
    active = list(jobs.filter(status=TempJob.Status.ACTIVE))
    for job in active:
        schedules.disarm(job)
    return active


def rewrite_files() -> bool:
    """Build SQLite's file anew, and say whether that has left no earlier text in it or its log.

    Deleting is not enough for this: a row that once moved between pages can leave a copy behind.
    """
    if connection.vendor != "sqlite" or connection.in_atomic_block:
        return False
    try:
        _merge_search_index()
        connection.cursor().execute("VACUUM")
        return write_log.empty()
    except OperationalError:  # the disk has no room for a second copy, or a writer keeps the lock
        return False


def _blank_admin_log() -> None:
    """Blank the titles of deleted rows in admin's log."""
    quoting = LogEntry.objects.exclude(object_repr=GONE)
    for model, kind in ContentType.objects.get_for_models(*ownership.owned_models()).items():
        entries = quoting.filter(content_type=kind)
        if ids := set(entries.values_list("object_id", flat=True)):
            alive = model._base_manager.filter(pk__in=ids).values_list("pk", flat=True)
            entries.exclude(object_id__in=[str(pk) for pk in alive]).update(object_repr=GONE)


def _tidy_files() -> None:
    _merge_search_index()
    write_log.empty()


def _merge_search_index() -> None:
    """Merge the search index's segments.

    FTS5 only notes that a row was deleted. Its words stay until the segments are merged.
    """
    connection.cursor().execute("INSERT INTO learnings_fts (learnings_fts) VALUES ('optimize')")
