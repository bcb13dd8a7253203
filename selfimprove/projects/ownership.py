"""Which project a row belongs to, read from the models' own foreign keys."""

from typing import Any

from django.apps import apps
from django.db.models import Model, QuerySet

from selfimprove.projects.models import Project


def owned_models() -> list[type[Model]]:
    """List the models whose rows belong to a project."""
    return [model for model in apps.get_models() if lookup_to(model, Project)]


def rows(model: type[Model], project: Project) -> QuerySet[Any]:
    """List a model's rows that belong to this project."""
    return model._base_manager.filter(**{lookup_to(model, Project): project.pk})


def project_of(model: type[Model], pk: object) -> Project | None:
    """Find a row's project. None if there is no such row, or it is the server's."""
    if not (lookup := lookup_to(model, Project)) or not str(pk).isdecimal():
        return None
    return Project.objects.filter(pk__in=model._base_manager.filter(pk=pk).values(lookup)).first()


def lookup_to(model: type[Model], owner: type[Model]) -> str:
    """The shortest lookup that leads from every row to its owner, or "" if there is none."""
    reached: list[tuple[type[Model], list[str]]] = [(model, [])]
    for here, steps in reached:
        if here is owner:
            return "__".join(steps) or "pk"
        reached += [
            (field.related_model, [*steps, field.name])
            for field in here._meta.fields
            if isinstance(field.related_model, type) and not field.null
        ]
    return ""
