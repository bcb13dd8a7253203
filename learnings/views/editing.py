"""Adding and editing learnings, and their lessons."""

from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone

from learnings.forms import AddForm, EditForm, ScopedLessonForm
from learnings.ingest import reports
from learnings.lessons import versions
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


@page(Permission.DECIDE, FORM)
def write_lesson(request: Request, pk: int) -> HttpResponse:
    """Show the lesson's form. Saving approves the text in it, and no later text of an agent's."""
    learning = find_learning(request, pk)
    text = learning.lesson.text if learning.lesson else ""
    form = ScopedLessonForm(posted(request), learning=learning, text=text)
    if not form.is_valid():
        return render(request, "learnings/lesson_form.html", {"learning": learning, "form": form})
    text = form.cleaned_data["lesson"]
    versions.write(learning, text, by=request.actor, now=timezone.now(), scope=form.scope)
    return redirect(learning)
