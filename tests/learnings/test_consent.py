import html
import re
from datetime import timedelta

import pytest
import time_machine
from django.utils import timezone

from learnings.ingest import consent_undo
from learnings.models import PendingCorrection
from selfimprove.core import limits
from selfimprove.crons import watchdog
from tests.learnings.test_secrets import everything_stored

WORDS = "No, we use pnpm here"
EVENT = {"id": "c1", "type": "correction", "text": WORDS, "tool": "Bash", "command": "npm install"}


def send(api):
    return api.post("/events", events=[EVENT])["results"][0]


def decide(team, person, **form):
    url = team.url("correction-decide", PendingCorrection.objects.get().pk)
    return person.browser.post(url, form)


def test_an_agents_correction_waits_unseen_by_anyone_else(team):
    assert send(team.agent) == {"id": "c1", "learning": None, "duplicate": False, "waiting": True}
    assert team.review().reviewed == 0
    assert team.api.found() == team.api.found(q="pnpm") == team.api.recalled(query="pnpm") == []
    assert WORDS not in team.admin.browser.get(team.url("corrections")).text
    assert decide(team, team.admin).status_code == 404
    own_page = team.owner.browser.get(team.url("corrections")).text
    assert WORDS in own_page
    assert "npm install" in own_page


def test_a_correction_from_an_old_transcript_is_dated_when_it_was_said(team):
    said = {"id": "old", "type": "correction", "text": WORDS, "occurred_at": "2020-03-04T10:00:00Z"}
    team.agent.send(said)
    assert 'datetime="2020-03-04' in team.owner.browser.get(team.url("corrections")).text


def test_a_reported_correction_waits_too_and_the_reply_says_so(team):
    report = {"type": "correction", "context": WORDS, "lesson": "Use pnpm."}
    assert "waits for owner" in team.agent.expect(202, "POST", "/learnings", report)["detail"]
    assert "Use pnpm." in team.owner.browser.get(team.url("corrections")).text
    decide(team, team.owner, lesson="Always pnpm.")
    assert team.api.recalled(query="pnpm") == ["Always pnpm."]


def test_an_agent_cannot_slip_past_consent_by_editing(team):
    team.agent.expect(403, "PATCH", f"/learnings/{team.agent.record()}", {"type": "correction"})


@pytest.mark.parametrize(("who", "trust"), [("owner", "approved"), ("viewer", "unreviewed")])
def test_keeping_lets_the_person_word_the_lesson(team, who, trust):
    person = getattr(team, who)
    send(person.agent)
    decide(team, person, lesson="Use pnpm.")
    learning = team.api.learning(send(person.agent)["learning"])
    assert (learning["context"], learning["error_type"]) == (WORDS, "user-correction")
    assert (learning["lesson"]["text"], learning["lesson"]["trust"]) == ("Use pnpm.", trust)


def test_a_viewer_can_keep_what_a_teammate_has_already_kept(team):
    team.api.teach(team.api.send(EVENT | {"id": "theirs"}), "Use pnpm.")
    send(team.viewer.agent)
    decide(team, team.viewer, lesson="Use yarn.")
    [learning] = team.api.get("/learnings")["items"]
    assert (learning["count"], learning["lesson"]["text"]) == (2, "Use pnpm.")


def test_a_refused_correction_is_erased_and_not_asked_about_again(team):
    send(team.agent)
    decide(team, team.owner, refuse="")
    assert send(team.agent) == {"id": "c1", "learning": None, "duplicate": True, "waiting": False}
    assert PendingCorrection.objects.get().event is None


def test_an_unanswered_correction_is_erased_in_time(team):
    send(team.agent)
    for days, is_kept in ((limits.CONSENT_DAYS - 1, True), (limits.CONSENT_DAYS + 1, False)):
        with time_machine.travel(timezone.now() + timedelta(days=days)):
            watchdog.tick()
        assert (PendingCorrection.objects.get().event is not None) == is_kept


def test_a_person_may_keep_their_own_automatically(team):
    team.owner.browser.post(team.url("corrections-automatic"), {"keep": ""})
    assert send(team.teammate.agent)["waiting"]
    assert send(team.agent)["learning"]


def undo_link(response):
    return html.unescape(re.search(r'action="([^"]*/corrections/undo/[^"]*)"', response.text)[1])


@pytest.mark.parametrize("button", [{"refuse": ""}, {"lesson": "Use pnpm."}], ids=["erase", "keep"])
def test_a_decision_can_be_undone_for_a_while_by_its_person_alone(team, button):
    said = {"id": "c", "type": "correction", "text": "No, walrus", "fact": "I like walruses."}
    team.agent.send(said)
    browser, url = (
        team.owner.browser,
        team.url("correction-decide", PendingCorrection.objects.get().pk),
    )
    link = undo_link(browser.post(url, button, follow=True))
    assert ("walrus" in everything_stored()) == ("lesson" in button)
    team.teammate.browser.post(link)
    assert PendingCorrection.objects.get().event is None
    assert "No, walrus" in browser.post(link, follow=True).text
    assert (team.api.found(), team.api.memory()) == ([], [])

    link = undo_link(browser.post(url, button, follow=True))
    assert len(team.api.memory()) == ("lesson" in button)
    consent_undo.forget_old(timezone.now() + timedelta(minutes=limits.CONSENT_UNDO_MINUTES))
    assert "can be undone only for" in browser.post(link, follow=True).text


def test_a_keep_is_not_undone_under_a_teammates_comment(team):
    team.agent.send({"id": "c", "type": "correction", "text": "No, walrus"})
    url = team.url("correction-decide", PendingCorrection.objects.get().pk)
    link = undo_link(team.owner.browser.post(url, follow=True))
    [pk] = team.api.found()
    team.teammate.browser.post(team.url("comment", pk), {"text": "Agreed."})
    assert "Nothing was undone" in team.owner.browser.post(link, follow=True).text
