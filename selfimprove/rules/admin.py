"""Not even a superuser sees another person's rules."""

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from selfimprove.projects.admin_rules import RecordAdmin
from selfimprove.rules.models import Quotation, Rule


@admin.register(Rule)
class RuleAdmin(RecordAdmin):
    list_display = ["text", "project", "state", "created_at"]
    list_filter = ["project", "state"]
    search_fields = ["text"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Rule]:
        return Rule.objects.filter(author=request.user.pk or 0)


@admin.register(Quotation)
class QuotationAdmin(RecordAdmin):
    list_display = ["said_at", "words", "rule"]
    search_fields = ["words"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Quotation]:
        return Quotation.objects.filter(rule__author=request.user.pk or 0)
