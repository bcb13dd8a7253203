"""The one gate. A decision names the revision that was read, and holds for that one alone."""

from contextlib import suppress
from datetime import datetime

from django.db import transaction
from django.utils.text import slugify

from reviews.drafts import quoted
from reviews.models import Draft, DraftStep
from selfimprove.core import limits
from selfimprove.formats import patch, skill
from selfimprove.inputs import redaction
from selfimprove.projects.access import Actor, Permission
from selfimprove.projects.errors import Conflict, Invalid
from selfimprove.projects.locks import lock_project
from selfimprove.projects.models import Project

Action, Kind, Status = DraftStep.Action, Draft.Kind, Draft.Status


class Stale(Conflict):
    def __init__(self) -> None:
        super().__init__("This draft has changed, or has been decided. Read it again.")


@transaction.atomic
def propose(draft: Draft, *, by: Actor | None, now: datetime) -> Draft:
    """Put an unsaved draft in the queue. With no actor, the review does it."""
    if by:
        by.require(Permission.RECORD)
    if draft.kind == Kind.PATCH and draft.cycle is None:
        raise Invalid("A patch comes from a cycle of `selfimprove evolve`.")
    lock_project(draft.project)
    words = draft.name or redaction.clean(draft.content, limits.TEXT_LENGTH)
    draft.name = unused_name(draft.project, draft.kind, words)
    draft.content, draft.name = _checked(draft, draft.content, by)
    draft.proposed_at = now
    draft.save()
    _note(draft, Action.PROPOSED, by, now)
    return draft


@transaction.atomic
def edit(
    draft: Draft,
    content: str,
    *,
    revision: int,
    by: Actor | None,
    now: datetime,
    repos: list[str] | None = None,
) -> None:
    """Make a new revision, which waits in the queue whatever was decided about the last."""
    if by:
        by.require(Permission.DECIDE)
    lock_project(draft.project)
    repos = sorted(set(draft.repos if repos is None else repos) - {""})
    if draft.kind == Kind.PATCH and (content, repos) != (draft.content, draft.repos):
        raise Invalid("A patch cannot be edited: its check ran on this very text, in its own repo.")
    content, name = _checked(draft, content, by)
    is_same = (content, repos, revision) == (draft.content, draft.repos, draft.revision)
    if is_same and draft.status in (Status.DRAFT, Status.APPROVED):
        return
    _change(
        draft,
        revision,
        [Status(draft.status)],
        content=content,
        name=name,
        repos=repos,
        revision=revision + 1,
        status=Status.DRAFT,
        is_edited=draft.is_edited or (by is not None and content != draft.content),
        proposed_at=draft.proposed_at if draft.status == Status.DRAFT else now,
        decided_at=None,
    )
    _note(draft, Action.EDITED, by, now)


@transaction.atomic
def approve(draft: Draft, *, revision: int, by: Actor, now: datetime) -> None:
    by.require(Permission.DECIDE)
    _change(draft, revision, [Status.DRAFT], status=Status.APPROVED, decided_at=now)
    if draft.kind == Kind.SKILL and not quoted.owners_lines(draft):
        _refuse_grants(draft.content)
    _note(draft, Action.APPROVED, by, now)


@transaction.atomic
def reject(draft: Draft, reason: str, *, revision: int, by: Actor, now: datetime) -> None:
    by.require(Permission.DECIDE)
    _change(draft, revision, [Status.DRAFT], status=Status.REJECTED, decided_at=now)
    _note(draft, Action.REJECTED, by, now, reason)


@transaction.atomic
def withdraw(draft: Draft, reason: str, *, revision: int, by: Actor | None, now: datetime) -> None:
    """Withdraw a draft. The next sync removes it from a workspace."""
    if by:
        by.require(Permission.DECIDE)
    live = [Status.DRAFT, Status.APPROVED] if by else [Status(draft.status)]
    _change(draft, revision, live, status=Status.WITHDRAWN, decided_at=now)
    _note(draft, Action.WITHDRAWN, by, now, reason)


@transaction.atomic
def reopen(draft: Draft, *, revision: int, by: Actor, now: datetime) -> None:
    """Undo this person's own approval or rejection."""
    by.require(Permission.DECIDE)
    _change(
        draft, revision, [Status.APPROVED, Status.REJECTED], status=Status.DRAFT, decided_at=None
    )
    if draft.steps.values_list("by", flat=True).first() != by.user.pk:
        raise Stale
    _note(draft, Action.REOPENED, by, now)


@transaction.atomic
def record_applied(draft: Draft, *, by: Actor, now: datetime) -> None:
    """Note that a patch's own workspace took it unapproved. No sync will hand it on."""
    by.require(Permission.RECORD)
    with suppress(Stale):  # an owner was quicker, and their decision stands
        _change(draft, draft.revision, [Status.DRAFT], status=Status.APPLIED, decided_at=now)
    _note(draft, Action.APPLIED, by, now, "Without approval, as that workspace has opted in.")


def unused_name(project: Project, kind: str, words: str) -> str:
    """Make a name of the words that no other draft has. Call it with the project locked."""
    parts = slugify(words[:200].replace("_", " ").replace(".", " ")).split("-")
    if kind == Kind.SKILL:  # as many whole words as fit, with room for a number
        base = ("-".join(filter(None, parts)) + "-")[: skill.NAME_LENGTH - 5].rpartition("-")[0]
    else:
        base = "-".join(part[:12] for part in parts[:6] if part)[: skill.NAME_LENGTH - 8].strip("-")
    base = base or f"unnamed-{kind}"
    taken = set(
        project.drafts.filter(kind=kind, name__startswith=base).values_list("name", flat=True)
    )
    candidates = [base, *(f"{base}-{number}" for number in range(2, len(taken) + 2))]
    return next(name for name in candidates if name not in taken)


def _checked(draft: Draft, text: str, by: Actor | None) -> tuple[str, str]:
    """Redact and validate a draft's text, and give it with the name that goes with it."""
    if draft.kind == Kind.PATCH:
        return _exact(text), draft.name
    if len(text) > limits.DRAFT_LENGTH:
        raise Invalid(
            f"A draft holds {limits.DRAFT_LENGTH:,} characters at most, and this has {len(text):,}."
        )
    if not (
        content := redaction.clean(text.removeprefix("\ufeff"), 2 * limits.DRAFT_LENGTH).strip()
    ):
        raise Invalid("A draft needs some text.")
    name = draft.name
    if draft.kind == Kind.SKILL:
        try:
            if by is None or by.is_agent or (draft.cycle_id and not draft.pk):
                _refuse_grants(content)
                content = quoted.defuse(content, keep=set())
            name = skill.loads(content).name
        except skill.InvalidSkill as error:
            raise Invalid(str(error)) from error
    if draft.project.drafts.filter(kind=draft.kind, name=name).exclude(pk=draft.pk).exists():
        raise Invalid(f"There is already a {draft.kind} named {name}. Choose another name.")
    return f"{content}\n", name


def _refuse_grants(content: str) -> None:
    """Refuse a skill with a field that only an owner's skill may have."""
    if field := skill.granted(content):
        raise Invalid(f"Only a skill that an owner wrote may have `{field}`. Take it out.")


def _exact(diff: str) -> str:
    """Return a patch unchanged, or refuse it if it does not validate."""
    try:
        patch.loads(diff, redaction.clean)
    except patch.InvalidPatch as error:
        raise Invalid(str(error)) from error
    return diff


def _change(draft: Draft, read: int, statuses: list[Draft.Status], **fields: object) -> None:
    """Update a draft, unless its revision or status is not the one that was read."""
    if not Draft.objects.filter(pk=draft.pk, revision=read, status__in=statuses).update(**fields):
        raise Stale
    draft.refresh_from_db()


def _note(draft: Draft, action: str, by: Actor | None, now: datetime, reason: str = "") -> None:
    """Add a step to the draft's history."""
    draft.steps.create(
        action=action,
        revision=draft.revision,
        content=draft.content,
        reason=redaction.clean(reason, limits.TEXT_LENGTH).strip(),
        by=by.user if by else None,
        by_agent=bool(by and by.is_agent),
        at=now,
    )
