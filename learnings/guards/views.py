"""The Guards page, a guard's own page, and a new guard's form."""

from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Case, When
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.utils import timezone

from learnings.guards import access, counts, decisions, trial, writing
from learnings.guards.forms import GuardForm, TrialForm
from learnings.models import Guard, Learning
from learnings.views.finding import find_learning
from selfimprove.core.guards import fields as guard_fields
from selfimprove.core.guards import wording
from selfimprove.projects.access import Permission
from selfimprove.projects.errors import Conflict, Invalid
from selfimprove.projects.pages import FORM, POST, Request, page, posted

ROWS = 50
RECORDS = 20
_IN_ORDER = Case(When(asks=True, then=0), When(state=Guard.State.ON, then=1), default=2)


@page(Permission.READ, FORM)
def index(request: Request) -> HttpResponse:
    """Show the Guards page, and try a call against the guards if one is posted.

    A tried call is posted, as it may hold a secret and an address is logged.
    """
    guards = access.with_lessons(access.visible(request.actor)).order_by(_IN_ORDER, "-pk")
    listed = Paginator(guards, ROWS).get_page(request.GET.get("page"))
    box = TrialForm(posted(request))
    context: dict[str, Any] = {"page": listed, "rows": counts.count(listed), "box": box}
    if call := box.tried():
        context["matched"] = [one for one in guards if trial.matches(one.matcher, call)]
    return render(request, "guards/index.html", context)


@page(Permission.READ, FORM)
def detail(request: Request, pk: int) -> HttpResponse:
    """Show a guard's page, and save or try its form."""
    guard = _guard(request, pk)
    form = GuardForm.of(guard, posted(request))
    context: dict[str, Any] = {
        "guard": guard,
        "row": counts.count([guard])[0],
        "records": guard.records.select_related("user").order_by("-occurred_at")[:RECORDS],
        "will_follow": decisions.takes_lessons_words(guard),
        "may_decide": decisions.may_decide(guard, request.actor),
    }
    status = 200
    if _is_to_be_saved(request, form):
        try:
            revision = form.cleaned_data["revision"] or 0
            writing.edit(guard, form.sent, revision=revision, by=request.actor, now=timezone.now())
        except Conflict as refusal:
            messages.error(request, str(refusal))
            context["guard"], status = _guard(request, pk), refusal.status
            form.data = request.POST.copy()  # what was typed stays, beside the guard as it now is
            form.data["revision"] = str(context["guard"].revision)
        else:
            messages.success(request, "Saved. Machines have it by their next prompt.")
            return redirect(guard)
    return render(request, "guards/detail.html", context | _tried(request, form), status=status)


@page(Permission.DECIDE, FORM)
def add(request: Request, pk: int | None = None) -> HttpResponse:
    """Show the form for a new guard, and save or try it."""
    learning: Learning | None = None
    if pk is not None:
        learning = find_learning(request, pk)
    lesson = learning.lesson if learning else None
    initial = {"lesson": lesson.text if lesson else ""}
    form = GuardForm(posted(request), initial=initial, has_scope=lesson is not None)
    if _is_to_be_saved(request, form):
        try:
            guard = writing.add(form.sent, learning, by=request.actor, now=timezone.now())
        except (Conflict, Invalid) as refusal:
            form.add_error(None, str(refusal))
        else:
            messages.success(request, "The guard is on. Machines have it by their next prompt.")
            return redirect(guard)
    return render(request, "guards/add.html", {"learning": learning} | _tried(request, form))


@page(Permission.READ, POST)
def decide(request: Request, pk: int) -> HttpResponse:
    """Approve, switch off or delete a guard, by the button that was pressed."""
    guard, by, now = _guard(request, pk), request.actor, timezone.now()
    read = request.POST.get("revision", "")
    try:
        if "off" in request.POST:
            decisions.switch_off(guard, by=by, now=now)
            messages.success(request, "The guard is off.")
        elif "delete" in request.POST:
            decisions.delete(guard, by=by, now=now)
            messages.success(request, "Deleted the guard.")
            return redirect("guards", by.project.slug)
        else:
            revision = int(read) if read.isdecimal() and len(read) < 10 else 0
            decisions.approve(guard, revision=revision, by=by, now=now)
            messages.success(request, "The guard is on. Machines have it by their next prompt.")
    except Conflict as refusal:
        messages.error(request, str(refusal))
    return redirect(guard)


def _guard(request: Request, pk: int) -> Guard:
    """Find a guard that this person may see, or answer 404."""
    return get_object_or_404(access.with_lessons(access.visible(request.actor)), pk=pk)


def _is_to_be_saved(request: Request, form: GuardForm) -> bool:
    return "save" in request.POST and form.is_valid()


def _tried(request: Request, form: GuardForm) -> dict[str, Any]:
    """Read the form back in words, and try the box's call against it as it stands."""
    box = TrialForm(posted(request))
    context: dict[str, Any] = {"form": form, "box": box}
    if form.is_bound and "save" not in request.POST:
        form.fields["lesson"].required = False
    if form.is_valid():
        typed = guard_fields.Guard.from_dict(form.conditions | {"action": form.sent.action})
        context["words"] = wording.describe(typed)
        if call := box.tried():
            context["verdict"] = "stops" if trial.matches(typed, call) else "passes"
    return context


urlpatterns = [
    path("guards/", index, name="guards"),
    path("guards/new/", add, name="guard-add"),
    path("guards/<int:pk>/", detail, name="guard"),
    path("guards/<int:pk>/decide/", decide, name="guard-decide"),
    path("learnings/<int:pk>/guard/", add, name="learning-guard"),
]
