"""A backup as a file: sealed with a checksum, checked, and put in place in one step.

SQLite has no checksums, so a changed byte within a text passes all its checks. The seal uses the
two fields of its header that are left to applications, and the file stays an ordinary database.
"""

import os
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from django.core.management import CommandError
from django.db import DEFAULT_DB_ALIAS, connections
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.utils import ConnectionHandler

_MAGIC = b"SQLite format 3\0"
_MARK = b"Simp"
_HEADER_BYTES = 100
_USER_VERSION, _APPLICATION_ID = slice(60, 64), slice(68, 72)
_CHUNK_BYTES = 1 << 20


@contextmanager
def draft_of(path: Path) -> Iterator[Path]:
    """Yield a private path on the same file system, and clear it afterwards."""
    with TemporaryDirectory(prefix=".selfimprove-", dir=path.parent) as folder:
        draft = Path(folder, "draft.db")
        draft.touch(0o600)
        yield draft


def put_in_place(draft: Path, path: Path) -> None:
    """Move a finished file to its name, so that not even a power cut leaves half of it."""
    _sync(draft)
    draft.replace(path)
    _sync(path.parent)


@contextmanager
def opened(draft: Path) -> Iterator[BaseDatabaseWrapper]:
    """Open a draft file as a Django database connection."""
    description = {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": draft,
        "OPTIONS": {"init_command": "PRAGMA synchronous=OFF"},  # it is synced once it is whole
    }
    with closing(ConnectionHandler({DEFAULT_DB_ALIAS: description})[DEFAULT_DB_ALIAS]) as file:
        yield file


@contextmanager
def as_the_database(draft: Path) -> Iterator[BaseDatabaseWrapper]:
    """Make a file stand in for the default database during a block.

    Under a second alias, data migrations would miss it.
    """
    usual = connections[DEFAULT_DB_ALIAS]
    with opened(draft) as file:
        connections[DEFAULT_DB_ALIAS] = file
        try:
            yield file
        finally:
            connections[DEFAULT_DB_ALIAS] = usual


def seal(path: Path) -> None:
    """Mark an SQLite file as a backup, and store its checksum in its header."""
    with closing(sqlite3.connect(path)) as database:
        database.execute(f"PRAGMA application_id={int.from_bytes(_MARK)}")
        database.execute(f"PRAGMA user_version={_checksum(path)}")


def is_backup(path: Path) -> bool:
    return _header(path)[_APPLICATION_ID] == _MARK


def unpack(source: Path, draft: Path) -> None:
    """Copy a backup, or a server's own database file, and refuse it unless it is whole."""
    header = _header(source)
    if not header.startswith(_MAGIC):
        raise CommandError(
            f"{source} is not a backup of selfimprove. If it is compressed, unpack it first."
        )
    if is_backup(source) and int.from_bytes(header[_USER_VERSION]) != _checksum(source):
        raise _damaged(source, "its checksum does not match")
    with (
        closing(sqlite3.connect(f"{source.absolute().as_uri()}?mode=ro", uri=True)) as original,
        closing(sqlite3.connect(draft)) as copy,
    ):
        if flaw := find_flaw(original):
            raise _damaged(source, flaw)
        original.backup(copy)
        copy.executescript(
            "PRAGMA journal_mode=DELETE; PRAGMA application_id=0; PRAGMA user_version=0"
        )


def find_flaw(database: sqlite3.Connection) -> str | None:
    """Run SQLite's integrity check, and return its first complaint or None."""
    try:
        [verdict] = database.execute("PRAGMA integrity_check(1)").fetchone()
    except sqlite3.DatabaseError as error:
        return str(error)
    return None if verdict == "ok" else " ".join(verdict.split())


def _damaged(path: Path, flaw: str) -> CommandError:
    """Build the error for a damaged backup."""
    return CommandError(f"{path} is damaged: {flaw}. Nothing was changed. Try another backup.")


def _header(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(_HEADER_BYTES)


def _checksum(path: Path) -> int:
    checksum = 0
    with path.open("rb") as file:
        file.seek(_HEADER_BYTES)
        while chunk := file.read(_CHUNK_BYTES):
            checksum = zlib.crc32(chunk, checksum)
    return checksum % 2**31  # the field is a signed number


def _sync(path: Path) -> None:
    """Flush a file or folder to disk."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
