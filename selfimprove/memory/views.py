"""The Memory page."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path, reverse
from django.utils import timezone

from selfimprove.memory import access, compression, editing, history, listing
from selfimprove.memory.forms import EditFactForm, NewFactForm
from selfimprove.memory.models import Memory, MemoryChange
from selfimprove.memory.schemas import Wording
from selfimprove.projects.access import Permission
from selfimprove.projects.errors import Conflict, Invalid
from selfimprove.projects.pages import FORM, GET, POST, Request, page, posted, wants_fragment

ROWS = 100
_ACTIONS = {
    "approve": (editing.approve, "Approved for every member's agents."),
    "share": (editing.share, "Shared with the project."),
    "confirm": (editing.keep_both, "Kept both."),
    "delete": (editing.delete, "Deleted."),
}


@page(Permission.READ, FORM)
def index(request: Request) -> HttpResponse:
    actor, form = request.actor, NewFactForm(posted(request), auto_id="new-%s")
    if form.is_valid():
        form.fact.private |= not actor.may(Permission.RECORD)
        try:
            added = compression.add(form.fact, by=actor, now=timezone.now())
        except (Invalid, Conflict) as refusal:
            form.add_error("text", str(refusal))
        else:
            _report(request, added.outcome.message, added.change)
            return redirect("memory", actor.project.slug)
    query = request.GET.get("q", "")
    found = (
        listing.awaiting_decision(actor) if "needing" in request.GET else listing.find(actor, query)
    )
    context = {
        "form": form,
        "page": (rows := Paginator(found, ROWS).get_page(request.GET.get("page"))),
        "rows": [{"entry": one, "may_edit": access.may_edit(one, actor)} for one in rows],
        "search": query,
    }
    return render(request, "memory/index.html", context, status=422 if form.errors else 200)


@page(Permission.READ, GET)
def show(request: Request, pk: int) -> HttpResponse:
    """Show an entry with its history. A link to a deleted one still leads to its undo."""
    entry = listing.entries(request.actor).filter(pk=pk).first()
    entry = entry or get_object_or_404(access.known(request.actor), pk=pk)
    context = {"entry": entry, "may_edit": access.may_edit(entry, request.actor)}
    if wants_fragment(request):
        return render(request, "memory/entry.html", context)
    return _history(request, entry, context)


@page(Permission.READ, GET)
def show_history(request: Request) -> HttpResponse:
    return _history(request, None, {})


@page(Permission.READ, FORM)
def edit(request: Request, pk: int) -> HttpResponse:
    entry = get_object_or_404(access.known(request.actor), pk=pk)
    access.require_editor(entry, request.actor)
    form, status = EditFactForm(posted(request), instance=entry, auto_id=f"entry-{pk}-%s"), 422
    if form.is_valid():
        wording, revision = Wording.of(form.fact), form.cleaned_data["revision"]
        try:
            change = compression.edit(
                entry, wording, revision, by=request.actor, now=timezone.now()
            )
        except editing.Stale:
            form, status = _against_the_latest(request, entry), 409
        except (Invalid, Conflict) as refusal:
            form.add_error("text", str(refusal))
        else:
            if wants_fragment(request):
                return redirect(entry)
            if isinstance(change, editing.Unchanged):
                messages.info(request, "It says that already.")
            else:
                _report(request, "Saved.", change)
            return redirect("memory", request.actor.project.slug)
    context = {"entry": entry, "form": form, "is_stale": status == 409}
    template = "memory/edit.html" + ("#form" if wants_fragment(request) else "")
    return render(request, template, context, status=status if form.is_bound else 200)


@page(Permission.READ, POST)
def decide(request: Request, pk: int) -> HttpResponse:
    """Carry out the chosen action on a memory entry."""
    entry = get_object_or_404(access.known(request.actor), pk=pk)
    revision = request.POST.get("revision", "")
    if request.POST.get("action") not in _ACTIONS or not revision.isdecimal() or len(revision) > 9:
        raise Invalid("Choose what to do with the entry.")
    act, done = _ACTIONS[request.POST["action"]]
    try:
        _report(request, done, act(entry, int(revision), by=request.actor, now=timezone.now()))
    except Conflict as conflict:
        messages.error(request, str(conflict))
    return _back(request)


@page(Permission.READ, POST)
def undo(request: Request, pk: int) -> HttpResponse:
    change = get_object_or_404(history.changes(request.actor), pk=pk)
    try:
        history.undo(change, by=request.actor, now=timezone.now())
        messages.success(request, "Undone.")
    except Conflict as conflict:
        messages.error(request, str(conflict))
    return _back(request)


def _against_the_latest(request: Request, entry: Memory) -> EditFactForm:
    """Make a stale form apply to the entry's latest revision.

    Keep what was typed. Having now seen the other change, the person may save over it.
    """
    typed = request.POST.copy()
    typed["revision"] = str(entry.revision)
    return EditFactForm(typed, instance=entry, auto_id=f"entry-{entry.pk}-%s")


def _history(request: Request, entry: Memory | None, context: dict[str, object]) -> HttpResponse:
    changes = listing.changes(request.actor)
    changes = changes.filter(versions__entry=entry) if entry else changes
    rows = Paginator(changes, ROWS).get_page(request.GET.get("page"))
    undoable = [(change, history.may_undo(change, request.actor)) for change in rows]
    return render(request, "memory/history.html", context | {"page": rows, "changes": undoable})


def _report(request: Request, done: str, change: MemoryChange | None) -> None:
    """Show what was done, with an Undo button if there was a change."""
    undoing = change and reverse("memory-undo", args=[request.actor.project.slug, change.pk])
    if change and change.original:
        done += " The model compressed it, so check its wording."
    messages.success(request, done, extra_tags=undoing or "")


def _back(request: Request) -> HttpResponse:
    """Redirect to the tab of the Memory page that the request came from."""
    tab = "?needing" if "needing" in request.GET else ""
    return redirect(reverse("memory", args=[request.actor.project.slug]) + tab)


urlpatterns = [
    path("memory/", index, name="memory"),
    path("memory/history/", show_history, name="memory-history"),
    path("memory/history/<int:pk>/undo/", undo, name="memory-undo"),
    path("memory/<int:pk>/", show, name="memory-entry"),
    path("memory/<int:pk>/edit/", edit, name="memory-edit"),
    path("memory/<int:pk>/decide/", decide, name="memory-decide"),
]
