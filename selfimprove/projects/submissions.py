"""Carry out a form once, however often a double click or a reload sends it.

Django masks the CSRF token anew for each page, so the same fields with the same token are the same
submission. A form needs nothing but `{% csrf_token %}` for this.
"""

import hashlib
import json
import time
from collections.abc import Callable
from datetime import datetime, timedelta
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.db import connection
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.middleware.csrf import CSRF_TOKEN_LENGTH
from django.utils import timezone

from selfimprove.projects import sealing
from selfimprove.projects.errors import Conflict
from selfimprove.projects.models import Project, Submission

# A browser shows only the answer to a double click's second half, so that repeats the first's.
_ANSWER_KEPT = timedelta(minutes=1)
_WAIT_SECONDS = 20
# By then the process that was carrying it out has died.
_ABANDONED = timedelta(minutes=10)


def once(request: HttpRequest, view: Callable[[], HttpResponse], project: Project) -> HttpResponse:
    """Call the view, unless this submission has been carried out. A refused one may come again."""
    token = request.POST.get("csrfmiddlewaretoken", "")
    if len(token) != CSRF_TOKEN_LENGTH or request.FILES:  # an import knows its own repeats
        return view()
    key = json.dumps([request.user.pk, request.get_full_path(), sorted(request.POST.lists())])
    submission = _claim(hashlib.sha256(key.encode()).hexdigest())
    if submission.is_done:
        return _repeat(request, submission, key, project.get_absolute_url())
    watch = _WriteWatch()
    try:
        with connection.execute_wrapper(watch):
            response = view()
    except BaseException:
        submission.delete()
        raise
    shows_secret = response.status_code == 200 and getattr(response, "shows_secret", False)
    if watch.has_written and (shows_secret or response.status_code == 302):
        answer = sealing.seal(_describe(request, response), key)
        Submission.objects.filter(pk=submission.pk).update(is_done=True, answer=answer)
    else:
        submission.delete()
    return response


def showing_secret(response: HttpResponse) -> HttpResponse:
    """Mark a page that is the result of its form, where others redirect to theirs."""
    response.shows_secret = True  # type: ignore[attr-defined]
    return response


def forget_old(now: datetime) -> None:
    Submission.objects.filter(at__lt=now - _ANSWER_KEPT, answer__isnull=False).update(answer=None)
    Submission.objects.filter(at__lt=now - timedelta(seconds=settings.SESSION_COOKIE_AGE)).delete()


class _WriteWatch:
    has_written = False

    def __call__(self, execute: Callable[..., Any], sql: str, *rest: Any) -> Any:
        self.has_written |= sql.startswith(("INSERT", "UPDATE", "DELETE"))
        return execute(sql, *rest)


def _claim(key_hash: str) -> Submission:
    """Give a new claim, or the earlier one once that is done."""
    deadline = time.monotonic() + _WAIT_SECONDS
    while True:
        now = timezone.now()
        found, is_new = Submission.objects.get_or_create(key_hash=key_hash, defaults={"at": now})
        if is_new or found.is_done:
            return found
        if found.at < now - _ABANDONED:
            found.delete()
        elif time.monotonic() > deadline:
            raise Conflict("You have sent this already, and it is still being done.")
        time.sleep(0.05)


def _describe(request: HttpRequest, response: HttpResponse) -> dict[str, Any]:
    """Record a response and its messages, so that a repeated submission can be given them."""
    storage: Any = messages.get_messages(request)
    told = [(one.level, str(one.message), one.extra_tags) for one in storage._queued_messages]
    return {"location": response.get("Location"), "page": response.text, "messages": told}


def _repeat(request: HttpRequest, submission: Submission, key: str, home: str) -> HttpResponse:
    """Answer a repeated submission as the first was answered, or say that it was a repeat."""
    is_recent = submission.at > timezone.now() - _ANSWER_KEPT
    if not (is_recent and (answer := sealing.unseal(submission.answer, key))):
        messages.warning(request, "You had sent that already, so it was not done again.")
        return HttpResponseRedirect(home)
    list(messages.get_messages(request))  # read, or the first answer's would be shown twice
    for level, text, tags in answer["messages"]:
        messages.add_message(request, level, text, extra_tags=tags)
    if answer["location"]:
        return HttpResponseRedirect(answer["location"])
    return HttpResponse(answer["page"])
