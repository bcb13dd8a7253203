"""Dates as people and their tools spell them. One that could be two days is never guessed."""

import re
from datetime import UTC, datetime, timedelta, timezone

_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()  # noqa: SIM905
_MONTH = (
    r"jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?"
)
# Hours east of UTC. IST is India's, as in cyber-bye.
_ZONES = {
    "Z": 0, "UTC": 0, "GMT": 0, "BST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "MSK": 3,
    "IST": 5.5, "WIB": 7, "HKT": 8, "SGT": 8, "JST": 9, "KST": 9, "AEST": 10, "AEDT": 11,
    "NZST": 12, "NZDT": 13, "BRT": -3, "EDT": -4, "EST": -5, "CDT": -5, "MDT": -6, "MST": -7,
    "PDT": -7, "PST": -8,
}  # fmt: skip
_DAYS = (
    r"(?P<year>\d{4}) ?[-/.年년] ?(?P<month>\d\d?) ?[-/.月월] ?(?P<day>\d\d?)(?: ?[日일])?",
    r"(?P<year>20\d\d)(?P<month>[01]\d)(?P<day>[0-3]\d)",
    rf"(?P<month>{_MONTH})\.? (?P<day>\d\d?)(?:st|nd|rd|th)?,? (?P<year>\d{{4}})",
    rf"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?[- ](?P<month>{_MONTH})[.,]?[- ](?P<year>\d{{4}}|\d\d)",
    r"(?P<day>\d\d?)\.(?P<month>\d\d?)\.(?P<year>\d{4})",
    r"(?P<first>\d\d?)(?:/|-(?=\d\d?-\d{4}))(?P<second>\d\d?)[-/](?P<year>\d{4}|\d\d)",
)
_WEEKDAY = r"(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?\b"
_TIME = (
    r"(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<sec>\d\d)(?:[.,](?P<fraction>\d{1,9}))?)?"
    r"(?: ?(?P<half>[ap])\.?m\b\.?)?"
    rf"(?: ?(?P<zone>{'|'.join(_ZONES)}|CST)(?![a-z]))?"
    r"(?:(?P<sign>[-+]| [-+](?=\d\d:?\d\d))(?P<hours>[01]?\d):?(?P<minutes>00|30|45)?(?![\d:]))?"
)
_SPELLINGS = [
    re.compile(
        rf"(?:\b{_WEEKDAY},? )?(?<![\da-z/.]){day}(?!\d)(?: \(?{_WEEKDAY}\)?)?"
        rf"(?:(?:[T_]|,? {{1,3}}(?:at |[-—~@] ?)?){_TIME})?",
        re.IGNORECASE,
    )
    for day in _DAYS
]
_CLOCK = re.compile(rf"\[?{_TIME}\]?", re.IGNORECASE)
_EPOCH = re.compile(r"(1\d{9})(?:\d{3}|\.\d+)?")
_NUMERIC = re.compile(r"(?<![\d/-])(\d\d?)[-/](\d\d?)[-/]\d{4}")


class Unreadable(ValueError):
    """The message names the value, the cause and the fix."""


class Ambiguous(Unreadable):
    pass


class Calendar:
    """Reads the dates of one file, in which 25/03/2026 settles what 04/03/2026 means."""

    def __init__(self, text: str) -> None:
        pairs = [(int(first), int(second)) for first, second in _NUMERIC.findall(text)]
        orders = {first > 12 for first, second in pairs if (first > 12) != (second > 12)}
        self._day_first = orders.pop() if len(orders) == 1 else None

    def read(self, value: str) -> datetime:
        """Parse the value of a field that should hold a date."""
        if epoch := _EPOCH.fullmatch(value):
            return datetime.fromtimestamp(int(epoch[1]), UTC)
        if not (match := _first(value)):
            raise Unreadable("The date is not a day of a year. Write it as YYYY-MM-DD.")
        year = int(match["year"]) + (2000 if len(match["year"]) == 2 else 0)
        month, day = self._month_and_day(match)
        try:
            if not 1971 <= year < 3000:
                raise ValueError("year is out of range")
            return _at(datetime(year, month, day), match)  # noqa: DTZ001
        except ValueError as error:
            raise Unreadable(f"'{match[0]}' is not a date: {error}. Correct it.") from error

    def _month_and_day(self, match: re.Match[str]) -> tuple[int, int]:
        """Read the month and day of a matched date, refusing an order that is in doubt."""
        if "first" not in match.re.groupindex:
            month = match["month"].lower()
            return int(month) if month.isdigit() else _MONTHS.index(month[:3]) + 1, int(
                match["day"]
            )
        first, second = int(match["first"]), int(match["second"])
        day_first = first > 12 if max(first, second) > 12 or first == second else self._day_first
        if day_first is None:
            raise Ambiguous(
                f"The date '{match[0]}' could have its day or its month first. "
                "Write it as YYYY-MM-DD."
            )
        return (second, first) if day_first else (first, second)


def split(text: str) -> tuple[str, str, str]:
    """Split a text into what stands before its first date, that date, and what follows."""
    match = _first(text)
    return (text[: match.start()], match[0], text[match.end() :]) if match else (text, "", "")


def split_clock(text: str) -> tuple[str, str]:
    """Split a line into the time of day that it begins with, and the rest."""
    match = _CLOCK.match(text)
    return (match[0].strip("[]"), text[match.end() :]) if match else ("", text)


def is_clock(text: str) -> bool:
    return _CLOCK.fullmatch(text) is not None


def _first(text: str) -> re.Match[str] | None:
    """Find the first date in the start of a text, in any known spelling."""
    matches = (spelling.search(text[:500]) for spelling in _SPELLINGS)
    return min(filter(None, matches), key=re.Match.start, default=None)


def _at(day: datetime, time: re.Match[str]) -> datetime:
    """Give a day the matched time and zone, if there is a time."""
    if not time["hour"]:
        return day
    hour = int(time["hour"])
    if time["half"]:
        hour = hour % 12 + (12 if time["half"].lower() == "p" else 0)
    return day.replace(
        hour=hour,
        minute=int(time["minute"]),
        second=int(time["sec"] or 0),
        microsecond=int((time["fraction"] or "").ljust(6, "0")[:6]),
        tzinfo=_zone(time),
    )


def _zone(time: re.Match[str]) -> timezone | None:
    """Read a time's zone. An ambiguous one, such as CST, counts as none."""
    is_range = time["sign"] == "-" and not (time["sec"] or time["zone"] or "T" in time[0])
    if time["sign"] and not is_range:
        offset = timedelta(hours=int(time["hours"]), minutes=int(time["minutes"] or 0))
        return timezone(-offset if "-" in time["sign"] else offset)
    hours = _ZONES.get((time["zone"] or "").upper())
    return None if hours is None else timezone(timedelta(hours=hours))
