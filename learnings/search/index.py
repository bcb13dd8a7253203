"""Keeps each learning's search terms up to date."""

from learnings.models import Learning, SearchEntry
from selfimprove.core import search_terms

# Events of one kind say much the same, so the first few stand for the rest.
INDEXED_EVENTS = 20
INDEXED_OUTPUTS = 3
INDEXED_SUBJECTS = 200


def refresh(learning: Learning) -> None:
    events = list(learning.events.order_by("occurred_at")[:INDEXED_EVENTS])
    subjects = learning.events.values_list("subject", flat=True).distinct()[:INDEXED_SUBJECTS]
    evidence = [
        *subjects,
        *dict.fromkeys(text for event in events for text in (event.headline, event.command)),
        *(event.output for event in events[:INDEXED_OUTPUTS]),
    ]
    SearchEntry.objects.bulk_create(
        [entry(learning, list(learning.tags.values_list("name", flat=True)), evidence)],
        update_conflicts=True,
        update_fields=["about", "evidence", "labels"],
        unique_fields=["learning"],
    )


def entry(learning: Learning, tags: list[str], evidence: list[str]) -> SearchEntry:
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
    ]
    return SearchEntry(
        learning=learning,
        about=_terms([*_said_once(prose), learning.area, learning.task_slug, *tags]),
        evidence=_terms(evidence),
        labels=" ".join(labels),
    )


def _said_once(texts: list[str]) -> list[str]:
    """A title is often the start of the context, and the context may be the start of the lesson."""
    distinct = list(dict.fromkeys(texts))
    return [text for text in distinct if not any(_opens(text, other) for other in distinct)]


def _opens(start: str, text: str) -> bool:
    return start != text and text.startswith(start)


def _terms(texts: list[str]) -> str:
    return " ".join(search_terms.for_index("\n".join(texts)))
