"""A project after a busy year, written straight into the tables.

Every share is the same at any size, and a few learnings hold most of the events.
"""

import random
from datetime import timedelta
from itertools import accumulate

from django.db import transaction
from django.utils import timezone

from learnings import capture_sql, totals
from learnings.models import (
    Activity,
    CallCount,
    Delivery,
    Event,
    GroupKey,
    Learning,
    Lesson,
    SearchEntry,
    Tag,
)
from learnings.search import index
from reviews.models import Attempt, Draft, Pattern
from selfimprove.core import fingerprint

STATUSES = {"raw": 5, "reviewed": 45, "escalated": 12, "promoted": 30, "dismissed": 8}
AREAS = ["git", "npm", "python", "docker", "make", "Edit", "cargo", "curl"]
RUNTIMES = ["claude-code", "codex", "openclaw"]
WORDS = [f"{one}{other}" for one in "bcdfghklmnprstvz" for other in ("alo", "enu", "ira", "osk")]


@transaction.atomic
def fill(project, user, learnings, events):
    dice, now = random.Random(1), timezone.now()

    def some_time():
        return now - timedelta(days=dice.uniform(0, 365))

    rows = Learning.objects.bulk_create(
        Learning(
            project=project,
            slug=f"learning-{number}",
            title=" ".join(dice.sample(WORDS, 5)) + f" failed in step{number}",
            type=dice.choices(["error", "correction", "insight"], [8, 1, 1])[0],
            severity=dice.choices(["critical", "high", "medium", "low"], [1, 9, 70, 20])[0],
            error_type=dice.choice(["", "tool-misuse", "code-bug"]),
            area=dice.choice(AREAS),
            status=(status := dice.choices(list(STATUSES), STATUSES.values())[0]),
            promoted_to="improvements" if status == "promoted" else "",
            status_since=(since := some_time()),
            first_seen=since,
            last_seen=since,
        )
        for number in range(learnings)
    )
    keys = GroupKey.objects.bulk_create(
        GroupKey(project=project, learning=it, version=fingerprint.VERSION, key_hash=it.slug)
        for it in rows
    )
    lessons = _decide(project, rows, dice, now)
    Tag.objects.bulk_create(Tag(learning=it, name=f"tag{it.pk % 20}") for it in rows[::2])
    SearchEntry.objects.bulk_create(index.entry(it, [], [it.title]) for it in rows)
    Delivery.objects.bulk_create(
        Delivery(lesson=dice.choice(lessons), session=f"s{n}", moment="failure", at=some_time())
        for n in range(events // 10)
    )
    falling = list(accumulate(1 / rank for rank in range(1, learnings + 1)))
    owners = keys + dice.choices(keys, cum_weights=falling, k=events - learnings)
    for start in range(0, events, 10_000):
        capture_sql.add(
            [
                _event(number, key, user, some_time(), dice)
                for number, key in enumerate(owners[start : start + 10_000], start)
            ]
        )
    CallCount.objects.bulk_create(
        _calls(n, project, user, some_time(), dice) for n in range(events // 10)
    )
    totals.recount_project(project)


def _decide(project, rows, dice, now):
    """What reviews and owners have left behind. Gives the lessons."""
    reviews = [project.reviews.create(state="done", queued_at=now, finished_at=now) for _ in "abc"]
    promoted = [it for it in rows if it.status == "promoted"]
    asked = [it for it in rows if it.status in ("escalated", "promoted")]
    lessons = Lesson.objects.bulk_create(
        Lesson(
            learning=it,
            version=1,
            text=f"Check {it.title} first.",
            trust=dice.choice(["approved", "approved", "observed"]),
            source="recovery",
            created_at=it.status_since,
        )
        for it in promoted
    )
    for learning, lesson in zip(promoted, lessons, strict=True):
        learning.lesson = lesson
    Learning.objects.bulk_update(promoted, ["lesson"], 100)
    Attempt.objects.bulk_create(
        Attempt(learning=it, review=reviews[-1], claimed_at=now, finished_at=now) for it in asked
    )
    Activity.objects.bulk_create(
        Activity(learning=it, at=it.status_since, from_status="reviewed", to_status=it.status)
        for it in rows
    )
    Draft.objects.bulk_create(
        Draft(
            project=project,
            learning=it,
            lesson=it.lesson,
            kind="rule",
            name=it.slug,
            content=f"- {it.lesson.text}",
            drafted_in=reviews[-1],
            proposed_at=now,
        )
        for it in promoted[::3]
    )
    for area in AREAS:
        times = dict.fromkeys(["first_seen", "last_seen", "opened_at"], now)
        pattern = Pattern.objects.create(project=project, kind="area", name=area, count=9, **times)
        pattern.learnings.set([it for it in rows if it.area == area][::2])
    return lessons


def _calls(number, project, user, at, dice):
    return CallCount(
        project=project,
        uid=f"calls-{number}",
        user=user,
        runtime=dice.choice(RUNTIMES),
        session=f"s{number}",
        occurred_at=at,
        day=at.date(),
        calls=500,
    )


def _event(number, key, user, at, dice):
    return Event(
        project_id=key.project_id,
        uid=f"event-{number}",
        learning_id=key.learning_id,
        key_id=key.pk,
        type="error",
        user_id=user.pk,
        tool="Bash",
        command=f"make job-{number}",
        output=f"{key.learning.title}\n" * 3,
        headline=key.learning.title,
        runtime=dice.choice(RUNTIMES),
        session=f"s{number // 10}",
        repo=f"example.com/acme/repo{dice.randrange(12)}",
        occurred_at=at,
        received_at=at,
    )
