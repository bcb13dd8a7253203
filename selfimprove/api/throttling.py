"""A token's allowance of requests, so that one looping agent cannot crowd out the others.

Each web process counts for itself. Counting in the database would make every read a write.
"""

import math
import threading
from time import monotonic

from django.conf import settings
from django.http import HttpRequest, HttpResponse, JsonResponse

from selfimprove.projects import bearer

_MINUTE = 60
_counting = threading.Lock()
# When each token will have its whole allowance again.
_rested_at: dict[str, float] = {}


class TooFast(Exception):
    def __init__(self, seconds: float) -> None:
        super().__init__(f"A token may make {settings.RATE_LIMIT:,} requests a minute.")
        self.seconds = math.ceil(seconds)


def count(token: str) -> None:
    """The allowance can be spent at once, and comes back evenly. A refused request costs none."""
    if not settings.RATE_LIMIT:
        return
    key, now = bearer.secret_hash(token), monotonic()
    with _counting:
        owed = max(0, _rested_at.get(key, now) - now) + _MINUTE / settings.RATE_LIMIT
        if owed > _MINUTE:
            raise TooFast(owed - _MINUTE)
        _rested_at[key] = now + owed


def refuse(request: HttpRequest, error: TooFast | type[TooFast]) -> HttpResponse:
    assert isinstance(error, TooFast)
    detail = f"{error} Wait for {error.seconds} s."
    return JsonResponse({"detail": detail}, status=429, headers={"Retry-After": error.seconds})
