"""The settings page of the model: what is configured, its budget, and a test."""

from django import forms
from django.conf import settings
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.utils import timezone

from reviews.fixes import model
from reviews.models import Review
from selfimprove.core import limits
from selfimprove.llm import budget, client
from selfimprove.llm.errors import Unavailable, Unusable
from selfimprove.projects.access import Permission
from selfimprove.projects.models import Project
from selfimprove.projects.pages import GET, POST, Request, page
from selfimprove.projects.staleness import StaleCheck


class BudgetForm(StaleCheck, forms.ModelForm[Project]):
    class Meta:
        model = Project
        fields = ["model_calls", "model_tokens"]


@page(Permission.ADMINISTER, GET)
def show(request: Request) -> HttpResponse:
    return _render(request)


@page(Permission.ADMINISTER, POST)
def save(request: Request) -> HttpResponse:
    form = BudgetForm(request.POST, instance=Project.objects.get(pk=request.actor.project.pk))
    if not form.is_valid():
        return _render(request, form=form)
    form.save()
    messages.success(request, "Budget saved.")
    return redirect("settings-model", request.actor.project.slug)


@page(Permission.ADMINISTER, POST)
def test(request: Request) -> HttpResponse:
    """Ask the configured model about a made-up failure, and show its answer."""
    if not settings.MODEL:
        return _render(request)
    try:
        answer, reply = model.try_out()
    except (Unavailable, Unusable) as failure:
        return _render(request, failure=str(failure))
    return _render(request, answer=answer, tokens=reply.input_tokens + reply.output_tokens)


def _render(request: Request, **extra: object) -> HttpResponse:
    project = request.actor.project
    context = {
        "form": BudgetForm(instance=project),
        "is_on": client.is_on(project),
        "usage": budget.usage(project, timezone.now()),
        "last": project.reviews.exclude(state__in=Review.PENDING).first(),
        "seconds": limits.MODEL_SECONDS,
    }
    if settings.MODEL:
        try:
            context["endpoint"] = client.configured()
        except Unavailable as mistake:
            context["mistake"] = str(mistake)
    return render(request, "reviews/model.html", context | extra)


urlpatterns = [
    path("settings/model/", show, name="settings-model"),
    path("settings/model/budget/", save, name="settings-model-save"),
    path("settings/model/test/", test, name="settings-model-test"),
]
