"""Narrowing down a list of learnings, the same way for the page and the API."""

from enum import StrEnum

import django_filters
from django.db.models import QuerySet, Value
from django.db.models.functions import Lower
from django.db.models.lookups import Exact

from learnings import search
from learnings.models import Learning, Tag
from selfimprove.core.vocabulary import ErrorType, LearningType, Severity, Status, Trust
from selfimprove.projects.choices import choices


class Sort(StrEnum):
    RECENT = "recent"
    COUNT = "count"


_ORDER = {Sort.RECENT: ["-last_seen", "-pk"], Sort.COUNT: ["-count", "-last_seen", "-pk"]}


class LearningFilter(django_filters.FilterSet):  # type: ignore[misc]
    status = django_filters.ChoiceFilter(choices=choices(Status))
    shelf = django_filters.ChoiceFilter("promoted_to", choices=Learning.PromotedTo.choices)
    type = django_filters.ChoiceFilter(choices=choices(LearningType), empty_label="Any type")
    severity = django_filters.ChoiceFilter(choices=choices(Severity), empty_label="Any severity")
    error_type = django_filters.ChoiceFilter(
        choices=choices(ErrorType), empty_label="Any error type"
    )
    trust = django_filters.ChoiceFilter("lesson__trust", choices=choices(Trust))
    area = django_filters.CharFilter(method="in_area")
    tag = django_filters.CharFilter(method="with_tag")

    def in_area(self, learnings: QuerySet[Learning], _: str, area: str) -> QuerySet[Learning]:
        """Filter by area in any case. It avoids `iexact`, which no index serves."""
        return learnings.filter(Exact(Lower("area"), Lower(Value(area))))

    def with_tag(self, learnings: QuerySet[Learning], _: str, name: str) -> QuerySet[Learning]:
        return learnings.filter(pk__in=Tag.objects.filter(name__iexact=name).values("learning"))

    def results(self) -> QuerySet[Learning] | search.Results:
        """List the matches in the chosen order: by default the best, or else the latest, first."""
        learnings: QuerySet[Learning] = self.qs if self.is_valid() else self.queryset.none()
        order = _ORDER.get(self.data.get("sort"), [])
        if query := self.data.get("q", "").strip():
            return search.find(learnings, query, order)
        return learnings.order_by(*order or _ORDER[Sort.RECENT])
