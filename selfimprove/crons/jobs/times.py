"""Reading the time of a job. Nothing is guessed: a time that could mean two things is refused."""

import re
from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

from selfimprove.projects.errors import Invalid

# The longest time that can be read is well under this.
TIME_LENGTH = 100
EXAMPLES = "2027-03-06 14:30, tomorrow 9am, friday 17:00, 14:30 or in 20 minutes"

_UNITS = {
    "seconds": "s|secs?|seconds?",
    "minutes": "m|mins?|minutes?",
    "hours": "h|hrs?|hours?",
    "days": "d|days?",
    "weeks": "w|weeks?",
}
_AMOUNT = rf"(\d{{1,9}}) ?({'|'.join(_UNITS.values())})(?![a-z])"
_WAIT = re.compile(rf"(?:in |\+)?(?:{_AMOUNT} ?)+")
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_WEEKDAY = "|".join(day[:length] for day in _WEEKDAYS for length in (None, 5, 4, 3))
_DAY = rf"(?:on |this )?(today|tomorrow|{_WEEKDAY}|\d{{4}}-\d\d-\d\d)"
_DAY_AND_CLOCK = re.compile(rf"(?:{_DAY}(?:,? at |,? |t))?(.+?)( utc)?")
_CLOCK_AND_DAY = re.compile(rf"(?:at )?(.+?) {_DAY}")
_TWELVE_HOURS = re.compile(r"(0?[1-9]|1[0-2])(:\d\d)? ?([ap])m")


def read(text: str, zone: ZoneInfo, now: datetime) -> datetime:
    """Read a moment from `now` on. A time with no offset is in that zone."""
    words = " ".join(text.lower().split())
    try:
        moment = _read(words, zone, now).astimezone(UTC)
        shown = in_words(moment, zone)
    except (ValueError, OverflowError):
        raise Invalid(
            f"That time cannot be read, or is ambiguous. Give the hour in two digits or with am "
            f"or pm, such as {EXAMPLES}. With no offset, it is in {zone}."
        ) from None
    if moment < now:
        raise Invalid(
            f"{shown} is in the past: it is now {in_words(now, zone)}. Give a later time."
        )
    return moment


def in_words(moment: datetime, zone: ZoneInfo) -> str:
    return f"{moment.astimezone(zone):%a %d %b %Y, %H:%M} ({zone})"


def _read(words: str, zone: ZoneInfo, now: datetime) -> datetime:
    """Parse typed words as a moment: now, a wait, or a day and a time."""
    if words == "now":
        return now
    if _WAIT.fullmatch(words):
        return now + sum((_span(*amount) for amount in re.findall(_AMOUNT, words)), timedelta())
    if turned := _CLOCK_AND_DAY.fullmatch(words):
        words = f"{turned[2]} {turned[1]}"
    if not (found := _DAY_AND_CLOCK.fullmatch(words)):
        raise ValueError(words)
    name = found[1] or "today"
    day = _day(name, now.astimezone(zone).date())
    moment = datetime.fromisoformat(f"{day}T{_clock(found[2])}{'Z' if found[3] else ''}")
    if re.fullmatch(_WEEKDAY, name) and moment.replace(tzinfo=moment.tzinfo or zone) < now:
        moment += timedelta(weeks=1)
    return moment if moment.tzinfo else _in_zone(moment, zone)


def _clock(words: str) -> str:
    """Give a time of day in ISO form. A bare `9:30` is refused: it may be morning or evening."""
    if found := _TWELVE_HOURS.fullmatch(words):
        return f"{int(found[1]) % 12 + (12 if found[3] == 'p' else 0):02}{found[2] or ':00'}"
    if not re.match(r"\d\d:\d\d", words):
        raise ValueError(words)
    return words.upper()


def _span(number: str, unit: str) -> timedelta:
    """Convert a number and a unit's word into a duration."""
    name = next(name for name, spellings in _UNITS.items() if re.fullmatch(spellings, unit))
    return timedelta(**{name: int(number)})


def _day(name: str, today: date) -> date:
    """Parse a weekday, "today", "tomorrow" or an ISO date."""
    for number, weekday in enumerate(_WEEKDAYS):
        if weekday.startswith(name):
            return today + timedelta(days=(number - today.weekday()) % 7)
    named = {"today": today, "tomorrow": today + timedelta(days=1)}
    return named.get(name) or date.fromisoformat(name)


def _in_zone(wall: datetime, zone: ZoneInfo) -> datetime:
    """Put a clock time in a zone, refusing one that the clocks skip or repeat."""
    first, second = (wall.replace(tzinfo=zone, fold=fold) for fold in (0, 1))
    if first.utcoffset() == second.utcoffset():
        return first
    when = f"{wall:%H:%M on %d %b %Y}"
    if first.timestamp() > second.timestamp():
        raise Invalid(f"{when} does not exist in {zone}: the clocks skip it. Give another time.")
    either = " or ".join(one.isoformat(timespec="minutes") for one in (first, second))
    raise Invalid(f"{when} is ambiguous in {zone}: the clocks repeat it. Give {either}.")
