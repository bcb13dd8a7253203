"""The Export page: downloads, and loading a full export."""

from django import forms
from django.contrib import messages
from django.http import FileResponse, Http404, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize
from django.urls import path
from django.utils import timezone

from selfimprove.core import limits
from selfimprove.formats.exports import Format, TagStyle, full
from selfimprove.projects.access import Permission
from selfimprove.projects.errors import Refusal
from selfimprove.projects.pages import GET, POST, Request, page
from selfimprove.transfer import exporting
from selfimprove.transfer.full import loading


class LoadForm(forms.Form):
    file = forms.FileField(label="Full export", help_text="selfimprove.json, gzipped or not.")

    def clean_file(self) -> object:
        if (file := self.cleaned_data["file"]).size > limits.REQUEST_BYTES:
            raise forms.ValidationError(str(full.too_large(limits.REQUEST_BYTES, "gzipped")))
        return file


@page(Permission.READ, GET)
def show(request: Request) -> HttpResponse:
    return render(request, "transfer/export.html", {"form": LoadForm()})


@page(Permission.READ, GET)  # type: ignore[arg-type]  # a FileResponse is no HttpResponse
def download(request: Request, name: str) -> HttpResponseBase:
    try:
        format_, tags = Format(name), TagStyle(request.GET.get("tags", TagStyle.ARRAY))
    except ValueError:
        raise Http404 from None
    made = exporting.download(format_, by=request.actor, now=timezone.now(), tags=tags)
    return FileResponse(
        made.file, as_attachment=True, filename=made.name, content_type=made.content_type
    )


@page(Permission.DECIDE, POST)
def load(request: Request) -> HttpResponse:
    form, dry_run = LoadForm(request.POST, request.FILES), "check" in request.POST
    if form.is_valid():
        try:
            file = form.cleaned_data["file"]
            loaded = loading.load(file, by=request.actor, now=timezone.now(), dry_run=dry_run)
        except Refusal as refusal:
            form.add_error("file", f"Nothing was loaded. {refusal}")
        else:
            messages.success(request, " ".join([_outcome(loaded, dry_run), *loaded.notes[:20]]))
            return redirect("export" if dry_run else "learnings", request.actor.project.slug)
    return render(request, "transfer/export.html", {"form": form})


def _outcome(loaded: loading.Loaded, dry_run: bool) -> str:
    """Word what loading a file did, or would do."""
    if loaded.is_repeat:
        return "This project has all of that export already. Nothing was changed."
    learnings, events = loaded.rows["learnings"], loaded.rows["events"]
    held = f"{learnings:,} learning{pluralize(learnings)} and {events:,} event{pluralize(events)}"
    return f"The file can be loaded. It holds {held}." if dry_run else f"Loaded {held}."


urlpatterns = [
    path("export/", show, name="export"),
    path("export/load/", load, name="export-load"),
    path("export/download/<str:name>/", download, name="export-download"),
]
