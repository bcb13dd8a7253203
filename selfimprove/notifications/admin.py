from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from selfimprove.notifications.models import Channel, Digest, Notification
from selfimprove.projects.admin_rules import RecordAdmin


@admin.register(Channel)
class ChannelAdmin(RecordAdmin):
    fields = ["name", "project", "member", "created_at"]  # never the address
    list_display = ["name", "project", "member", "created_at"]
    list_filter = ["project"]
    search_fields = ["name"]


@admin.register(Notification)
class NotificationAdmin(RecordAdmin):
    list_display = ["created_at", "text", "project", "is_urgent", "batched_at"]
    list_filter = ["project", "is_urgent"]
    search_fields = ["text"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Notification]:
        """Leave out private notifications, which hold the text of somebody's reminder."""
        return Notification.objects.filter(is_private=False)


@admin.register(Digest)
class DigestAdmin(RecordAdmin):
    list_display = ["created_at", "channel", "tries", "sent_at", "error"]
    list_filter = ["channel__project", ("sent_at", admin.EmptyFieldListFilter)]
    search_fields = ["channel__name", "error"]
    exclude = ["notifications"]  # private ones too
