"""Loading a full export into an empty project: all of it, or nothing."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from typing import IO, Any

from django.apps import apps
from django.db import IntegrityError, transaction
from django.db.models import F

from learnings import totals, upgrading
from learnings.groups import key_upgrades
from learnings.search import index
from selfimprove.core import limits
from selfimprove.crons import schedules
from selfimprove.crons.models import TempJob
from selfimprove.projects import terms
from selfimprove.projects.access import Actor, Permission
from selfimprove.projects.errors import Conflict, Invalid
from selfimprove.projects.locks import lock_project
from selfimprove.projects.models import Area, Project
from selfimprove.transfer.full import contents
from selfimprove.transfer.full.contents import Checked, Raw
from selfimprove.transfer.full.dumping import plain
from selfimprove.transfer.full.inserting import Inserter
from selfimprove.transfer.full.people import SUFFIX, People
from selfimprove.transfer.full.tables import TABLES, Table

_ENTRIES = ("learnings", "memory", "jobs")
_NAMED_STRANGERS = 10


@dataclass(frozen=True)
class Loaded:
    entries: int
    new: int
    rows: dict[str, int]  # of each table, as the file has them
    is_repeat: bool = False
    notes: list[str] = field(default_factory=list)  # what is not as the file had it


def load(
    file: IO[bytes],
    *,
    by: Actor,
    now: datetime,
    dry_run: bool = False,
    limit: int | None = limits.FULL_EXPORT_BYTES,
) -> Loaded:
    by.require(Permission.DECIDE)  # the file says what is approved
    with terms.applied(by.project), contents.read(file, limit) as raw:
        rows = {name: len(spool) for name, spool in raw.tables.items()}
        entries = sum(rows[name] for name in _ENTRIES)
        # Asked before the slow redaction, and again once the project is locked.
        notes = _store(raw, by, now, dry_run) if _is_new(raw, by.project) else None
    if notes is None:
        return Loaded(entries, 0, rows, is_repeat=True)
    return Loaded(entries, entries, rows, notes=notes)


def _store(raw: Raw, by: Actor, now: datetime, dry_run: bool) -> list[str] | None:
    """Check and insert the rows in one transaction, or return None if they are there already."""
    try:
        with contents.check(raw) as checked, transaction.atomic():
            lock_project(by.project)
            if not _is_new(raw, by.project):
                return None
            _insert(checked, by, now)
            if raw.head["version"] == 1:
                upgrading.fill_authorship(apps, by.project.learnings.all())
                upgrading.mark_imported(apps, by.project.learnings.all())
            if not dry_run:
                index.refresh_all(by.project.learnings.all())
                key_upgrades.upgrade_keys()
                totals.recount_project(Project.objects.get(pk=by.project.pk))  # in its new zone
            transaction.set_rollback(dry_run)
            return checked.notes
    except IntegrityError as error:
        rule = str(error).partition("\n")[0]  # PostgreSQL's next line quotes the row
        raise Invalid(f"The file's rows do not fit together ({rule}).") from error


def _is_new(raw: Raw, project: Project) -> bool:
    """Say whether the export is new to the project, refusing a project that is not empty."""
    known = [table for table in TABLES if table.known_by and raw.tables[table.name]]
    if known and all(_holds(project, table, raw) for table in known):
        return False
    for table in TABLES:
        if not table.is_incidental and table.rows(project).exists():
            raise Conflict(
                "A full export loads only into an empty project, and this one has "
                f"{table.name.replace('_', ' ')}. Make a new project for it."
            )
    return True


def _holds(project: Project, table: Table, raw: Raw) -> bool:
    """Say whether the project already has every row of this table."""
    values = table.rows(project).values_list(table.known_by, flat=True)
    ours = {plain(value) for value in values.iterator()}
    return all(
        isinstance(row, dict) and str(row.get(table.known_by)) in ours for row in raw.rows(table)
    )


def _insert(checked: Checked, by: Actor, now: datetime) -> None:
    """Insert every table's checked rows into the project."""
    project, people = by.project, People(checked.names, checked.exporter, by)
    inserter = Inserter(project, people)
    for table in TABLES:
        rows = iter(checked.tables[table.name])
        if table.model is TempJob:
            rows = _safe_jobs(checked, people, by, now)
        if table.model is not Area or by.may_administer:
            inserter.add(table, rows)
    inserter.finish()
    if project.learnings.exclude(lesson=None).exclude(lesson__learning=F("pk")).exists():
        raise Invalid("A learning in the file points to the lesson of another.")
    _configure(checked, by)
    schedules.arm_jobs(project.jobs.filter(status=TempJob.Status.ACTIVE))
    if people.strangers:
        checked.notes.append(
            f'Not members here, so shown with "{SUFFIX.strip()}" after their names: '
            f"{', '.join(people.strangers[:_NAMED_STRANGERS])}"
            f"{' and others' if people.strangers[_NAMED_STRANGERS:] else ''}."
        )


def _safe_jobs(checked: Checked, people: People, by: Actor, now: datetime) -> Iterator[Any]:
    """Cancel the jobs that would fire late, or would address another person's agents."""
    for job in checked.tables["jobs"]:
        is_active, reason = job["status"] == TempJob.Status.ACTIVE, ""
        if is_active and datetime.fromisoformat(job["due_at"]) <= now:
            reason = "its time has passed"
        elif is_active or job["awaits_agent"]:
            is_report = job["owner"] is None and job["action"] == TempJob.Action.REPORT
            if not (is_report or people.is_user(job["owner"], by.user)):
                reason = "only its own person can set it"
        if reason and not is_active and job["action"] == TempJob.Action.REMINDER:
            job["awaits_agent"] = False  # it has fired, and stays in the history as that
        elif reason:
            checked.notes.append(f"The job {job['slug']} is cancelled, as {reason}.")
            job |= {"status": TempJob.Status.CANCELLED, "closed_at": now, "outcome": ""}
            job |= {"awaits_agent": False, "result": f"Cancelled on loading, as {reason}."}
        yield job


def _configure(checked: Checked, by: Actor) -> None:
    """Apply the file's settings if the actor is an admin, or else note that they are left out."""
    project = Project.objects.filter(pk=by.project.pk)
    if by.may_administer:
        project.update(**checked.settings)
    elif checked.tables["areas"] or not project.filter(**checked.settings).exists():
        checked.notes.append("The settings and the areas' owners are left out: they need an admin.")
