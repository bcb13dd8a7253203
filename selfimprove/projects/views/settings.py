"""The settings page. Everyone manages their own tokens; admins manage the rest."""

from urllib.parse import urlencode

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.cache import never_cache

from selfimprove.projects import links, members, passwords, submissions, tokens
from selfimprove.projects.access import Permission
from selfimprove.projects.errors import Conflict, Forbidden
from selfimprove.projects.forms import ProjectForm, RoleForm, TokenForm, ZoneForm
from selfimprove.projects.models import Member, Project, Token
from selfimprove.projects.pages import FORM, GET, POST, Request, page


@page(Permission.READ, GET)
def show(request: Request) -> HttpResponse:
    return _render(request)


@page(Permission.ADMINISTER, POST)
def save(request: Request) -> HttpResponse:
    form = ProjectForm(request.POST, instance=Project.objects.get(pk=request.actor.project.pk))
    if not form.is_valid():
        return _render(request, project_form=form)
    form.save()
    return _done(request, "Settings saved.")


@page(Permission.ADMINISTER, POST)
def save_zone(request: Request) -> HttpResponse:
    form = ZoneForm(request.POST, instance=Project.objects.get(pk=request.actor.project.pk))
    if not form.is_valid():
        messages.error(request, "This server does not know that time zone. Choose one below.")
        return redirect("settings", request.actor.project.slug)
    form.instance.save(update_fields=["time_zone"])
    messages.success(request, f"The review now goes by the time in {form.instance.time_zone}.")
    return redirect(request.actor.project)


@never_cache
@page(Permission.ADMINISTER, POST)
def reset_password(request: Request, pk: int) -> HttpResponse:
    member = get_object_or_404(request.actor.project.members, pk=pk)
    try:
        path = passwords.reset_path(member, by=request.actor)
    except Forbidden as refusal:
        messages.error(request, str(refusal))
        return redirect("settings", request.actor.project.slug)
    what = f"link for {member.user}'s new password"
    return _render(request, secret=links.absolute(path, request), what=what)


@never_cache
@page(Permission.ADMINISTER, POST)
def invite(request: Request) -> HttpResponse:
    form = RoleForm(request.POST)
    if not form.is_valid():
        return _render(request, invite_form=form)
    path = links.invitation_path(form.cleaned_data["role"], by=request.actor, now=timezone.now())
    return _render(request, secret=links.absolute(path, request), what="invitation link")


@page(Permission.ADMINISTER, POST)
def withdraw_invitation(request: Request, pk: int) -> HttpResponse:
    get_object_or_404(request.actor.project.invitations, pk=pk).delete()
    return _done(request, "Invitation withdrawn.")


@page(Permission.ADMINISTER, POST)
def change_member(request: Request, pk: int) -> HttpResponse:
    member = get_object_or_404(request.actor.project.members, pk=pk)
    form = RoleForm(request.POST)
    try:
        if form.is_valid():
            members.change_role(member, form.cleaned_data["role"], by=request.actor)
            messages.success(request, f"{member.user} is now {form.cleaned_data['role']}.")
    except Conflict as refusal:
        messages.error(request, str(refusal))
    return redirect("settings", request.actor.project.slug)


@page(Permission.ADMINISTER, FORM)
def remove_member(request: Request, pk: int) -> HttpResponse:
    """Show what goes with a member, and remove them once that, unchanged, is confirmed."""
    if not (member := request.actor.project.members.filter(pk=pk).first()):
        if Member.objects.filter(pk=pk).exists():
            raise Http404
        return _done(request, "That member has been removed.")
    belongings = members.belongings(member)
    seen = urlencode(belongings)
    if request.POST.get("seen") != seen:
        context = {"member": member, "belongings": belongings, "seen": seen}
        return render(request, "projects/remove_member.html", context)
    try:
        members.remove(member, by=request.actor)
    except Conflict as refusal:
        messages.error(request, str(refusal))
        return redirect("settings", request.actor.project.slug)
    answer = _done(request, f"{member.user} was removed.")
    return redirect("home") if member.user == request.actor.user else answer


@never_cache
@page(Permission.READ, POST)
def create_token(request: Request) -> HttpResponse:
    member = request.actor.member
    form = TokenForm(request.POST, member=member)
    if not form.is_valid():
        return _render(request, token_form=form)
    # Rendered at once, so that the secret never passes through a cookie or the session.
    return _render(request, secret=tokens.issue(member, **form.cleaned_data), what="token")


@page(Permission.READ, POST)
def revoke_token(request: Request, pk: int) -> HttpResponse:
    token = get_object_or_404(Token, member__project=request.actor.project, pk=pk)
    tokens.revoke(token, by=request.actor, now=timezone.now())
    return _done(request, f"Token {token} revoked.")


def _done(request: Request, message: str) -> HttpResponse:
    """Show a message, and go back to the settings."""
    messages.success(request, message)
    return redirect("settings", request.actor.project.slug)


def _render(request: Request, **extra: object) -> HttpResponse:
    actor = request.actor
    live_tokens = Token.objects.filter(member__project=actor.project, revoked_at=None)
    if not actor.may_administer:
        live_tokens = live_tokens.filter(member__user=actor.user)
    context = {
        "project_form": ProjectForm(instance=actor.project),
        "invite_form": RoleForm(auto_id="invite_%s"),
        "token_form": TokenForm(member=actor.member, auto_id="token_%s"),
        "members": actor.project.members.select_related("user").order_by("user__username"),
        "invitations": links.usable(actor.project.invitations.all(), timezone.now()),
        "tokens": live_tokens.select_related("member__user").order_by("-created_at"),
    }
    response = render(request, "projects/settings.html", context | extra)
    return submissions.showing_secret(response) if "secret" in extra else response
