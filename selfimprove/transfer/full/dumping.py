"""Writing a project's rows. Call it inside a snapshot, so that they agree with each other."""

from array import array
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from datetime import date, datetime, time
from itertools import islice
from typing import Any

from selfimprove.crons.models import TempJob
from selfimprove.formats.exports import File, full
from selfimprove.projects.access import Actor
from selfimprove.projects.models import Member
from selfimprove.transfer.full.people import Names
from selfimprove.transfer.full.tables import PEOPLE, SETTINGS, TABLES, Table

CHUNK = 500


def files(actor: Actor, now: datetime) -> Iterator[File]:
    """Yield the full export's file: its name, and its text in parts."""
    project, dump = actor.project, _Dump(actor)
    head = {
        "exported_at": plain(now),
        "exported_by": actor.user.username,
        "exported_from": project.name,
        "settings": {one.name: plain(getattr(project, one.name)) for one in SETTINGS.columns},
    }
    yield full.NAME, full.write(head, {table.name: dump.rows(table) for table in TABLES})


def plain(value: object) -> object:
    """Write a date or time in ISO 8601. Django's own encoder would drop the microseconds."""
    return value.isoformat() if isinstance(value, date | time) else value


class _Dump:
    """Each table's rows are numbered from 1, so equal projects give equal files."""

    def __init__(self, actor: Actor) -> None:
        self._names = Names(actor.project)
        self._own = self._names.of(Member, actor.member.pk)
        self._rows = {
            one.model: one.rows(actor.project).filter(one.visible(actor)) for one in TABLES
        }
        self._keys = {
            model: array("q", rows.values_list("pk", flat=True).iterator())
            for model, rows in self._rows.items()
        }

    def rows(self, table: Table) -> Iterator[dict[str, Any]]:
        """Yield a table's rows as the file holds them."""
        columns = [column.attname for column in table.columns]
        found = self._rows[table.model].values_list("pk", *columns).iterator(CHUNK)
        while chunk := list(islice(found, CHUNK)):
            links = {
                link.name: self._links(link, [row[0] for row in chunk]) for link in table.links
            }
            for pk, *values in chunk:
                row = {"id": self._refer(table.model, pk)}
                for column, value in zip(table.columns, values, strict=True):
                    target = column.related_model
                    row[column.name] = self._refer(target, value) if target else plain(value)
                if table.model is TempJob and row["owner"] not in (None, self._own):
                    row["message"] = ""  # it is for its owner's eyes
                yield row | {name: sorted(targets[pk]) for name, targets in links.items()}

    def _links(self, link: Any, keys: list[int]) -> dict[int, list[Any]]:
        """Map each row's id to the file's references for its many-to-many targets."""
        source, target = link.m2m_field_name(), link.m2m_reverse_field_name()
        pairs = link.remote_field.through.objects.filter(**{f"{source}__in": keys})
        targets = defaultdict(list)
        for pk, other in pairs.values_list(source, target):
            if reference := self._refer(link.related_model, other):
                targets[pk].append(reference)
        return targets

    def _refer(self, model: Any, pk: int | None) -> object:
        """Give the file's reference to a row, or None if that row is not exported."""
        if pk is None:
            return None
        if model in PEOPLE:
            return self._names.of(model, pk)
        keys = self._keys[model]
        position = bisect_left(keys, pk)
        return position + 1 if position < len(keys) and keys[position] == pk else None
