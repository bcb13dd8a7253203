"""Replacing a secret that slipped through, in every text column of a project.

The columns are read from the models, so a new one is covered. The rows are searched here and not by
the database, which could log a query that held the secret.
"""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from django.apps import apps
from django.contrib.admin.models import LogEntry
from django.db import IntegrityError, models, transaction
from django.db.models import Model, QuerySet
from django.utils.http import int_to_base36

from learnings import search, totals
from learnings.groups import grouping
from learnings.lessons import versions
from learnings.models import (
    TOTALS,
    Event,
    GroupKey,
    Guard,
    GuardRecord,
    GuardTest,
    Learning,
    Lesson,
    SearchEntry,
)
from reviews.models import Draft
from selfimprove.core.redaction import MARK
from selfimprove.crons import schedules
from selfimprove.crons.models import TempJob
from selfimprove.erasure import residue
from selfimprove.erasure.traces import Secret
from selfimprove.memory.models import MemoryChange
from selfimprove.projects import ownership
from selfimprove.projects.access import Actor, Permission
from selfimprove.projects.locks import lock_project
from selfimprove.projects.models import Member, Project

Column = models.Field[Any, Any]

# The product makes these from no text of anyone's, and parses them again. So too any hash.
_HASHES = {"key_hash", "text_hash", "fact_hash", "secret_hash"}
OWN_COLUMNS = {
    "Project": {
        "slug",
        "time_zone",
        "totals_zone",
        "redaction_terms",
    },  # a term has to go on working
    "Token": {"prefix"},
    "SearchEntry": {"labels"},
    "Notification": {"key"},
    "Cycle": {"base", "symptom"},
    "Cron": {"expression", "time_zone"},
    "Heartbeat": {"active_hours"},
    "Origin": {"key"},
}
# Names that are made from the first words of a text, and that other rows quote.
_NAMES: dict[type[Model], str] = {Learning: "slug", Draft: "name", TempJob: "slug"}
_NAME = re.compile(r"[a-z0-9]+(?:[-_][a-z0-9]+)*")
_SLUG = re.compile(r"\d{4}-\d\d-\d\d-[a-z]")
_ROWS = 500


@dataclass(frozen=True)
class Outcome:
    """`rows` leaves out private ones, or an admin could test guesses against them."""

    rows: dict[str, int]
    files_rewritten: bool
    is_a_term: bool


def run(typed: str, *, by: Actor) -> Outcome:
    """Replace a secret throughout the project, and return what was changed."""
    by.require(Permission.ADMINISTER)
    purge = _Purge(Secret(typed), by.project)
    purge.choose_names()
    for model in sorted(ownership.owned_models(), key=lambda model: model is SearchEntry):
        purge.replace_in(ownership.rows(model, by.project))
    purge.replace_in_logs()
    with transaction.atomic():
        lock_project(by.project)
        schedules.arm_jobs(residue.disarm(by.project.jobs.filter(slug__contains="redacted")))
    totals.recount_project(by.project)
    terms = by.project.redaction_terms
    return Outcome(dict(purge.counts), residue.rewrite_files(), purge.secret.hide(terms) != terms)


def columns(model: type[Model]) -> list[Column]:
    """List the columns of a model that could hold a secret."""
    own = {*_HASHES, *OWN_COLUMNS.get(model.__name__, ())}
    return [
        column
        for column in model._meta.fields
        if isinstance(column, models.CharField | models.TextField | models.JSONField)
        and not column.choices
        and column.name not in own
    ]


@dataclass
class _Purge:
    secret: Secret
    project: Project
    renamed: dict[str, str] = field(default_factory=dict)
    counts: Counter[str] = field(default_factory=Counter)

    def choose_names(self) -> None:
        """Choose a new name for each slug or name that gives the secret away."""
        renamed = {}
        for model, column in _NAMES.items():
            for batch in _read(ownership.rows(model, self.project), columns(model)):
                for row in batch:
                    old, quotes_it = row[column], bool(self._changes(model, row, columns(model)))
                    new = self.secret.hide_in_name(old, f"redacted{row['pk']}", quotes_it=quotes_it)
                    # A name that is one plain word also stands in text as that word.
                    if new != old and not old.isalpha():
                        renamed[old] = new[: model._meta.get_field(column).max_length].strip("-")  # type: ignore[union-attr]
        self.renamed = renamed

    def replace_in(self, rows: QuerySet[Any]) -> None:
        """Replace the secret in these rows, a batch at a time."""
        model, wanted = rows.model, columns(rows.model)
        for batch in _read(rows, wanted):
            if hits := [row["pk"] for row in batch if self._changes(model, row, wanted)]:
                with transaction.atomic():
                    lock_project(self.project)
                    found = model._base_manager.filter(pk__in=hits)
                    for row in found.select_for_update().values("pk", *_names(wanted)):
                        self._save(model, row, wanted)
                    _derive_again(found)
                    self._count(found)

    def replace_in_logs(self) -> None:
        """Replace the secret in admin's log and in failed tasks, which belong to no project."""
        for model, name in ((LogEntry, "object_repr"), (apps.get_model("django_q.Task"), "result")):
            wanted = [column for column in model._meta.fields if column.name == name]
            for batch in _read(model._base_manager.all(), wanted):
                for row in batch:
                    if self._changes(model, row, wanted) and not self._is_anothers(model, row):
                        self._save(model, row, wanted)

    def _is_anothers(self, model: type[Model], row: dict[str, Any]) -> bool:
        """Say whether a row is an admin log entry about another project."""
        entry = LogEntry.objects.get(pk=row["pk"]) if model is LogEntry else None
        about = entry and entry.content_type and entry.content_type.model_class()
        owner = entry and about and ownership.project_of(about, entry.object_id)
        return owner not in (None, self.project)

    def _save(self, model: type[Model], row: dict[str, Any], wanted: list[Column]) -> None:
        """Save a row without the secret, under a mark of its own if it has to stay unique."""
        stored = model._base_manager.filter(pk=row["pk"])
        try:
            with transaction.atomic():
                stored.update(**self._changes(model, row, wanted))
        except IntegrityError:
            # It is now too long, or the same as another row. This mark is short, and its own.
            stored.update(**self._changes(model, row, wanted, f"#{int_to_base36(row['pk'])}"))

    def _changes(
        self, model: type[Model], row: dict[str, Any], wanted: list[Column], mark: str = MARK
    ) -> dict[str, Any]:
        """Return the columns of a row that change when the secret is masked."""
        changes = {}
        for column in wanted:
            if old := row[column.name]:
                # An event quotes no name of ours, and is by far the commonest row.
                new = self._hide(old, column.max_length, mark, with_names=model is not Event)
                if new != old:
                    changes[column.name] = new
        return changes

    def _hide(self, value: Any, room: int | None, mark: str, *, with_names: bool) -> Any:
        """Mask the secret in a text, or in every text of a JSON value."""
        match value:
            case str():
                may_name = with_names and (self.renamed or _SLUG.search(value))
                named = _NAME.sub(self._rename, value) if may_name else value
                hidden = self.secret.hide(named, is_cut=len(value) == room)
                return value if hidden == value else hidden.replace(MARK, mark)[:room]
            case list():
                return [self._hide(one, None, mark, with_names=with_names) for one in value]
            case dict():
                values = self._hide(list(value.values()), None, mark, with_names=with_names)
                return dict(zip(value, values, strict=True))
        return value

    def _rename(self, match: re.Match[str]) -> str:
        """Return the new name for a matched slug, or the same one if it is harmless."""
        name = match[0]
        if name not in self.renamed and _SLUG.match(name):  # of a learning that was merged away
            return self.secret.hide_in_name(name, "redacted", quotes_it=False)
        return self.renamed.get(name, name)

    def _count(self, found: QuerySet[Any]) -> None:
        """Count the changed rows for the report, except private and derived ones."""
        model = found.model
        is_derived = model in (SearchEntry, *TOTALS)
        if is_derived or ownership.lookup_to(model, Member) or model in (TempJob, MemoryChange):
            return
        shared = found.filter(is_private=False) if hasattr(model, "is_private") else found
        if model in (Guard, GuardTest, GuardRecord):
            shared = found.exclude(**{"learning" if model is Guard else "guard__learning": None})
        self.counts += {str(model._meta.verbose_name_plural): shared.count()}


def _derive_again(changed: QuerySet[Any]) -> None:
    """Make signatures, hashes and search terms again from the changed rows.

    Signatures and search terms are masked, split and stemmed, so no search finds it in them.
    """
    model = changed.model
    if model is Event:
        for event in {event.key_id: event for event in changed.exclude(key=None)}.values():
            signature = grouping.fingerprint_of(event).signature
            GroupKey.objects.filter(pk=event.key_id).update(signature=signature)
    if model is Lesson:
        for pk, text in changed.values_list("pk", "text"):
            Lesson.objects.filter(pk=pk).update(text_hash=versions.text_hash(text))
    if way := ownership.lookup_to(model, Learning):
        for learning in Learning.objects.filter(pk__in=changed.values(way)):
            search.refresh(learning)


def _read(rows: QuerySet[Any], wanted: list[Column]) -> Iterator[list[dict[str, Any]]]:
    """Yield rows in batches, with no cursor left open while they are changed."""
    ids = list(rows.values_list("pk", flat=True)) if wanted else []
    for start in range(0, len(ids), _ROWS):
        batch = rows.model._base_manager.filter(pk__in=ids[start : start + _ROWS])
        yield list(batch.values("pk", *_names(wanted)))


def _names(wanted: list[Column]) -> list[str]:
    return [column.name for column in wanted]
