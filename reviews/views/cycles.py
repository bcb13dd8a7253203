"""The evolver's tab on the Reviews page."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.utils import timezone

from reviews.evolver import pausing
from reviews.views.log import ROWS
from selfimprove.projects.access import Permission
from selfimprove.projects.pages import GET, POST, Request, page


@page(Permission.READ, GET)
def show(request: Request, pk: int | None = None) -> HttpResponse:
    project = request.actor.project
    cycles = project.cycles.select_related("user")
    listed = cycles.defer("log", "check_output", "failed_diff")
    context = {
        "page": Paginator(listed, ROWS).get_page(request.GET.get("page")),
        "cycle": cycles.first() if pk is None else get_object_or_404(cycles, pk=pk),
        "pause": pausing.current(project),
    }
    return render(request, "reviews/cycles.html", context)


@page(Permission.DECIDE, POST)
def switch(request: Request) -> HttpResponse:
    """Pause or resume the project's evolvers."""
    paused = "resume" not in request.POST
    pausing.switch(paused, by=request.actor, now=timezone.now())
    messages.success(
        request, "Paused. A running cycle goes on to its end." if paused else "Resumed."
    )
    return redirect("cycles", request.actor.project.slug)


urlpatterns = [
    path("reviews/cycles/", show, name="cycles"),
    path("reviews/cycles/<int:pk>/", show, name="cycle"),
    path("reviews/cycles/switch/", switch, name="cycles-switch"),
]
