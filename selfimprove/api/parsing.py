"""Parse a request's JSON body, unless it has more values or levels than any route has use for."""

import json
import re
from itertools import islice
from typing import Any

from django.http import HttpRequest
from ninja.parser import Parser

from selfimprove.core import limits
from selfimprove.projects.errors import Invalid

# Everything up to the next bracket or comma that is not in a string.
_UP_TO_A_VALUE = re.compile(r'(?:[^"\[{,]++|"(?:[^"\\]++|\\.)*+"?)*+(?:[\[{,]|\Z)', re.DOTALL)


class BoundedParser(Parser):
    def parse_body(self, request: HttpRequest) -> Any:
        text = request.body.decode(json.detect_encoding(request.body), "surrogatepass")
        if _has_too_many_values(text):
            raise Invalid(f"A request holds {limits.REQUEST_VALUES:,} values at most.")
        try:
            body = json.loads(text)
            if _is_shallow(body):
                return body
        except RecursionError:
            pass
        raise Invalid(f"A request is nested {limits.REQUEST_DEPTH} levels deep at most.")


def _has_too_many_values(text: str) -> bool:
    """Say whether a JSON text has too many values, without parsing it."""
    if sum(map(text.count, "[{,")) <= limits.REQUEST_VALUES:
        return False
    return any(islice(_UP_TO_A_VALUE.finditer(text), limits.REQUEST_VALUES + 2, None))


def _is_shallow(body: object) -> bool:
    """Say whether parsed JSON is nested no deeper than the limit."""
    level = [body]
    for _ in range(limits.REQUEST_DEPTH + 1):
        nested = [it for it in level if isinstance(it, dict | list)]
        if not nested:
            return True
        level = [inner for it in nested for inner in (it.values() if isinstance(it, dict) else it)]
    return False
