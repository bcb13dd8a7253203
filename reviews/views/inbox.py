"""The inbox's first tab: all that asks for a decision, and a mistake's one form."""

from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta
from functools import partial
from urllib.parse import urlencode

from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpResponse, QueryDict
from django.shortcuts import redirect
from django.urls import reverse
from django.utils import timezone

from learnings import lifecycle, timeline
from learnings.models import Learning
from learnings.views.finding import find_learning
from reviews.inbox import answers, cost, decisions, escalations, mistakes, queues, sources
from reviews.inbox.forms import AnswerForm
from reviews.inbox.items import Item
from reviews.inbox.mistakes import Kind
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
_OUTCOMES = {
    (Kind.OTHER_REPO, "dismiss"): "The lesson stays where it applied. You will not be asked again.",
    (Kind.GUARD, "dismiss"): "The guard is off.",
    (Kind.GUARD, ""): "Done. Machines have the change by their next prompt.",
}


@page(Permission.READ, GET)
def show(request: Request, pk: int | None = None) -> HttpResponse:
    if pk is not None:
        return _render(request, find_learning(request, pk))
    items = _items(request)
    if items and not any(item.learning for item in items):
        return _render(request, None, items=items)
    first = next((item.learning for item in items if item.learning), None)
    # An empty inbox keeps asking whether it still stands as it is shown.
    if first is None and request.headers.get("X-Why-Empty") == _why_empty(request):
        return HttpResponse(status=204)
    return _render(request, first, items=items)


@page(Permission.DECIDE, POST)
def decide(request: Request, pk: int) -> HttpResponse:
    """Carry out the decision on a learning, and open the next."""
    learning = find_learning(request, pk)
    form = AnswerForm(request.POST, offer=mistakes.offer(learning))
    following = queues.following(cost.in_order(_queue(request)), pk)
    button, now = _pressed(request), timezone.now()
    try:
        if button:
            _quickly(request, button, now, learning)
        elif form.is_valid():
            answers.accept(learning, form.answer, by=request.actor, now=now)
        else:
            answers.require_open(learning)
            raise Invalid("It is not resolved yet. See the note in the form.")
    except (Conflict, Invalid) as refusal:
        with suppress(Learning.DoesNotExist):
            learning.refresh_from_db()
        messages.error(request, _explained(refusal, learning))
        return _render(request, learning, request.POST, refusal.status)
    _tell(request, button, [pk], _OUTCOMES.get((form.offer.kind, button), ""))
    return _open(request, following)


@page(Permission.DECIDE, POST)
def decide_ticked(request: Request) -> HttpResponse:
    """Apply the pressed button to each ticked learning."""
    if button := _pressed(request):
        wanted = queues.ticked(request.POST, "learning")
        act = partial(_quickly, request, button, timezone.now())
        if done := queues.each(request, request.actor.project.learnings.all(), wanted, act):
            _tell(request, button, done)
    return _open(request, None)


@page(Permission.DECIDE, POST)
def undo(request: Request, pk: int) -> HttpResponse:
    """Undo anybody's decision, from its learning's page."""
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
    """Undo what this person has just done, from the message that told of it."""
    wanted = queues.ticked(request.GET, "learning")
    read = queues.line_read(request.GET)
    act = partial(decisions.take_back, by=request.actor, now=timezone.now(), read=read)
    if done := queues.each(request, request.actor.project.learnings.all(), wanted, act):
        messages.success(request, "Undone.")
    return _open(request, done[0] if len(done) == 1 else None)


def _pressed(request: Request) -> str:
    """Return the name of the quick button that was pressed, or ""."""
    return next((button for button in QUICK if button in request.POST), "")


def _quickly(request: Request, button: str, now: datetime, learning: Learning) -> None:
    """Dismiss, resolve, snooze or assign a learning, by the button that was pressed."""
    by, value = request.actor, request.POST.get(button, "")
    match button:
        case "dismiss":
            answers.decline(learning, by=by, now=now)
        case "at_source":
            answers.fix_at_source(learning, by=by, now=now)
        case "snooze":
            until = now + timedelta(days=int(value)) if value in SNOOZES else None
            decisions.snooze(learning, until, by=by, now=now)
        case _:
            decisions.assign(learning, scrub(value), by=by, now=now)


def _tell(request: Request, button: str, done: list[int], outcome: str = "") -> None:
    """Show a message on what was done, with an Undo button for a decision."""
    value = scrub(request.POST.get(button, ""))
    if button == "assign":
        messages.success(request, QUICK[button].format(value or "any owner"))
    elif button == "snooze" and value not in SNOOZES:
        messages.success(request, "It is back in the queue.")
    else:
        outcome = outcome or QUICK.get(button, "Resolved. Agents get this lesson from now on.")
        if len(done) > 1:
            outcome = f"{outcome.partition('.')[0]} {len(done)} items."
        query = {"learning": done, "view": _view(request), "read": timeline.latest_line()}
        queues.done(request, outcome, "escalations-undo", **query)


def _explained(refusal: Exception, learning: Learning) -> str:
    """Return a refusal's message, naming whoever decided first."""
    is_decided = isinstance(refusal, Conflict) and not mistakes.asks(learning)
    if is_decided and (decision := lifecycle.last_decision(learning)):
        who = decision.by or "Somebody"
        return f"{who} {decision.to_status} this first, so your answer was not saved."
    return str(refusal)


def _view(request: Request) -> str:
    """Return the inbox view that the address asks for, or "" for the default."""
    return view if (view := request.GET.get("view", "")) in VIEWS else ""


def _query(request: Request) -> str:
    """Return the query string that keeps the current view."""
    return f"?{urlencode({'view': view})}" if (view := _view(request)) else ""


def _queue(request: Request) -> QuerySet[Learning]:
    """List the learnings of the current view."""
    if view := _view(request):
        return mistakes.queue(request.actor.project, timezone.now(), snoozed=view == "snoozed")
    return mistakes.queue_for(request.actor, timezone.now())


def _items(request: Request) -> list[Item]:
    """List the view's mistakes, which a viewer may read too, and what else asks this person."""
    in_view = replace(sources.MISTAKES, waiting=lambda actor, now: _queue(request))
    others = [] if _view(request) else [one for one in sources.SOURCES if one != sources.MISTAKES]
    return sources.items(request.actor, timezone.now(), queues.LISTED, [in_view, *others])


def _why_empty(request: Request) -> str:
    """Name the reason that the queue is empty."""
    project = request.actor.project
    if project.reviews.filter(state__in=Review.PENDING).exists():
        return "reviewing"
    if not project.learnings.exists():
        return "new"
    return "unreviewed" if project.learnings.filter(status=Status.RAW).exists() else "clear"


def _open(request: Request, pk: int | None) -> HttpResponse:
    """Redirect to a learning in the inbox, or to the inbox itself, in the same view."""
    slug = request.actor.project.slug
    path = reverse("escalation", args=[slug, pk]) if pk else reverse("inbox", args=[slug])
    return redirect(path + _query(request))


def _render(
    request: Request,
    learning: Learning | None,
    sent: QueryDict | None = None,
    status: int = 200,
    items: list[Item] | None = None,
) -> HttpResponse:
    project = request.actor.project
    context: dict[str, object] = {
        "items": _items(request) if items is None else items,
        "views": VIEWS,
        "view": _view(request),
        "query": _query(request),
        "owners": members.deciders(project),
        "snoozes": SNOOZES,
    }
    if learning:
        offer = mistakes.offer(learning)
        context |= {
            "learning": learning,
            "offer": offer,
            "escalation": offer.escalation,
            "is_open": learning.status in lifecycle.OPEN or mistakes.asks(learning),
            "decision": lifecycle.last_decision(learning),
            "events": escalations.evidence(learning, EVIDENCE),
            "form": AnswerForm(sent, offer=offer),
        }
    elif not context["items"]:
        context |= {
            "why_empty": _why_empty(request),
            "unreviewed": project.learnings.filter(status=Status.RAW).count(),
        }
    return queues.show(request, "reviews/inbox.html", context, status)
