"""Correct the times that a sender gives for what has happened, as its clock may be wrong.

A time in the future would pin a learning to the top of every list, and one that is a few minutes
late would make a failure from before a fix count as a regression.
"""

from collections.abc import Callable
from datetime import datetime, timedelta
from typing import TypeVar

from django.http import HttpRequest
from django.utils.http import parse_http_date_safe
from pydantic import BaseModel

Dated = TypeVar("Dated", bound=BaseModel)

# A `Date` header has whole seconds, and clocks that are kept in step differ by less than this.
_IN_STEP_SECONDS = 2
# A clock that is further off was not running that way when older transcripts were written.
_SENSELESS_SECONDS = 2 * 24 * 3600


def on_our_clock(sent: Dated, request: HttpRequest, now: datetime) -> Dated:
    """Move its times back by as much as the request's `Date` header is ahead of `now`.

    A clock that seems slow is believed, since a request that was long on its way looks the same.
    """
    ahead = (parse_http_date_safe(request.headers.get("Date", "")) or 0) - now.timestamp()
    if not _IN_STEP_SECONDS < ahead < _SENSELESS_SECONDS:
        return sent
    return _with_times(sent, lambda time: time - timedelta(seconds=ahead))


def not_after(sent: Dated, now: datetime) -> Dated:
    """Replace each of its times that lies in the future with `now`."""
    return _with_times(sent, lambda time: min(time, now))


def _with_times(sent: Dated, change: Callable[[datetime], datetime]) -> Dated:
    """Return the model with `change` applied to each of its times."""
    times = ((name, value) for name, value in vars(sent).items() if isinstance(value, datetime))
    changed = {name: new for name, time in times if (new := change(time)) != time}
    return sent.model_copy(update=changed) if changed else sent
