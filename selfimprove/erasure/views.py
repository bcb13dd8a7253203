"""The Data tab of the settings, and the pages that ask before something is deleted."""

from django.contrib import messages
from django.db import connection
from django.forms import ModelForm
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters

from learnings import retention
from learnings.views.finding import find_learning
from selfimprove.erasure import learnings, people, projects, purge
from selfimprove.erasure.forms import ConfirmationForm, PurgeForm, RetentionForm, TermsForm
from selfimprove.projects.access import Permission
from selfimprove.projects.models import Project
from selfimprove.projects.pages import FORM, GET, POST, Request, page, posted


@never_cache
@page(Permission.READ, GET)
def show(request: Request) -> HttpResponse:
    return _render(request)


@never_cache
@page(Permission.ADMINISTER, POST)
def save_retention(request: Request) -> HttpResponse:
    return _save(
        request, RetentionForm, "retention_form", "Saved. It applies from the next review."
    )


@never_cache
@page(Permission.ADMINISTER, POST)
def save_terms(request: Request) -> HttpResponse:
    return _save(request, TermsForm, "terms_form", "Saved. They apply to what arrives from now on.")


@never_cache
@sensitive_post_parameters()
@page(Permission.ADMINISTER, POST)
def purge_secret(request: Request) -> HttpResponse:
    form = PurgeForm(request.POST)
    if not form.is_valid():
        return _render(request, purge_form=form)
    return _render(request, purged=purge.run(form.cleaned_data["secret"], by=request.actor))


@page(Permission.READ, FORM)
def erase_person(request: Request, pk: int) -> HttpResponse:
    person = get_object_or_404(people.erasable(request.actor), pk=pk)
    form = ConfirmationForm(posted(request), expected=person.username)
    if not form.is_valid():
        return render(request, "projects/data_person.html", {"form": form, "person": person})
    people.erase(person, by=request.actor, now=timezone.now())
    messages.success(request, f"Erased the data of {person}.")
    return redirect("settings-data", request.actor.project.slug)


@page(Permission.ADMINISTER, POST)
def delete_project(request: Request) -> HttpResponse:
    project = request.actor.project
    form = ConfirmationForm(request.POST, expected=project.slug)
    if not form.is_valid():
        return _render(request, project_form=form)
    projects.delete(form.cleaned_data["confirmation"], by=request.actor)
    messages.success(request, f"Deleted the project {project.slug}.")
    return redirect("home")


@page(Permission.DECIDE, FORM)
def delete_learning(request: Request, pk: int) -> HttpResponse:
    learning = find_learning(request, pk)
    if request.method != "POST":
        return render(request, "learnings/delete.html", {"learning": learning})
    learnings.delete(learning, by=request.actor)
    messages.success(request, "Deleted the learning.")
    return redirect("learnings", request.actor.project.slug)


def _save(request: Request, kind: type[ModelForm[Project]], name: str, done: str) -> HttpResponse:
    """Save one of the page's forms, or show its errors."""
    form = kind(request.POST, instance=Project.objects.get(pk=request.actor.project.pk))
    if not form.is_valid():
        return _render(request, **{name: form})
    form.instance.save(update_fields=list(form.fields))
    messages.success(request, done)
    return redirect("settings-data", request.actor.project.slug)


def _render(request: Request, **extra: object) -> HttpResponse:
    project = Project.objects.get(pk=request.actor.project.pk)  # a purge may have changed it
    context = {
        "kept_first": retention.KEPT_FIRST,
        "kept_latest": retention.KEPT_LATEST,
        "is_sqlite": connection.vendor == "sqlite",
        "retention_form": RetentionForm(instance=project),
        "terms_form": TermsForm(instance=project),
        "purge_form": PurgeForm(),
        "project_form": ConfirmationForm(expected=project.slug),
        "people": people.erasable(request.actor),
    }
    return render(request, "projects/data.html", context | extra)
