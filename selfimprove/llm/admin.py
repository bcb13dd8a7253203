from django.contrib import admin

from selfimprove.llm.models import Compression
from selfimprove.projects.admin_rules import RecordAdmin


@admin.register(Compression)
class CompressionAdmin(RecordAdmin):
    list_display = ["at", "project", "tokens"]
    list_filter = ["project", "at"]
    search_fields = ["project__name"]
