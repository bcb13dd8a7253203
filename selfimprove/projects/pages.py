"""The gate in front of every page of a project."""

from collections.abc import Callable
from functools import partial, wraps
from typing import Any

from django.contrib import messages
from django.contrib.auth.views import redirect_to_login
from django.http import Http404, HttpRequest, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils import timezone
from django.views.decorators.http import require_http_methods
from django.views.decorators.vary import vary_on_headers
from django_htmx.http import HttpResponseClientRedirect, HttpResponseClientRefresh
from django_htmx.middleware import HtmxDetails

from selfimprove.projects import submissions, terms
from selfimprove.projects.access import Actor, Permission
from selfimprove.projects.errors import Forbidden, Gone, Refusal
from selfimprove.projects.models import Member

View = Callable[..., HttpResponse]
GET, POST, FORM = ["GET", "HEAD"], ["POST"], ["GET", "HEAD", "POST"]
_TEXT_FIELDS = ("lesson", "text", "content", "reason", "context", "issue", "cause", "correction")


class Request(HttpRequest):
    """A request that has passed the gate."""

    actor: Actor
    htmx: HtmxDetails


def page(permission: Permission, methods: list[str]) -> Callable[[View], View]:
    """Make a view a project's page, open only to members who have the permission.

    To anyone else the project does not exist.
    """

    def decorate(view: View) -> View:
        checked_view = require_http_methods(methods)(view)

        @wraps(view)
        @vary_on_headers("HX-Request")  # or Back could show a cached fragment as the page
        def gate(request: Request, project: str, **arguments: Any) -> HttpResponse:
            """Check sign-in, membership and permission, call the view, and show any refusal."""
            if not request.user.is_authenticated:
                if request.htmx:  # or the sign-in form would be swapped into the page
                    return HttpResponseClientRefresh()
                is_page = "GET" in methods
                return redirect_to_login(
                    request.get_full_path() if is_page else _came_from(request)
                )
            members = Member.objects.select_related("project", "user")
            request.actor = Actor.of(
                get_object_or_404(members, project__slug=project, user=request.user)
            )
            if request.method == "GET" and "GET" not in methods and _is_navigation(request):
                return redirect(request.actor.project)
            try:
                request.actor.require(permission)
                with (
                    timezone.override(request.actor.project.zone),
                    terms.applied(request.actor.project),
                ):
                    answer = partial(checked_view, request, **arguments)
                    return submissions.once(request, answer, request.actor.project)
            except Http404:
                return _refuse(request, Gone("It has been deleted, or the address is wrong."))
            except Refusal as refusal:
                return _refuse(request, refusal)

        return gate

    return decorate


def _refuse(request: Request, refusal: Refusal) -> HttpResponse:
    """Show a refusal, with a way on and whatever was typed."""
    unsaved = "\n\n".join(filter(None, map(request.POST.get, _TEXT_FIELDS)))
    successor = refusal.successor if isinstance(refusal, Gone) else ""
    if request.method != "POST" and (successor or (request.htmx and isinstance(refusal, Gone))):
        messages.warning(request, str(refusal))
        onward = successor or request.actor.project.get_absolute_url()
        return HttpResponseClientRedirect(onward) if request.htmx else redirect(onward)
    context = {"refusal": refusal, "unsaved": unsaved}
    response = render(request, "refused.html", context, status=refusal.status)
    if request.htmx and not isinstance(refusal, Forbidden):  # it takes the whole page's place
        response.status_code = 409
        response.headers["HX-Retarget"] = response.headers["HX-Reselect"] = "main"
        response.headers["HX-Reswap"], response.headers["HX-Push-Url"] = "outerHTML", "false"
    return response


def _came_from(request: HttpRequest) -> str:
    """The page that sent this form, to return to after signing in. The sign-in view checks it."""
    return request.headers.get("Referer") or reverse("home")


def _is_navigation(request: HttpRequest) -> bool:
    """Whether a browser asks for a page, as for a form's address in its history."""
    return "text/html" in request.headers.get("Accept", "")


def posted(request: HttpRequest) -> QueryDict | None:
    """Give the data to bind a form to, or None if the request is not a POST."""
    return request.POST if request.method == "POST" else None


def wants_fragment(request: Request) -> bool:
    """Whether htmx will swap the answer into a page that is already there."""
    return bool(request.htmx) and not request.htmx.history_restore_request
