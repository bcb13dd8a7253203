"""When an agent's next reflection is due. The server and a client without it must agree."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime, time, timedelta, tzinfo
from zoneinfo import ZoneInfo

AGENT = "main"
THRESHOLD_MINUTES = 60
# A timer that is longer than a year never rings.
THRESHOLD_MINUTES_MAX = 366 * 24 * 60
REFLECTIONS_SHOWN = 5
TOP_TAGS = 5

_HOURS = re.compile(r"(\d?\d:\d\d)-(\d?\d:\d\d) (\S{1,64})")


@dataclass(frozen=True)
class ActiveHours:
    """The part of each day in which an agent reflects. It may run past midnight."""

    start: time
    end: time
    zone: tzinfo

    @classmethod
    def parse(cls, text: str) -> "ActiveHours":
        """Parse `08:00-22:00 Europe/Berlin` or `22:00-06:00 +0530`. Raises ValueError."""
        if not (found := _HOURS.fullmatch(text)):
            raise ValueError("active hours need a start and an end, such as 08:00 and 22:00")
        start, end = _clock(found[1]), _clock(found[2])
        if start == end and found[2] != "24:00":
            raise ValueError("active hours cannot end when they start")
        return cls(start, end, _zone(found[3]))

    def first_from(self, moment: datetime) -> datetime:
        """Return the moment if it is within the hours, else when they next begin."""
        local = moment.astimezone(self.zone)
        started, ended = local.time() >= self.start, local.time() >= self.end
        if (started and not ended) if self.start < self.end else (started or not ended):
            return moment
        today = datetime.combine(local.date(), self.start, self.zone)
        starts = (today, today.replace(fold=1), today + timedelta(days=1))
        return next(utc for start in starts if (utc := start.astimezone(UTC)) > moment)


@dataclass(frozen=True)
class Timer:
    reflected_at: datetime | None
    threshold_minutes: int
    hours: ActiveHours | None = None

    def due_at(self, now: datetime) -> datetime:
        """Return when the next reflection is due, which is `now` if it is overdue."""
        wait = timedelta(minutes=self.threshold_minutes)
        earliest = max(now, self.reflected_at + wait) if self.reflected_at else now
        return self.hours.first_from(earliest) if self.hours else earliest

    def is_due(self, now: datetime) -> bool:
        return self.due_at(now) == now


def _clock(text: str) -> time:
    """Parse a time of day, taking 24:00 as midnight."""
    try:
        return time() if text == "24:00" else time.fromisoformat(text.zfill(5))
    except ValueError:
        raise ValueError(f"{text} is no time of day") from None


def _zone(name: str) -> tzinfo:
    """Parse a time zone's name or offset."""
    try:
        return datetime.strptime(name, "%z").tzinfo or UTC if name[0] in "+-" else ZoneInfo(name)
    except (KeyError, OSError, ValueError):
        raise ValueError("active hours need a time zone's name, such as Europe/Berlin") from None
