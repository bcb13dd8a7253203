"""The settings page for the owners of areas, and for the channels that tell them."""

from django.contrib import messages
from django.db.models import Count, Prefetch
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.utils import timezone

from selfimprove.notifications import channels
from selfimprove.notifications.forms import AreaForm, ChannelForm
from selfimprove.notifications.models import Digest
from selfimprove.projects import areas
from selfimprove.projects.access import Permission
from selfimprove.projects.errors import Conflict
from selfimprove.projects.pages import GET, POST, Request, page

SUGGESTED_AREAS = 100
RECENT = 20


@page(Permission.ADMINISTER, GET)
def show(request: Request) -> HttpResponse:
    return _render(request)


@page(Permission.ADMINISTER, POST)
def assign_area(request: Request) -> HttpResponse:
    form = AreaForm(request.POST, project=request.actor.project)
    if not form.is_valid():
        return _render(request, area_form=form)
    area = areas.assign(form.cleaned_data["area"], form.cleaned_data["owner"], by=request.actor)
    return _done(request, f"{area} now goes to {area.owner.user}.")


@page(Permission.ADMINISTER, POST)
def remove_area(request: Request, pk: int) -> HttpResponse:
    area = get_object_or_404(request.actor.project.areas, pk=pk)
    areas.remove(area, by=request.actor)
    return _done(request, f"{area} no longer has its own owner.")


@page(Permission.ADMINISTER, POST)
def add_channel(request: Request) -> HttpResponse:
    form = ChannelForm(request.POST, project=request.actor.project)
    if not form.is_valid():
        return _render(request, channel_form=form)
    try:
        channel = channels.add(**form.cleaned_data, by=request.actor, now=timezone.now())
    except Conflict as refusal:
        return _done(request, str(refusal), messages.INFO)
    return _done(request, f"{channel} was added. Send a test to check it.")


@page(Permission.ADMINISTER, POST)
def test_channel(request: Request, pk: int) -> HttpResponse:
    channel = get_object_or_404(request.actor.project.channels, pk=pk)
    if error := channels.send_test(channel, by=request.actor, now=timezone.now()):
        return _done(request, f"The test did not reach {channel}. {error}", messages.ERROR)
    return _done(request, f"A test was sent to {channel}.")


@page(Permission.ADMINISTER, POST)
def remove_channel(request: Request, pk: int) -> HttpResponse:
    channel = get_object_or_404(request.actor.project.channels, pk=pk)
    channels.remove(channel, by=request.actor)
    return _done(request, f"{channel} was removed.")


def _done(request: Request, message: str, level: int = messages.SUCCESS) -> HttpResponse:
    """Show a message, and go back to the notification settings."""
    messages.add_message(request, level, message)
    return redirect("settings-notifications", request.actor.project.slug)


def _render(request: Request, **extra: object) -> HttpResponse:
    project = request.actor.project
    seen = project.learnings.exclude(area="").values("area").annotate(times=Count("pk"))
    latest = Prefetch("digests", Digest.objects.all()[:1], to_attr="latest")
    context = {
        "area_form": AreaForm(project=project),
        "channel_form": ChannelForm(project=project),
        "candidates": list(areas.candidates(project)),
        "areas": project.areas.select_related("owner__user"),
        "seen_areas": seen.order_by("-times", "area")[:SUGGESTED_AREAS],
        "channels": project.channels.select_related("member__user")
        .prefetch_related(latest)
        .order_by("pk"),
        "notifications": project.notifications.filter(is_private=False)[:RECENT],
    }
    return render(request, "notifications/settings.html", context | extra)


urlpatterns = [
    path("settings/notifications/", show, name="settings-notifications"),
    path("settings/areas/", assign_area, name="area-assign"),
    path("settings/areas/<int:pk>/remove/", remove_area, name="area-remove"),
    path("settings/channels/", add_channel, name="channel-add"),
    path("settings/channels/<int:pk>/test/", test_channel, name="channel-test"),
    path("settings/channels/<int:pk>/remove/", remove_channel, name="channel-remove"),
]
