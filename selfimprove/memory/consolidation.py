"""Joining the fragments of memory: as they are where they fit, and else in the model's words."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import islice

from django.db import transaction
from django.db.models import F, Q

from reviews.models import Review
from selfimprove.core import limits
from selfimprove.llm import budget, client
from selfimprove.llm.errors import Unavailable, Unusable
from selfimprove.memory import access, comparison, compression, history, prompts
from selfimprove.memory.history import Kind
from selfimprove.memory.models import Memory, MemoryVersion
from selfimprove.memory.statements import is_number, read, topics
from selfimprove.projects.locks import lock_project
from selfimprove.projects.models import Project

# A group that the model could not join in a week of nights is left until it changes.
_OFFERED_FOR = timedelta(days=7)
# Of the telling words, so much may go or come when the model rewords entries.
_LOST_SHARE, _NEW_SHARE = 0.25, 0.1

Group = list[Memory]


def run(review: Review, now: datetime) -> None:
    """Merge the project's related memory entries, as part of a review."""
    for group in _groups(review.project):
        for fitting, text in _packed(group):
            _replace(fitting, text, review, now)
    if client.is_on(review.project):
        for group in _for_the_model(review.project, now):
            _ask_model(group, review, now)


def _groups(project: Project) -> Iterator[Group]:
    """Group entries so that each belongs with its group's first. Two of the others may clash."""
    circles: dict[object, Group] = defaultdict(list)
    for entry in _candidates(project):
        circles[access.merge_key(entry)].append(entry)
    for entries in circles.values():
        groups: list[Group] = []
        firsts = comparison.Index()
        for entry in entries:
            near = (groups[at] for at in firsts.near(entry.text))
            if home := next((group for group in near if _suits(entry, group[0])), None):
                home.append(entry)
            else:
                groups.append([entry])
                firsts.add(entry.text)
        yield from (group for group in groups if len(group) > 1)


def _candidates(project: Project) -> Group:
    """List the entries that may be joined: none in doubt, and none put back by an undo."""
    put_back = MemoryVersion.objects.filter(
        entry__project=project, change__kind=Kind.UNDONE, revision=F("entry__revision")
    )
    doubted = Q(contradicts__is_private=False) | Q(is_private=True, contradicts__isnull=False)
    entries = project.memory.filter(is_deleted=False).exclude(pk__in=project.memory.filter(doubted))
    return list(entries.exclude(pk__in=put_back.values("entry")).order_by("pk"))


def _suits(entry: Memory, first: Memory) -> bool:
    """Say whether an entry belongs with a group's first, and contradicts none in it."""
    text = entry.text
    return comparison.belongs_with(text, first.text) or comparison.repeats(text, first.text)


def _clashes(entry: Memory, others: Group) -> bool:
    return any(comparison.contradicts(entry.text, other.text) for other in others)


def _packed(group: Group) -> list[tuple[Group, str]]:
    """Choose the entries of a group that fit together word for word, with their joined text."""
    packs: list[tuple[Group, str]] = []
    for entry in group:
        for at, (pack, text) in enumerate(packs):
            joined = _joined(pack, text, entry.text)
            if len(joined) <= limits.MEMORY_LENGTH and not _clashes(entry, pack):
                packs[at] = [*pack, entry], joined
                break
        else:
            packs.append(([entry], entry.text))
    return [(pack, text) for pack, text in packs if len(pack) > 1]


def _joined(pack: Group, text: str, more: str) -> str:
    """Join a pack's text and one more, or keep only the one that already says both."""
    if not any(comparison.overlaps(more, it.text) for it in pack):  # spares reading the joined text
        return comparison.join(text, more)
    if comparison.repeats(more, text):
        return text
    return more if comparison.repeats(text, more) else comparison.join(text, more)


def _for_the_model(project: Project, now: datetime) -> list[Group]:
    """Choose the groups that the model may merge: no private ones, the latest changed first."""
    shared = (group for group in _groups(project) if not group[0].is_private)
    dated = [(max(entry.updated_at for entry in group), group) for group in shared]
    dated.sort(key=lambda pair: pair[0], reverse=True)
    fresh = (_latest_agreeing(group) for at, group in dated if now - at < _OFFERED_FOR)
    return list(islice((group for group in fresh if len(group) > 1), limits.MEMORY_MODEL_CALLS))


def _latest_agreeing(group: Group) -> Group:
    """Choose as many of a group's latest entries as the model is given, of which no two clash."""
    chosen: Group = []
    for entry in reversed(group):
        if len(chosen) < limits.MEMORY_JOINED and not _clashes(entry, chosen):
            chosen.insert(0, entry)
    return chosen


def _ask_model(group: Group, review: Review, now: datetime) -> None:
    """Have the model merge a group, and note in the review if it could not."""
    try:
        client.configured()
        budget.take_call(review, now)
        reply = client.ask(prompts.join({entry.pk: entry.text for entry in group}))
        budget.charge(review, reply)
        answer = reply.read(prompts.Joined)
        if chosen := _chosen(group, answer.entries):
            _replace(chosen, _faithful(answer.text, chosen), review, now)
    except Unavailable as outage:
        budget.stop(review, str(outage))
    except Unusable as fault:
        ids = ", ".join(str(entry.pk) for entry in group)
        line = f"Memory entries {ids} were left as they are. {fault}"
        review.memory_trouble = f"{review.memory_trouble}\n{line}".strip()
        review.save(update_fields=["memory_trouble"])


def _chosen(group: Group, ids: list[int]) -> Group:
    """Return the entries that the model chose to join, or none if it chose fewer than two."""
    chosen = [entry for entry in group if entry.pk in ids]
    if len(chosen) < len(set(ids)):
        raise Unusable("The model named an entry that it was not given.")
    return chosen if len(chosen) > 1 else []


def _faithful(written: str, entries: Group) -> str:
    """Check that a merged text keeps to people's words, as nobody reads it before agents do."""
    originals = [entry.text for entry in entries]
    text = compression.checked(written, originals)
    for original in originals:
        lost = topics(original) - topics(text)
        if len(lost) > _LOST_SHARE * len(topics(original)) or any(map(is_number, lost)):
            raise Unusable("The model's text left out part of an entry.")
        if _denies(original) and not _denies(text):
            raise Unusable("The model's text left out a denial.")
    if len(topics(text) - topics("\n".join(originals))) > _NEW_SHARE * len(topics(text)):
        raise Unusable("The model's text added words of its own.")
    return text


def _denies(text: str) -> bool:
    return any(clause.is_denial for clause in read(text))


@transaction.atomic
def _replace(entries: Group, text: str, review: Review, now: datetime) -> None:
    """Give the oldest entry the joined text, unless any has changed since it was read."""
    lock_project(review.project)
    revisions = {entry.pk: entry.revision for entry in entries}
    if dict(Memory.objects.filter(pk__in=revisions).values_list("pk", "revision")) != revisions:
        return
    oldest, *others = entries
    oldest.text = text
    for entry in others:
        entry.is_deleted = True
    history.save(entries, Kind.CONSOLIDATED, by=None, now=now)
    review.consolidated += len(entries)
    review.save(update_fields=["consolidated"])
