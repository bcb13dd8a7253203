"""Rules that somebody had to say again. Of another person's private ones, only a count shows."""

from dataclasses import dataclass

from django.db.models import Count, OuterRef, QuerySet

from learnings.lessons import restatements
from learnings.models import Learning
from selfimprove.core.vocabulary import ErrorType, Trigger
from selfimprove.insights.selection import LISTED, Selection
from selfimprove.projects.access import Actor
from selfimprove.rules.models import Quotation, Rule


@dataclass(frozen=True)
class Restated:
    text: str
    url: str
    is_private: bool
    times: int


@dataclass(frozen=True)
class SaidAgain:
    """A rule counts once in each session after the one in which it was first said."""

    rules: int
    times: int
    most: list[Restated]  # the project's lessons and this person's own rules
    others: int  # private rules of other people


def of(actor: Actor, asked: Selection) -> SaidAgain:
    """Count the rules that had to be said again, and list those said most."""
    said = restatements.of_project(asked.project).filter(
        asked.of_times("occurred_at"), asked.of_type("learning__"), asked.place.of_sessions()
    )
    sessions = Count("session", distinct=True)
    shared = dict(said.values_list("learning").annotate(sessions))
    private = list(_repeated(asked).values_list("rule", "rule__author").annotate(sessions))
    own = {pk: times for pk, author, times in private if author == actor.user.pk}
    most = [
        Restated(
            it.lesson.text if it.lesson else it.title, it.get_absolute_url(), False, shared[it.pk]
        )
        for it in Learning.objects.filter(pk__in=_most(shared)).select_related("lesson", "project")
    ] + [
        Restated(it.text, it.get_absolute_url(), it.state != Rule.State.SHARED, own[it.pk])
        for it in Rule.objects.filter(pk__in=_most(own)).select_related("project")
    ]
    return SaidAgain(
        rules=len(shared) + len(private),
        times=sum(shared.values()) + sum(times for *_, times in private),
        most=sorted(most, key=lambda one: (-one.times, one.text))[:LISTED],
        others=len(private) - len(own),
    )


def _repeated(asked: Selection) -> QuerySet[Quotation]:
    """List the quotations of rules from sessions after the one that first stated them."""
    if asked.error_type not in ("", ErrorType.USER_CORRECTION):
        return Quotation.objects.none()
    first = Quotation.objects.filter(rule=OuterRef("rule")).order_by("said_at", "pk")
    return (
        Quotation.objects.filter(
            asked.of_times("said_at"),
            asked.place.of_sessions(),
            rule__project=asked.project,
            rule__kind=Trigger.RULE,
        )
        .exclude(rule__state=Rule.State.DROPPED)
        .exclude(session=first.values("session")[:1])
        .order_by()
    )


def _most(times: dict[int, int]) -> list[int]:
    """Return the ids with the highest counts."""
    return sorted(times, key=lambda pk: (-times[pk], pk))[:LISTED]
