"""What a job says through the notification channels."""

from datetime import timedelta

import pytest
from django.urls import reverse
from django.utils import timezone

from selfimprove.core import limits
from selfimprove.crons.jobs import morning_report
from selfimprove.notifications import channels, sending
from tests.notifications.test_notifications_sending import HOSTILE, Webhook, listening
from tests.support.jobs import fire, fired


@pytest.fixture
def hook():
    with listening(Webhook) as server:
        yield server


def add(team, hook, person=None):
    member = person and person.member
    return channels.add("Chat", hook.address, member, by=team.admin.actor, now=timezone.now())


def send(days=0):
    sending.send_due(timezone.now() + timedelta(days=days))


def test_a_reminder_goes_only_to_its_owners_channel_even_a_viewers(team, hook):
    _, _, own = (add(team, hook, person) for person in (None, team.admin, team.viewer))
    fired(team.viewer.agent, message=f"Ask about the raise. {HOSTILE}" + " word" * 500)
    send()
    [sent] = hook.received
    line, _ = sent["message"].splitlines()
    assert own.digests.get().sent_at
    assert ("Ask about the raise." in line, "@everyone" in line) == (True, False)
    assert len(line) <= limits.ANNOUNCEMENT_LENGTH


def test_no_page_shows_a_reminder_to_anybody_else(team, hook):
    team.admin.user.is_staff = team.admin.user.is_superuser = True
    team.admin.user.save()
    channel = add(team, hook, team.owner)
    job = fired(team.agent, message="Ask about the raise.")
    pages = [team.url("schedules"), team.url("job", job)]
    assert all("the raise" in team.owner.browser.get(url).text for url in pages)
    for url in [
        *pages,
        team.url("settings-notifications"),
        reverse("admin:crons_tempjob_change", args=[team.project.jobs.get().pk]),
        reverse("admin:reviews_notification_changelist"),
        reverse("admin:reviews_digest_change", args=[channel.digests.get().pk]),
    ]:
        page = team.admin.browser.get(url)
        assert (page.status_code, "the raise" in page.text) == (200, False), url


def test_a_refused_reminder_is_shown_and_tried_again(team, hook):
    add(team, hook, team.owner)
    job = fired(team.agent)
    hook.status = 500
    send()
    assert "Delivery not confirmed" in team.owner.browser.get(team.url("schedules")).text
    hook.status = 200
    send(days=1)
    send(days=2)
    assert len(hook.received) == 2
    assert "Delivery not confirmed" not in team.owner.browser.get(team.url("job", job)).text


def test_the_morning_report_lists_each_escalation_for_the_whole_team(team, hook):
    pk = team.agent.record("Disk full", severity="high")
    team.review()
    add(team, hook)
    morning_report.plan(timezone.now())
    fire(team.project.jobs.get().slug)
    send(days=1)
    [sent] = hook.received
    assert "1 escalation is open: 1 high." in sent["message"]
    assert "High error: Disk full." in sent["message"]
    assert sent["message"].endswith(team.url("escalation", pk))


def test_a_morning_report_with_nothing_left_to_say_is_not_sent(team, hook):
    pk = team.escalated()
    add(team, hook)
    morning_report.plan(timezone.now())
    team.api.post(f"/escalations/{pk}/dismiss")
    assert fire(team.project.jobs.get().slug).result == "No escalation is open."
    send(days=1)
    assert hook.received == []
