"""The totals of events: by learning and day, by project and day, and by variant."""

import json
from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Any

from django.db.models import Sum

from learnings.models import Event, LearningTotal, ProjectTotal, VariantTotal
from learnings.models.totals import BREAKDOWN
from learnings.totals import sql
from selfimprove.core.vocabulary import MISTAKES
from selfimprove.projects.models import Project

_PROJECT_SUMS = ("events", "firsts", "seconds")
_SUMS = (*_PROJECT_SUMS, "sessions", "sessionless")
_VARIANT = ("learning_id", "key_id", "subject", "headline")
_LIKE_IT = "SELECT 1 FROM learnings_event other WHERE other.learning_id = e.learning_id"
_WHOLE = f"""
    SELECT e.learning_id, e.occurred_at, e.repo, e.runtime, l.error_type, e.type, l.churn,
        e.id, e.key_id, e.subject, e.headline, e.recovery, e.session = '',
        CASE WHEN e.session = '' THEN FALSE
            ELSE NOT EXISTS ({_LIKE_IT} AND other.session = e.session AND other.id < e.id) END,
        CASE WHEN EXISTS ({_LIKE_IT} AND other.occurred_at < e.occurred_at) THEN FALSE
            ELSE NOT EXISTS ({_LIKE_IT} AND other.occurred_at = e.occurred_at AND other.id < e.id)
        END
    FROM learnings_event e JOIN learnings_learning l ON l.id = e.learning_id
"""  # noqa: S608
_THINNED = """
    SELECT e.learning_id, t.occurred_at, e.repo, e.runtime, l.error_type, e.type, l.churn,
        t.seconds, t.counts_session
    FROM learnings_thinnedevent t JOIN learnings_event e ON e.id = t.example_id
        JOIN learnings_learning l ON l.id = e.learning_id
"""


class _Change:
    """What is to be added to the totals."""

    def __init__(self, project: Project) -> None:
        self._project, self._zone = project.pk, project.zone
        self.rows: dict[sql.Key, list[int]] = defaultdict(lambda: [0] * len(_SUMS))
        self.variants: dict[sql.Key, list[int]] = {}

    def key(self, row: Sequence[Any]) -> sql.Key:
        """Return the key of the total that an event's row counts in."""
        learning, at, repo, runtime, error_type, kind, churn = row[:7]
        is_mistake = kind in MISTAKES and not churn
        return learning, sql.day_of(at, self._zone), repo, runtime, error_type, is_mistake

    def add(self, key: sql.Key, *figures: int) -> None:
        sums = self.rows[key]
        for place, figure in enumerate(figures):
            sums[place] += figure

    def count_whole(self, where: str, values: Sequence[Any]) -> None:
        """Add up the stored events that meet the SQL condition."""
        for row in sql.read(f"{_WHOLE} WHERE {where}", values):
            pk, key, subject, headline, recovery, is_sessionless, opens_session, is_first = row[7:]
            seconds = json.loads(recovery).get("seconds", 0) if recovery else 0
            self.add(self.key(row), 1, is_first, seconds, opens_session, is_sessionless)
            if key:
                events, example = self.variants.get((row[0], key, subject, headline), (0, pk))
                self.variants[row[0], key, subject, headline] = [events + 1, min(example, pk)]

    def count_thinned(self, where: str, values: Sequence[Any]) -> None:
        for row in sql.read(f"{_THINNED} WHERE {where}", values):
            self.add(self.key(row), 1, 0, *row[7:])

    def save(self) -> None:
        sql.add(LearningTotal, ("learning_id", *BREAKDOWN), _SUMS, self.rows)
        sql.add(VariantTotal, _VARIANT, ["events"], self.variants, kept=["example"])
        self.save_project()

    def save_project(self) -> None:
        """Add the change to the project's totals, summed over its learnings."""
        summed: dict[sql.Key, list[int]] = {}
        for (_, *breakdown), figures in self.rows.items():
            sums = summed.setdefault((self._project, *breakdown), [0] * len(_PROJECT_SUMS))
            for place in range(len(sums)):
                sums[place] += figures[place]
        sql.add(ProjectTotal, ("project_id", *BREAKDOWN), _PROJECT_SUMS, summed)


def add(project: Project, uids: Collection[str]) -> None:
    """Count events that have just been stored."""
    change = _Change(project)
    change.count_whole(f"e.project_id = %s AND e.uid IN ({sql.marks(uids)})", [project.pk, *uids])
    if displaced := [key[0] for key, (_, firsts, *_) in change.rows.items() if firsts]:
        earlier = LearningTotal.objects.filter(learning__in=displaced, firsts=1)
        for key in earlier.values_list("learning", *BREAKDOWN):
            change.add(key, 0, -1)
    change.save()


def add_recovery(project: Project, event: Event) -> None:
    """Count the time lost by an event that was stored without its recovery."""
    if seconds := event.recovery.get("seconds"):
        change = _Change(project)
        for row in sql.read(f"{_WHOLE} WHERE e.id = %s", [event.pk]):
            change.add(change.key(row), 0, 0, seconds)
        change.save()


def remove(project: Project, learnings: Collection[int]) -> None:
    """Take these learnings out of the totals."""
    change, stored = _Change(project), LearningTotal.objects.filter(learning__in=learnings)
    for *key, events, firsts, seconds in stored.values_list("learning", *BREAKDOWN, *_PROJECT_SUMS):
        change.add(tuple(key), -events, -firsts, -seconds)
    change.save_project()
    stored.delete()
    VariantTotal.objects.filter(learning__in=learnings).delete()
    if days := [key[1] for key in change.rows]:
        project.totals.filter(day__range=(min(days), max(days)), events=0).delete()


def recount(project: Project, learnings: Collection[int]) -> None:
    remove(project, learnings)
    change, where = _Change(project), f"e.learning_id IN ({sql.marks(learnings)})"
    change.count_whole(where, list(learnings))
    change.count_thinned(where, list(learnings))
    change.save()


def sum_project(project: Project) -> None:
    """Make the project's totals again from its learnings'."""
    rows = LearningTotal.objects.filter(learning__project=project).values_list(*BREAKDOWN)
    summed = rows.annotate(*(Sum(name) for name in _PROJECT_SUMS))
    sums = {(project.pk, *row[: len(BREAKDOWN)]): row[len(BREAKDOWN) :] for row in summed}
    project.totals.all().delete()
    sql.add(ProjectTotal, ("project_id", *BREAKDOWN), _PROJECT_SUMS, sums)
