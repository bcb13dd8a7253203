"""Old events go, and every figure stays."""

from datetime import timedelta

import pytest
import time_machine
from django.utils import timezone

from learnings import retention
from learnings.lessons import proof
from learnings.models import Delivery, Event, Learning, ThinnedEvent
from learnings.views import spread
from tests.support.team import failure, missing, recovery

KEPT = retention.KEPT_FIRST + retention.KEPT_LATEST


@pytest.fixture
def clock():
    with time_machine.travel(timezone.now()) as traveller:
        yield traveller


def history(count, make=failure, **fields):
    """One an hour until now, two to a session."""
    start = timezone.now() - timedelta(hours=count)
    events = [
        make(occurred_at=(start + timedelta(hours=n)).isoformat(), **fields) for n in range(count)
    ]
    for first, second in zip(events[::2], events[1::2], strict=False):
        second["session"] = first["session"]
    return events


def review_after(team, clock, days=181):
    team.review()
    clock.shift(timedelta(days=days))
    assert team.review().state == "done"


def stored(pk):
    return list(Event.objects.filter(learning=pk).order_by("pk").values_list("uid", flat=True))


def test_the_first_and_latest_events_stay_with_the_count_lessons_and_decisions(team, clock):
    events = history(60)
    pk = team.agent.send(*events)
    team.review()
    team.api.post(f"/escalations/{pk}/resolve", lesson="Stop the server.")
    team.api.teach(pk, "Stop the server first.")
    before, learning = team.api.learning(pk), Learning.objects.get()
    timeline = list(learning.timeline.all())
    review_after(team, clock)

    assert stored(pk) == [event["id"] for event in events[:5] + events[-10:]]
    assert team.api.learning(pk) == before
    assert (learning.lessons.count(), list(learning.timeline.all())) == (2, timeline)
    assert team.api.found(q="locked") == [pk]
    assert team.owner.browser.get(team.url("learning", pk)).context["sessions"] == 30


def test_old_transcripts_are_reviewed_and_kept_for_the_full_time(team, clock):
    clock.shift(timedelta(days=-400))
    events = history(30)
    clock.shift(timedelta(days=400))
    pk = team.agent.send(*events)
    review_after(team, clock, days=179)
    assert (team.status(pk), len(stored(pk))) == ("escalated", 30)
    review_after(team, clock, days=2)
    assert len(stored(pk)) == KEPT


def test_it_can_be_turned_off_and_shortened(team, clock):
    pk = team.agent.send(*history(30))
    team.admin.api.expect(200, "PATCH", "/data", {"retention_days": 0})
    review_after(team, clock, days=2_000)
    assert len(stored(pk)) == 30

    team.agent.send(*history(30))
    team.admin.browser.post(team.url("data-retention"), {"retention_days": 30})
    review_after(team, clock, days=32)
    assert len(stored(pk)) == KEPT


@pytest.mark.parametrize("days", [-1, 1, 29, 3_651, 10**30])
def test_a_time_that_trends_need_or_an_absurd_one_is_refused(team, days):
    refusal = team.admin.api.expect(422, "PATCH", "/data", {"retention_days": days})
    assert "30 to 3,650 days" in refusal["detail"]
    page = team.admin.browser.post(team.url("data-retention"), {"retention_days": days})
    assert "Nothing was changed" in page.text
    assert team.admin.api.get("/data")["retention_days"] == 180


def test_a_rescan_counts_nothing_twice_and_another_project_is_not_affected(team, clock):
    events = history(30)
    pk = team.agent.send(*events)
    review_after(team, clock)
    results = team.agent.post("/events", events=events)["results"]
    assert {(one["learning"], one["duplicate"]) for one in results} == {(pk, True)}
    assert (team.api.learning(pk)["count"], len(stored(pk))) == (30, KEPT)

    other = team.outsider.member.project
    other.thinned_at = timezone.now()
    assert retention.find_thinned(other, [event["id"] for event in events]) == {}


def test_a_thinned_correction_is_not_asked_about_again(team, clock):
    events = history(30, type="correction", text="Use pnpm")
    pk = team.api.send(*events)
    review_after(team, clock)
    [result] = team.agent.post("/events", events=[events[10]])["results"]
    assert (len(stored(pk)), result["learning"], result["duplicate"]) == (KEPT, pk, True)


def test_splits_and_merges_take_thinned_events_along(team, clock):
    yaml = history(40, lambda **fields: missing("yaml", **fields))
    numpy = history(24, lambda **fields: missing("numpy", **fields))
    pk = team.agent.send(*yaml, *numpy)
    locked = team.agent.send(*history(20))
    review_after(team, clock)
    assert len(stored(pk)) < 20

    split = team.api.post(f"/learnings/{pk}/split", event=numpy[0]["id"])
    assert (split["count"], team.api.learning(pk)["count"]) == (24, 40)
    team.api.expect(422, "POST", f"/learnings/{pk}/split", {"event": yaml[0]["id"]})
    assert team.api.post(f"/learnings/{split['id']}/merge", into=locked)["count"] == 44
    assert team.agent.send(numpy[8]) == locked


def test_endless_variants_of_an_error_line_are_thinned_too(team, clock):
    events = history(100)
    for number, event in enumerate(events):
        event["output"] = f"FileNotFoundError: [Errno 2] No such file: '/tmp/run{number}/x'"
    pk = team.agent.send(*events)
    review_after(team, clock)
    assert len(stored(pk)) <= retention.KEPT_VARIANTS + 1 + retention.KEPT_LATEST
    assert len(stored(pk)) + ThinnedEvent.objects.count() == 100


def test_recoveries_and_the_evidence_of_a_fix_stay(team, clock):
    events = history(60)
    for event in events[20:23]:
        event["recovery"] = recovery("python migrate.py --wait")
    pk = team.agent.send(*events)
    review_after(team, clock)
    cited = {event.uid for event in Learning.objects.get().attempt.evidence.all()}
    assert cited
    assert {event["id"] for event in events[20:23]} | cited <= set(stored(pk))


def test_proof_and_insights_tell_the_same_story(team, clock):
    pk = team.escalated()
    team.api.post(f"/escalations/{pk}/resolve", lesson="Stop the server.")
    for number in range(6):
        team.agent.briefing(session=f"quiet-{number}")
    clock.shift(timedelta(days=3))
    team.agent.send(*history(21, runtime="codex"))
    team.agent.pushed(failure(session="warned"))
    team.agent.send(*failure.build_batch(3, session="warned"))
    clock.shift(timedelta(days=3))
    team.agent.send(*history(30, runtime="claude-code"), failure(session=""))
    team.review()
    clock.shift(timedelta(days=370))

    def story():
        periods = [team.api.get("/insights", days=days) for days in (0, 365, 372)]
        narrowed = team.api.get("/insights", days=0, runtime="codex")
        for figures in (*periods, narrowed):
            del figures["counted_at"]
        return proof.of(Learning.objects.get()), periods, narrowed, team.api.get("/statistics")

    before = story()
    assert before[0] == proof.Record(sessions=7, repeated=1, missed=27, is_watched=True)
    assert retention.thin(team.project, timezone.now()) > 30
    assert list(Delivery.objects.values_list("session", flat=True)) == ["warned"]
    assert story() == before


def test_what_is_over_a_reviews_limit_is_left_to_the_next(team, clock, monkeypatch):
    monkeypatch.setattr(retention, "THINNED_PER_REVIEW", 25)
    monkeypatch.setattr(retention, "THINNED_AT_ONCE", 7)
    team.agent.send(*history(60))
    team.review()
    later = timezone.now() + timedelta(days=181)
    assert [retention.thin(team.project, later) for _ in range(3)] == [25, 20, 0]
    assert spread.of(Learning.objects.get()).sessions == 30


def test_a_split_between_two_batches_loses_no_count(team, clock, monkeypatch):
    numpy = history(40, lambda **fields: missing("numpy", **fields))
    pk = team.agent.send(*numpy, *history(40, lambda **fields: missing("yaml", **fields)))
    team.review()
    splits = [lambda: team.api.post(f"/learnings/{pk}/split", event=numpy[0]["id"])]
    monkeypatch.setattr(retention, "THINNED_AT_ONCE", 10)
    monkeypatch.setattr(retention.time, "sleep", lambda _: splits and splits.pop()())
    retention.thin(team.project, timezone.now() + timedelta(days=181))
    for learning in Learning.objects.all():
        assert learning.count == retention.count(learning.events.all()) == 40
    assert Learning.objects.count() == 2


def test_a_merge_keeps_a_count_that_was_imported(team):
    note = {"kind": "note", "path": "ERRORS.md", "context": "It broke", "count": 9}
    team.api.post("/imports", entries=[note])
    [imported], captured = team.api.found(), team.agent.send(failure())
    assert team.api.post(f"/learnings/{imported}/merge", into=captured)["count"] == 10
