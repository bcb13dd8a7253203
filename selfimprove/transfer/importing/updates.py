"""An entry that has grown since it was imported. It only ever adds to its learning."""

from dataclasses import replace
from datetime import datetime

from django.utils.dateparse import parse_datetime

from learnings import authorship, search, timeline, totals
from learnings.lessons import versions
from learnings.lessons.scope import Scope
from learnings.locks import lock_learning
from learnings.models import Learning, Lesson
from selfimprove.core.vocabulary import Status
from selfimprove.projects.access import Actor
from selfimprove.transfer.importing import notes
from selfimprove.transfer.importing.entries import NoteIn
from selfimprove.transfer.models import Extra, Origin

_COLUMNS = ("count", "last_seen", "cause", "correction", "area", "status", "promoted_to")


def apply(note: NoteIn, origin: Origin, *, by: Actor, now: datetime) -> None:
    """Add a grown note to its learning, and keep on the origin what was replaced.

    The caller saves it.
    """
    learning = origin.learning
    assert learning
    lock_learning(learning)
    before, texts = _state(learning), authorship.texts(learning)
    extras = list(note.extras)
    had = learning.lesson
    stood_in = had and had.version == 1 and had.text == learning.correction
    for name in ("cause", "correction", "area"):
        ours, theirs = getattr(learning, name), getattr(note, name)
        if not ours:
            setattr(learning, name, theirs)
        elif theirs not in ours:
            extras.append((f"Later {name}", theirs))
    learning.count = max(learning.count, note.count)
    learning.last_seen = max(learning.last_seen, note.last_seen or learning.last_seen)
    learning.save()
    if origin.pending:  # an agent brought it, and `by` only lets it in
        authorship.record(learning, texts, origin.batch.by, by_agent=True)
    else:
        authorship.record(learning, texts, by.user, by_agent=False)
    if note.lesson and not learning.lessons.filter(text=note.lesson).exists():
        if not learning.lessons.exists() or (stood_in and note.lesson != note.correction):
            versions.write(learning, note.lesson, by=by, now=now, scope=_scope(note, had))
        elif note.lesson != note.correction:
            extras.append(("Later lesson", note.lesson))
    elif had and had.text == note.lesson:
        versions.copy_with_scope(had, learning, _scope(note, had), now)
    if learning.status == Status.REVIEWED:  # any other status was decided here, or is final
        notes.settle(learning, origin.status, now)
        learning.save()
    kept = set(learning.extras.values_list("name", "text"))
    added = Extra.objects.bulk_create(
        Extra(learning=learning, name=name, text=text)
        for name, text in dict.fromkeys(extras)
        if (name, text) not in kept
    )
    note_line = f"Brought up to date from {origin.path}."
    timeline.import_entry(learning.pk, note_line, by=by, now=now).save()
    search.refresh(learning)
    origin.replaced = {
        "before": before,
        "after": _state(learning),
        "extras": [extra.pk for extra in added],
        "lesson": learning.lesson_id if learning.lesson != had else None,
    }


def _scope(note: NoteIn, had: Lesson | None) -> Scope:
    """Work out the scope of the updated lesson.

    A second repo adds to the first.
    """
    named = Scope(repos=frozenset(filter(None, [note.repo])))
    if not had:
        return named
    scope = Scope.of(had)
    return replace(scope, repos=scope.repos and scope.repos | named.repos)


def revert(origin: Origin, *, by: Actor, now: datetime) -> None:
    """Put back each field that has not been changed again."""
    if not (learning := origin.learning) or not origin.replaced:
        return
    lock_learning(learning)
    for name, value in _state(learning).items():
        if value == origin.replaced["after"][name]:
            old = origin.replaced["before"][name]
            setattr(learning, name, parse_datetime(old) if name == "last_seen" else old)
    learning.save()
    authorship.forget_removed(learning)
    learning.extras.filter(pk__in=origin.replaced["extras"]).delete()
    if written := learning.lessons.filter(pk=origin.replaced["lesson"] or 0).first():
        if learning.lesson == written:
            versions.set_current(learning, written.supersedes)
        written.delete()
        totals.lessons.recount(by.project, [learning.pk])
    learning.refresh_from_db()
    timeline.import_entry(
        learning.pk, f"Undid the update from {origin.path}.", by=by, now=now
    ).save()
    search.refresh(learning)


def _state(learning: Learning) -> dict[str, object]:
    """Return the learning's fields that an update may change."""
    state = {name: getattr(learning, name) for name in _COLUMNS}
    return state | {"last_seen": learning.last_seen.isoformat()}
