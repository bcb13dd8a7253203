"""What becomes of guards when their learning is merged or split, or their person is erased."""

from collections.abc import Set

from learnings.models import Guard, GuardRecord, GuardTest, Learning
from selfimprove.core.vocabulary import Trust
from selfimprove.projects.models import Project, User


def hand_over(source: Learning, into: Learning) -> None:
    """Move the guards, before the lessons are moved. Each goes on saying what it said.

    If the other learning keeps a different lesson, a guard that held in one repo stays there.
    """
    kept = into.lesson if into.lesson and into.lesson.trust == Trust.APPROVED else None
    for guard in source.guards.all():
        if guard.lapse:  # the other learning must not revive it
            guard.state, guard.asks, guard.note = Guard.State.OFF, False, guard.lapse
        if guard.is_approved and kept and kept.text != guard.reason:
            only = guard.repos[0] if len(guard.repos) == 1 else ""
            guard.text, guard.follows_lesson, guard.repo = guard.reason, False, only
        guard.learning, guard.before_decision = into, None
        guard.revision += 1
        guard.save()


def follow_split(source: Learning, split_off: Learning, subjects: Set[str]) -> None:
    """Move the guards that name a subject that was split off, and those whose lesson has gone."""
    for guard in source.guards.all():
        named = {word for value in guard.fields.values() for word in str(value).split()}
        if guard.is_approved and not split_off.lesson:  # it would lapse there
            continue
        if named & subjects or (guard.is_approved and not source.lesson):
            guard.learning, guard.before_decision = split_off, None
            guard.revision += 1
            guard.save()


def erase_person(person: User, project: Project) -> None:
    """Delete a person's own and unapproved guards, and the records of their calls."""
    theirs = project.guards.filter(author=person)
    theirs.filter(learning=None).delete()
    theirs.exclude(trust=Trust.APPROVED).delete()
    theirs.update(key="")
    GuardRecord.objects.filter(guard__project=project, user=person).delete()
    GuardTest.objects.filter(guard__project=project, user=person).delete()
