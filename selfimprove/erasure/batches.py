"""Deleting many rows without keeping everyone else from writing."""

from typing import Any

from django.db import transaction
from django.db.models import QuerySet

from selfimprove.projects.locks import lock_project
from selfimprove.projects.models import Project

ROWS = 1_000


def delete(rows: QuerySet[Any], project: Project) -> None:
    """Delete rows in batches, each in a transaction of its own."""
    while batch := list(rows.order_by().values_list("pk", flat=True)[:ROWS]):
        with transaction.atomic():
            lock_project(project)
            rows.model.objects.filter(pk__in=batch).only("pk").delete()
