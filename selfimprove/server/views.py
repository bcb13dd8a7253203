"""Pages about the installation itself."""

from importlib.metadata import version

from django.db import Error
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from selfimprove.core import runtime_names
from selfimprove.core.vocabulary import Status
from selfimprove.crons import health, schedules
from selfimprove.projects import links, outages, tokens
from selfimprove.projects.access import Permission
from selfimprove.projects.models import Project
from selfimprove.projects.pages import GET, Request, page, wants_fragment
from selfimprove.server import storage
from selfimprove.server.models import Installation


@require_safe
@never_cache
def healthz(request: HttpRequest) -> HttpResponse:
    """Report the server's health. Anyone may ask, so it names nothing of any project."""
    try:
        found = health.check(Project.objects.all(), timezone.now())
    except Error:
        worker = {"alive": False, "last_seen": None}
        body = {"status": "unavailable", "problems": ["database"], "worker": worker}
        return JsonResponse(body, status=503, headers={"Retry-After": outages.RETRY_SECONDS})
    return JsonResponse(
        {
            "status": "ok",
            "problems": found.problems,
            "worker": {"alive": found.worker_is_alive, "last_seen": found.worker_seen},
            "review": {"missed": found.review_missed},
            "backlog": {
                "tasks": found.waiting_tasks,
                "oldest_seconds": int(found.longest_wait.total_seconds()),
            },
        }
    )


@page(Permission.ADMINISTER, GET)
def system(request: Request) -> HttpResponse:
    """Show the System page: version, storage and reviews."""
    project = request.actor.project
    context = {
        "version": version("selfimprove"),
        "installation": Installation.objects.defer("secret_key").first(),
        "storage": storage.measure(),
        "unreviewed": project.learnings.filter(status=Status.RAW).count(),
        "last_review": project.reviews.first(),
        "next_review": schedules.next_review(project, timezone.now()),
    }
    return render(request, "server/system.html", context)


@page(Permission.READ, GET)
def counts(request: Request) -> HttpResponse:
    """Render the badges that an open page polls for."""
    tabs = ["escalations"] if "tabs" in request.GET else []
    return render(request, "server/counts.html", {"wanted": ["memory", "jobs", *tabs]})


@page(Permission.READ, GET)
def connect(request: Request) -> HttpResponse:
    """Show the page for connecting agents, with when each runtime last called."""
    heard = tokens.last_hooks(request.actor.member)
    context = {
        "runtimes": [
            (name, label, heard.get(name)) for name, label in runtime_names.TITLES.items()
        ],
        "address": links.absolute("/", request).rstrip("/"),
    }
    fragment = "#runtimes" if wants_fragment(request) else ""
    return render(request, f"server/connect.html{fragment}", context)
