"""Learnings and lessons are edited through the functions that the pages use. The rest is read."""

from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils import timezone

from learnings.forms import AddForm, EditForm, LessonForm
from learnings.guards import admin as _guards  # noqa: F401 (importing it registers them)
from learnings.ingest import reports
from learnings.lessons import versions
from learnings.models import (
    Activity,
    CallCount,
    Delivery,
    Event,
    Feedback,
    GroupKey,
    Learning,
    LearningTotal,
    Lesson,
    LessonTotal,
    Merge,
    Passage,
    PendingCorrection,
    ProjectTotal,
    ScopeRepo,
    SearchEntry,
    Subject,
    Tag,
    ThinnedEvent,
    VariantTotal,
)
from selfimprove.projects.admin_rules import ParentAdmin, RecordAdmin, operator
from selfimprove.projects.models import Project


class AddToProjectForm(AddForm):
    project = forms.ModelChoiceField(Project.objects.all())


class LearningAdmin(ParentAdmin):
    """`selfimprove.erasure` adds deletion to it, and registers it."""

    list_display = ["title", "project", "type", "status", "severity", "count", "last_seen"]
    list_filter = ["project", "status", "type", "severity", "error_type", "promoted_to"]
    search_fields = ["title", "slug", "context", "lesson__text", "tags__name"]

    def get_form(
        self, request: HttpRequest, obj: Any = None, change: bool = False, **kwargs: Any
    ) -> Any:
        return EditForm if obj else AddToProjectForm

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return ["project", "slug", "status", "lesson", "count", "last_seen"] if obj else []

    def save_model(self, request: HttpRequest, obj: Learning, form: Any, change: bool) -> None:
        if change:
            reports.edit(obj, form.details, by=operator(request, obj.project), now=timezone.now())
        else:
            by = operator(request, form.cleaned_data["project"])
            obj.pk = reports.record(form.details, by=by, now=timezone.now()).pk
            obj.refresh_from_db()  # admin's own log quotes it, and must see it redacted


class NewVersionForm(LessonForm, forms.ModelForm[Lesson]):
    pass


@admin.register(Lesson)
class LessonAdmin(RecordAdmin):
    """A version never changes. Adding one supersedes the learning's lesson."""

    form = NewVersionForm
    autocomplete_fields = ["learning"]
    list_display = ["learning", "version", "text", "trust", "source", "created_at"]
    list_filter = ["learning__project", "trust", "source"]
    search_fields = ["text", "learning__title"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return admin.ModelAdmin.has_add_permission(self, request)

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return ["subjects", "repos"] if obj else []

    def get_fields(self, request: HttpRequest, obj: Any = None) -> Any:
        shown = [*self.list_display, "subjects", "repos", "author", "supersedes"]
        return shown if obj else ["learning", "lesson"]

    def save_model(self, request: HttpRequest, obj: Lesson, form: Any, change: bool) -> None:
        by, text = operator(request, obj.learning.project), form.cleaned_data["lesson"]
        obj.pk = versions.write(obj.learning, text, by=by, now=timezone.now()).pk
        obj.refresh_from_db()


@admin.register(Event)
class EventAdmin(RecordAdmin):
    list_display = ["occurred_at", "headline", "tool", "runtime", "repo", "project"]
    list_filter = ["project", "type", "runtime"]
    search_fields = ["=uid", "=session", "headline", "command"]


@admin.register(ThinnedEvent)
class ThinnedEventAdmin(RecordAdmin):
    list_display = ["occurred_at", "example", "counts_session"]
    list_filter = ["example__project"]
    search_fields = ["example__headline", "=example__uid"]


@admin.register(CallCount)
class CallCountAdmin(RecordAdmin):
    list_display = ["occurred_at", "calls", "runtime", "repo", "project"]
    list_filter = ["project", "runtime"]
    search_fields = ["=session", "repo"]


@admin.register(LearningTotal, ProjectTotal)
class EventTotalAdmin(RecordAdmin):
    list_display = ["day", "repo", "runtime", "events"]
    list_filter = ["runtime", "error_type"]
    search_fields = ["repo"]


@admin.register(VariantTotal, LessonTotal)
class TotalAdmin(RecordAdmin):
    list_display = ["__str__", "learning"]
    list_filter = ["learning__project"]
    search_fields = ["learning__title"]


@admin.register(GroupKey)
class GroupKeyAdmin(RecordAdmin):
    list_display = ["signature", "variant", "version", "learning"]
    list_filter = ["project", "version"]
    search_fields = ["signature", "variant", "=key_hash"]


@admin.register(PendingCorrection)
class PendingCorrectionAdmin(RecordAdmin):
    list_display = ["received_at", "member"]
    list_filter = ["member__project"]
    search_fields = ["uid"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[PendingCorrection]:
        """List only this person's own corrections, even for a superuser."""
        return PendingCorrection.objects.filter(member__user=request.user.pk or 0)


@admin.register(Tag)
class TagAdmin(RecordAdmin):
    list_display = ["name", "learning"]
    list_filter = ["learning__project"]
    search_fields = ["name"]


@admin.register(Activity)
class ActivityAdmin(RecordAdmin):
    list_display = ["at", "learning", "by", "from_status", "to_status", "note"]
    list_filter = ["learning__project", "to_status", "by_agent"]
    list_select_related = ["learning", "by"]
    search_fields = ["note", "learning__title"]


@admin.register(ScopeRepo)
class ScopeRepoAdmin(RecordAdmin):
    list_display = ["repo", "lesson"]
    list_filter = ["lesson__learning__project"]
    search_fields = ["repo"]


@admin.register(Subject)
class SubjectAdmin(RecordAdmin):
    list_display = ["name", "lesson"]
    list_filter = ["lesson__learning__project"]
    search_fields = ["name"]


@admin.register(Delivery)
class DeliveryAdmin(RecordAdmin):
    list_display = ["at", "lesson", "user", "session", "moment", "repeated_by"]
    list_filter = ["lesson__learning__project", "moment"]
    list_select_related = ["lesson", "user", "repeated_by"]
    search_fields = ["=session", "lesson__text"]


@admin.register(Feedback)
class FeedbackAdmin(RecordAdmin):
    list_display = ["at", "lesson", "user", "verdict", "note"]
    list_filter = ["lesson__learning__project", "verdict"]
    search_fields = ["note", "lesson__text"]


@admin.register(SearchEntry)
class SearchEntryAdmin(RecordAdmin):
    list_display = ["learning", "about"]
    list_filter = ["learning__project"]
    search_fields = ["about", "evidence"]


@admin.register(Passage)
class PassageAdmin(RecordAdmin):
    list_display = ["learning", "field", "text", "author", "by_agent"]
    list_filter = ["learning__project", "field"]
    list_select_related = ["learning", "author"]
    search_fields = ["text"]


@admin.register(Merge)
class MergeAdmin(RecordAdmin):
    list_display = ["title", "source_id", "into"]
    list_filter = ["into__project"]
    search_fields = ["title", "slug"]
