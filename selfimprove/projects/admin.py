from typing import Any

from django import forms
from django.contrib import admin
from django.contrib.auth.admin import UserAdmin as DjangoUserAdmin
from django.contrib.auth.models import Group
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils import timezone

from selfimprove.core.vocabulary import Role
from selfimprove.projects import members, tokens
from selfimprove.projects.admin_rules import ParentAdmin, RecordAdmin, operator
from selfimprove.projects.errors import Conflict
from selfimprove.projects.forms import ProjectForm
from selfimprove.projects.models import (
    Area,
    HookContact,
    Invitation,
    Member,
    Project,
    SignInLink,
    Submission,
    Token,
    User,
)

admin.site.site_header = admin.site.site_title = "selfimprove admin"
admin.site.unregister(Group)  # roles belong to projects


@admin.register(User)
class UserAdmin(DjangoUserAdmin[User]):
    fieldsets = [
        (None, {"fields": ["username", "password", "first_name", "last_name", "email"]}),
        ("Access", {"fields": ["is_active", "is_staff", "is_superuser"]}),
    ]
    list_filter = ["is_active", "is_superuser", "memberships__project"]


class ProjectAdmin(ParentAdmin):
    """`selfimprove.erasure` adds deletion and the data settings to it, and registers it."""

    form = ProjectForm
    fields = ["slug", *ProjectForm.Meta.fields]
    list_display = ["name", "slug", "time_zone", "review_time", "created_at"]
    list_filter = ["time_zone", "push_unreviewed"]
    search_fields = ["name", "slug"]

    def save_model(self, request: HttpRequest, obj: Project, form: Any, change: bool) -> None:
        obj.save()
        if not change:
            members.admit(obj, operator(request, obj).user, Role.ADMIN)


class MemberForm(forms.ModelForm[Member]):
    def clean_role(self) -> str:
        role: str = self.cleaned_data["role"]
        user = self.cleaned_data.get("user") or (self.instance.pk and self.instance.user)
        if user and role != Role.VIEWER and not user.is_active:
            raise forms.ValidationError(f"{user} cannot sign in, so cannot be an {role}.")
        if self.instance.pk and role != Role.ADMIN:
            try:
                members.require_another_admin(self.instance)
            except Conflict as refusal:
                raise forms.ValidationError(str(refusal)) from refusal
        return role


@admin.register(Member)
class MemberAdmin(ParentAdmin):
    form = MemberForm
    fields = ["project", "user", "role"]  # consent to keep corrections is the person's own
    actions = None  # one at a time, so that the last admin is noticed
    list_display = ["user", "project", "role", "joined_at"]
    list_filter = ["project", "role"]
    search_fields = ["user__username", "project__slug"]

    def get_readonly_fields(self, request: HttpRequest, obj: Member | None = None) -> list[str]:
        return ["project", "user"] if obj else []

    def has_delete_permission(self, request: HttpRequest, obj: Member | None = None) -> bool:
        active = Member.objects.filter(role=Role.ADMIN, user__is_active=True)
        admins = active.filter(project=obj.project) if obj else []
        return list(admins) != [obj] and super().has_delete_permission(request, obj)

    def save_model(self, request: HttpRequest, obj: Member, form: Any, change: bool) -> None:
        if change:
            members.change_role(obj, Role(obj.role), by=operator(request, obj.project))
        else:
            members.admit(obj.project, obj.user, Role(obj.role))

    def delete_model(self, request: HttpRequest, obj: Member) -> None:
        members.remove(obj, by=operator(request, obj.project))


@admin.register(Area)
class AreaAdmin(RecordAdmin):
    """Owners are set on the project's settings page."""

    list_display = ["__str__", "project", "owner"]
    list_filter = ["project"]
    list_select_related = ["project", "owner__user", "owner__project"]
    search_fields = ["name", "owner__user__username"]


@admin.register(Token)
class TokenAdmin(RecordAdmin):
    actions = ["revoke"]
    list_display = ["prefix", "name", "member", "role", "last_used_at", "revoked_at"]
    list_filter = ["member__project", "role", ("revoked_at", admin.EmptyFieldListFilter)]
    list_select_related = ["member__user", "member__project"]
    search_fields = ["prefix", "name", "member__user__username"]

    @admin.action(description="Revoke the selected tokens")
    def revoke(self, request: HttpRequest, selected: QuerySet[Token]) -> None:
        for token in selected:
            tokens.revoke(token, by=operator(request, token.member.project), now=timezone.now())


@admin.register(Invitation)
class InvitationAdmin(RecordAdmin):
    list_display = ["project", "role", "invited_by", "expires_at", "used_at"]
    list_filter = ["project", "role"]
    search_fields = ["invited_by__username"]


@admin.register(SignInLink)
class SignInLinkAdmin(RecordAdmin):
    list_display = ["user", "expires_at", "used_at"]
    list_filter = [("used_at", admin.EmptyFieldListFilter)]
    search_fields = ["user__username"]


@admin.register(Submission)
class SubmissionAdmin(RecordAdmin):
    list_display = ["at", "is_done"]
    list_filter = ["is_done"]
    search_fields = ["=key_hash"]


@admin.register(HookContact)
class HookContactAdmin(RecordAdmin):
    list_display = ["runtime", "token", "at"]
    list_filter = ["runtime"]
    search_fields = ["token__prefix", "token__member__user__username"]
