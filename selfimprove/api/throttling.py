"""A token's allowance of requests, so that one looping agent cannot crowd out the others."""

import threading
from time import monotonic

from django.conf import settings
from django.http import HttpRequest
from ninja.throttling import BaseThrottle

from selfimprove.projects import bearer

_MINUTE = 60


class TokenThrottle(BaseThrottle):
    """An allowance that can be spent at once and comes back evenly. A refusal costs none of it.

    Each web process counts for itself, as counting in the database would make every read a write.
    ninja's `AuthRateThrottle` is not thread-safe, and copies a minute's history on each request.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._full_again_at: dict[str, float] = {}
        self._this_request = threading.local()

    def allow_request(self, request: HttpRequest) -> bool:
        if not settings.RATE_LIMIT:
            return True
        key, now = bearer.secret_hash(request.headers["Authorization"].split()[-1]), monotonic()
        with self._lock:
            owed = max(0, self._full_again_at.get(key, now) - now) + _MINUTE / settings.RATE_LIMIT
            if owed <= _MINUTE:
                self._full_again_at[key] = now + owed
        self._this_request.wait = owed - _MINUTE
        return bool(owed <= _MINUTE)

    def wait(self) -> float:
        """Return the seconds until the refused request would be allowed."""
        return float(self._this_request.wait)
