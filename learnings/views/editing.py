"""Adding and editing learnings."""

from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone

from learnings.forms import AddForm, EditForm
from learnings.ingest import reports
from learnings.views.finding import find_learning
from selfimprove.projects.access import Permission
from selfimprove.projects.pages import FORM, Request, page, posted


@page(Permission.DECIDE, FORM)
def add(request: Request) -> HttpResponse:
    form = AddForm(posted(request))
    if not form.is_valid():
        return render(request, "learnings/form.html", {"form": form})
    return redirect(reports.record(form.details, by=request.actor, now=timezone.now()))


@page(Permission.DECIDE, FORM)
def edit(request: Request, pk: int) -> HttpResponse:
    learning = find_learning(request, pk)
    form = EditForm(posted(request), instance=learning)
    if not form.is_valid():
        return render(request, "learnings/form.html", {"form": form, "learning": learning})
    reports.edit(learning, form.details, by=request.actor, now=timezone.now())
    return redirect(learning)
