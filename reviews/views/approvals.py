"""The tab of lessons to approve."""

from functools import partial

from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import redirect
from django.template.defaultfilters import pluralize
from django.utils import timezone

from learnings.models import Lesson
from reviews.inbox import approvals, queues
from selfimprove.core import safety
from selfimprove.projects.access import Permission
from selfimprove.projects.pages import GET, POST, Request, page


@page(Permission.READ, GET)
def show(request: Request) -> HttpResponse:
    waiting = approvals.waiting(request.actor.project).select_related("learning", "author")
    waiting = waiting.exclude(learning__guards__asks=True)  # decided with its guard, in one form
    listed = waiting.prefetch_related("scopes", "subject_set")[: queues.LISTED]
    context = {
        "items": [(lesson, safety.objection(lesson.text)) for lesson in listed],
        "select_all": "all" in request.GET,
    }
    return queues.show(request, "reviews/approvals.html", context, 200)


@page(Permission.DECIDE, POST)
def decide(request: Request) -> HttpResponse:
    """Approve or reject the ticked lessons."""
    rejects = "reject" in request.POST
    act = approvals.reject if rejects else approvals.approve
    wanted = queues.ticked(request.POST, "lesson")
    decide_one = partial(act, by=request.actor, now=timezone.now())
    if done := queues.each(request, _lessons(request), wanted, decide_one):
        outcome = (
            f"{'Rejected' if rejects else 'Approved'} {len(done)} lesson{pluralize(len(done))}."
        )
        queues.done(request, outcome, "approvals-undo", lesson=done)
    return redirect("approvals", request.actor.project.slug)


@page(Permission.DECIDE, POST)
def undo(request: Request) -> HttpResponse:
    undo_one = partial(approvals.undo, by=request.actor, now=timezone.now())
    if queues.each(request, _lessons(request), queues.ticked(request.GET, "lesson"), undo_one):
        messages.success(request, "Undone.")
    return redirect("approvals", request.actor.project.slug)


def _lessons(request: Request) -> QuerySet[Lesson]:
    return Lesson.objects.filter(learning__project=request.actor.project)
