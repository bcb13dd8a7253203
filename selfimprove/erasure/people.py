"""Erasing what one person and their agents have put into a project.

What teammates wrote stays, as does what an owner has approved, and the record of who decided what.
"""

from datetime import datetime

from django.contrib.admin.models import LogEntry
from django.contrib.contenttypes.models import ContentType
from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet

from learnings import authorship, lifecycle, retention, totals
from learnings.groups import grouping, regrouping, slugs
from learnings.guards import moving as guards
from learnings.lessons import proof, versions
from learnings.locks import lock_for_deletion
from learnings.models import Activity, Delivery, Feedback, Learning, Lesson, Merge, Passage
from reviews.models import Attempt, Draft, DraftStep, Suggestion
from selfimprove.core.vocabulary import Status, Trust
from selfimprove.erasure import learnings, residue
from selfimprove.memory.models import MemoryVersion
from selfimprove.notifications.models import Topic
from selfimprove.projects import ownership
from selfimprove.projects.access import Actor, Permission
from selfimprove.projects.errors import Forbidden
from selfimprove.projects.locks import lock_project
from selfimprove.projects.models import Project, User


def erasable(by: Actor) -> QuerySet[User]:
    """List whose data the actor may erase: their own, and for an admin anybody's."""
    if not by.may_administer:
        return User.objects.filter(pk=by.user.pk)
    project = by.project
    found = Q(pk__in=project.members.values("user"))
    for rows, person in (
        (project.events, "user"),
        (project.call_counts, "user"),
        (project.memory, "author"),
        (project.rules, "author"),
        (project.cycles, "user"),
        (ownership.rows(Delivery, project), "user"),
        (ownership.rows(Feedback, project), "user"),
        (ownership.rows(Passage, project), "author"),
        (_comments(project), "by"),
    ):
        found |= Q(Exists(rows.filter(**{person: OuterRef("pk")})))
    return User.objects.filter(found).order_by("username")


def erase(person: User, *, by: Actor, now: datetime) -> None:
    """Erase a person's data, a learning at a time so that others can write. It can be run again."""
    if by.is_agent:
        raise Forbidden("An agent cannot erase anything.")
    if person != by.user:
        by.require(Permission.ADMINISTER)
    project = by.project
    for pk in _shaped_by(person, project):
        with transaction.atomic():
            lock_project(project)
            if learning := project.learnings.filter(pk=pk).first():
                _erase_from(learning, person, now)
    with transaction.atomic():
        lock_project(project)
        _erase_memory(person, project)
        project.rules.filter(author=person).delete()
        ownership.rows(Suggestion, project).filter(author=person).delete()
        _erase_work(person, project)
        guards.erase_person(person, project)
        _erase_as_member(person, project)
    totals.recount_project(project)
    proof.update_scores(project.learnings.all())
    residue.clear()


def _shaped_by(person: User, project: Project) -> set[int]:
    """Return the ids of the learnings that hold an event or words of this person's."""
    return {
        *project.events.filter(user=person).values_list("learning", flat=True).distinct(),
        *project.learnings.filter(author=person).values_list("pk", flat=True),
        *ownership.rows(Merge, project).filter(author=person).values_list("into", flat=True),
        *ownership.rows(Passage, project).filter(author=person).values_list("learning", flat=True),
    }


def _erase_from(learning: Learning, person: User, now: datetime) -> None:
    """Erase a person's part of a learning, or the whole of it if it is theirs alone."""
    lock_for_deletion(learning)
    if not _is_shared(learning, person):
        learnings.remove(learning)
        return
    first = learning.events.order_by("pk").values_list("user", flat=True).first()
    began_it = (learning.author_id or first) == person.pk
    # Both quote evidence. The next review drafts again from what is left.
    learnings.remove_drafts(_not_adopted(learning.drafts.all(), person))
    Attempt.objects.filter(Q(evidence__user=person) | Q(evidence=None), learning=learning).update(
        tried="", lesson="", root_cause="", correct_version="", behaviour_change="", flag=""
    )
    _erase_lessons(learning, person, now)
    _erase_from_merges(learning, person)
    theirs = learning.events.filter(user=person)
    erased = retention.count(theirs)
    theirs.only("pk").delete()
    learning.timeline.filter(by=person, to_status="").delete()
    learning.keys.filter(events=None).update(signature="")  # its hash still routes new events
    if not _is_approved_import(learning):
        _erase_words(learning, person, began_it=began_it)
    regrouping.recount(learning, -erased)


def _is_shared(learning: Learning, person: User) -> bool:
    """Say whether a teammate has had this mistake, written about it, or approved a part of it."""
    drafts = learning.drafts.all()
    return (
        learning.author_id not in (None, person.pk)
        or learning.events.exclude(user=person).exists()
        or learning.passages.exclude(author=person).exists()
        or learning.timeline.filter(is_comment=True).exclude(by=person).exists()
        or learning.lessons.filter(trust=Trust.APPROVED, current_for=learning).exists()
        or learning.lessons.exclude(author=None).exclude(author=person).exists()
        or learning.guards.exclude(author=None).exclude(author=person).exists()
        or Feedback.objects.filter(lesson__learning=learning)
        .exclude(Q(user=person) | Q(note=""))
        .exists()
        or drafts.count() > _not_adopted(drafts, person).count()
        or _is_approved_import(learning)
    )


def _is_approved_import(learning: Learning) -> bool:
    return learning.origins.filter(kind="learning", batch__state="approved").exists()


def _not_adopted(drafts: QuerySet[Draft], person: User) -> QuerySet[Draft]:
    """Leave out the drafts that are approved, or that a teammate has edited."""
    edits = DraftStep.objects.filter(action=DraftStep.Action.EDITED, by__isnull=False)
    edited = Q(is_edited=True, pk__in=edits.exclude(by=person).values("draft"))
    return drafts.exclude(Q(status=Draft.Status.APPROVED) | edited)


def _erase_from_merges(learning: Learning, person: User) -> None:
    """Drop what would undo its merges, which quotes both learnings, and the titles they began."""
    learning.merges.update(changes=None)
    for merge in learning.merges.filter(author=person):
        learnings.rename_in_timelines(Learning(project=learning.project, slug=merge.slug), "one")
        Activity.objects.filter(pk=merge.line_id or 0).update(note="Merged in another learning.")
    learning.merges.filter(author=person).update(title="An erased title", slug="", author=None)


def _erase_lessons(learning: Learning, person: User, now: datetime) -> None:
    """Delete their lessons that nobody approved, unless a teammate's sessions showed the same."""
    witnesses = Lesson.witnesses.through.objects.filter(lesson__learning=learning)
    theirs = learning.lessons.filter(
        Q(author=person) | Q(pk__in=witnesses.filter(user=person).values("lesson"))
    ).exclude(Q(trust=Trust.APPROVED) | Q(pk__in=witnesses.exclude(user=person).values("lesson")))
    if theirs.filter(pk=learning.lesson_id or 0).exists():
        versions.set_current(learning, None)
        if learning.status == Status.PROMOTED:
            lifecycle.revert(learning, Status.REVIEWED, "Its lesson was erased.", by=None, now=now)
    theirs.delete()
    witnesses.filter(user=person).delete()


def _erase_words(learning: Learning, person: User, *, began_it: bool) -> None:
    """Take the person's paragraphs out. Text with no author came from the first event."""
    before = authorship.texts(learning)
    for field in authorship.FIELDS:
        kept = authorship.text_without(learning, field, person, keep_unknown=not began_it)
        setattr(learning, field, kept)
    learning.passages.filter(author=person).delete()
    event = learning.events.exclude(key=None).order_by("pk").first()
    if not learning.title:
        source = event.headline if event else learning.lesson.text if learning.lesson else ""
        learning.title = grouping.title_of(source) or f"Untitled {learning.type}"
    if began_it:
        learning.context = learning.context or (event.text if event else "")
        learning.author, learning.by_agent = None, False
        learning.extras.all().delete()
    if began_it or learning.title != before["title"]:
        _replace_earlier_titles(learning)
    learning.save()


def _replace_earlier_titles(learning: Learning) -> None:
    """Put the present title in the learning's slug, notifications and admin log."""
    if not learning.slug.startswith(slugs.stem(learning)):
        slug = slugs.unused(learning)
        learnings.rename_in_timelines(learning, slug)
        learning.slug = slug
    told = learning.project.notifications.filter(learning=learning)
    for notification in told.exclude(Topic.DRAFT.matching()):
        notification.text = f"{notification.text.partition(': ')[0]}: {learning.title}"
        notification.save(update_fields=["text"])
    kind = ContentType.objects.get_for_model(Learning)
    logged = LogEntry.objects.filter(content_type=kind, object_id=str(learning.pk))
    logged.update(object_repr=learning.title)


def _erase_memory(person: User, project: Project) -> None:
    theirs = project.memory.filter(author=person)
    theirs.filter(Q(is_private=True) | Q(is_approved=False) | Q(is_deleted=True)).delete()
    MemoryVersion.objects.filter(entry__in=theirs, is_private=True).delete()
    project.memory_changes.filter(by=person).update(original="")
    project.memory_changes.filter(versions=None).delete()


def _comments(project: Project) -> QuerySet[Activity]:
    return Activity.objects.filter(learning__project=project, is_comment=True)


def _erase_work(person: User, project: Project) -> None:
    """Erase a person's comments, deliveries, feedback and other traces of their work."""
    _comments(project).filter(by=person).delete()
    project.call_counts.filter(user=person).delete()
    ownership.rows(Delivery, project).filter(user=person).delete()
    ownership.rows(Feedback, project).filter(user=person).delete()
    proposed = DraftStep.objects.filter(action=DraftStep.Action.PROPOSED, by=person)
    theirs = project.drafts.filter(pk__in=proposed.values("draft"))
    learnings.remove_drafts(_not_adopted(theirs, person))
    cycles = project.cycles.filter(user=person)
    learnings.blank_cycles(cycles)
    cycles.update(user=None)
    project.origins.filter(batch__by=person).update(path="", source_id="")


def _erase_as_member(person: User, project: Project) -> None:
    """Erase a person's private notifications, waiting corrections, timers and jobs."""
    # Private messages outlive a membership, and then name nobody.
    private = project.notifications.filter(is_private=True)
    private.filter(Q(member__user=person) | Q(member=None)).delete()
    if member := project.members.filter(user=person).first():
        residue.disarm(member.jobs.all())
        for rows in (member.corrections, member.extractions, member.heartbeats, member.jobs):
            rows.all().delete()
