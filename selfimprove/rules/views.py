"""The page of a person's own rules."""

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path, reverse
from django.utils import timezone

from learnings.guards import counts
from selfimprove.core import limits
from selfimprove.inputs.forms import validate_as
from selfimprove.projects.access import Permission
from selfimprove.projects.errors import Conflict, Invalid
from selfimprove.projects.pages import FORM, GET, POST, Request, page, posted
from selfimprove.rules import decisions, listing
from selfimprove.rules.models import Rule
from selfimprove.rules.schemas import Rewording

ROWS = 50
State = Rule.State
_TABS = {
    "": (State.WAITING, State.ACTIVE),
    "shared": (State.SHARED,),
    "past": (State.DROPPED, State.SUPERSEDED),
}
_ACTIONS = {
    "keep": (decisions.keep, "Kept. Your agents get it from their next session."),
    "share": (decisions.share, "Shared with the project. Your quotations stay private."),
    "drop": (decisions.drop, "Dropped. You can bring it back under Dropped and changed."),
}


class RewordForm(forms.Form):
    rewording: Rewording
    revision = forms.IntegerField(widget=forms.HiddenInput)
    text = forms.CharField(
        label="The rule", max_length=limits.MEMORY_LENGTH, widget=forms.Textarea({"rows": 3})
    )

    def clean(self) -> None:
        self.rewording = validate_as(self, Rewording, self.cleaned_data)


@page(Permission.READ, GET)
def index(request: Request) -> HttpResponse:
    tab = request.GET.get("tab", "") if request.GET.get("tab") in _TABS else ""
    rules = listing.counted(listing.own(request.actor).filter(state__in=_TABS[tab]))
    rules = rules.order_by("-state", *rules.query.order_by)  # waiting before active
    rules = rules.select_related("guard", "learning__lesson", "supersedes")
    rows = Paginator(rules.prefetch_related("quotations"), ROWS).get_page(request.GET.get("page"))
    tested = {one.guard.pk: one for one in counts.count(it.guard for it in rows if it.guard)}
    listed = [(rule, tested.get(rule.guard_id or 0)) for rule in rows]
    return render(request, "rules/index.html", {"tab": tab, "page": rows, "rules": listed})


@page(Permission.READ, POST)
def decide(request: Request, pk: int) -> HttpResponse:
    """Carry out the chosen action on one of this person's rules."""
    rule = get_object_or_404(listing.own(request.actor), pk=pk)
    revision = request.POST.get("revision", "")
    if request.POST.get("action") not in _ACTIONS or not revision.isdecimal() or len(revision) > 9:
        raise Invalid("Choose what to do with the rule.")
    act, done = _ACTIONS[request.POST["action"]]
    try:
        act(rule, revision=int(revision), by=request.actor, now=timezone.now())
        messages.success(request, done)
    except Conflict as conflict:
        messages.error(request, str(conflict))
    return redirect(_index_url(request))


@page(Permission.READ, FORM)
def edit(request: Request, pk: int) -> HttpResponse:
    rule = get_object_or_404(listing.own(request.actor), pk=pk)
    form = RewordForm(posted(request), initial={"text": rule.text, "revision": rule.revision})
    status = 422 if form.is_bound else 200
    if form.is_valid():
        text, read = form.rewording.text, form.cleaned_data["revision"]
        try:
            if text != rule.text:
                decisions.reword(rule, text, revision=read, by=request.actor, now=timezone.now())
        except decisions.Stale:  # having now seen the other change, the person may save over it
            form, status = RewordForm({"text": text, "revision": rule.revision}), 409
        else:
            messages.success(request, "Saved.")
            return redirect(_index_url(request))
    context = {"rule": rule, "form": form, "is_stale": status == 409}
    return render(request, "rules/edit.html", context, status=status)


def _index_url(request: Request) -> str:
    return reverse("rules", args=[request.actor.project.slug])


urlpatterns = [
    path("rules/", index, name="rules"),
    path("rules/<int:pk>/decide/", decide, name="rule-decide"),
    path("rules/<int:pk>/edit/", edit, name="rule-edit"),
]
