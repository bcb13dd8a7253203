"""The Reviews pages: the log, the journal and patterns."""

from typing import Any

from django.core.paginator import Page, Paginator
from django.db.models import F, QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render

from learnings.models import Activity
from reviews.models import DraftStep, Review
from reviews.nightly import runner
from reviews.nightly.patterns import worst_of
from selfimprove.core.vocabulary import Status
from selfimprove.projects.access import Permission
from selfimprove.projects.pages import GET, Request, page

ROWS = 30
LISTED = 100
EVIDENCE = 5


@page(Permission.READ, GET)
def show(request: Request, pk: int | None = None) -> HttpResponse:
    reviews = runner.counted(request.actor.project.reviews.select_related("requested_by"))
    chosen = get_object_or_404(reviews, pk=pk) if pk else reviews.exclude(finished_at=None).first()
    context = {
        "page": _page(request, reviews),
        "chosen": chosen,
        "is_last": pk is None,
        **(_outcomes(chosen) if chosen else {}),
        "pending": reviews.filter(state__in=Review.PENDING).exists(),
    }
    return render(request, "reviews/log.html", context)


@page(Permission.READ, GET)
def journal(request: Request) -> HttpResponse:
    """Show the promoted learnings, the latest first."""
    promoted = request.actor.project.learnings.filter(status=Status.PROMOTED)
    entries = promoted.select_related("lesson__author", "attempt").order_by("-status_since", "-pk")
    return render(request, "reviews/journal.html", {"page": _page(request, entries)})


@page(Permission.READ, GET)
def patterns(request: Request) -> HttpResponse:
    project = request.actor.project
    found = project.patterns.order_by(F("closed_at").desc(nulls_first=True), "-count", "pk")
    shown = _page(request, found)
    context = {"page": shown, "rows": worst_of(shown, EVIDENCE + 1), "listed": EVIDENCE}
    return render(request, "reviews/patterns.html", context)


def _outcomes(review: Any) -> dict[str, object]:
    """List what a counted review did, from histories that nothing later rewrites.

    All that a review writes is dated at its start.
    """
    then = {"at": review.started_at, "by": None}
    moves = Activity.objects.filter(
        learning__project=review.project, to_status__in=[Status.FIXED, Status.ESCALATED], **then
    )
    steps = DraftStep.objects.filter(
        draft__project=review.project, action__in=["proposed", "edited"], **then
    )
    rows = {
        "moves": list(moves.select_related("learning__attempt").order_by("pk")[:LISTED]),
        "patterns": list(review.patterns.all()[:LISTED]),
        "steps": list(steps.select_related("draft").order_by("pk")[:LISTED]),
    }
    counted = review.fixed + review.escalated + review.new_patterns + review.new_drafts
    return {**rows, "unlisted": max(0, counted - sum(map(len, rows.values())))}


def _page(request: Request, rows: QuerySet[Any]) -> Page[Any]:
    return Paginator(rows, ROWS).get_page(request.GET.get("page"))
