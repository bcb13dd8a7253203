"""The list of learnings."""

from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import render
from django.utils import timezone

from learnings import trends
from learnings.models import Learning
from learnings.search.filters import LearningFilter
from selfimprove.core.vocabulary import Status
from selfimprove.projects.access import Permission
from selfimprove.projects.pages import GET, Request, page, wants_fragment

ROWS = 50

# Each as its label, and the values of the `status` and `shelf` filters.
TABS = [
    ("All", None, None),
    ("New", Status.RAW, None),
    ("Reviewed", Status.REVIEWED, None),
    ("Escalated", Status.ESCALATED, None),
    ("Improvements", None, Learning.PromotedTo.IMPROVEMENTS),
    ("Bug fixes", None, Learning.PromotedTo.BUG_FIXES),
    ("Fixed at source", Status.RESOLVED, None),
    ("Dismissed", Status.DISMISSED, None),
]


@page(Permission.READ, GET)
def index(request: Request) -> HttpResponse:
    project = request.actor.project
    learnings = project.learnings.select_related("lesson").prefetch_related("tags")
    filters = LearningFilter(request.GET, learnings)
    rows = Paginator(filters.results(), ROWS).get_page(request.GET.get("page"))
    counts = trends.daily(rows, project, timezone.now())
    chosen = (request.GET.get("status") or None, request.GET.get("shelf") or None)
    context = {
        "form": filters.form,
        "page": rows,
        "rows": [(learning, counts[learning.pk]) for learning in rows],
        "tabs": [(*tab, tab[1:] == chosen) for tab in TABS],
        "has_any": bool(counts) or project.learnings.exists(),
    }
    fragment = "#results" if wants_fragment(request) else ""
    return render(request, f"learnings/index.html{fragment}", context)
