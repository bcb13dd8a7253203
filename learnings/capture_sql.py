"""The reads and writes of every capture, as plain SQL.

Having the ORM compile them takes longer than redacting the events does.
"""

import json
from collections import defaultdict
from collections.abc import Collection, Sequence
from operator import attrgetter
from typing import Any

from django.db import connection
from django.db.models import Model

from learnings.models import Delivery, Event, GroupKey, Learning

_KEY_FIELDS = [field.attname for field in GroupKey._meta.concrete_fields]
_ADAPTED = ("recovery", "occurred_at", "received_at", "chosen_at")
_PLAIN = [
    field.attname
    for field in Event._meta.concrete_fields
    if not field.primary_key and field.name not in _ADAPTED
]
_COLUMNS = [f'"{name}"' for name in (*_PLAIN, *_ADAPTED)]
_INSERT = f"""
    INSERT INTO {Event._meta.db_table} ({", ".join(_COLUMNS)})
    VALUES ({", ".join(["%s"] * len(_COLUMNS))})
"""  # noqa: S608
_COUNT = f"""
    UPDATE {Learning._meta.db_table} SET
        count = count + %s,
        first_seen = CASE WHEN first_seen < %s THEN first_seen ELSE %s END,
        last_seen = CASE WHEN last_seen > %s THEN last_seen ELSE %s END
    WHERE id = %s
"""  # noqa: S608


def stored_ids(project: int, uids: Collection[str]) -> list[int]:
    """Return the primary keys of the project's events that have one of these uids."""
    rows = _rows(Event, "id", "project_id = %s AND uid", project, among=uids)
    return [pk for (pk,) in rows]


def keys(project: int, version: int, key_hashes: Collection[str]) -> list[GroupKey]:
    """Load the grouping keys with those hashes.

    Their other fields are loaded if they are asked for.
    """
    names = [name for name in _KEY_FIELDS if name in ("id", "learning_id", "key_hash", "variant")]
    where = "project_id = %s AND version = %s AND key_hash"
    rows = _rows(GroupKey, ", ".join(names), where, project, version, among=key_hashes)
    return [GroupKey.from_db(connection.alias, names, row) for row in rows]


def counts_and_statuses(learnings: Collection[int]) -> list[tuple[int, int, str, str]]:
    """Give the id, count, severity and status of each learning."""
    return _rows(Learning, "id, count, severity, status", "id", among=learnings)


def sessions_with_lessons(sessions: Collection[str]) -> set[str]:
    """Find the sessions that were shown a lesson, and have not repeated its mistake."""
    rows = _rows(Delivery, "session", "repeated_by_id IS NULL AND session", among=sessions)
    return {session for (session,) in rows}


def add(events: Sequence[Event]) -> None:
    """Count the events in their learnings, which locks those, and insert them. They get no pk."""
    plain, when = attrgetter(*_PLAIN), connection.ops.adapt_datetimefield_value
    times, counts, rows = defaultdict(list), [], []
    for event in events:
        times[event.learning_id].append(event.occurred_at)
        recovery = event.recovery and json.dumps(event.recovery)
        moments = map(when, (event.occurred_at, event.received_at, event.chosen_at))
        rows.append((*plain(event), recovery, *moments))
    for learning, seen in sorted(times.items()):
        first, last = when(min(seen)), when(max(seen))
        counts.append((len(seen), first, first, last, last, learning))
    with connection.cursor() as cursor:
        cursor.executemany(_COUNT, counts)
        cursor.executemany(_INSERT, rows)


def _rows(
    model: type[Model], columns: str, where: str, *values: object, among: Collection[object]
) -> list[Any]:
    """Select columns from a model's table, where the last condition is `IN` the given list."""
    if not among:
        return []
    marks = ", ".join(["%s"] * len(among))
    query = f"SELECT {columns} FROM {model._meta.db_table} WHERE {where} IN ({marks})"  # noqa: S608
    with connection.cursor() as cursor:
        cursor.execute(query, [*values, *among])  # type: ignore[list-item]
        return list(cursor.fetchall())
