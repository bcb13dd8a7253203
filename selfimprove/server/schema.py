"""How a database's migrations stand to those of this version."""

from dataclasses import dataclass
from importlib.metadata import version

from django.core.management import CommandError
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.migrations import Migration
from django.db.migrations.executor import MigrationExecutor


@dataclass(frozen=True)
class SchemaState:
    applied: list[Migration]  # in the order in which they are run
    pending: list[Migration]
    unknown: list[tuple[str, str]]

    def refuse_if_newer(self, subject: str) -> None:
        if self.unknown:
            raise CommandError(
                f"{subject} is from a newer version of selfimprove than {version('selfimprove')}: "
                f"it has the migration {'.'.join(self.unknown[0])}. Nothing was changed. "
                "Install that version, or restore a backup from before the upgrade."
            )


def inspect(connection: BaseDatabaseWrapper) -> SchemaState:
    """Find which migrations a database has had, lacks, or has from a newer version."""
    executor = MigrationExecutor(connection)
    loader = executor.loader
    done = set(loader.applied_migrations)
    every = [step for step, _ in executor.migration_plan(loader.graph.leaf_nodes(), True)]
    squashed = {key for step in loader.disk_migrations.values() for key in step.replaces}
    return SchemaState(
        applied=[step for step in every if (step.app_label, step.name) in done],
        pending=[step for step in every if (step.app_label, step.name) not in done],
        unknown=sorted(done - set(loader.disk_migrations) - squashed),
    )
