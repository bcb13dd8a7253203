"""The Insights and Statistics pages, and the list of unused lessons."""

from contextlib import suppress

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize
from django.urls import path
from django.utils import timezone

from learnings import cache
from learnings.lessons import archive
from reviews.inbox import queues
from selfimprove.core import limits
from selfimprove.core.text import scrub
from selfimprove.insights import guards, recurrence, statistics
from selfimprove.projects.access import Permission
from selfimprove.projects.errors import Conflict
from selfimprove.projects.pages import GET, POST, Request, page

PERIODS = {"30": "30 days", "90": "90 days", "365": "A year", "0": "All time"}
ROWS = 50
_WIDTH, _HEIGHT = 600, 120


@page(Permission.READ, GET)
def show(request: Request) -> HttpResponse:
    project, now = request.actor.project, timezone.now()
    if (days := request.GET.get("days")) not in PERIODS:  # a first scan finds old transcripts
        days = "90" if recurrence.has_lately(project, 90, now) else "0"
    narrowed = {name: scrub(request.GET.get(name, "")) for name in recurrence.BREAKDOWNS}
    found = recurrence.of(project, int(days), now, **narrowed)
    context = {
        "found": found,
        "guards": guards.of(request.actor, int(days), now),
        "days": days,
        "periods": PERIODS,
        "narrowed": [value for value in narrowed.values() if value],
        "bars": _bars(found.over_time),
        "has_any": project.learnings.exists(),
        "unused": cache.of_project(project, "unused", archive.unused(project, now).count),
    }
    return render(request, "insights/index.html", context)


@page(Permission.READ, GET)
def unused(request: Request) -> HttpResponse:
    project, is_archive = request.actor.project, "archived" in request.GET
    offered = archive.unused(project, timezone.now())
    rows = (archive.archived(project) if is_archive else offered).select_related("lesson")
    listed = Paginator(rows, ROWS)
    context = {
        "page": listed.get_page(request.GET.get("page")),
        "is_archive": is_archive,
        "unused": offered.count() if is_archive else listed.count,
        "unused_days": limits.UNUSED_DAYS,
    }
    return render(request, "insights/unused.html", context)


@page(Permission.DECIDE, POST)
def decide(request: Request) -> HttpResponse:
    project = request.actor.project
    act, verb = (
        (archive.keep, "Kept") if "keep" in request.POST else (archive.archive_lesson, "Archived")
    )
    done = []
    for learning in project.learnings.filter(pk__in=queues.ticked(request.POST, "learning")):
        with suppress(Conflict):
            act(learning, by=request.actor, now=timezone.now())
            done.append(learning)
    if done:
        messages.success(request, f"{verb} {len(done)} lesson{pluralize(len(done))}.")
    else:
        messages.warning(request, "Tick the lessons first.")
    if done and "alone" in request.POST:
        return redirect(done[0])
    return redirect("unused", project.slug)


def _bars(rates: list[recurrence.Rate]) -> list[dict[str, object]]:
    """Each as tall as its mistakes, with the repeats as its lower part."""
    slot, peak = _WIDTH / len(rates), max(1, *(rate.failures for rate in rates))
    return [
        {
            "rate": rate,
            "x": f"{slot * (number + 0.1):.1f}",
            "width": f"{slot * 0.8:.1f}",
            "all": f"{_HEIGHT * rate.failures / peak:.1f}",
            "repeats": f"{_HEIGHT * rate.repeats / peak:.1f}",
        }
        for number, rate in enumerate(rates)
    ]


@page(Permission.READ, GET)
def show_statistics(request: Request) -> HttpResponse:
    figures = statistics.shown(request.actor.project, timezone.now())
    peak = max(count for _, count in figures.daily_events)
    heights = [count and max(2, _HEIGHT * count // peak) for _, count in figures.daily_events]
    bars = [
        (20 * number, _HEIGHT - height, height, *day)
        for number, (height, day) in enumerate(zip(heights, figures.daily_events, strict=True))
    ]
    context = {
        "figures": figures,
        "tables": {"Type": figures.by_type, "Error type": figures.by_error_type},
        "bars": bars,
        "peak": peak,
    }
    return render(request, "insights/statistics.html", context)


urlpatterns = [
    path("insights/", show, name="insights"),
    path("reviews/statistics/", show_statistics, name="statistics"),
    path("insights/unused/", unused, name="unused"),
    path("insights/unused/decide/", decide, name="unused-decide"),
]
