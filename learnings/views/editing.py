"""Adding, editing and splitting learnings."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone

from learnings.forms import AddForm, EditForm
from learnings.groups import regrouping
from learnings.ingest import reports
from selfimprove.projects.access import Permission
from selfimprove.projects.pages import FORM, POST, Request, page, posted


@page(Permission.DECIDE, FORM)
def add(request: Request) -> HttpResponse:
    form = AddForm(posted(request))
    if not form.is_valid():
        return render(request, "learnings/form.html", {"form": form})
    return redirect(reports.record(form.details, by=request.actor, now=timezone.now()))


@page(Permission.DECIDE, FORM)
def edit(request: Request, pk: int) -> HttpResponse:
    learning = get_object_or_404(request.actor.project.learnings, pk=pk)
    form = EditForm(posted(request), instance=learning)
    if not form.is_valid():
        return render(request, "learnings/form.html", {"form": form, "learning": learning})
    reports.edit(learning, form.details, by=request.actor, now=timezone.now())
    return redirect(learning)


@page(Permission.DECIDE, POST)
def split(request: Request, pk: int, event: int) -> HttpResponse:
    example = get_object_or_404(request.actor.project.events, learning=pk, pk=event)
    learning = regrouping.split(
        example, by=request.actor, now=timezone.now(), whole_kind="whole_kind" in request.POST
    )
    messages.success(request, "Split off. Later events like these will come here.")
    return redirect(learning)
