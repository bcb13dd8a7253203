from datetime import timedelta

import pytest
from django.utils import timezone
from django.utils.http import http_date

from learnings.models import Learning
from tests.support.guards import PNPM, report
from tests.support.team import failure

FAST = timedelta(minutes=10)


def fixed_at_the_source(team):
    pk = team.escalated()
    before = timezone.now() - timedelta(seconds=30)
    team.api.post(f"/escalations/{pk}/resolve")
    assert team.status(pk) == "resolved"
    return pk, before


def test_an_event_from_the_future_pins_nothing(team):
    pinned = team.agent.send(failure(occurred_at="2099-01-01T00:00:00Z"))
    learning = Learning.objects.get(pk=pinned)
    assert learning.last_seen <= timezone.now()
    assert not learning.slug.startswith("2099")
    assert team.api.record("Later") == team.api.found()[0]


def test_a_fast_clock_makes_no_regression_and_hides_none(team):
    pk, before = fixed_at_the_source(team)

    def send_from_a_fast_machine(happened):
        team.agent.client.defaults["HTTP_DATE"] = http_date((timezone.now() + FAST).timestamp())
        team.agent.send(failure(occurred_at=(happened + FAST).isoformat()))

    send_from_a_fast_machine(before)
    assert team.status(pk) == "resolved"
    send_from_a_fast_machine(timezone.now())
    assert team.status(pk) == "escalated"


def test_a_senseless_date_header_loses_no_event(team):
    for header in ("soon", "Fri, 31 Dec 9999 23:59:59 GMT", "Thu, 01 Jan 1970 00:00:00 GMT"):
        team.agent.client.defaults["HTTP_DATE"] = header
        team.agent.send(failure(occurred_at="2026-01-01T00:00:00Z"))
    assert team.project.events.filter(occurred_at__year=2026).count() == 3


@pytest.mark.parametrize("kind", ["failure", "stop"])
def test_on_a_fast_clock_only_what_follows_a_lesson_repeats_it(team, kind):
    pk = team.agent.send(failure())
    team.api.teach(pk, PNPM["lesson"])
    guard = team.api.post("/guards", **PNPM, learning=pk)
    receipt = team.agent.post("/briefing", session="s", confirms=True)["receipt"]

    def repeats_after(minutes_ago):
        when = (ahead - timedelta(minutes=minutes_ago)).isoformat()
        if kind == "failure":
            team.agent.send(failure(session="s", occurred_at=when, chosen_at=when))
        else:
            report(team.agent, guard["id"], "stop", session="s", occurred_at=when)
        return team.api.learning(pk)["deliveries"]["repeated"]

    ahead = timezone.now() + FAST
    team.agent.client.defaults["HTTP_DATE"] = http_date(ahead.timestamp())
    given = {"session": "s", "at": (ahead - timedelta(minutes=2)).isoformat()}
    team.agent.post("/deliveries", deliveries=[receipt | given])
    assert [repeats_after(3), repeats_after(1)] == [0, 1]
