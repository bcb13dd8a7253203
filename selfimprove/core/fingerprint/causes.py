"""Causes that tell failures apart however alike their wording: HTTP statuses and system errors."""

import re
from http import HTTPStatus

# A number counts as a status only in one of these settings: job 401 is just a job.
_REASONS = "|".join(re.escape(status.phrase) for status in HTTPStatus if status >= 400)
_HTTP_STATUS = re.compile(
    rf"""
      (?i:\bHTTP(?:/[\d.]+|\ ?error)?|\bstatus(?:[\ _]?code)?|\berror(?:\ code)?|\bresponded\ with
          |\breturned|"code)["':=(\ ]++([45]\d\d)\b(?![.:]\d)
    | \b([45]\d\d)[\ :(]++(?:Client\ Error|Server\ Error|{_REASONS})
    """,
    re.VERBOSE,
)
_OUTSIDE = (
    "permission denied|not permitted|read-only file|connection (?:refused|reset)|timed out"
    "|name or service not known|name resolution|certificate"
)
_OUTSIDE_CAUSE = re.compile(rf"{_OUTSIDE}|\[http \d|unauthori[sz]ed|authenticat")
_SYSTEM_ERROR = re.compile(f"{_OUTSIDE}|no such file|(?:is|not) a directory")


# A refused connection is not among them: a service that was not started stays so.
_PASSING = re.compile(
    r"""
      \b(?:ECONNRESET|ETIMEDOUT|EAI_AGAIN|ENETUNREACH|EHOSTUNREACH|ESOCKETTIMEDOUT)\b
    | connection\ (?:was\ )?(?:reset|timed\ out|aborted|closed\ by) | socket\ hang\ up
    | (?:handshake|i/o|gateway|connect|read)\ ?time(?:d\ |-)?out | operation\ timed\ out
    | temporary\ failure\ in\ name | could\ not\ resolve\ host | network\ is\ unreachable
    | error\ connecting\ to\ [\w-]+\.[a-z] | remote\ end\ (?:hung\ up|closed) | early\ EOF
    | service\ (?:temporarily\ )?unavailable | bad\ gateway | too\ many\ requests
    | rate\ limit\ (?:exceeded|reached) | \.git/\S*index\.lock'?:\ (?:File\ exists|No\ such)
    """,
    re.VERBOSE | re.IGNORECASE,
)
_PASSING_STATUSES = frozenset({"HTTP 429", "HTTP 502", "HTTP 503", "HTTP 504", "HTTP 529"})


def is_passing(line: str) -> bool:
    """Tell whether the line reports a fault that goes by itself, such as a dropped connection."""
    return bool(_PASSING.search(line)) or not _PASSING_STATUSES.isdisjoint(stated_in(line))


def stated_in(line: str) -> list[str]:
    """Return the line's last system error, which is the innermost, and its HTTP status."""
    found: list[str] = _SYSTEM_ERROR.findall(line.lower())[-1:]
    if status := _HTTP_STATUS.search(line):
        found.append(f"HTTP {status[1] or status[2]}")
    return found


def is_outside(signature: str) -> bool:
    """Tell whether it speaks of a network, a server or a permission, which can fail any program."""
    return bool(_OUTSIDE_CAUSE.search(signature.lower()))
