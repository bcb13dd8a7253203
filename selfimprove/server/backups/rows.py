"""Copying every row between PostgreSQL and a SQLite file that has had the same migrations.

Values pass as the drivers give them. Through models, times would be stamped anew and the task
queue's pickles would be run. Each database fills its own full-text index as the rows arrive.
"""

from collections.abc import Iterator
from itertools import chain, repeat
from typing import Any

from django.apps.registry import Apps
from django.core.management.color import no_style
from django.db import transaction
from django.db.backends.base.base import BaseDatabaseWrapper as Database
from django.db.models import Model

_CHUNK_ROWS = 1_000
_SEQUENCE = "pg_get_serial_sequence(%s, %s)"


def to_file(postgresql: Database, file: Database, apps: Apps) -> None:
    """Copy every row from PostgreSQL into the file.

    The file must be the default database, and PostgreSQL within a snapshot.
    """
    tables = _tables(apps)
    with transaction.atomic(), file.cursor() as target:
        for model in tables:
            fields = model._meta.local_concrete_fields
            target.execute(f'DELETE FROM "{model._meta.db_table}"')  # noqa: S608
            places = ", ".join(["%s"] * len(fields))
            for chunk in _read(postgresql, model):
                target.executemany(
                    f"INSERT INTO {_target(model)} VALUES ({places})",  # noqa: S608
                    [list(map(_for_sqlite, row, fields, repeat(file))) for row in chunk],
                )
        # The id of a deleted row is not given out again: an old link would lead to another thing.
        target.execute("DELETE FROM sqlite_sequence WHERE name <> 'django_migrations'")
        with postgresql.cursor() as source:
            for table, column in _counters(apps):
                source.execute(f"SELECT pg_sequence_last_value({_SEQUENCE})", [table, column])
                if last := source.fetchone()[0]:
                    target.execute("INSERT INTO sqlite_sequence VALUES (%s, %s)", [table, last])


def to_postgresql(file: Database, postgresql: Database, apps: Apps) -> None:
    """Replace all that PostgreSQL holds, or nothing. It must be the default database."""
    tables = _tables(apps)
    with file.cursor() as source:
        counted = dict(source.execute("SELECT name, seq FROM sqlite_sequence").fetchall())
    with transaction.atomic(), postgresql.cursor() as target:
        names = [model._meta.db_table for model in tables]
        postgresql.ops.execute_sql_flush(postgresql.ops.sql_flush(no_style(), names))
        for model in tables:
            with (
                postgresql.wrap_database_errors,
                target.copy(f"COPY {_target(model)} FROM STDIN") as copy,
            ):
                for row in chain.from_iterable(_read(file, model)):
                    copy.write_row(row)
        postgresql.check_constraints()  # before the counters, which no rollback sets back
        for table, column in _counters(apps):
            following = counted.get(table, 0) + 1
            target.execute(f"SELECT setval({_SEQUENCE}, %s, false)", [table, column, following])
        for name in names:
            target.execute(f'ANALYZE "{name}"')


def _tables(apps: Apps) -> list[type[Model]]:
    return [model for model in apps.get_models(include_auto_created=True) if not model._meta.proxy]


def _read(database: Database, model: type[Model]) -> Iterator[list[tuple[Any, ...]]]:
    with database.chunked_cursor() as cursor:
        cursor.execute(f'SELECT {_columns(model)} FROM "{model._meta.db_table}"')  # noqa: S608
        while chunk := cursor.fetchmany(_CHUNK_ROWS):
            yield chunk


def _for_sqlite(value: object, field: Any, file: Database) -> Any:
    """Convert a PostgreSQL value for SQLite.

    JSON arrives as text, and stays so.
    """
    if value is None or isinstance(value, str | int):
        return value
    return field.get_db_prep_save(value, file)


def _target(model: type[Model]) -> str:
    """Write a model's table and columns for an SQL statement."""
    return f'"{model._meta.db_table}" ({_columns(model)})'


def _columns(model: type[Model]) -> str:
    return ", ".join(f'"{field.column}"' for field in model._meta.local_concrete_fields)


def _counters(apps: Apps) -> Iterator[tuple[str, str]]:
    """Yield the table and column of each auto-incrementing key."""
    for model in _tables(apps):
        if field := model._meta.auto_field:
            yield model._meta.db_table, str(field.column)
