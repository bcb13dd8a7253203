from django.contrib import admin

from reviews.models import (
    Attempt,
    Cycle,
    Draft,
    DraftStep,
    EvolverPause,
    Pattern,
    RepoQuestion,
    Review,
    Suggestion,
)
from selfimprove.projects.admin_rules import RecordAdmin


@admin.register(Review)
class ReviewAdmin(RecordAdmin):
    list_display = ["queued_at", "project", "state", "reviewed", "fixed", "escalated", "promoted"]
    list_filter = ["project", "state", "nightly"]
    search_fields = ["error", "requested_by__username"]


@admin.register(Attempt)
class AttemptAdmin(RecordAdmin):
    list_display = ["learning", "claimed_at", "fixed", "source", "confidence", "flag"]
    list_filter = ["learning__project", "fixed", "source"]
    search_fields = ["learning__title", "lesson"]


@admin.register(Cycle)
class CycleAdmin(RecordAdmin):
    list_display = ["__str__", "project", "user", "repo", "intent", "outcome", "started_at"]
    list_filter = ["project", "intent", "outcome", "verified", "applied"]
    list_select_related = ["project", "user"]
    search_fields = ["repo", "summary", "branch", "user__username"]


@admin.register(EvolverPause)
class EvolverPauseAdmin(RecordAdmin):
    list_display = ["project", "by", "at"]
    list_filter = ["project"]
    search_fields = ["project__name", "by__username"]


@admin.register(Pattern)
class PatternAdmin(RecordAdmin):
    list_display = ["name", "kind", "project", "count", "last_seen", "closed_at"]
    list_filter = ["project", "kind", ("closed_at", admin.EmptyFieldListFilter)]
    search_fields = ["name"]


@admin.register(Draft)
class DraftAdmin(RecordAdmin):
    """Read-only, so that there is one gate."""

    list_display = ["name", "kind", "project", "status", "revision", "proposed_at"]
    list_filter = ["project", "kind", "status"]
    search_fields = ["name", "content"]


@admin.register(DraftStep)
class DraftStepAdmin(RecordAdmin):
    list_display = ["at", "draft", "revision", "action", "by", "reason"]
    list_filter = ["draft__project", "action"]
    list_select_related = ["draft", "by"]
    search_fields = ["draft__name", "reason"]


@admin.register(RepoQuestion)
class RepoQuestionAdmin(RecordAdmin):
    list_display = ["learning", "repo", "answered_at"]
    list_filter = ["learning__project"]
    search_fields = ["learning__title", "repo"]


@admin.register(Suggestion)
class SuggestionAdmin(RecordAdmin):
    list_display = ["created_at", "learning", "author", "lesson"]
    list_filter = ["learning__project"]
    list_select_related = ["learning", "author"]
    search_fields = ["title", "lesson"]
