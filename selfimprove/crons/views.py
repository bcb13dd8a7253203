from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone

from learnings.models.learning import SEVERITY_RANK
from reviews.inbox import escalations
from selfimprove.crons import overview, schedules, tasks
from selfimprove.crons.heartbeats import timers
from selfimprove.crons.jobs import jobs, times
from selfimprove.crons.jobs.forms import JobForm
from selfimprove.projects.access import Permission
from selfimprove.projects.errors import Invalid
from selfimprove.projects.forms import NightlyForm
from selfimprove.projects.models import Project
from selfimprove.projects.pages import GET, POST, Request, page

PAGE_SIZE = 50


@page(Permission.RECORD, POST)
def review_now(request: Request) -> HttpResponse:
    tasks.review_now(by=request.actor, now=timezone.now())
    return redirect(
        "inbox" if "from_inbox" in request.POST else "reviews", request.actor.project.slug
    )


@page(Permission.READ, GET)
def show(request: Request) -> HttpResponse:
    return _render(request)


@page(Permission.ADMINISTER, POST)
def save_nightly(request: Request) -> HttpResponse:
    form = NightlyForm(request.POST, instance=Project.objects.get(pk=request.actor.project.pk))
    if not form.is_valid():
        return _render(request, nightly_form=form)
    project, now = form.save(), timezone.now()
    schedules.sync_review(project, now)
    due = times.in_words(schedules.next_review(project, now), project.zone)
    return _done(request, f"Saved. The next review is on {due}.")


@page(Permission.RECORD, POST)
def add_job(request: Request) -> HttpResponse:
    form = JobForm(request.POST)
    if form.is_valid():
        try:
            job = jobs.create(form.job, by=request.actor, now=timezone.now())
            return _done(request, f"Set for {times.in_words(job.due_at, job.project.zone)}.")
        except Invalid as refusal:
            form.add_error("at", str(refusal))
    return _render(request, job_form=form)


@page(Permission.READ, GET)
def list_jobs(request: Request) -> HttpResponse:
    lists = overview.lists(request.actor, timezone.now())
    shown = wanted if (wanted := request.GET.get("show", "")) in lists else "active"
    found = Paginator(lists[shown], PAGE_SIZE).get_page(request.GET.get("page"))
    return render(request, "crons/jobs.html", {"shown": shown, "page": found})


@page(Permission.READ, GET)
def show_job(request: Request, job: str) -> HttpResponse:
    found = get_object_or_404(jobs.of(request.actor), slug=job)
    listed = Paginator(found.escalations.order_by("-regressed", SEVERITY_RANK, "pk"), PAGE_SIZE)
    reported = listed.get_page(request.GET.get("page"))
    context = {
        "job": found,
        "is_own": jobs.is_own(found, request.actor),
        "page": reported,
        "escalations": escalations.describe_all(list(reported)),
    }
    return render(request, "crons/job.html", context)


@page(Permission.READ, POST)
def cancel_job(request: Request, job: str) -> HttpResponse:
    found = get_object_or_404(jobs.of(request.actor), slug=job)
    jobs.cancel(found, by=request.actor, now=timezone.now())
    return _done(request, f"Cancelled `{found}`.")


@page(Permission.READ, POST)
def mark_read(request: Request) -> HttpResponse:
    jobs.mark_read(request.POST.getlist("job"), by=request.actor)
    return redirect("schedules", request.actor.project.slug)


@page(Permission.READ, POST)
def hide_heartbeat(request: Request, pk: int) -> HttpResponse:
    timers.hide(get_object_or_404(timers.visible(request.actor), pk=pk), by=request.actor)
    return _done(request, "The agent is hidden until it is heard from again.")


def _done(request: Request, message: str) -> HttpResponse:
    """Show a message, and go back to the Schedules page."""
    messages.success(request, message)
    return redirect("schedules", request.actor.project.slug)


def _render(request: Request, **extra: object) -> HttpResponse:
    context = vars(overview.of(request.actor, timezone.now())) | {
        "job_form": JobForm(),
        "nightly_form": NightlyForm(instance=request.actor.project),
    }
    return render(request, "crons/schedules.html", context | extra)
