"""What is stored, and for whom. Nothing here is sent."""

from datetime import timedelta

import pytest
from django.utils import timezone
from django_q.models import OrmQ

from reviews.inbox import decisions
from selfimprove.core import limits
from selfimprove.crons import watchdog
from selfimprove.notifications import gathering
from selfimprove.notifications.models import Digest, Notification
from selfimprove.projects import areas, members
from tests.support.team import failure


def told(team, now=None):
    """What a further gathering leaves stored, oldest first."""
    gathering.gather(team.project, now or timezone.now())
    return list(team.project.notifications.order_by("pk"))


def channel(team, person=None):
    return team.project.channels.create(
        name="Chat", member=person and person.member, created_at=timezone.now()
    )


def digests(channel):
    return [
        sorted(digest.notifications.values_list("text", flat=True))
        for digest in channel.digests.order_by("pk")
    ]


def test_a_review_gives_one_digest_and_an_empty_night_gives_none(team):
    chat = channel(team)
    team.review()
    assert digests(chat) == []
    team.agent.record("Disk full")
    team.agent.record("Data lost", severity="critical")
    team.review()
    team.review()
    assert digests(chat) == [["Critical escalation: Data lost", "Escalation: Disk full"]]
    assert [one.is_urgent for one in told(team)] == [True, False]


def test_a_regression_is_told_by_the_next_tick_and_an_undo_is_not(team):
    pk = team.escalated()
    team.api.post(f"/escalations/{pk}/dismiss")
    team.api.post(f"/escalations/{pk}/undo")
    [first] = told(team)
    assert (first.path, first.is_urgent) == (team.url("escalation", pk), False)

    chat = channel(team)
    team.api.post(f"/escalations/{pk}/resolve")
    team.agent.send(failure())
    watchdog.tick()
    again = chat.digests.get().notifications.get()
    assert again.is_urgent
    assert again.text.startswith("Regression: ")
    assert OrmQ.objects.get().func() == "selfimprove.crons.tasks.send_digests"


def test_the_tick_leaves_a_running_review_its_one_digest(team):
    team.escalated()
    Notification.objects.all().delete()
    team.project.reviews.update(state="running")
    watchdog.tick()
    assert not Notification.objects.exists()


def test_each_new_owner_is_told_even_one_who_had_it_before(team):
    team.escalated()
    for name in ("owner", "teammate", "teammate", "owner", ""):
        learning = team.project.learnings.get()
        decisions.assign(learning, name, by=team.admin.actor, now=timezone.now())
        whose = [one.member for one in told(team)]
    assert whose == [None, team.owner.member, team.teammate.member, team.owner.member, None]


def test_everyone_is_told_when_its_owner_leaves(team):
    areas.assign("", team.teammate.member, by=team.admin.actor)
    team.escalated()
    members.remove(team.teammate.member, by=team.admin.actor)
    assert [one.text.split(":")[0] for one in told(team)] == [
        "Escalation for teammate",
        "Escalation",
    ]


def test_a_members_channel_gets_their_own_and_everyones(team):
    areas.assign("db", team.owner.member, by=team.admin.actor)
    chat, own, other = channel(team), channel(team, team.owner), channel(team, team.teammate)
    demoted = channel(team, team.viewer)
    foreign = team.outsider.member.project.channels.create(name="x", created_at=timezone.now())
    team.agent.record("Locked", area="db")
    team.agent.record("Slow", area="web")
    team.review()
    assert digests(chat) == digests(own) == [["Escalation for owner: Locked", "Escalation: Slow"]]
    assert digests(other) == [["Escalation: Slow"]]
    assert digests(demoted) == digests(foreign) == []


def test_a_channel_added_later_gets_no_backlog(team):
    team.escalated()
    chat = channel(team)
    assert len(told(team)) == 1
    assert digests(chat) == []


def test_an_interrupted_gathering_loses_and_doubles_nothing(team, monkeypatch):
    team.escalated()
    Notification.objects.all().delete()
    chat = channel(team)
    batch = gathering.batch

    def die(*arguments):
        batch(*arguments)
        raise SystemExit

    with monkeypatch.context() as patch:
        patch.setattr(gathering, "batch", die)
        with pytest.raises(SystemExit):
            told(team)
    assert not Digest.objects.exists()
    assert digests(chat) == []
    assert [[one.text for one in told(team)]] == digests(chat)


def test_a_pattern_is_urgent_and_told_each_time_that_it_opens(team):
    now = timezone.now()
    patterns = team.project.patterns
    patterns.create(kind="area", name="git", count=3, first_seen=now, last_seen=now, opened_at=now)
    [one] = told(team)
    assert (one.text, one.is_urgent) == ("New pattern: Mistakes in git, 3 times", True)
    assert one.path == team.url("patterns")
    patterns.update(count=4)
    assert len(told(team)) == 1
    patterns.update(opened_at=now + timedelta(days=40), closed_at=now + timedelta(days=80))
    assert len(told(team)) == 1
    patterns.update(closed_at=None)
    assert len(told(team)) == 2


def test_a_draft_is_told_each_time_that_it_enters_the_queue(team):
    now, drafts = timezone.now(), team.project.drafts
    draft = drafts.create(kind="skill", name="git-push", proposed_at=now)
    [one] = told(team)
    assert (one.text, one.is_urgent) == ("Draft skill to approve: git-push", False)
    assert one.path == team.url("draft", draft.pk)
    drafts.update(status="rejected", proposed_at=now + timedelta(days=1))
    assert len(told(team)) == 1
    drafts.update(status="draft")
    assert len(told(team)) == 2


def test_a_review_whose_worker_died_is_told_once(team):
    long_ago = timezone.now() - timedelta(days=1)
    team.project.reviews.create(state="running", queued_at=long_ago, started_at=long_ago)
    watchdog.tick()
    [one] = told(team)
    assert one.text.startswith("A review failed. Its worker stopped.")
    assert one.path == team.url("reviews")


def test_an_outage_is_told_once_a_day_and_a_new_one_at_once(team):
    start = timezone.now()

    def notices(hours, trouble="It answered 429."):
        now = start + timedelta(hours=hours)
        team.project.reviews.create(queued_at=now, model_calls=1, model_trouble=trouble)
        return len(told(team, now))

    day = limits.OUTAGE_NOTICE_HOURS
    assert [notices(0), notices(1), notices(day - 1)] == [1, 1, 1]
    assert len(told(team, start + timedelta(days=3))) == 1  # time alone brings no news
    assert [notices(day), notices(day + 1, trouble=""), notices(day + 2)] == [2, 2, 3]


def test_a_waiting_correction_is_never_mentioned(team):
    channel(team, team.owner)
    team.agent.send({"id": "c", "type": "correction", "text": "A private word"})
    team.review()
    assert told(team) == []
