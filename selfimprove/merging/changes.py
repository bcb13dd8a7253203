"""Record what an operation did to some learnings and the rows that point to them, and reverse it.

The rows are found through the models' own foreign keys, so a new table is covered.
"""

import json
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from django.apps import apps
from django.core import serializers
from django.db import IntegrityError, models, transaction

from learnings.models import TOTALS, Event, Learning, SearchEntry

Row = dict[str, Any]
State = dict[str, Row]  # by model and id, as in "learnings.tag 7"


def pointers() -> Iterator[tuple[Any, Any]]:
    """Yield each table that points to a learning, but for events and what is made from them."""
    for relation in Learning._meta.get_fields(include_hidden=True):
        if not isinstance(relation, models.ManyToOneRel):
            continue
        if relation.related_model not in (Event, SearchEntry, *TOTALS):
            yield relation.related_model, relation.field


def read(ids: list[int], *, also: State | None = None) -> State:
    """Read the learnings and their rows, and the rows of `also` that point elsewhere by now."""
    rows: list[Any] = list(Learning.objects.filter(pk__in=ids))
    for model, field in pointers():
        rows += model._base_manager.filter(**{f"{field.name}__in": ids})
    state = dict(map(_entry, rows))
    return state | dict(map(_entry, filter(None, map(find, (also or {}).keys() - state.keys()))))


def between(before: State, after: State) -> dict[str, Any]:
    """List the rows that were deleted, created and changed between two snapshots."""
    changed = {
        name: {field: [old, after[name][field]] for field, old in row.items()}
        for name, row in before.items()
        if after.get(name, row) != row
    }
    return {
        "deleted": {name: row for name, row in before.items() if name not in after},
        "created": [name for name in after if name not in before],
        "changed": {
            name: {field: pair for field, pair in fields.items() if pair[0] != pair[1]}
            for name, fields in changed.items()
        },
    }


def find(name: str) -> Any:
    """Load the row that a snapshot's name stands for, or None if it is gone."""
    model, pk = _parse(name)
    return model._base_manager.filter(pk=pk).first()


def restore_deleted(deleted: State) -> None:
    """Put rows back under their ids, without their links to what has been deleted since."""
    for name, row in sorted(deleted.items(), key=lambda one: _parse(one[0])[0] is not Learning):
        model, pk = _parse(name)
        fields = [field for field in model._meta.fields if field.name in row]
        values = {field.attname: _value(field, row[field.name]) for field in fields}
        if model is Learning:
            values["lesson_id"] = None  # its lesson is still another's
        if all(values[field.attname] is not None or field.null for field in fields):
            restored = model._base_manager.create(pk=pk, **values)
            for link in model._meta.many_to_many:
                alive = link.related_model.objects.filter(pk__in=row.get(link.name, []))
                getattr(restored, link.name).set(alive)


def revert_changed(changed: dict[str, Row]) -> None:
    """Give each field its earlier value, unless it has been changed again."""
    for name, fields in changed.items():
        if (row := find(name)) is None:
            continue
        now, meta = _entry(row)[1], row._meta
        values = {
            meta.get_field(field).attname: _value(meta.get_field(field), old)
            for field, (old, new) in fields.items()
            if field in now and now[field] == new
        }
        update_if_unique(row, **values)


def update_if_unique(row: Any, **values: object) -> bool:
    """Update a row, and return False if that would break a constraint."""
    try:
        with transaction.atomic():
            type(row)._base_manager.filter(pk=row.pk).update(**values)
    except IntegrityError:
        return False
    return True


def _entry(row: Any) -> tuple[str, Row]:
    """Return a row's name and its fields, as a snapshot holds them."""
    [plain] = serializers.serialize("python", [row])
    fields = json.loads(json.dumps(plain["fields"], default=datetime.isoformat))
    return f"{plain['model']} {row.pk}", fields


def _parse(name: str) -> tuple[Any, int]:
    """Split a row's name into its model and its id."""
    label, pk = name.split()
    return apps.get_model(label), int(pk)


def _value(field: Any, stored: object) -> object:
    """Convert a snapshot's value for a field, dropping a link to a row that is gone."""
    if field.is_relation:
        return stored if field.related_model._base_manager.filter(pk=stored).exists() else None
    return field.to_python(stored)
