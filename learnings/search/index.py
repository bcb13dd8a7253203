"""Keeps each learning's search terms up to date."""

from collections.abc import Iterable, Sequence

from django.db import transaction
from django.db.models import QuerySet, prefetch_related_objects

from learnings.models import Event, Learning, SearchEntry
from selfimprove.core import search_terms

# Events of one kind say much the same, so the first few stand for the rest. A search also reads
# the others, in `results`.
INDEXED_EVENTS = 20
INDEXED_OUTPUTS = 3
INDEXED_SUBJECTS = 200
# Other writers wait for one chunk at most.
_CHUNK = 100
_VERSION = search_terms.label("version", search_terms.VERSION)


def refresh(learning: Learning) -> None:
    """Rebuild one learning's search entry."""
    _save([_read_entry(learning)])


def outdated(learnings: QuerySet[Learning]) -> QuerySet[Learning]:
    """List the learnings that have no entry, or one that an earlier version made."""
    return learnings.exclude(search_entry__labels__endswith=_VERSION)


def refresh_all(learnings: QuerySet[Learning]) -> int:
    """Index these learnings a chunk at a time, and give their number."""
    # Read whole: SQLite refuses a write at once if a read is open and another has written since.
    ids = list(learnings.values_list("pk", flat=True))
    for start in range(0, len(ids), _CHUNK):
        with transaction.atomic():
            chunk = Learning.objects.filter(pk__in=ids[start : start + _CHUNK]).order_by("pk")
            _refresh_chunk(list(chunk.select_for_update(no_key=True)))
    return len(ids)


def _refresh_chunk(learnings: list[Learning]) -> None:
    small = [learning for learning in learnings if learning.count <= INDEXED_EVENTS]
    prefetch_related_objects(small, "lesson", "tags", "events")
    entries = [_read_entry(one) for one in learnings if one.count > INDEXED_EVENTS]
    for learning in small:
        events = sorted(learning.events.all(), key=lambda event: event.occurred_at)
        evidence = _evidence(events, dict.fromkeys(event.subject for event in events))
        entries.append(entry(learning, [tag.name for tag in learning.tags.all()], evidence))
    _save(entries)


def _read_entry(learning: Learning) -> SearchEntry:
    """Build a learning's search entry from its stored events and tags."""
    events = list(learning.events.order_by("occurred_at")[:INDEXED_EVENTS])
    subjects = learning.events.values_list("subject", flat=True).distinct()[:INDEXED_SUBJECTS]
    tags = list(learning.tags.values_list("name", flat=True))
    return entry(learning, tags, _evidence(events, subjects))


def _evidence(events: Sequence[Event], subjects: Iterable[str]) -> list[str]:
    """List the events' subjects, error lines, commands and first outputs, for indexing."""
    return [
        *subjects,
        *dict.fromkeys(text for event in events for text in (event.headline, event.command)),
        *(event.output for event in events[:INDEXED_OUTPUTS]),
    ]


def _save(entries: list[SearchEntry]) -> None:
    """Insert or update search entries."""
    SearchEntry.objects.bulk_create(
        entries,
        update_conflicts=True,
        update_fields=["about", "evidence", "labels"],
        unique_fields=["learning"],
    )


def entry(learning: Learning, tags: list[str], evidence: list[str]) -> SearchEntry:
    """Build an unsaved search entry from a learning's text, tags and evidence."""
    prose = [
        learning.title.rstrip("…"),
        learning.context,
        learning.issue,
        learning.cause,
        learning.correction,
        learning.lesson.text if learning.lesson else "",
    ]
    labels = [
        search_terms.label("project", learning.project_id),
        *search_terms.labels(learning.task_slug, tags),
        _VERSION,
    ]
    about = [*_said_once(prose), learning.area, learning.task_slug, *tags]
    spellings = search_terms.spellings("\n".join([*about, *evidence]))
    return SearchEntry(
        learning=learning,
        about=_terms(about),
        evidence=" ".join([_terms(evidence), *spellings]),
        labels=" ".join(labels),
    )


def _said_once(texts: list[str]) -> list[str]:
    """Drop each text that is the start of another, as a title often is of the context."""
    distinct = list(dict.fromkeys(texts))
    return [text for text in distinct if not any(_opens(text, other) for other in distinct)]


def _opens(start: str, text: str) -> bool:
    """Say whether the text starts with `start` and goes on."""
    return start != text and text.startswith(start)


def _terms(texts: list[str]) -> str:
    """Turn texts into one string of search terms."""
    return " ".join(search_terms.for_index("\n".join(texts)))
