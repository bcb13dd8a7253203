"""The preview page. A question comes by POST, which keeps it out of logs and browser history."""

from django.http import HttpResponse
from django.shortcuts import render
from django.urls import path
from django.utils import timezone

from learnings.recall import Moment
from selfimprove.briefing import preview
from selfimprove.projects.access import Permission
from selfimprove.projects.models import Project
from selfimprove.projects.pages import FORM, Request, page, posted

RECENT_EVENTS = 1_000


@page(Permission.READ, FORM)
def show(request: Request) -> HttpResponse:
    """Show the preview page.

    Until something is asked, it shows the briefing in the repo that was last worked in.
    """
    repos = _recent_repos(request.actor.project)
    repo = next(iter(repos), "")
    form = preview.SituationForm(posted(request), initial={"repo": repo})
    if form.errors:
        return render(request, "briefing/preview.html", {"form": form, "repos": repos}, status=422)
    start = preview.Situation(moment=Moment.BRIEFING, repo=repo)
    found = preview.of(form.situation if form.is_bound else start, request.actor, timezone.now())
    return render(request, "briefing/preview.html", {"form": form, "repos": repos, "found": found})


def _recent_repos(project: Project) -> list[str]:
    latest = project.events.order_by("-pk").values_list("repo", flat=True)[:RECENT_EVENTS]
    return list(dict.fromkeys(filter(None, latest)))


urlpatterns = [path("preview/", show, name="preview")]
