"""`limit` and `offset` for every route that answers with a list."""

from collections.abc import Callable
from typing import Any

from django.db.models import QuerySet
from django.http import HttpRequest
from ninja import Field, Schema
from ninja.pagination import LimitOffsetPagination

from selfimprove.core import limits

Describe = Callable[[Any, list[Any]], list[Any]]


class Paging(LimitOffsetPagination):
    """`describe(request, rows)` adds what would cost too much to work out for every page."""

    class Input(Schema):
        limit: int = Field(100, ge=0, le=limits.PAGE_ITEMS)
        offset: int = Field(0, ge=0, lt=2**31)

    def __init__(self, describe: Describe | None = None) -> None:
        super().__init__()
        self.describe = describe

    def paginate_queryset(
        self, queryset: QuerySet[Any], pagination: Any, request: HttpRequest, **params: Any
    ) -> dict[str, Any]:
        page: dict[str, Any] = super().paginate_queryset(queryset, pagination, request)
        if self.describe:
            page["items"] = self.describe(request, list(page["items"]))
        return page
