"""Empty SQLite's write-ahead log, which keeps the earlier text of every row that was changed."""

from django.conf import settings
from django.db import connection, transaction

# Writers wait while the log is emptied, so a long reader is not waited for.
_CHECKPOINT_MILLISECONDS = 2_000


def empty_on_commit() -> None:
    if connection.vendor == "sqlite":
        transaction.on_commit(empty, robust=True)


def empty() -> bool:
    """Empty the write-ahead log, and say whether that worked.

    A reader that outlasts the wait keeps it from that.
    """
    usual = 1_000 * settings.DATABASES["default"]["OPTIONS"]["timeout"]
    with connection.cursor() as cursor:
        cursor.execute(f"PRAGMA busy_timeout = {_CHECKPOINT_MILLISECONDS}")
        try:
            is_busy, *_ = cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
        finally:
            cursor.execute(f"PRAGMA busy_timeout = {usual}")
    return not is_busy
