"""The pages that merge, unmerge and split learnings."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path, reverse
from django.utils import timezone

from learnings import search
from learnings.views.finding import find_learning
from selfimprove.merging import merges, unmerging
from selfimprove.projects.access import Permission
from selfimprove.projects.errors import Conflict
from selfimprove.projects.pages import GET, POST, Request, page

MERGE_CANDIDATES = 20


@page(Permission.DECIDE, GET)
def choose_merge(request: Request, pk: int) -> HttpResponse:
    learning = find_learning(request, pk)
    others = request.actor.project.learnings.filter(archived_at=None).exclude(pk=pk)
    if query := request.GET.get("q", "").strip():
        candidates = search.find(others, query)[:MERGE_CANDIDATES]
    else:
        candidates = [
            one for one in search.similar(learning, MERGE_CANDIDATES) if not one.archived_at
        ]
    return render(request, "merging/choose.html", {"learning": learning, "others": candidates})


@page(Permission.DECIDE, POST)
def merge(request: Request, pk: int, into: int) -> HttpResponse:
    source, target = find_learning(request, pk), find_learning(request, into)
    merges.merge(source, target, by=request.actor, now=timezone.now())
    undo = reverse("learning-unmerge", args=[request.actor.project.slug, into, pk])
    messages.success(request, "Merged. Later events of both kinds will come here.", extra_tags=undo)
    return redirect(target)


@page(Permission.DECIDE, POST)
def unmerge(request: Request, pk: int, source: int) -> HttpResponse:
    if (made := find_learning(request, pk).merges.filter(source_id=source).first()) is None:
        raise Conflict("This merge has been undone already.")
    learning = unmerging.unmerge(made, by=request.actor, now=timezone.now())
    messages.success(request, "Unmerged. Later events of its kinds will come here again.")
    return redirect(learning)


@page(Permission.DECIDE, POST)
def split(request: Request, pk: int, event: int) -> HttpResponse:
    example = get_object_or_404(find_learning(request, pk).events, pk=event)
    learning = unmerging.split(
        example, whole_kind="whole_kind" in request.POST, by=request.actor, now=timezone.now()
    )
    messages.success(request, "Split off. Later events like these will come here.")
    return redirect(learning)


urlpatterns = [
    path("learnings/<int:pk>/merge/", choose_merge, name="learning-choose-merge"),
    path("learnings/<int:pk>/merge/<int:into>/", merge, name="learning-merge"),
    path("learnings/<int:pk>/unmerge/<int:source>/", unmerge, name="learning-unmerge"),
    path("learnings/<int:pk>/split/<int:event>/", split, name="learning-split"),
]
