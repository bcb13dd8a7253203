from django.db.backends.sqlite3 import base

from selfimprove.server import file_locks


class DatabaseWrapper(base.DatabaseWrapper):
    def _start_transaction_under_autocommit(self) -> None:
        """Begin a transaction in turn.

        SQLite has a writer sleep and try again, so one that never pauses starves the others.
        Whoever waits holds the turnstile, and the busy one cannot begin again until they are in.
        """
        with file_locks.turnstile():
            super()._start_transaction_under_autocommit()  # type: ignore[misc]
