"""The Insights and Statistics pages, and the list of unused lessons."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize
from django.urls import path
from django.utils import timezone

from learnings.lessons import archive
from reviews.inbox import queues
from selfimprove.core import limits
from selfimprove.core.text import scrub
from selfimprove.insights import guards, lessons, recurrence, rules, statistics
from selfimprove.insights.selection import BREAKDOWNS, LISTED, Selection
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
    narrowed = {name: scrub(request.GET.get(name, "")) for name in BREAKDOWNS}
    asked = Selection(project, now, int(days), **narrowed)
    found = recurrence.of(asked)
    bars = _bars(found)
    context = {
        "found": found,
        "guards": guards.of(request.actor, asked),
        "said": rules.of(request.actor, asked),
        "lessons": lessons.of(asked),
        "days": days,
        "periods": PERIODS,
        "narrowed": [value for value in narrowed.values() if value],
        "bars": bars,
        "peak": max(bar["value"] or 0 for bar in bars),
        "breakdowns": list(_breakdowns(found, whole=request.GET.get("all"))),
        "has_any": project.learnings.exists(),
        "unused": archive.unused(project, now).order_by()[: limits.BADGE_COUNT + 1].count(),
    }
    return render(request, "insights/index.html", context)


@page(Permission.READ, GET)
def unused(request: Request) -> HttpResponse:
    """Show the unused lessons, or the archived ones."""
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
    """Archive or keep the ticked lessons."""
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


def _bars(found: recurrence.Recurrence) -> list[dict[str, Any]]:
    """Lay out the repeats in 1,000 calls, or the repeats themselves if no calls were counted."""
    rates = found.over_time
    values = [rate.per_thousand_calls if found.total.calls else rate.repeats for rate in rates]
    slot, peak = _WIDTH / len(rates), max(value or 0 for value in values) or 1
    return [
        {
            "start": rate.name,
            "value": value,
            "x": f"{slot * (number + 0.1):.1f}",
            "width": f"{slot * 0.8:.1f}",
            "height": f"{_HEIGHT * (value or 0) / peak:.1f}",
        }
        for number, (rate, value) in enumerate(zip(rates, values, strict=True))
    ]


def _breakdowns(
    found: recurrence.Recurrence, whole: str | None
) -> Iterator[tuple[str, list[recurrence.Rate], int]]:
    """Yield each breakdown's name, the rows to show, and how many more it has."""
    for name, rates in found.by.items():
        if shown := rates if name == whole else rates[:LISTED]:
            yield name, shown, len(rates) - len(shown)


@page(Permission.READ, GET)
def show_statistics(request: Request) -> HttpResponse:
    figures = statistics.of(request.actor.project, timezone.now())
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
