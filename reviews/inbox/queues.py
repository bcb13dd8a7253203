"""What the inbox's tabs share: a list beside a detail, where deciding opens the next."""

from collections.abc import Callable
from typing import Any
from urllib.parse import urlencode

from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpResponse, QueryDict
from django.shortcuts import render
from django.template.defaultfilters import pluralize
from django.urls import reverse

from selfimprove.projects.errors import Conflict
from selfimprove.projects.pages import Request, wants_fragment

# The rest move up as these are decided.
LISTED = 100


def following(queue: QuerySet[Any] | list[int], pk: int) -> int | None:
    """Give the item to open once this one has left the queue."""
    ids = queue if isinstance(queue, list) else queue.values_list("pk", flat=True)
    order = list(ids[: LISTED + 1])
    later = order[order.index(pk) + 1 :] if pk in order else []
    return later[0] if later else None


def show(request: Request, template: str, context: dict[str, Any], status: int) -> HttpResponse:
    """Render an inbox tab, or only its queue for an htmx request."""
    is_fragment = wants_fragment(request)
    name = f"{template}#queue" if is_fragment else template
    response = render(request, name, context | {"is_fragment": is_fragment}, status=status)
    if request.method == "POST":  # a refused form stays at the address that it came from
        response["HX-Push-Url"] = "false"
    return response


def ticked(sent: QueryDict, name: str) -> set[int]:
    """Return the ids that were ticked under this field name."""
    return {int(pk) for pk in sent.getlist(name) if pk.isdecimal() and len(pk) < 18}


def line_read(sent: QueryDict) -> int | None:
    """Give the timeline's mark that an undo was offered with."""
    return min(ticked(sent, "read"), default=None)


def each(
    request: Request, rows: QuerySet[Any], wanted: set[int], act: Callable[[Any], object]
) -> list[int]:
    """Act on each by itself, and give the ids of those that nobody else had decided first."""
    done, causes = [], set()
    for row in rows.filter(pk__in=wanted):
        try:
            act(row)
            done.append(row.pk)
        except Conflict as conflict:
            causes.add(str(conflict))
    if left := len(wanted) - len(done):
        told = f"{left} had changed or been decided, and {pluralize(left, 'was,were')} left alone."
        messages.warning(request, " ".join([told, *causes]) if len(causes) == 1 else told)
    if not wanted:
        messages.warning(request, "Tick some first.")
    return done


def done(request: Request, outcome: str, undo: str, *arguments: int, **query: object) -> None:
    """Say what was done, with a button that posts to the route that undoes it."""
    path = reverse(undo, args=[request.actor.project.slug, *arguments])
    messages.success(request, outcome, extra_tags=f"{path}?{urlencode(query, doseq=True)}")
