"""Storing checked rows under new keys. Call it inside a transaction."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import islice
from typing import Any

from selfimprove.projects.errors import Invalid
from selfimprove.projects.models import Project
from selfimprove.transfer.full.people import People
from selfimprove.transfer.full.tables import PEOPLE, TABLES, Table

CHUNK = 500


class Inserter:
    def __init__(self, project: Project, people: People) -> None:
        self._project, self._people = project, people
        self._keys: dict[Any, dict[int, int]] = {}  # of each finished table: a row's id, and its pk
        # A row may point to its own table or a later one. Such pointers wait here until the end.
        self._later: dict[Any, list[tuple[int, Any]]] = defaultdict(list)

    def add(self, table: Table, rows: Iterable[dict[str, Any]]) -> None:
        """Insert a table's rows, leaving for later the links to tables that are not in yet."""
        keys: dict[int, int] = {}
        waiting = [one for one in table.columns if not self._is_ready(one.related_model)]
        remaining = iter(rows)
        while chunk := list(islice(remaining, CHUNK)):
            saved = table.model.objects.bulk_create(
                self._build(table, row, waiting) for row in chunk
            )
            for row, instance in zip(chunk, saved, strict=True):
                if keys.setdefault(row["id"], instance.pk) != instance.pk:
                    raise Invalid(f"Two rows of {table.name} have the id {row['id']}.")
                for column in (*waiting, *table.links):
                    if row[column.name]:
                        self._later[column].append((instance.pk, row[column.name]))
        self._keys[table.model] = keys

    def finish(self) -> None:
        """Set the links that had to wait until every table was in."""
        for column, pointers in self._later.items():
            if column.many_to_many:
                self._link(column, pointers)
                continue
            rows = [
                column.model(pk=pk, **{column.attname: self._pk(column, target)})
                for pk, target in pointers
            ]
            column.model.objects.bulk_update(rows, [column.name], batch_size=CHUNK)

    def _build(self, table: Table, row: dict[str, Any], waiting: list[Any]) -> Any:
        """Build an unsaved row, with its references turned into new keys."""
        values = {name: value for name, value in row.items() if name in table.without}
        if table.project == "project":
            values["project"] = self._project
        for column in table.columns:
            if not column.related_model:
                values[column.name] = row[column.name]
            elif row[column.name] and column not in waiting:
                values[column.attname] = self._pk(column, row[column.name])
        return table.model(**values)

    def _link(self, link: Any, pointers: list[tuple[int, Any]]) -> None:
        """Insert the pairs of a many-to-many field."""
        through = link.remote_field.through
        source, target = link.m2m_column_name(), link.m2m_reverse_name()
        pairs = (
            through(**{source: pk, target: self._pk(link, other)})
            for pk, others in pointers
            for other in others
        )
        while chunk := list(islice(pairs, CHUNK)):
            through.objects.bulk_create(chunk, ignore_conflicts=True)

    def _is_ready(self, target: Any) -> bool:
        """Say whether references to this model can be resolved yet."""
        return target is None or target in PEOPLE or target in self._keys

    def _pk(self, column: Any, reference: Any) -> int:
        """Turn a reference into a key. It can only mean a row of the same file."""
        target = column.related_model
        if target in PEOPLE:
            return self._people.pk(target, reference)
        if reference not in self._keys[target]:
            names = {table.model: table.name for table in TABLES}
            raise Invalid(
                f"A row of {names[column.model]} points to row {reference} of {names[target]}, "
                "which the file does not hold."
            )
        return self._keys[target][reference]
