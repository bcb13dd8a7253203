"""The escalation queue."""

from contextlib import suppress
from datetime import datetime, timedelta
from functools import partial
from urllib.parse import urlencode

from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils import timezone

from learnings import lifecycle, timeline
from learnings.forms import ScopedLessonForm
from learnings.models import Learning
from learnings.views.finding import find_learning
from reviews.inbox import decisions, escalations, queues
from reviews.models import Review
from selfimprove.core.text import scrub
from selfimprove.core.vocabulary import Status
from selfimprove.projects import members
from selfimprove.projects.access import Permission
from selfimprove.projects.errors import Conflict, Invalid
from selfimprove.projects.pages import GET, POST, Request, page

VIEWS = {"": "For me", "all": "Everyone's", "snoozed": "Snoozed"}
SNOOZES = {"1": "A day", "7": "A week", "30": "A month"}
EVIDENCE = 2
# The buttons that need no lesson, and what each says once it is done.
QUICK = {
    "dismiss": "Dismissed. It will go on counting, silently.",
    "at_source": "Resolved. It will come back if it happens again.",
    "snooze": "Snoozed.",
    "assign": "Assigned to {}.",
}


@page(Permission.READ, GET)
def show(request: Request, pk: int | None = None) -> HttpResponse:
    if pk is not None:
        return _render(request, find_learning(request, pk))
    first = _queue(request).first()
    # An empty inbox keeps asking whether it still stands as it is shown.
    if first is None and request.headers.get("X-Why-Empty") == _why_empty(request):
        return HttpResponse(status=204)
    return _render(request, first)


@page(Permission.DECIDE, POST)
def decide(request: Request, pk: int) -> HttpResponse:
    learning = find_learning(request, pk)
    form = ScopedLessonForm(request.POST, learning=learning)
    following = queues.following(_queue(request), pk)
    button, now = _pressed(request), timezone.now()
    try:
        if button:
            _quickly(request, button, now, learning)
        elif form.is_valid():
            lesson = form.cleaned_data["lesson"]
            decisions.resolve(learning, lesson, by=request.actor, now=now, scope=form.scope)
        else:
            raise Invalid("It is not resolved yet. See the note in the form.")
    except (Conflict, Invalid) as refusal:
        with suppress(Learning.DoesNotExist):
            learning.refresh_from_db()
        messages.error(request, _explained(refusal, learning))
        return _render(request, learning, form, refusal.status)
    _tell(request, button, [pk])
    return _open(request, following)


@page(Permission.DECIDE, POST)
def decide_ticked(request: Request) -> HttpResponse:
    if button := _pressed(request):
        wanted = queues.ticked(request.POST, "learning")
        act = partial(_quickly, request, button, timezone.now())
        if done := queues.each(request, request.actor.project.learnings.all(), wanted, act):
            _tell(request, button, done)
    return _open(request, None)


@page(Permission.DECIDE, POST)
def undo(request: Request, pk: int) -> HttpResponse:
    """Anybody's decision, from its learning's page."""
    learning = find_learning(request, pk)
    try:
        read = queues.line_read(request.POST)
        decisions.undo(learning, by=request.actor, now=timezone.now(), read=read)
        messages.success(request, "Undone.")
    except Conflict as refusal:
        messages.error(request, str(refusal))
    return _open(request, pk)


@page(Permission.DECIDE, POST)
def take_back(request: Request) -> HttpResponse:
    """What this person has just done, from the message that told of it."""
    wanted = queues.ticked(request.GET, "learning")
    read = queues.line_read(request.GET)
    act = partial(decisions.take_back, by=request.actor, now=timezone.now(), read=read)
    if done := queues.each(request, request.actor.project.learnings.all(), wanted, act):
        messages.success(request, "Undone.")
    return _open(request, done[0] if len(done) == 1 else None)


def _pressed(request: Request) -> str:
    return next((button for button in QUICK if button in request.POST), "")


def _quickly(request: Request, button: str, now: datetime, learning: Learning) -> None:
    by, value = request.actor, request.POST.get(button, "")
    match button:
        case "dismiss":
            decisions.dismiss(learning, by=by, now=now)
        case "at_source":
            decisions.resolve(learning, "", by=by, now=now)
        case "snooze":
            until = now + timedelta(days=int(value)) if value in SNOOZES else None
            decisions.snooze(learning, until, by=by, now=now)
        case _:
            decisions.assign(learning, scrub(value), by=by, now=now)


def _tell(request: Request, button: str, done: list[int]) -> None:
    value = scrub(request.POST.get(button, ""))
    if button == "assign":
        messages.success(request, QUICK[button].format(value or "any owner"))
    elif button == "snooze" and value not in SNOOZES:
        messages.success(request, "It is back in the queue.")
    else:
        outcome = QUICK.get(button, "Resolved. Agents get this lesson from now on.")
        if len(done) > 1:
            outcome = f"{outcome.partition('.')[0]} {len(done)} escalations."
        query = {"learning": done, "view": _view(request), "read": timeline.latest_line()}
        queues.done(request, outcome, "escalations-undo", **query)


def _explained(refusal: Exception, learning: Learning) -> str:
    if isinstance(refusal, Conflict) and (decision := lifecycle.last_decision(learning)):
        who = decision.by or "Somebody"
        return f"{who} {decision.to_status} this first, so your answer was not saved."
    return str(refusal)


def _view(request: Request) -> str:
    return view if (view := request.GET.get("view", "")) in VIEWS else ""


def _query(request: Request) -> str:
    return f"?{urlencode({'view': view})}" if (view := _view(request)) else ""


def _queue(request: Request) -> QuerySet[Learning]:
    if view := _view(request):
        return escalations.queue(request.actor.project, timezone.now(), snoozed=view == "snoozed")
    return escalations.queue_for(request.actor, timezone.now())


def _why_empty(request: Request) -> str:
    """Why the queue is empty."""
    project = request.actor.project
    if project.reviews.filter(state__in=Review.PENDING).exists():
        return "reviewing"
    if not project.learnings.exists():
        return "new"
    return "unreviewed" if project.learnings.filter(status=Status.RAW).exists() else "clear"


def _open(request: Request, pk: int | None) -> HttpResponse:
    slug = request.actor.project.slug
    path = reverse("escalation", args=[slug, pk]) if pk else reverse("inbox", args=[slug])
    return redirect(path + _query(request))


def _render(
    request: Request,
    learning: Learning | None,
    form: ScopedLessonForm | None = None,
    status: int = 200,
) -> HttpResponse:
    project = request.actor.project
    context: dict[str, object] = {
        "items": _queue(request).select_related("assignee")[: queues.LISTED],
        "views": VIEWS,
        "view": _view(request),
        "query": _query(request),
        "owners": members.deciders(project),
        "snoozes": SNOOZES,
    }
    if learning:
        escalation = escalations.describe(learning)
        context |= {
            "learning": learning,
            "escalation": escalation,
            "is_open": learning.status in lifecycle.OPEN,
            "decision": lifecycle.last_decision(learning),
            "events": escalations.evidence(learning, EVIDENCE),
            "form": form or ScopedLessonForm(learning=learning, text=escalation.proposal),
        }
    else:
        context |= {
            "why_empty": _why_empty(request),
            "unreviewed": project.learnings.filter(status=Status.RAW).count(),
        }
    return queues.show(request, "reviews/inbox.html", context, status)
