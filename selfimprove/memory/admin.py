"""Not even a superuser sees another person's private memory."""

from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db.models import Q, QuerySet
from django.http import HttpRequest
from django.utils import timezone

from selfimprove.memory import adding, editing
from selfimprove.memory.forms import EditFactForm, NewFactForm
from selfimprove.memory.models import PRIORITY, Extraction, Memory, MemoryChange, MemoryVersion
from selfimprove.memory.schemas import Wording, require_fit
from selfimprove.projects.admin_rules import ParentAdmin, RecordAdmin, operator
from selfimprove.projects.errors import Invalid
from selfimprove.projects.models import Project


def _check_length(form: NewFactForm | EditFactForm) -> None:
    try:
        require_fit(form.fact.text if form.fact else "")
    except Invalid as refusal:
        form.add_error("text", str(refusal))


class AddForm(NewFactForm):
    project = forms.ModelChoiceField(Project.objects.all())

    def clean(self) -> None:
        super().clean()
        _check_length(self)


class ChangeForm(EditFactForm):
    def clean(self) -> None:
        super().clean()
        _check_length(self)
        if self.cleaned_data.get("revision") != self.instance.revision:
            raise forms.ValidationError(
                f"Somebody has just changed this to: {self.instance.text} Open it again to edit it."
            )


def _readable(request: HttpRequest) -> QuerySet[MemoryVersion]:
    """List the memory versions that are shared, or this person's own."""
    shared = Q(is_private=False, entry__is_private=False)
    return MemoryVersion.objects.filter(shared | Q(entry__author=request.user.pk or 0))


@admin.register(Memory)
class MemoryAdmin(ParentAdmin):
    list_display = ["text", "category", "tag", "project", "is_approved", "is_private", "trigger"]
    list_filter = ["project", "category", "tag", "is_approved", "trigger"]
    search_fields = ["text"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Memory]:
        readable = Q(is_private=False) | Q(author=request.user.pk or 0)
        return Memory.objects.filter(readable, is_deleted=False).order_by(PRIORITY, "-updated_at")

    def get_form(
        self, request: HttpRequest, obj: Any = None, change: bool = False, **kwargs: Any
    ) -> Any:
        return ChangeForm if obj else AddForm

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return ["project", "author", "is_approved", "is_private", "trigger"] if obj else []

    def save_model(self, request: HttpRequest, obj: Memory, form: Any, change: bool) -> None:
        if change:
            by, revision = operator(request, obj.project), form.cleaned_data["revision"]
            editing.edit(obj, Wording.of(form.fact), revision, by=by, now=timezone.now())
            return
        by = operator(request, form.cleaned_data["project"])
        added = adding.add(form.fact, by=by, now=timezone.now())
        self.message_user(request, added.outcome.message, messages.INFO)
        obj.pk = added.entry.pk
        obj.refresh_from_db()

    def delete_model(self, request: HttpRequest, obj: Memory) -> None:
        editing.delete(obj, obj.revision, by=operator(request, obj.project), now=timezone.now())

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Memory]) -> None:
        for entry in queryset:
            self.delete_model(request, entry)


@admin.register(MemoryVersion)
class MemoryVersionAdmin(RecordAdmin):
    list_display = ["entry", "revision", "text", "category", "tag", "is_deleted"]
    list_filter = ["entry__project", "change__kind"]
    search_fields = ["text"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[MemoryVersion]:
        return _readable(request)


@admin.register(MemoryChange)
class MemoryChangeAdmin(RecordAdmin):
    list_display = ["at", "kind", "by", "by_agent", "project"]
    list_filter = ["project", "kind"]
    search_fields = ["by__username", "original"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[MemoryChange]:
        return MemoryChange.objects.filter(pk__in=_readable(request).values("change"))


@admin.register(Extraction)
class ExtractionAdmin(RecordAdmin):
    list_display = ["at", "member"]
    list_filter = ["member__project"]
    search_fields = ["=fact_hash"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Extraction]:
        return Extraction.objects.filter(member__user=request.user.pk or 0)
