"""Thinning old events and deliveries, in such a way that no count changes.

What goes is worked out with no lock held. It then goes in short transactions, each of which looks
again, so capture goes on meanwhile and an interruption loses nothing.
"""

import hashlib
import time
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from itertools import islice

from django.db import transaction
from django.db.models import Count, Exists, F, ForeignObjectRel, OuterRef, Q, QuerySet

from learnings import search, totals
from learnings.lessons import proof
from learnings.models import Delivery, Event, Learning, Lesson, ThinnedEvent
from selfimprove.core.vocabulary import Status
from selfimprove.projects.locks import lock_project
from selfimprove.projects.models import Project

KEPT_FIRST = 5
KEPT_LATEST = 10
# Error lines that differ in a path or a number are endless. So many can still be split off.
KEPT_VARIANTS = 30
# Insights looks back a year, and a thinned delivery has no date.
DELIVERY_DAYS = 366
THINNED_AT_ONCE = 250
# Both leave a review well within the time that its task has.
THINNED_PER_REVIEW = 100_000
THINNING_SECONDS = 120


def thin(project: Project, now: datetime) -> int:
    """Thin old events and give their number. What is over the limit waits for the next review."""
    if not project.retention_days:
        return 0
    deadline = now - timedelta(days=project.retention_days)
    # A first scan brings old transcripts, and those too are kept whole for the full time.
    is_old = Q(occurred_at__lt=deadline, received_at__lt=deadline, key__isnull=False)
    thinned, start = 0, time.monotonic()
    for pk in _fullest(project, is_old, deadline):
        if thinned >= THINNED_PER_REVIEW or time.monotonic() - start > THINNING_SECONDS:
            break
        if learning := project.learnings.filter(pk=pk).first():
            plan = _plan(learning, is_old, THINNED_PER_REVIEW - thinned)
            thinned += _carry_out(plan, learning, project, now)
    _thin_deliveries(project, min(deadline, now - timedelta(days=DELIVERY_DAYS)))
    return thinned


def find_thinned(project: Project, uids: Iterable[str]) -> dict[str, int]:
    """Give the learning of each of these events that has been thinned."""
    if project.thinned_at is None:
        return {}
    wanted = {_hash_uid(uid): uid for uid in uids}
    # The project is compared here, or the database might start from all of its events.
    found = ThinnedEvent.objects.filter(uid_hash__in=wanted).values_list(
        "uid_hash", "example__project", "example__learning"
    )
    return {
        wanted[uid_hash]: learning for uid_hash, owner, learning in found if owner == project.pk
    }


def like(events: QuerySet[Event]) -> QuerySet[ThinnedEvent]:
    """List the thinned events that these stand for."""
    return ThinnedEvent.objects.filter(example__in=events)


def count(events: QuerySet[Event]) -> int:
    """Count these events, with the thinned ones that they stand for."""
    return events.count() + like(events).count()


def _fullest(project: Project, is_old: Q, deadline: datetime) -> list[int]:
    """List the reviewed learnings that have old events to spare, those with the most first."""
    kept = KEPT_FIRST + KEPT_LATEST
    possible = project.learnings.filter(first_seen__lt=deadline, count__gt=kept).exclude(
        status__in=[Status.RAW, Status.FIX_ATTEMPTED]
    )
    old = Event.objects.filter(is_old, learning__in=possible).values_list("learning")
    return [pk for pk, _ in old.annotate(old=Count("pk")).filter(old__gt=kept).order_by("-old")]


def _plan(learning: Learning, is_old: Q, most: int) -> dict[int, ThinnedEvent]:
    """Build what is to be left of each event that goes, oldest first."""
    events = learning.events.order_by("occurred_at", "pk")
    old = events.filter(is_old)
    kept = _evidence(events) | set(
        old.exclude(pk__in=_uncited(old).values("pk")).values_list("pk", flat=True)
    )
    going = ((pk, example) for pk, example in _examples(old) if pk != example and pk not in kept)
    plan = {pk: ThinnedEvent(example_id=example) for pk, example in islice(going, most)}
    if plan:
        for pk in _last_of_sessions(events.exclude(session=""), plan):
            plan[pk].counts_session = True
        for pk in _last_of_sessions(
            proof.missed_events(Learning.objects.filter(pk=learning.pk)), plan
        ):
            plan[pk].missed_id = learning.lesson_id
    return plan


def _evidence(events: QuerySet[Event]) -> set[int]:
    """Return the ids of the events to keep whole: the first, the latest and recovered ones."""
    ids = events.values_list("pk", flat=True)
    recovered = ids.filter(recovery__isnull=False)
    return {*ids[:KEPT_FIRST], *ids.reverse()[:KEPT_LATEST], *recovered.reverse()[:KEPT_LATEST]}


def _uncited(events: QuerySet[Event]) -> QuerySet[Event]:
    """Leave out the events that a row of any app points to, as a fix's evidence does."""
    for relation in Event._meta.get_fields(include_hidden=True):
        if isinstance(relation, ForeignObjectRel) and not relation.many_to_many:
            pointer = relation.field
            citing = pointer.model._base_manager.filter(**{pointer.name: OuterRef("pk")})
            events = events.filter(~Exists(citing))
    return events


def _examples(events: QuerySet[Event]) -> Iterator[tuple[int, int]]:
    """Pair each event with the first that splits, scopes and Insights cannot tell it from."""
    firsts: dict[tuple[object, ...], int] = {}
    variants: set[str] = set()
    rows = events.values_list("pk", "headline", "subject", "key", "repo", "runtime", "user")
    for pk, headline, subject, *rest in rows.iterator():
        if not subject and len(variants) < KEPT_VARIANTS:
            variants.add(headline)
        variant = headline if not subject and headline in variants else None
        yield pk, firsts.setdefault((subject, variant, *rest), pk)


def _last_of_sessions(events: QuerySet[Event], going: Collection[int]) -> list[int]:
    """Find the last event to go of each session that keeps none."""
    last: dict[str | int, int] = {}
    staying = set()
    for pk, session in events.order_by("occurred_at", "pk").values_list("pk", "session").iterator():
        if pk in going:
            last[session or pk] = pk
        else:
            staying.add(session)
    return [pk for session, pk in last.items() if session not in staying]


def _carry_out(
    plan: dict[int, ThinnedEvent], learning: Learning, project: Project, now: datetime
) -> int:
    """Thin the planned events in batches, and return how many were thinned."""
    if not plan:
        return 0
    project.thinned_at = now
    Project.objects.filter(pk=project.pk).update(thinned_at=now)
    thinned, waiting = 0, iter(plan)
    while batch := {pk: plan[pk] for pk in islice(waiting, THINNED_AT_ONCE)}:
        with _turn(project):
            thinned += _replace(batch, learning)
    with _turn(project):
        if current := project.learnings.filter(pk=learning.pk).first():
            search.refresh(current)
            totals.recount(project, [current.pk])  # its variants count only whole events
    return thinned


def _replace(batch: dict[int, ThinnedEvent], learning: Learning) -> int:
    """Swap events for their thinned rows, but for those moved, deleted or cited meanwhile."""
    wanted = {*batch, *(left.example_id for left in batch.values())}
    homes = dict(Event.objects.filter(pk__in=wanted).values_list("pk", "learning"))
    free = _uncited(Event.objects.filter(pk__in=batch))
    going = {}
    rows = free.values_list("pk", "uid", "occurred_at", "recovery__seconds")
    for pk, uid, occurred_at, seconds in rows:
        left = batch[pk]
        if homes[pk] == homes.get(left.example_id) == learning.pk:
            left.uid_hash, left.occurred_at = _hash_uid(uid), occurred_at
            left.seconds = seconds or 0
            going[pk] = left
    ThinnedEvent.objects.bulk_create(going.values())
    Event.objects.filter(pk__in=going).only("pk").delete()
    return len(going)


def _thin_deliveries(project: Project, deadline: datetime) -> None:
    old = Delivery.objects.filter(lesson__learning__project=project, at__lt=deadline)
    for learning in list(old.values_list("lesson__learning", flat=True).distinct()):
        deliveries = Delivery.objects.filter(lesson__learning=learning)
        # A session with an event left would otherwise seem never to have been shown the lesson.
        needed = {
            *Event.objects.filter(learning=learning).values_list("session", flat=True).distinct(),
            *deliveries.exclude(at__lt=deadline, repeated_by=None, breached_at=None).values_list(
                "session", flat=True
            ),
        }
        by_session = defaultdict(list)
        for pk, session in deliveries.filter(at__lt=deadline).values_list("pk", "session"):
            if session not in needed:
                by_session[session].append(pk)
        waiting = iter(by_session.values())
        while batch := [pk for group in islice(waiting, THINNED_AT_ONCE) for pk in group]:
            with _turn(project):
                _count_and_delete(Delivery.objects.filter(pk__in=batch), learning, project)


def _count_and_delete(deliveries: QuerySet[Delivery], learning: int, project: Project) -> None:
    """Replace old deliveries by their number.

    A session counts once for each wording, however many versions had it.
    """
    rows = deliveries.values_list("session", "lesson__text", "lesson")
    shown = {(session, text): lesson for session, text, lesson in rows}
    for lesson, more in Counter(shown.values()).items():
        Lesson.objects.filter(pk=lesson).update(thinned_sessions=F("thinned_sessions") + more)
    with totals.lessons.following(project, [(learning, session) for session, _ in shown]):
        deliveries.delete()


@contextmanager
def _turn(project: Project) -> Iterator[None]:
    """Open a transaction, then pause as long: SQLite's waiting writers only poll for the lock."""
    with transaction.atomic():
        lock_project(project)
        start = time.monotonic()
        yield
    time.sleep(time.monotonic() - start)


def _hash_uid(uid: str) -> int:
    return int.from_bytes(hashlib.sha256(uid.encode()).digest()[:8], signed=True)
