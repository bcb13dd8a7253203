"""Keeping starts and restores apart, also when they are on different machines."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.core.management import CommandError
from django.db import connection

from selfimprove.server import file_locks

_ADVISORY_KEY = int.from_bytes(b"selfimpr")
_OTHER_CONNECTIONS = """
    SELECT count(*) FROM pg_stat_activity
    WHERE datname = current_database() AND application_name = %s AND pid <> pg_backend_pid()
"""
_STOP_IT = "Nothing was changed. Stop `selfimprove serve` everywhere, and try again."


@contextmanager
def alone() -> Iterator[None]:
    """Hold off every other start during a block, also on other machines."""
    with file_locks.starting():
        if connection.vendor == "postgresql":
            with connection.cursor() as cursor:
                cursor.execute("SELECT pg_advisory_lock(%s)", [_ADVISORY_KEY])
        try:
            yield
        finally:
            connection.close()  # which lets go of PostgreSQL's lock


@contextmanager
def out_of_use() -> Iterator[None]:
    """Refuse unless nothing else uses the database, and keep it so."""
    try:
        with file_locks.out_of_use(), alone():
            if connection.vendor == "postgresql" and _is_used_elsewhere():
                raise CommandError(f"A server is running on this database. {_STOP_IT}")
            yield
    except BlockingIOError:
        raise CommandError(f"A server or command is running on this data. {_STOP_IT}") from None


def _is_used_elsewhere() -> bool:
    with connection.cursor() as cursor:
        cursor.execute(_OTHER_CONNECTIONS, [settings.DATABASE_CLIENT_NAME])
        return bool(cursor.fetchone()[0])
