"""Restoring a backup. All that can go wrong with it does so on a copy, before anything changes."""

import shutil
import sqlite3
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from django.apps import apps
from django.core.management import CommandError, call_command
from django.core.management.commands import migrate
from django.db import DEFAULT_DB_ALIAS, DatabaseError, connection, connections

from selfimprove.core import client_config, home
from selfimprove.projects import bearer
from selfimprove.projects.models import Token
from selfimprove.server import locks, schema, secret_key
from selfimprove.server.backups import files, making, revocations, rows
from selfimprove.server.models import Installation


def restore(source: Path, now: datetime) -> Path | None:
    """Replace all data with the backup's. Gives the file that keeps what was there, if anything."""
    kept = home.folder(making.FOLDER) / f"before-restore-{now:%Y%m%d-%H%M%S-%f}.db"
    with locks.out_of_use():
        if connection.vendor == "sqlite":
            _into_sqlite(source, kept, now)
        else:
            _into_postgresql(source, kept, now)
        _forget_a_lost_token()
        secret_key.share()
        Installation.objects.update(restored_at=now)
    return kept if kept.exists() else None


def _into_sqlite(source: Path, kept: Path, now: datetime) -> None:
    """Replace the SQLite database with a backup, after keeping a copy of it."""
    live = Path(connection.settings_dict["NAME"]).resolve()
    known = revocations.read() if live.exists() else revocations.Known()
    connection.close()
    with files.draft_of(live) as draft:
        _prepare(source, draft, known, now)
        if live.exists():
            _keep(live, kept)
        for journal in ("-wal", "-shm"):  # they would be applied to the new file
            Path(f"{live}{journal}").unlink(missing_ok=True)
        files.put_in_place(draft, live)


def _keep(live: Path, kept: Path) -> None:
    """Back up the live database, or copy its files as they are if it is damaged."""
    try:
        making.write(kept)
    except (DatabaseError, sqlite3.Error):  # a damaged database is kept byte for byte
        connection.close()
        for suffix in ("", "-wal"):
            if (original := Path(f"{live}{suffix}")).exists():
                with files.draft_of(kept) as draft:
                    shutil.copyfile(original, draft)
                    files.put_in_place(draft, Path(f"{kept}{suffix}"))
    connection.close()


def _into_postgresql(source: Path, kept: Path, now: datetime) -> None:
    """Replace PostgreSQL's data with a backup, after keeping a copy of it."""
    postgresql = connections[DEFAULT_DB_ALIAS]
    schema_state = schema.inspect(postgresql)
    if schema_state.unknown:
        raise CommandError(
            "The database is from a newer version of selfimprove, so this one cannot keep a copy "
            "of it. Nothing was changed. Restore into a new, empty database."
        )
    with files.draft_of(kept) as draft:
        _prepare(source, draft, revocations.read(), now)
        if schema_state.applied:
            making.write(kept)
        _migrate()
        with files.opened(draft) as file:
            rows.to_postgresql(file, postgresql, apps)


def _prepare(source: Path, draft: Path, known: revocations.Known, now: datetime) -> None:
    """Make the draft a checked copy of the backup, brought up to this version."""
    files.unpack(source, draft)
    with files.as_the_database(draft) as file:
        schema_state = schema.inspect(file)
        if not {"projects", "learnings"} <= {step.app_label for step in schema_state.applied}:
            raise CommandError(f"{source} is a database, but not a backup of selfimprove.")
        schema_state.refuse_if_newer(str(source))
        _migrate()
        revocations.apply(known, now)


def _migrate() -> None:
    """Migrate with Django's own command, as there is nothing here for ours to back up."""
    call_command(migrate.Command(), verbosity=0, interactive=False, skip_checks=True)


def _forget_a_lost_token() -> None:
    """Clear this machine's token if it went with the old data, so that `serve` makes another."""
    with suppress(ValueError):  # `serve` reports a damaged file
        saved = client_config.read()
        known = Token.objects.filter(secret_hash=bearer.secret_hash(str(saved.get("token"))))
        if saved.get("local") and not known.exists():
            client_config.update(token="")
