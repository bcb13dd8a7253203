import logging

from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.utils.deprecation import MiddlewareMixin

from selfimprove.projects import outages

log = logging.getLogger(__name__)


class OutageMiddleware(MiddlewareMixin):
    """A page says so when the database is away or the disk is full."""

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if not (outage := outages.find_outage(error)):
            return None
        log.warning("The database is not available: %s", outages.describe(outage))
        # Rendered without the request, as the frame of a page is read from the database.
        page = render_to_string("server/unavailable.html")
        return HttpResponse(page, status=503, headers={"Retry-After": outages.RETRY_SECONDS})
