from typing import Any

from django.core.management.commands import migrate
from django.db import connection

from selfimprove.server import backups, schema


class Command(migrate.Command):
    """Django's own, after two precautions."""

    def handle(self, *args: Any, **options: Any) -> None:
        schema_state = schema.inspect(connection)
        schema_state.refuse_if_newer("The database")
        only_looks = options["plan"] or options["check_unapplied"]
        may_change = schema_state.pending or options["migration_name"]
        if connection.vendor == "sqlite" and schema_state.applied and may_change and not only_looks:
            copy = backups.before_migrating(schema_state)
            self.stderr.write(f"Upgrading the database. It is kept as it was in {copy}", str)
        super().handle(*args, **options)
