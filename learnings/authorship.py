"""Who wrote each paragraph of a learning's title, context, issue, cause and correction.

A paragraph with no record counts as no person's. Text that gets in by a way that forgets to call
`record` is therefore never trusted.
"""

from learnings.models import Learning, Passage
from selfimprove.projects.models import User

FIELDS = tuple(Passage.Field.values)


def paragraphs(text: str) -> list[str]:
    return [part.strip() for part in text.split("\n\n") if part.strip()]


def texts(learning: Learning) -> dict[str, str]:
    """Return the learning's text fields as they stand, to pass to `record` after a change."""
    return {field: getattr(learning, field) for field in FIELDS}


def new_passages(
    learning: Learning, before: dict[str, str], author: User | None, *, by_agent: bool
) -> list[Passage]:
    """Build unsaved records of the paragraphs that were not there before."""
    return [
        Passage(learning=learning, field=field, text=text, author=author, by_agent=by_agent)
        for field, now in texts(learning).items()
        for text in dict.fromkeys(paragraphs(now))
        if text not in paragraphs(before.get(field, ""))
    ]


def record(
    learning: Learning, before: dict[str, str], author: User | None, *, by_agent: bool
) -> None:
    """Note the author of each new paragraph, and forget the paragraphs that are gone."""
    forget_removed(learning)
    Passage.objects.bulk_create(new_passages(learning, before, author, by_agent=by_agent))


def forget_removed(learning: Learning) -> None:
    """Delete the authorship records of paragraphs that the learning no longer has."""
    present = {field: set(paragraphs(text)) for field, text in texts(learning).items()}
    gone = [one.pk for one in learning.passages.all() if one.text not in present[one.field]]
    if gone:
        learning.passages.filter(pk__in=gone).delete()


def is_by_people(learning: Learning, field: str) -> bool:
    """Say whether people, and no agent, wrote all of that field."""
    written = learning.passages.filter(field=field, by_agent=False).values_list("text", flat=True)
    return set(paragraphs(getattr(learning, field))) <= set(written)


def text_without(learning: Learning, field: str, person: User, *, keep_unknown: bool) -> str:
    """Give that field without what the person and their agents wrote."""
    passages = list(learning.passages.filter(field=field))
    theirs = {one.text for one in passages if one.author_id == person.pk}
    others = {one.text for one in passages if one.author_id != person.pk}
    whole: str = getattr(learning, field)
    kept = [
        text
        for text in paragraphs(whole)
        if text in others or (keep_unknown and text not in theirs)
    ]
    return whole if kept == paragraphs(whole) else "\n\n".join(kept)
