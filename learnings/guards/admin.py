from typing import Any

from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils import timezone

from learnings.guards import access, decisions
from learnings.models import Guard, GuardRecord, GuardTest
from selfimprove.projects.admin_rules import RecordAdmin, operator


@admin.register(Guard)
class GuardAdmin(RecordAdmin):
    """Guards are written and approved on their own page. Those of private rules are not shown."""

    list_display = ["words", "project", "action", "effective_state", "trust", "source", "author"]
    list_filter = ["project", "state", "action", "trust", "source"]
    search_fields = ["text", "fields", "repo", "learning__title"]
    exclude = ["before_decision"]
    readonly_fields = ["words", "reason", "repos"]
    actions = ["switch_off"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Guard]:
        shared = super().get_queryset(request).exclude(learning=None)
        return access.with_lessons(shared).select_related("project")

    def has_switch_permission(self, request: HttpRequest) -> bool:
        return bool(request.user.has_perm("learnings.change_guard"))

    @admin.action(description="Switch off", permissions=["switch"])
    def switch_off(self, request: HttpRequest, guards: QuerySet[Guard]) -> None:
        for guard in guards:
            decisions.switch_off(guard, by=operator(request, guard.project), now=timezone.now())
        self.message_user(request, "They are off.", messages.SUCCESS)


class _OfSharedGuards(RecordAdmin):
    list_select_related = ["guard", "user"]
    search_fields = ["guard__text", "user__username"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        return super().get_queryset(request).exclude(guard__learning=None)


@admin.register(GuardRecord)
class GuardRecordAdmin(_OfSharedGuards):
    list_display = ["occurred_at", "guard", "kind", "outcome", "user", "session"]
    list_filter = ["guard__project", "kind", "outcome"]


@admin.register(GuardTest)
class GuardTestAdmin(_OfSharedGuards):
    list_display = ["at", "guard", "user", "calls", "failures", "good"]
    list_filter = ["guard__project"]
