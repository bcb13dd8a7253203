"""The pages that merge two learnings."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.utils import timezone

from learnings import search
from selfimprove.merging import merges
from selfimprove.projects.access import Permission
from selfimprove.projects.pages import GET, POST, Request, page

MERGE_CANDIDATES = 20


@page(Permission.DECIDE, GET)
def choose_merge(request: Request, pk: int) -> HttpResponse:
    learning = get_object_or_404(request.actor.project.learnings, pk=pk)
    others = request.actor.project.learnings.exclude(pk=pk)
    if query := request.GET.get("q", "").strip():
        candidates = search.find(others, query)[:MERGE_CANDIDATES]
    else:
        candidates = search.similar(learning, MERGE_CANDIDATES)
    return render(request, "merging/choose.html", {"learning": learning, "others": candidates})


@page(Permission.DECIDE, POST)
def merge(request: Request, pk: int, into: int) -> HttpResponse:
    source, target = (get_object_or_404(request.actor.project.learnings, pk=n) for n in (pk, into))
    merges.merge(source, target, by=request.actor, now=timezone.now())
    messages.success(request, "Merged. Later events of both kinds will come here.")
    return redirect(target)


urlpatterns = [
    path("learnings/<int:pk>/merge/", choose_merge, name="learning-choose-merge"),
    path("learnings/<int:pk>/merge/<int:into>/", merge, name="learning-merge"),
]
