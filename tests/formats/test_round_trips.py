"""What a writer writes, the readers give back: every field that its format can hold."""

from dataclasses import fields
from datetime import UTC, datetime, timedelta

from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from selfimprove.core.vocabulary import (
    Category,
    ErrorType,
    LearningType,
    MemoryTag,
    Severity,
    Status,
)
from selfimprove.formats.exports import TagStyle, cyber_bye, dot_learnings, jsonl
from selfimprove.formats.exports.records import Figures, Learned, Remembered, Scheduled, Workspace
from selfimprove.formats.notes.records import Fact, Job, Note
from tests.support.awkward_text import awkward
from tests.support.notes import read_all

NOW = datetime(2026, 3, 6, tzinfo=UTC)
ALL = [field.name for field in fields(Note) if field.name not in ("line", "source_id", "extras")]

# Shrinking records of this size would take minutes.
quick = settings(max_examples=40, phases=[Phase.generate])
moments = st.timedeltas(timedelta(), timedelta(days=2_000)).map(lambda age: NOW - age)
texts, names = st.just("") | awkward(), st.just("") | awkward(60)
extra_names = st.sampled_from(["Pattern-Key", "Commit/PR", "Promoted", "Status", "证据", "A: b"])
learnings = st.lists(
    st.builds(
        Learned,
        slug=st.integers(1, 10**6).map("2026-03-06-error-some-words-{}".format),
        type=st.sampled_from(LearningType),
        severity=st.sampled_from(Severity),
        status=st.sampled_from(Status),
        error_type=st.none() | st.sampled_from(ErrorType),
        title=awkward(200),
        **dict.fromkeys(["context", "issue", "cause", "correction", "lesson"], texts),
        **dict.fromkeys(["area", "task_slug", "repo"], names),
        **dict.fromkeys(["first_seen", "last_seen", "status_since"], moments),
        tags=st.lists(awkward(30) | st.sampled_from(["git", "42"]), max_size=3, unique=True),
        extras=st.lists(st.tuples(extra_names, texts), max_size=3, unique=True),
        count=st.integers(1, 10**6),
    ),
    min_size=1,
    max_size=3,
    unique_by=lambda learning: learning.slug,
)


def read_back(files, kind=Note):
    readings = read_all({path: "".join(parts) for path, parts in files})
    return [record for one in readings for record in one.records if isinstance(record, kind)]


def picked(records, names):
    return [{name: getattr(record, name) for name in names} for record in records]


def whole(notes):
    return {note.slug: (*picked([note], ALL), sorted(note.extras)) for note in notes}


def workspace(**contents):
    totals = dict.fromkeys(["captured", "self_fixed", "escalated", "promoted"], 0)
    figures = Figures(totals, {}, [])
    return Workspace(now=NOW, created_at=NOW, next_review=NOW, figures=figures, **contents)


@quick
@given(learnings)
def test_dot_learnings(written):
    files = dot_learnings.files(lambda types: [one for one in written if one.type in types])
    read = read_back(files)
    assert len(read) == len(written)
    assert whole(read) == whole(written)


@quick
@given(learnings)
def test_cyber_bye_learnings(written):
    read = read_back(cyber_bye.files(workspace(learnings=written)))
    assert len(read) == len(written)
    assert whole(read) == whole(written)


@quick
@given(
    st.builds(
        Remembered,
        text=awkward(),
        category=st.sampled_from(Category),
        tag=st.sampled_from(MemoryTag),
        repo=st.sampled_from(["", "example.com/acme/api"]),
        updated=moments.map(lambda at: at.replace(second=0, microsecond=0)),
    ),
    st.builds(
        Scheduled,
        source_id=st.just("temp-2026-03-06-10-00-call"),
        purpose=awkward(200),
        message=texts,
        due_at=moments,
        created_at=moments,
        action=st.sampled_from(["reminder", "task", "review"]),
        status=st.sampled_from(["active", "completed", "cancelled"]),
    ),
)
def test_cyber_bye_memory_and_jobs(fact, job):
    read = read_back(cyber_bye.files(workspace(memory=[fact], jobs=[job])), Fact | Job | Note)
    of_fact = ["text", "category", "tag", "repo", "updated"]
    of_job = ["source_id", "purpose", "message", "due_at", "action", "status"]
    assert picked(read[:1], of_fact) == picked([fact], of_fact)
    assert picked(read[1:], of_job) == picked([job], of_job)


@quick
@given(learnings, st.sampled_from(TagStyle))
def test_jsonl(written, style):
    for one in written:
        one.context, one.first_seen = (
            one.context or one.title,
            one.first_seen.replace(microsecond=0),
        )
        if style is TagStyle.STRING:  # which has no way to quote anything
            one.tags = [tag for tag in one.tags if tag.isalnum()]
    held = [
        "first_seen",
        "type",
        "severity",
        "context",
        "issue",
        "correction",
        "lesson",
        "tags",
        "task_slug",
    ]
    assert picked(read_back(jsonl.files(written, style)), held) == picked(written, held)
