"""A learning's page, with its comments."""

from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone

from learnings import comments, lifecycle, search, trends
from learnings.groups import replies
from learnings.guards import access, counts
from learnings.lessons import proof
from learnings.models import Delivery, Feedback, Learning
from learnings.views import markdown, spread
from learnings.views.finding import find_learning
from selfimprove.projects import links
from selfimprove.projects.access import Permission
from selfimprove.projects.errors import Invalid
from selfimprove.projects.pages import GET, POST, Request, page

EVENTS = 5
RECENT = 30  # of deliveries and timeline entries
SIMILAR = 4


@page(Permission.READ, GET)
def detail(request: Request, pk: int) -> HttpResponse:
    return _render(request, find_learning(request, pk))


@page(Permission.READ, GET)
def as_markdown(request: Request, pk: int) -> HttpResponse:
    learning = find_learning(request, pk)
    text = markdown.of(learning, links.absolute(learning.get_absolute_url(), request))
    return HttpResponse(text, content_type="text/plain; charset=utf-8")


@page(Permission.READ, POST)
def comment(request: Request, pk: int) -> HttpResponse:
    learning, typed = find_learning(request, pk), request.POST.get("text", "")
    try:
        comments.add(learning, typed, by=request.actor, now=timezone.now())
    except Invalid as refusal:
        return _render(request, learning, refusal.status, refusal=refusal, typed=typed)
    return redirect(f"{learning.get_absolute_url()}#comments")


@page(Permission.READ, POST)
def delete_comment(request: Request, pk: int, comment: int) -> HttpResponse:
    learning = find_learning(request, pk)
    comments.delete(get_object_or_404(comments.of(learning), pk=comment), by=request.actor)
    return redirect(f"{learning.get_absolute_url()}#comments")


def _render(
    request: Request, learning: Learning, status: int = 200, **more: object
) -> HttpResponse:
    """Render a learning's page."""
    found = spread.of(learning)
    captured = learning.events.exclude(key=None).select_related("user")
    events = Paginator(captured.order_by("-occurred_at", "-pk"), EVENTS)
    events.count = found.captured
    deliveries = Delivery.objects.filter(lesson__learning=learning).select_related("lesson", "user")
    scope = learning.lesson and learning.lesson.repos
    context = {
        "learning": learning,
        "is_open": learning.status in lifecycle.OPEN,
        "can_undo": lifecycle.last_decision(learning) is not None,
        "counts": trends.daily([learning], learning.project, timezone.now())[learning.pk],
        **vars(found),
        "unreached": [repo for repo in found.repos if scope and repo not in scope],
        "events": events.get_page(request.GET.get("page")),
        "guards": counts.count(access.with_lessons(learning.guards.all())),
        "record": proof.of(learning),
        "deliveries": deliveries.order_by("-at")[:RECENT],
        "feedback": Feedback.objects.filter(lesson__learning=learning).order_by("-at")[:RECENT],
        "older_lessons": learning.lessons.exclude(pk=learning.lesson_id or 0),
        "timeline": learning.timeline.filter(is_comment=False).select_related("by")[:RECENT],
        "comments": comments.of(learning),
        "linked": replies.linked(learning),
        "similar": search.similar(learning, SIMILAR, words=2),
    }
    return render(request, "learnings/detail.html", context | more, status=status)
