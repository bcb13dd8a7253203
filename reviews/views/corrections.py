"""The consent tab. It shows each person their own corrections, whatever their role."""

import secrets
from functools import partial

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.defaultfilters import pluralize
from django.utils import timezone

from learnings.forms import ConsentForm
from learnings.ingest import consent, consent_undo
from learnings.models import PendingCorrection
from reviews.inbox import queues
from selfimprove.core import limits
from selfimprove.projects.access import Permission
from selfimprove.projects.errors import Refusal
from selfimprove.projects.pages import GET, POST, Request, page


@page(Permission.READ, GET)
def show(request: Request, pk: int | None = None) -> HttpResponse:
    waiting = consent.waiting(request.actor, timezone.now())
    if pk is None:
        return _render(request, waiting.first())
    if correction := waiting.filter(pk=pk).first():
        return _render(request, correction)
    get_object_or_404(request.actor.member.corrections, pk=pk)
    messages.warning(request, "That correction has been kept or erased already.")
    return redirect("corrections", request.actor.project.slug)


@page(Permission.READ, POST)
def decide(request: Request, pk: int) -> HttpResponse:
    """Keep or erase one correction, and open the next."""
    by, now = request.actor, timezone.now()
    correction = get_object_or_404(by.member.corrections, pk=pk)
    following = queues.following(consent.waiting(by, now), pk)
    form, key = ConsentForm(request.POST), secrets.token_urlsafe()
    try:
        if "refuse" in request.POST:
            consent_undo.refuse(correction, key, by=by, now=now)
            _tell(request, "Erased.", [pk], key)
        elif form.is_valid():
            lesson = form.cleaned_data["lesson"]
            kept = consent_undo.keep(correction, lesson, key, by=by, now=now)
            _tell(request, "Kept. It is now one of the project's learnings.", [pk], key)
            if lesson and not (kept.lesson and kept.lesson.text == lesson):
                messages.warning(request, f"Only an owner can change its lesson. Yours: {lesson}")
        else:
            return _render(request, correction, form, 422)
    except Refusal as refusal:
        messages.error(request, str(refusal))
    if following:
        return redirect("correction", by.project.slug, following)
    return redirect("corrections", by.project.slug)


@page(Permission.READ, POST)
def decide_ticked(request: Request) -> HttpResponse:
    """Keep or erase the ticked corrections."""
    by, now, refuses = request.actor, timezone.now(), "refuse" in request.POST
    key = secrets.token_urlsafe()
    decide_one = consent_undo.refuse if refuses else partial(consent_undo.keep, lesson="")
    act = partial(decide_one, key=key, by=by, now=now)
    wanted = queues.ticked(request.POST, "correction")
    if done := queues.each(request, consent.waiting(by, now), wanted, act):
        verb = "Erased" if refuses else "Kept"
        _tell(request, f"{verb} {len(done)} correction{pluralize(len(done))}.", done, key)
    return redirect("corrections", by.project.slug)


@page(Permission.READ, POST)
def undo(request: Request) -> HttpResponse:
    by, wanted = request.actor, queues.ticked(request.GET, "correction")
    act = partial(consent_undo.undo, key=request.GET.get("key", ""), by=by, now=timezone.now())
    if done := queues.each(request, by.member.corrections.all(), wanted, act):
        messages.success(request, "Undone. Only you see it again.")
        return redirect("correction", by.project.slug, done[0])
    return redirect("corrections", by.project.slug)


@page(Permission.READ, POST)
def automatic(request: Request) -> HttpResponse:
    """Set whether this person's corrections are kept without asking."""
    consent.keep_from_now_on("keep" in request.POST, by=request.actor)
    return redirect("corrections", request.actor.project.slug)


def _tell(request: Request, outcome: str, done: list[int], key: str) -> None:
    """Show what was done, with an Undo button."""
    queues.done(request, outcome, "corrections-undo", correction=done, key=key)


def _render(
    request: Request,
    correction: PendingCorrection | None,
    form: ConsentForm | None = None,
    status: int = 200,
) -> HttpResponse:
    context = {
        "items": consent.waiting(request.actor, timezone.now())[: queues.LISTED],
        "correction": correction,
        "form": form or ConsentForm(initial={"lesson": correction and correction.suggested_lesson}),
        "automatic": request.actor.member.keeps_corrections,
        "days": limits.CONSENT_DAYS,
    }
    return queues.show(request, "reviews/corrections.html", context, status)
