"""The running totals beside a count of the same things from the rows, made in another way."""

from collections import Counter, defaultdict

from learnings.lessons import proof
from learnings.models import Delivery, LearningTotal, LessonTotal, ThinnedEvent, VariantTotal
from learnings.models.totals import BREAKDOWN
from selfimprove.projects.models import Project

SUMS = ("events", "firsts", "seconds", "sessions", "sessionless")


def stored(project):
    ours, found = {"learning__project": project}, Counter()
    for row in LearningTotal.objects.filter(**ours).values():
        key = [row[name] for name in BREAKDOWN]
        found.update({("learning", row["learning_id"], *key, name): row[name] for name in SUMS})
    for row in project.totals.values():
        assert row["events"] > 0  # or its repo would outlive an erasure
        key = [row[name] for name in BREAKDOWN]
        found.update({("project", *key, name): row[name] for name in SUMS[:3]})
    for it in VariantTotal.objects.filter(**ours):
        variant = "variant", it.learning_id, it.key_id, it.subject, it.headline
        found.update({(*variant, "events"): it.events, (*variant, "example"): it.example})
    for row in LessonTotal.objects.filter(**ours).values():
        names = ("shown", "repeated", "missed")
        found.update({("lesson", row["learning_id"], row["day"], one): row[one] for one in names})
    return {key: figure for key, figure in found.items() if figure}


def counted(project):
    project.refresh_from_db()
    found = Counter()
    for learning in project.learnings.all():
        _count_events(found, learning, project.zone)
        if learning.lesson:
            _count_sessions(found, learning, project.zone)
    return {key: figure for key, figure in found.items() if figure}


def _count_events(found, learning, zone):
    def add(event, at, *figures):
        is_mistake = event.type in ("error", "correction") and not learning.churn
        key = at.astimezone(zone).date(), event.repo, event.runtime, learning.error_type, is_mistake
        for name, figure in zip(SUMS, figures, strict=True):
            found["learning", learning.pk, *key, name] += figure
            found["project", *key, name] += figure if name in SUMS[:3] else 0

    events, sessions = list(learning.events.order_by("pk")), {""}
    first = min(events, key=lambda event: event.occurred_at, default=None)
    for it in events:
        seconds = (it.recovery or {}).get("seconds", 0)
        add(it, it.occurred_at, 1, it is first, seconds, it.session not in sessions, not it.session)
        sessions.add(it.session)
        if it.key_id:
            variant = "variant", learning.pk, it.key_id, it.subject, it.headline
            found[*variant, "events"] += 1
            found.setdefault((*variant, "example"), it.pk)
    for it in ThinnedEvent.objects.filter(example__learning=learning):
        add(it.example, it.occurred_at, 1, 0, it.seconds, it.counts_session, 0)


def _count_sessions(found, learning, zone):
    times, worded = defaultdict(list), learning.lessons.filter(text=learning.lesson.text)
    for it in Delivery.objects.filter(lesson__in=worded):
        times["shown", it.session].append(it.at)
        if it.repeated_by_id or it.breached_at:
            times["repeated", it.session].append(it.at)
    for it in proof.missed_events(learning.project.learnings.filter(pk=learning.pk)):
        times["missed", it.session or it.pk].append(it.occurred_at)
    for it in ThinnedEvent.objects.filter(example__learning=learning, missed__in=worded):
        times["missed", ("thinned", it.pk)].append(it.occurred_at)
    for (name, _), moments in times.items():
        found["lesson", learning.pk, max(moments).astimezone(zone).date(), name] += 1


def assert_right(project, after=""):
    assert stored(project) == counted(project), after


def assert_all_right():
    assert LearningTotal.objects.exists()
    for project in Project.objects.all():
        assert_right(project)
