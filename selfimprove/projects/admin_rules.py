"""What keeps Django admin under the same rules as every other way in."""

from collections.abc import Sequence
from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse

from selfimprove.core.vocabulary import Role
from selfimprove.projects import ownership, terms
from selfimprove.projects.access import Actor
from selfimprove.projects.models import Project, User


def operator(request: HttpRequest, project: Project) -> Actor:
    """Make the actor for a request in Django admin, who acts as an admin of the project."""
    assert isinstance(request.user, User)
    return Actor(project, request.user, Role.ADMIN)


class TermsAdmin(admin.ModelAdmin[Any]):
    """Reads a form under the redaction terms of the project that it is for."""

    def changeform_view(
        self, request: HttpRequest, object_id: str | None = None, *args: Any, **kwargs: Any
    ) -> HttpResponse:
        places = [(self.model, object_id)] + [
            (field.related_model, request.POST.get(field.name))
            for field in self.model._meta.fields
            if field.is_relation and not field.null
        ]
        projects = (ownership.project_of(model, pk) for model, pk in places)
        with terms.applied(next(filter(None, projects), None)):
            return super().changeform_view(request, object_id, *args, **kwargs)


class RecordAdmin(TermsAdmin):
    """For rows that only the product writes: they can be searched and read."""

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


class ParentAdmin(TermsAdmin):
    """For rows whose read-only records are deleted with them."""

    def get_deleted_objects(
        self, objs: Sequence[Any] | QuerySet[Any], request: HttpRequest
    ) -> tuple[list[str], dict[str, int], set[str], list[str]]:
        # Only counts are shown: the rows themselves may be many, or private to one person.
        _, counts, _, protected = super().get_deleted_objects(objs, request)
        return [str(obj) for obj in objs], counts, set(), protected
