"""Telling a database that is away, busy or out of room from a mistake in our code."""

import errno
import sqlite3

from django.db import InterfaceError, OperationalError

RETRY_SECONDS = 5

_NO_ROOM = {errno.ENOSPC, errno.EDQUOT, errno.EFBIG}
# SQLite also calls bad SQL an operational error.
_SQLITE_CODES = {
    sqlite3.SQLITE_BUSY,
    sqlite3.SQLITE_CANTOPEN,
    sqlite3.SQLITE_FULL,
    sqlite3.SQLITE_IOERR,
    sqlite3.SQLITE_LOCKED,
    sqlite3.SQLITE_PROTOCOL,
    sqlite3.SQLITE_READONLY,
}
_POSTGRESQL_LIMIT_EXCEEDED = "54"  # the same request would exceed it again


def find_outage(error: BaseException | None) -> BaseException | None:
    """Find the outage that led to this error, if one did. A failed rollback can hide it."""
    while error and not _is_outage(error):
        error = error.__cause__ or error.__context__
    return error


def describe(outage: BaseException) -> str:
    """Give an outage's first line, for the log. Later lines can quote a row."""
    return str(outage).partition("\n")[0]


def _is_outage(error: BaseException) -> bool:
    match error, error.__cause__:
        case OSError(errno=number), _:
            return number in _NO_ROOM
        case _, sqlite3.Error() as cause:
            return getattr(cause, "sqlite_errorcode", 0) & 0xFF in _SQLITE_CODES
        case OperationalError() | InterfaceError(), cause:
            state = getattr(cause, "sqlstate", None) or ""
            return not state.startswith(_POSTGRESQL_LIMIT_EXCEEDED)
    return False
