"""The drafts queue."""

from datetime import datetime
from difflib import unified_diff

from django import forms
from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils import timezone
from markdown_it import MarkdownIt

from learnings.views.finding import find_learning
from reviews.drafts import drafting, gate, quoted
from reviews.inbox import queues
from reviews.models import Draft, DraftStep
from selfimprove.core import safety
from selfimprove.formats import patch, skill
from selfimprove.projects.access import Actor, Permission
from selfimprove.projects.errors import Conflict, Invalid
from selfimprove.projects.pages import GET, POST, Request, page

VIEWS = {
    "draft": "Waiting",
    "approved": "Approved",
    "rejected": "Rejected",
    "withdrawn": "Withdrawn",
    "applied": "Applied",
}
EVIDENCE = 3


class DecisionForm(forms.Form):
    revision = forms.IntegerField()
    content = forms.CharField(required=False, strip=False)
    reason = forms.CharField(required=False)
    read = forms.IntegerField(required=False)  # the last step of its history


@page(Permission.READ, GET)
def show(request: Request, pk: int | None = None) -> HttpResponse:
    drafting.follow_lessons(request.actor.project.drafts.all(), timezone.now())
    if pk is not None:
        draft = get_object_or_404(request.actor.project.drafts, pk=pk)
        return _render(request, draft.status, draft)
    view = view if (view := request.GET.get("view", "")) in VIEWS else Draft.Status.DRAFT
    return _render(request, view, _queue(request, view).first())


@page(Permission.DECIDE, POST)
def decide(request: Request, pk: int) -> HttpResponse:
    """Carry out the decision on a draft, and open the next."""
    draft = get_object_or_404(request.actor.project.drafts, pk=pk)
    view = draft.status
    following = queues.following(_queue(request, view), pk)
    try:
        outcome = _carry_out(draft, DecisionForm(request.POST), request.actor, timezone.now())
    except (Conflict, Invalid) as refusal:
        draft.refresh_from_db()
        messages.error(request, _explained(refusal, draft))
        return _render(request, draft.status, draft, refusal.status)
    if view == Draft.Status.DRAFT and draft.status in (
        Draft.Status.APPROVED,
        Draft.Status.REJECTED,
    ):
        queues.done(request, outcome, "draft-undo", pk, draft.revision)
    else:
        messages.success(request, outcome)
    slug = request.actor.project.slug
    if "save" in request.POST:
        return redirect(draft)
    if following:
        return redirect("draft", slug, following)
    return redirect(f"{reverse('drafts', args=[slug])}?view={view}")


@page(Permission.DECIDE, POST)
def undo(request: Request, pk: int, revision: int) -> HttpResponse:
    draft = get_object_or_404(request.actor.project.drafts, pk=pk)
    try:
        gate.reopen(draft, revision=revision, by=request.actor, now=timezone.now())
        messages.success(request, "Undone.")
    except Conflict as refusal:
        messages.error(request, _explained(refusal, draft))
    return redirect(draft)


@page(Permission.DECIDE, POST)
def pick_rule(request: Request, pk: int) -> HttpResponse:
    learning = find_learning(request, pk)
    return redirect(drafting.pick_rule(learning, by=request.actor, now=timezone.now()))


def _carry_out(draft: Draft, form: DecisionForm, by: Actor, now: datetime) -> str:
    """Do to the draft what the pressed button asks, and return the message to show."""
    if not form.is_valid():
        raise Invalid("The form could not be read. Nothing was changed.")
    revision, content, reason, step = (form.cleaned_data[name] for name in form.fields)
    is_patch = draft.kind == Draft.Kind.PATCH
    if "save" in form.data and step and draft.steps.filter(pk__gt=step).exists():
        raise gate.Stale  # saving would void a decision that this person has not seen
    if "save" in form.data and is_patch:
        gate.edit(draft, draft.content, revision=revision, by=by, now=now)
        return "It is back in the queue."
    if "save" in form.data:
        repos: list[str] | None = [] if "everywhere" in form.data else None
        gate.edit(draft, content, revision=revision, by=by, now=now, repos=repos)
        return "Saved. A change has to be approved before it is synced."
    if "reject" in form.data:
        gate.reject(draft, reason, revision=revision, by=by, now=now)
        return "Rejected." if draft.cycle_id else "Rejected. It comes back only with new evidence."
    if "withdraw" in form.data:
        gate.withdraw(draft, reason, revision=revision, by=by, now=now)
        if is_patch:
            return "Withdrawn. Where it has been applied already, revert its commit."
        return "Withdrawn. The next `selfimprove sync` removes it."
    is_edited = "everywhere" in form.data or (content and _differs(content, draft))
    if is_edited and revision == draft.revision:
        raise Invalid("You have edited it. Save it first, then approve what was saved.")
    drafting.approve(draft, revision=revision, by=by, now=now)
    if is_patch:
        return "Approved. `selfimprove sync` in its repo applies it as a commit."
    return "Approved. `selfimprove sync` writes it to a workspace."


def _differs(typed: str, draft: Draft) -> bool:
    """Say whether two texts differ in more than line ends and outer spaces."""
    return typed.strip().splitlines() != quoted.synced_text(draft).strip().splitlines()


def _explained(refusal: Exception, draft: Draft) -> str:
    """Return a refusal's message, with who changed the draft if it was stale."""
    if isinstance(refusal, gate.Stale) and (step := draft.steps.first()):
        return f"{refusal} {step.by or 'The review'} {step.action} revision {step.revision}."
    return str(refusal)


def _queue(request: Request, status: str) -> QuerySet[Draft]:
    """List the project's drafts with this status."""
    return request.actor.project.drafts.filter(status=status)


def _render(request: Request, view: str, draft: Draft | None, status: int = 200) -> HttpResponse:
    views = dict(VIEWS)
    if not _queue(request, Draft.Status.APPLIED).exists():  # few workspaces opt in to that
        del views["applied"]
    context: dict[str, object] = {
        "items": _queue(request, view)[: queues.LISTED],
        "views": views,
        "view": view,
        "draft": draft,
    }
    if draft:
        draft.content = quoted.synced_text(draft)
        events = draft.learning.events.exclude(key=None) if draft.learning else None
        context |= _reading(draft) | {
            "flag": safety.objection(draft.content),
            "events": events.order_by("-occurred_at")[:EVIDENCE] if events is not None else [],
            "steps": draft.steps.select_related("by"),
            "typed": _typed(request, draft),
            "reason": request.POST.get("reason", ""),
        }
    return queues.show(request, "reviews/drafts.html", context, status)


def _typed(request: Request, draft: Draft) -> str:
    """Give the text in the box only if it was edited, or it would stand in for a newer revision."""
    typed, revision = request.POST.get("content", ""), request.POST.get("revision", "")
    for step in draft.steps.all() if typed else []:
        read = Draft(pk=draft.pk, kind=draft.kind, content=step.content, cycle_id=draft.cycle_id)
        if str(step.revision) == revision and not _differs(typed, read):
            return ""
    return typed


def _reading(draft: Draft) -> dict[str, object]:
    """Return what the page shows of a draft: its diff and, but for a patch, a preview."""
    if draft.kind == Draft.Kind.PATCH:
        return {"diff": patch.visible(draft.content)}
    body = skill.loads(draft.content).body if draft.kind == Draft.Kind.SKILL else draft.content
    preview = MarkdownIt("js-default").disable(["image", "link"]).render(body)
    return {"preview": preview, "diff": _diff(draft)}


def _diff(draft: Draft) -> list[str]:
    """Compare the draft with what was last approved, else with the revision before."""
    earlier = draft.steps.filter(revision__lt=draft.revision)
    base = earlier.filter(action=DraftStep.Action.APPROVED).first() or earlier.first()
    if base is None:
        return []
    names = (f"revision {base.revision}", f"revision {draft.revision}")
    return list(
        unified_diff(base.content.splitlines(), draft.content.splitlines(), *names, lineterm="")
    )
