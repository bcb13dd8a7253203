"""What the totals' plain SQL shares. Hooks wait for it, and the ORM is slow to compile."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import UTC, date, datetime
from typing import Any
from zoneinfo import ZoneInfo

from django.db import connection
from django.db.models import Model

Key = tuple[Any, ...]
_ROWS = 2_000


def read(query: str, values: Sequence[Any]) -> Iterator[Any]:
    """Run a query and yield its rows, a batch at a time."""
    with connection.cursor() as cursor:
        cursor.execute(query, values)
        while rows := cursor.fetchmany(_ROWS):
            yield from rows


def marks(values: Collection[object], mark: str = "%s") -> str:
    """Write one SQL placeholder for each value."""
    return ", ".join([mark] * len(values))


def day_of(moment: datetime | str, zone: ZoneInfo) -> date:
    """Give the local day of a stored time. SQLite's are in UTC, and text after an aggregate."""
    parsed = datetime.fromisoformat(moment) if isinstance(moment, str) else moment
    return (parsed if parsed.tzinfo else parsed.replace(tzinfo=UTC)).astimezone(zone).date()


def add(
    model: type[Model],
    key: Sequence[str],
    sums: Sequence[str],
    rows: Mapping[Key, Sequence[int]],
    kept: Sequence[str] = (),
) -> None:
    """Add each row's figures to the total with its key. Those named `kept` are only set once."""
    if not rows:
        return
    table, columns = model._meta.db_table, [*key, *sums, *kept]
    additions = ", ".join(f"{name} = {table}.{name} + excluded.{name}" for name in sums)
    query = f"""
        INSERT INTO {table} ({", ".join(columns)}) VALUES ({marks(columns)})
        ON CONFLICT ({", ".join(key)}) DO UPDATE SET {additions}
    """  # noqa: S608
    with connection.cursor() as cursor:  # in order, so that two writers cannot deadlock
        cursor.executemany(query, [(*name, *rows[name]) for name in sorted(rows)])
