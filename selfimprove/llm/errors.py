"""The two ways in which a call fails. Their messages hold no secret, and are shown to people."""

import re

from selfimprove.core import limits
from selfimprove.core.redaction import MARK
from selfimprove.core.text import clean

REFUSED = "The model declined to answer."
CUT_OFF = "The model's answer was cut off."

# Providers give these the same status, 400, as a wrong setting. Only their words tell them apart.
_NO_CREDIT = r"insufficient_quota|exceeded your current quota|credit.balance|(?:usage|spend) limit"
_TOO_LONG = r"context.(?:length|size|window)|prompt is too long|maximum model length"
_FILTERED = r"content.(?:filter|policy)|invalid_prompt"
_SCHEMA = r"json.?schema|response.format|structured.output|guided.(?:json|decoding)|grammar"


class Unavailable(Exception):
    """The model cannot be asked now. That says nothing about the question."""


class BadRequest(Unavailable):
    """The server refused something in the request, such as the model's name or a setting."""


class Unusable(Exception):
    """The model gave no usable answer to this question, and asking again would not help."""


def from_status(status: int, body: object, key: str) -> Unavailable | Unusable:
    """Say what an HTTP error means. One that is not known to be about the question is an outage."""

    def says(pattern: str) -> bool:
        """Say whether a rejected request's error body matches the pattern."""
        return status in (400, 422, 429) and bool(re.search(pattern, str(body), re.IGNORECASE))

    if status in (401, 403):  # not quoted, as providers repeat part of the key
        return Unavailable(
            f"The model's server refused access (HTTP {status}). Check SELFIMPROVE_MODEL_KEY."
        )
    if status == 402 or says(_NO_CREDIT):
        what = "The model's account has no credit or quota left"
    elif status == 429:
        what = "The model's server is limiting the rate of calls"
    elif status == 413 or says(_TOO_LONG):
        return Unusable("The question did not fit the model's context.")
    elif says(_FILTERED):
        return Unusable(REFUSED)
    elif status >= 500 or status == 408:
        what = "The model's server is overloaded or failing"
    else:
        what = "The server refused the request: check SELFIMPROVE_MODEL and SELFIMPROVE_MODEL_URL"
        return BadRequest(f"{what} (HTTP {status}).{_quoted(body, key)}")
    return Unavailable(f"{what} (HTTP {status}).{_quoted(body, key)}")


def is_about_schema(status: int, body: object) -> bool:
    """Tell whether an HTTP error says that the server takes no JSON schema."""
    return status in (400, 404, 422, 500, 501) and bool(
        re.search(_SCHEMA, str(body), re.IGNORECASE)
    )


def _quoted(body: object, key: str) -> str:
    """Quote the message in an error's body without the key, or return ""."""
    match body:
        case {"error": {"message": str(words)}} | {"error": str(words)} | {"message": str(words)}:
            hidden = words.replace(key, MARK) if key else words
            return " It said: " + " ".join(clean(hidden, limits.TROUBLE_LENGTH).split())
    return ""
