"""Lock a project, so that its writers take turns."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

from django.db import connection, transaction

from selfimprove.projects.models import Project

_writing = threading.Lock()


@contextmanager
def turn(project: Project) -> Iterator[None]:
    """Open a transaction with the project locked, for what many threads write at once.

    SQLite has them sleep and try again, ever longer. At a lock of our own they queue instead.
    """
    queues = connection.vendor == "sqlite" and not connection.in_atomic_block
    with _writing if queues else nullcontext(), transaction.atomic():
        lock_project(project)
        yield


def lock_project(project: Project) -> None:
    """Make those who create keys and slugs, or move events, take turns."""
    if connection.features.has_select_for_update:
        Project.objects.select_for_update(no_key=True).only("pk").get(pk=project.pk)
