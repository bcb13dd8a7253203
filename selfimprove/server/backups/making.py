"""Making a backup: the database as it was at one moment, while others go on writing."""

import logging
import sqlite3
from contextlib import closing
from datetime import datetime
from pathlib import Path

from django.core.management import CommandError
from django.db import DEFAULT_DB_ALIAS, DatabaseError, connection, connections, transaction
from django.db.migrations.executor import MigrationExecutor

from selfimprove.core import home
from selfimprove.server import schema
from selfimprove.server.backups import files, rows
from selfimprove.server.models import Installation

log = logging.getLogger(__name__)

FOLDER = "backups"
UPGRADE_BACKUPS = 3


def back_up(path: Path, now: datetime) -> int:
    """Write a backup, in place of an earlier one if there is one, and give its size."""
    path = path.resolve()
    if not path.parent.is_dir():
        raise CommandError(f"There is no folder {path.parent}. Make it, or choose another.")
    if path.exists() and not (
        path.is_file() and (not path.stat().st_size or files.is_backup(path))
    ):
        raise CommandError(f"{path} exists and is not a backup, so it stays. Choose another name.")
    if not schema.inspect(connection).applied:
        raise CommandError("There is nothing to back up. Check SELFIMPROVE_HOME and DATABASE_URL.")
    write(path)
    size = path.stat().st_size
    try:
        Installation.objects.update(backed_up_at=now, backup_bytes=size)
    except DatabaseError as error:  # such as a full disk, which is a good time for a backup
        log.warning("The backup is whole, but the System page will not show it: %s", error)
    return size


def before_migrating(schema_state: schema.SchemaState) -> Path:
    """Back up the database before it is migrated, and give the file.

    Named for the state, so that retrying a failed upgrade does not crowd out the first copy.
    """
    folder = home.folder(FOLDER)
    path = folder / f"before-migration-{len(schema_state.applied) + 1}.db"
    try:
        write(path)
    except (DatabaseError, OSError, sqlite3.Error) as error:
        raise CommandError(
            f"The database was not upgraded, as it could not be copied to {folder} first: {error}"
        ) from error
    copies = sorted(folder.glob("before-migration-*.db"), key=lambda copy: copy.stat().st_mtime_ns)
    for old in copies[:-UPGRADE_BACKUPS]:
        old.unlink()
    return path


def write(path: Path) -> None:
    """Copy the database to a checked and sealed file at this path."""
    with files.draft_of(path) as draft:
        if connection.vendor == "sqlite":
            with connection.cursor() as cursor:
                cursor.execute("VACUUM INTO %s", [str(draft)])
        else:
            _copy_postgresql(draft)
        with closing(sqlite3.connect(draft)) as copy:
            if flaw := files.find_flaw(copy):
                raise sqlite3.DatabaseError(f"the database is damaged: {flaw}")
        files.seal(draft)
        files.put_in_place(draft, path)


def _copy_postgresql(draft: Path) -> None:
    """Copy PostgreSQL's rows into an SQLite file.

    The file gets the migrations that PostgreSQL has had, which may be fewer than there are.
    """
    postgresql = connections[DEFAULT_DB_ALIAS]
    schema_state = schema.inspect(postgresql)
    schema_state.refuse_if_newer("The database")
    with files.as_the_database(draft) as file:
        plan = [(step, False) for step in schema_state.applied]
        state = MigrationExecutor(file).migrate([], plan)
    with transaction.atomic():
        with postgresql.cursor() as cursor:
            cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
        with files.as_the_database(draft) as file:
            rows.to_file(postgresql, file, state.apps)
