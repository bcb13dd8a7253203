"""Every error is JSON with a `detail` that a person can read, and that quotes no input."""

import logging
import math
from collections.abc import Callable

from django.conf import settings
from django.core.exceptions import RequestDataTooBig
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from ninja import NinjaAPI
from ninja.errors import AuthenticationError, HttpError, Throttled, ValidationError

from selfimprove.core import limits
from selfimprove.inputs.fields import summarise
from selfimprove.projects import outages
from selfimprove.projects.errors import Refusal

log = logging.getLogger(__name__)

Handler = Callable[[HttpRequest], HttpResponse]
_DETAILS = {404: "No such route.", 405: "This route does not take that method."}


def install(api: NinjaAPI) -> None:
    """Register the handlers that turn the API's exceptions into JSON errors."""

    def answer(request: HttpRequest, error: Exception | type[Exception]) -> HttpResponse:
        """Turn an exception into a JSON error response."""
        status, detail = _explain(error)
        response = api.create_response(request, {"detail": detail}, status=status)
        if status == 401:
            response["WWW-Authenticate"] = "Bearer"
        if status == 503:
            response["Retry-After"] = outages.RETRY_SECONDS
        return response

    for kind in (Exception, Http404, HttpError, ValidationError, AuthenticationError):
        api.add_exception_handler(kind, answer)


def _explain(error: object) -> tuple[int, str]:
    """Return the HTTP status and the message for an exception."""
    match error:
        case Refusal():
            return error.status, str(error)
        case AuthenticationError():
            return 401, "The token is missing, wrong or revoked."
        case Http404():
            return 404, "This project has no such thing."
        case RequestDataTooBig():
            return 413, f"A request holds {limits.REQUEST_BYTES:,} bytes at most."
        case Throttled():
            return 429, (
                f"A token may make {settings.RATE_LIMIT:,} requests a minute. "
                f"Wait for {math.ceil(error.wait or 0)} s."
            )
        case HttpError(__cause__=Refusal() as refusal):  # from the parser
            return _explain(refusal)
        case HttpError():
            return error.status_code, f"{error}."
        case ValidationError():
            # The first two places of a body's field are "body" and the parameter's name.
            return 422, summarise(
                [(one["loc"][2:] or one["loc"][-1:], one["msg"]) for one in error.errors]
            )
        case Exception() if outage := outages.find_outage(error):
            log.warning("The database is not available: %s", outages.describe(outage))
            return (
                503,
                "The database cannot be reached, or its disk is full. Send this again later.",
            )
    log.exception("An API request failed")
    return 500, "The server failed. Its log says why."


def json_errors(get_response: Handler) -> Handler:
    """Give a request that reaches no endpoint a JSON error too. This is a middleware."""

    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        detail = _DETAILS.get(response.status_code)
        if detail and request.path.startswith("/api/") and "json" not in response["Content-Type"]:
            allow = {"Allow": response["Allow"]} if "Allow" in response else {}
            body = {"detail": f"{detail} See /api/v1/docs."}
            return JsonResponse(body, status=response.status_code, headers=allow)
        return response

    return middleware
