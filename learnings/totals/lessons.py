"""The totals of sessions in which a lesson was shown, repeated anyway, or missed.

A later delivery or repeat changes how its whole session counts. So a change counts the sessions
that it touches before and after, and adds the difference.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from typing import Any

from django.db import connection, transaction

from learnings.models import LessonTotal
from learnings.totals import sql
from selfimprove.core.vocabulary import MISTAKES
from selfimprove.projects.models import Project

Session = tuple[int, str]  # a learning's id, and a session's name
_SUMS = ("shown", "repeated", "missed")

# SQLite keeps the order of a CROSS JOIN, and so starts from the few rows that are asked for.
_SHOWN = """
    SELECT l.id, MAX(d.at),
        MAX(CASE WHEN d.repeated_by_id IS NOT NULL OR d.breached_at IS NOT NULL THEN d.at END)
    FROM {asked} v CROSS JOIN learnings_learning l CROSS JOIN learnings_lesson present
        CROSS JOIN learnings_lesson worded CROSS JOIN learnings_delivery d
    WHERE l.id = v.column1 AND present.id = l.lesson_id AND worded.learning_id = l.id
        AND worded.text = present.text AND d.lesson_id = worded.id {narrowed}
    GROUP BY l.id, d.session
"""
# As `proof.missed_events`. An event with no session counts as one of its own.
_MISSED = f"""
    SELECT l.id, MAX(e.occurred_at)
    FROM {{asked}} v CROSS JOIN learnings_learning l CROSS JOIN learnings_lesson present
        CROSS JOIN learnings_event e
    WHERE l.id = v.column1 AND present.id = l.lesson_id AND {{events}}
        AND e.type IN ({", ".join(f"'{kind}'" for kind in MISTAKES)})
        AND e.occurred_at > (
            SELECT MIN(created_at) FROM learnings_lesson
            WHERE learning_id = l.id AND text = present.text
        )
        AND (
            e.subject = ''
            OR NOT EXISTS (SELECT 1 FROM learnings_subject WHERE lesson_id = present.id)
            OR e.subject IN (SELECT name FROM learnings_subject WHERE lesson_id = present.id)
        )
        AND NOT EXISTS (
            SELECT 1 FROM learnings_lesson version CROSS JOIN learnings_delivery d
            WHERE version.learning_id = l.id AND d.lesson_id = version.id
                AND d.session = e.session AND d.context = e.context
        )
    GROUP BY l.id, e.session, CASE WHEN e.session = '' THEN e.id END
"""  # noqa: S608
# Given the plain condition, SQLite reads all the learning's events by time to find one session's.
# Given the subquery, PostgreSQL would run it once for each event.
_OF_SESSION = {
    "postgresql": "e.learning_id = l.id AND e.session = v.column2",
    "sqlite": """
        e.id IN (SELECT id FROM learnings_event WHERE learning_id = l.id AND session = v.column2)
    """,
}
_THINNED = """
    SELECT l.id, t.occurred_at
    FROM {asked} v CROSS JOIN learnings_learning l CROSS JOIN learnings_lesson present
        CROSS JOIN learnings_lesson worded CROSS JOIN learnings_thinnedevent t
    WHERE l.id = v.column1 AND present.id = l.lesson_id AND worded.learning_id = l.id
        AND worded.text = present.text AND t.missed_id = worded.id
        AND l.id = (SELECT learning_id FROM learnings_event WHERE id = t.example_id)
"""


class _Change:
    """What is to be added to the totals."""

    def __init__(self, project: Project) -> None:
        self._zone = project.zone
        self._rows: dict[sql.Key, list[int]] = defaultdict(lambda: [0] * len(_SUMS))

    def count(
        self, query: str, asked: Sequence[Any], sums: Sequence[str], sign: int = 1, **parts: str
    ) -> None:
        """Run a query for these rows. It gives a learning, and a time for each sum or None."""
        if not asked:
            return
        table = f"(VALUES {sql.marks(asked, f'({sql.marks(asked[0])})')})"
        for learning, *times in sql.read(query.format(asked=table, **parts), [*chain(*asked)]):
            for name, at in zip(sums, times, strict=True):
                if at:
                    self._rows[learning, sql.day_of(at, self._zone)][_SUMS.index(name)] += sign

    def count_sessions(self, sessions: Sequence[Session], sign: int) -> None:
        """Add or subtract what these sessions count as shown, repeated and missed."""
        self.count(_SHOWN, sessions, _SUMS[:2], sign, narrowed="AND d.session = v.column2")
        self.count(_MISSED, sessions, ["missed"], sign, events=_OF_SESSION[connection.vendor])

    def save(self) -> None:
        changed = {key: sums for key, sums in self._rows.items() if any(sums)}
        sql.add(LessonTotal, ("learning_id", "day"), _SUMS, changed)


@contextmanager
def following(
    project: Project, sessions: Collection[Session], sessionless: Collection[tuple[int, str]] = ()
) -> Iterator[None]:
    """Keep the totals right while the block changes these sessions' events or deliveries.

    `sessionless` gives the learning and uid of each event with no session that the block stores.
    """
    with transaction.atomic(savepoint=False):
        taught = _lock({learning for learning, _ in chain(sessions, sessionless)})
        change, touched = _Change(project), [one for one in set(sessions) if one[0] in taught]
        change.count_sessions(touched, -1)
        yield
        change.count_sessions(touched, +1)
        stored = [one for one in sessionless if one[0] in taught]
        by_uid = "e.project_id = l.project_id AND e.uid = v.column2"
        change.count(_MISSED, stored, ["missed"], events=by_uid)
        change.save()


@transaction.atomic(savepoint=False)
def recount(project: Project, learnings: Collection[int]) -> None:
    change, taught = _Change(project), [[pk] for pk in _lock(learnings)]
    LessonTotal.objects.filter(learning__in=learnings).delete()
    change.count(_SHOWN, taught, _SUMS[:2], narrowed="")
    change.count(_MISSED, taught, ["missed"], events="e.learning_id = l.id")
    change.count(_THINNED, taught, ["missed"])
    change.save()


def _lock(learnings: Collection[int]) -> set[int]:
    """Lock the learnings, and give those that have a lesson."""
    if not learnings:
        return set()
    lock = "FOR NO KEY UPDATE" if connection.features.has_select_for_update else ""
    where = f"id IN ({sql.marks(learnings)})"
    query = f"SELECT id, lesson_id FROM learnings_learning WHERE {where} ORDER BY id {lock}"  # noqa: S608
    return {pk for pk, lesson in sql.read(query, list(learnings)) if lesson}
