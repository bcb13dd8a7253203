"""Uploading notes, with a preview, and the page of each import."""

from typing import Any

from django.contrib import messages
from django.core import signing
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.defaultfilters import pluralize
from django.urls import path
from django.utils import timezone

from selfimprove.core import limits, safety
from selfimprove.projects.access import Permission
from selfimprove.projects.errors import Invalid
from selfimprove.projects.pages import GET, POST, Request, page
from selfimprove.transfer.importing import batches, files, preview
from selfimprove.transfer.models import Batch

PAGE_SIZE = 50
_SALT = "import-preview"


@page(Permission.READ, GET)
def index(request: Request) -> HttpResponse:
    return _index(request)


@page(Permission.DECIDE, POST)
def show_preview(request: Request) -> HttpResponse:
    """Show what an upload holds. Nothing is stored: the redacted entries travel in the form."""
    try:
        readings = files.read_uploads(request.FILES.getlist("files"))
    except Invalid as refusal:
        return _index(request, refusal)
    shown = preview.of(readings, by=request.actor, now=timezone.now())
    context = {"preview": shown, "entries": signing.dumps(shown.entries, salt=_SALT, compress=True)}
    return render(request, "transfer/import_preview.html", context)


@page(Permission.DECIDE, POST)
def confirm(request: Request) -> HttpResponse:
    """Import the entries that the preview showed."""
    try:
        entries = signing.loads(request.POST.get("entries", ""), salt=_SALT)
    except signing.BadSignature:
        return _index(request, Invalid("That preview cannot be used. Choose the files again."))
    outcome = files.store(entries, by=request.actor, now=timezone.now())
    if outcome.batch is None:
        messages.success(request, "All of these have been imported already.")
        return redirect("imports", request.actor.project.slug)
    messages.success(
        request, f"Imported {outcome.new:,} new entr{pluralize(outcome.new, 'y,ies')}."
    )
    return redirect("import", request.actor.project.slug, outcome.batch)


@page(Permission.READ, GET)
def detail(request: Request, pk: int) -> HttpResponse:
    batch = _own(request, pk)
    origins = batches.visible(batch, request.actor)
    listed = Paginator(origins, PAGE_SIZE).get_page(request.GET.get("page"))
    context = {
        "batch": batch,
        "page": listed,
        "rows": [(origin, safety.objection(origin.lesson)) for origin in listed],
        "held": batches.held(batch).count(),
        "is_own": batch.by_id == request.actor.user.pk,
    }
    return render(request, "transfer/import.html", context)


@page(Permission.DECIDE, POST)
def approve(request: Request, pk: int) -> HttpResponse:
    batch, entries = _own(request, pk), request.POST.get("entries", "")
    read = int(entries) if entries.isdecimal() and len(entries) < 10 else -1
    batches.approve(batch, read, by=request.actor, now=timezone.now())
    messages.success(request, "Approved the import.")
    return redirect(batch)


@page(Permission.READ, POST)
def keep_corrections(request: Request, pk: int) -> HttpResponse:
    batch = _own(request, pk)
    batches.keep_corrections(batch, by=request.actor, now=timezone.now())
    messages.success(request, "Kept your corrections. They now wait for an owner's approval.")
    return redirect(batch)


@page(Permission.DECIDE, POST)
def undo(request: Request, pk: int) -> HttpResponse:
    batch = _own(request, pk)
    batches.undo(batch, by=request.actor, now=timezone.now())
    messages.success(request, "Undid the import.")
    return redirect(batch)


def _index(request: Request, refusal: Invalid | None = None) -> HttpResponse:
    imports = Paginator(batches.of(request.actor), PAGE_SIZE)
    context: dict[str, Any] = {
        "page": imports.get_page(request.GET.get("page")),
        "refusal": refusal,
        "megabytes": limits.IMPORT_FILE_BYTES // 10**6,
    }
    return render(request, "transfer/imports.html", context, status=422 if refusal else 200)


def _own(request: Request, pk: int) -> Batch:
    """Find an import of this project, or answer 404."""
    return get_object_or_404(batches.of(request.actor), pk=pk)


urlpatterns = [
    path("imports/", index, name="imports"),
    path("imports/preview/", show_preview, name="import-preview"),
    path("imports/confirm/", confirm, name="import-confirm"),
    path("imports/<int:pk>/", detail, name="import"),
    path("imports/<int:pk>/approve/", approve, name="import-approve"),
    path("imports/<int:pk>/keep/", keep_corrections, name="import-keep"),
    path("imports/<int:pk>/undo/", undo, name="import-undo"),
]
