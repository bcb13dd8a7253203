"""Outages and spent budgets postpone an attempt. They never use it."""

from collections import Counter
from datetime import timedelta

import pytest
import time_machine
from django.utils import timezone

from learnings.models import Activity, Learning
from reviews.models import Attempt, Review
from reviews.nightly import attempts, runner
from selfimprove.core import limits
from selfimprove.llm import wire
from selfimprove.notifications.models import Notification
from tests.support.scripted_model import (
    INPUT_TOKENS,
    OUTPUT_TOKENS,
    Fails,
    answers,
    both_providers,
    configured_model,  # noqa: F401
)


def mistakes(team, count):
    return [team.api.record(f"Mistake number {number}.") for number in range(count)]


def statuses():
    return Counter(Learning.objects.values_list("status", flat=True))


def allow(team, **budget):
    vars(team.project).update(budget)
    team.project.save()


def later(**span):
    return time_machine.travel(timezone.now() + timedelta(**span))


def night(team):
    review = team.project.reviews.create(nightly=True, queued_at=timezone.now())
    runner.run_review(review.pk, timezone.now())
    return Review.objects.get(pk=review.pk)


@pytest.mark.slow
@both_providers
def test_a_night_of_rate_limits_uses_no_attempt_and_the_next_gives_one_each(team, model):
    mistakes(team, 30)
    model.script(Fails(429))
    outage = night(team)
    assert (statuses(), Attempt.objects.count(), len(model.requests)) == ({"reviewed": 30}, 0, 1)
    assert (outage.state, outage.postponed, outage.model_calls) == ("done", 30, 1)
    assert "HTTP 429" in outage.model_trouble

    model.script(answers())
    with later(days=1):
        assert (night(team).fixed, night(team).model_calls) == (30, 0)
    assert (statuses(), Attempt.objects.count(), len(model.requests)) == ({"promoted": 30}, 30, 31)
    assert Notification.objects.filter(text__contains="HTTP 429").count() == 1


def test_an_outage_marks_only_the_learning_that_met_it_which_then_goes_last(team, model):
    _, second, _ = mistakes(team, 3)
    model.script(Fails(503))
    team.review()
    before = Activity.objects.latest("pk")
    team.review()
    added = Activity.objects.filter(pk__gt=before.pk)
    assert {line.learning_id for line in added} == {second}
    assert "no attempt used" in added[0].note


def test_what_needs_no_model_is_settled_during_an_outage(team, model):
    waiting = mistakes(team, 2)
    taught = team.api.record(lesson="Check it.")
    unknown = team.api.record("It did not know", error_type="memory-gap")
    model.script(Fails(401))
    team.review()
    found = [team.status(pk) for pk in (*waiting, taught, unknown)]
    assert found == ["reviewed", "reviewed", "promoted", "escalated"]


def test_a_postponed_attempt_says_so_whether_or_not_it_was_claimed(team, model):
    mistakes(team, 2)
    Learning.objects.update(status="reviewed")
    model.script(Fails(529))
    review = team.project.reviews.create(queued_at=timezone.now())
    outcomes = [attempts.make(one, review, timezone.now()) for one in Learning.objects.all()]
    assert outcomes == ["reviewed", "reviewed"]
    assert Review.objects.get().model_trouble == review.model_trouble != ""


def test_a_malformed_model_postpones_with_a_clear_message(team, model, settings):
    settings.MODEL = "qwen3"
    mistakes(team, 1)
    review = team.review()
    assert "must be openai:NAME or anthropic:NAME" in review.model_trouble
    assert (statuses(), review.model_calls, model.requests) == ({"reviewed": 1}, 0, [])


@pytest.mark.slow
@pytest.mark.parametrize(
    "budget", [{"model_calls": 2}, {"model_tokens": INPUT_TOKENS + OUTPUT_TOKENS + 1}]
)
def test_reviews_share_one_budget_for_24_hours(team, model, budget):
    allow(team, **budget)
    mistakes(team, 5)
    assert team.review().fixed == 2
    with later(hours=23):
        for review in (team.review(), night(team)):
            assert (review.model_calls, "is spent" in review.model_trouble) == (0, True)
    with later(hours=24, seconds=1):
        assert team.review().fixed == 2
    assert statuses() == {"promoted": 4, "reviewed": 1}


def test_last_nights_review_leaves_tonight_its_budget_though_it_ran_late(team, model):
    allow(team, model_calls=1)
    mistakes(team, 3)
    night(team)
    assert team.review().model_calls == 0
    with later(hours=14):
        assert night(team).model_calls == 1


def test_a_budget_that_just_suffices_is_no_trouble(team, model):
    allow(team, model_calls=1)
    mistakes(team, 1)
    team.api.record(lesson="Check it.")
    review = team.review()
    assert (review.fixed, review.model_trouble) == (2, "")


def test_another_projects_usage_does_not_count(team, model):
    now = timezone.now()
    team.outsider.actor.project.reviews.create(queued_at=now, started_at=now, model_calls=999)
    mistakes(team, 1)
    assert team.review().fixed == 1


def test_a_budget_of_nothing_turns_the_model_off(team, model):
    allow(team, model_calls=0)
    mistakes(team, 1)
    review = team.review()
    assert (review.escalated, review.model_trouble, model.requests) == (1, "", [])


def test_a_slow_review_stops_calling_before_the_worker_stops_it(team, model):
    assert limits.MODEL_REVIEW_SECONDS + limits.MODEL_SECONDS < limits.TASK_SECONDS
    mistakes(team, 3)
    with time_machine.travel(timezone.now()) as clock:

        def slowly():
            clock.shift(limits.MODEL_REVIEW_SECONDS / 2 + 1)
            return answers()

        model.script(slowly)
        assert "ran out of time" in team.review().model_trouble
    assert statuses() == {"promoted": 2, "reviewed": 1}


def test_usage_is_stored_before_the_review_ends(team, model, monkeypatch):
    mistakes(team, 2)
    stored, ask = [], wire.ask

    def watched(*arguments):
        stored.append(Review.objects.values_list("model_calls", "input_tokens").get())
        return ask(*arguments)

    monkeypatch.setattr(wire, "ask", watched)
    team.review()
    assert stored == [(1, 0), (2, INPUT_TOKENS)]
