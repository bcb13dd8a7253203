"""Counting a log's calls by the half hour, which fits into the days of nearly every time zone."""

from collections.abc import Callable
from datetime import UTC, datetime, timedelta

from selfimprove.client.capture import events
from selfimprove.client.capture.events import Event
from selfimprove.client.config import short_hash
from selfimprove.client.transcripts.findings import RANDOM_ID_LENGTH, Call, Origin

SPAN = timedelta(minutes=30)
# A fork stamps its copies of its parent's records anew, all at once.
_COPYING = timedelta(seconds=1)
_EPOCH = datetime.fromtimestamp(0, UTC)

_Span = tuple[str, str, str, str, int]  # a runtime, a session, a context, a repo and a half hour


class Tally:
    """A count is sent whole each time that it grows, so that sending it twice is harmless.

    It is named after its first call, so its copy in a resumed session has the same name.
    """

    def __init__(
        self, earlier: dict[str, tuple[str, int]], repo_of: Callable[[Origin], str | None]
    ) -> None:
        self.counts = dict(earlier)  # for the hash of each span, its id and its calls
        self._repo_of = repo_of  # None for a folder that is excluded
        self._grown: dict[_Span, str] = {}

    def add(self, call: Call) -> None:
        """Count a call in its half hour, unless it is undated, a copy or excluded."""
        origin, at = call.place.origin, _parse(call.time)
        if not at or _is_copy(origin, at) or (repo := self._repo_of(origin)) is None:
            return
        span = origin.runtime, origin.session, origin.context, repo, (at - _EPOCH) // SPAN
        if (key := self._grown.get(span)) is None:
            key = self._grown[span] = short_hash(ascii((*span[:-1], _start(span[-1]))))
            is_unique = len(call.id) >= RANDOM_ID_LENGTH
            self.counts.setdefault(key, (short_hash(call.id) if is_unique else key, 0))
        name, calls = self.counts[key]
        self.counts[key] = name, calls + 1

    def grown(self) -> list[Event]:
        """Build the call counts that this scan has added to."""
        return [
            events.call_count(*self.counts[key], runtime, session, repo, _start(at).isoformat())
            for (runtime, session, _, repo, at), key in self._grown.items()
        ]


def _start(half_hour: int) -> datetime:
    return _EPOCH + half_hour * SPAN


def _is_copy(origin: Origin, at: datetime) -> bool:
    """Say whether a record was only copied in as its session was forked."""
    forked = _parse(origin.forked_at) if origin.forked_at else None
    return forked is not None and at - forked < _COPYING


def _parse(time: str) -> datetime | None:
    """Parse a time, or return None if it has no zone or is implausible."""
    try:
        moment = datetime.fromisoformat(time)
    except ValueError:
        return None
    return moment if moment.tzinfo and 2000 <= moment.year < 3000 else None
