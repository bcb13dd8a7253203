"""Deleting in Django admin leaves as little behind as deleting anywhere else."""

from typing import Any

from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from learnings.admin import LearningAdmin
from learnings.models import Learning
from selfimprove.erasure import learnings, projects
from selfimprove.erasure.forms import TermsForm
from selfimprove.projects.admin import ProjectAdmin
from selfimprove.projects.admin_rules import operator
from selfimprove.projects.forms import ProjectForm
from selfimprove.projects.models import Project


class OneByOne(admin.ModelAdmin[Any]):
    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> None:
        for row in queryset:
            self.delete_model(request, row)


@admin.register(Learning)
class ErasingLearningAdmin(LearningAdmin, OneByOne):
    def delete_model(self, request: HttpRequest, obj: Learning) -> None:
        learnings.delete(obj, by=operator(request, obj.project))


class WholeProjectForm(ProjectForm, TermsForm):
    pass


@admin.register(Project)
class ErasingProjectAdmin(ProjectAdmin, OneByOne):
    form = WholeProjectForm
    fields = ["slug", *ProjectForm.Meta.fields, "retention_days", "redaction_terms"]
    list_display = [*ProjectAdmin.list_display, "retention_days", "thinned_at"]
    actions = ["open_data_settings"]

    def delete_model(self, request: HttpRequest, obj: Project) -> None:
        projects.delete(obj.slug, by=operator(request, obj))

    @admin.action(description="Purge a secret or erase a person's data", permissions=["delete"])
    def open_data_settings(
        self, request: HttpRequest, selected: QuerySet[Project]
    ) -> HttpResponse | None:
        """Send the admin to the Data settings, which say what goes and what cannot be reached."""
        theirs = selected.filter(members__user=request.user.pk or 0, members__role="admin")
        if selected.count() == theirs.count() == 1:
            return redirect("settings-data", theirs.get().slug)
        why = "Select one project of which you are an admin. You can add yourself under Members."
        self.message_user(request, why, messages.WARNING)
        return None
