"""Figures over many events are kept for some minutes. Those over few are always fresh."""

import hashlib
from collections.abc import Callable
from typing import TypeVar

from django.core.cache import cache
from django.db.models import F

from learnings.models import Learning
from selfimprove.core import limits
from selfimprove.projects.models import Project

Figure = TypeVar("Figure")


def of_project(project: Project, name: object, count: Callable[[], Figure]) -> Figure:
    def is_large() -> bool:
        return project.events.all()[limits.FRESH_PROJECT_EVENTS :].exists()

    return _kept(key(project, name), count, is_large)


def of_learning(learning: Learning, name: str, count: Callable[[], Figure]) -> Figure:
    if learning.count <= limits.FRESH_LEARNING_EVENTS:
        return count()
    return _kept(key(learning.project, name, learning.pk, learning.lesson_id), count, lambda: True)


def key(project: Project, *names: object) -> str:
    whose = (project.pk, project.created_at, project.reworkings)
    return hashlib.sha256(ascii((whose, names)).encode()).hexdigest()


def forget(project: Project) -> None:
    """Drop the project's cached figures, in every process."""
    Project.objects.filter(pk=project.pk).update(reworkings=F("reworkings") + 1)


def _kept(name: str, count: Callable[[], Figure], is_large: Callable[[], bool]) -> Figure:
    figure: Figure | None = cache.get(name)
    if figure is None:
        figure = count()
        if is_large():
            cache.set(name, figure, limits.KEPT_FIGURE_SECONDS)
    return figure
