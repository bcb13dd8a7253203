"""What every form gets: it is carried out once, and overwrites nothing unseen."""

import html
import re
from datetime import timedelta

import pytest
from django.utils import timezone

from learnings.models import Activity
from selfimprove.projects import submissions
from selfimprove.projects.models import Token

SKILL = "---\nname: release\ndescription: How to ship.\n---\n\nTag it.\n"


def marks(response, action=""):
    """The hidden fields that a browser would send with that form."""
    forms = re.findall(r"<form.*?</form>", response.text, re.DOTALL)
    form = next(one for one in reversed(forms) if action in one.partition(">")[0])
    found = re.findall(r'name="(csrfmiddlewaretoken|read|revision)" value="([^"]*)"', form)
    return {name: html.unescape(value) for name, value in found}


@pytest.mark.slow
@pytest.mark.parametrize("route", ["comment", "learning-add", "token-create", "invite"])
def test_a_form_sent_twice_is_done_once_and_from_a_new_page_again(team, route):
    pk, browser = team.api.record(), team.admin.browser
    url = team.url(route, pk) if route == "comment" else team.url(route)
    rows = {
        "comment": Activity.objects.filter(is_comment=True),
        "learning-add": team.project.learnings,
        "token-create": Token.objects,
        "invite": team.project.invitations,
    }[route]
    fields = {"text": "Hi", "context": "c", "type": "error", "severity": "low", "role": "viewer"}
    before = rows.count()
    for made in (1, 2):
        form = fields | marks(browser.get(team.url("settings")), "tokens")
        first, second = browser.post(url, form), browser.post(url, form)
        assert (first.get("Location"), first.text) == (second.get("Location"), second.text)
        assert rows.count() == before + made
    submissions.forget_old(timezone.now() + timedelta(hours=1))
    assert "not done again" in browser.post(url, form, follow=True).text
    assert rows.count() == before + 2


def test_a_refused_form_is_not_taken_for_done(team):
    url, browser = team.url("comment", team.api.record()), team.owner.browser
    form = {"text": " "} | marks(browser.get(team.url("settings")), "tokens")
    assert [browser.post(url, form).status_code for _ in range(2)] == [422, 422]


def test_an_edit_keeps_a_colleagues_other_field_and_shows_a_conflict(team):
    pk, browser = team.api.record("Old", cause="Unknown"), team.owner.browser
    url = team.url("learning-edit", pk)
    form = {"title": "Old", "context": "Old", "type": "error", "severity": "medium"}
    form |= {"cause": "Mine", **marks(browser.get(url))}
    theirs = {"cause": "Theirs", "issue": "Their issue", "severity": "high"}
    team.teammate.api.expect(200, "PATCH", f"/learnings/{pk}", theirs)

    refused = browser.post(url, form)
    assert all(text in refused.text for text in ("“Theirs”", "Mine", "Their issue"))
    assert team.api.learning(pk)["cause"] == "Theirs"
    browser.post(url, form | {"cause": "Unknown", "area": "ci"})
    learning = team.api.learning(pk)
    assert ({name: learning[name] for name in theirs}, learning["area"]) == (theirs, "ci")
    browser.post(url, form | theirs | {"cause": "Mine"} | marks(refused))
    assert team.api.learning(pk)["cause"] == "Mine"


def test_saving_a_lesson_approves_nothing_unseen(team):
    pk, browser = team.agent.record(lesson="Wait."), team.owner.browser
    url = team.url("lesson", pk)
    form = {"lesson": "Wait."} | marks(browser.get(url))
    team.teammate.api.teach(pk, "Stop the server.")
    assert "“Stop the server.”" in browser.post(url, form).text
    assert team.api.learning(pk)["lesson"]["text"] == "Stop the server."


def test_settings_keep_what_another_admin_changed(team):
    browser, project = team.admin.browser, team.project
    form = {"name": "New", "review_time": "23:00", "time_zone": project.time_zone}
    form |= marks(browser.get(team.url("settings")), "settings/save")
    browser.post(team.url("nightly-save"), {"review_time": "04:30", "time_zone": "Europe/Oslo"})
    browser.post(team.url("settings-save"), form)
    project.refresh_from_db()
    assert (project.name, project.review_time.hour, project.time_zone) == ("New", 4, "Europe/Oslo")


def test_a_stale_draft_form_voids_no_decision_and_keeps_only_what_was_typed(team):
    pk = team.agent.post("/drafts", kind="skill", content=SKILL)["id"]
    url, browser = team.url("draft-decide", pk), team.owner.browser
    form = {"content": SKILL} | marks(browser.get(team.url("draft", pk)), url)
    assert browser.post(url, form | {"content": SKILL.replace("Tag", "  Tag")}).status_code == 422
    team.teammate.api.post(f"/drafts/{pk}/reject", revision=1, reason="Too short")
    assert "Wrong repo" in browser.post(url, form | {"reject": "", "reason": "Wrong repo"}).text
    refused = browser.post(url, form | {"save": "", "content": f"{SKILL}Mine."})
    assert (refused.status_code, "Mine." in refused.text) == (409, True)

    team.teammate.api.expect(
        200, "PUT", f"/drafts/{pk}", {"revision": 1, "content": f"{SKILL}New."}
    )
    box = re.search(r'name="content".*?</textarea>', browser.post(url, form).text, re.DOTALL)
    assert "New." in box[0]


@pytest.mark.slow
@pytest.mark.parametrize("since", ["a newer decision", "a rewording"])
@pytest.mark.parametrize("button", ["on the page", "in the message"])
def test_an_old_undo_changes_nothing(team, since, button):
    pk, browser = team.escalated(), team.owner.browser
    told = browser.post(team.url("escalation-decide", pk), {"lesson": "Wait."}, follow=True)
    url, form = html.unescape(re.search(r'action="([^"]*/undo/\?[^"]*)"', told.text)[1]), {}
    if button == "on the page":
        url = team.url("escalation-undo", pk)
        form = marks(browser.get(team.url("learning", pk)), url)
    if since == "a rewording":
        team.api.teach(pk, "Stop it.")
    else:
        team.api.post(f"/escalations/{pk}/undo")
        team.api.post(f"/escalations/{pk}/resolve", lesson="Stop it.")
    assert "Nothing was undone" in browser.post(url, form, follow=True).text
    assert team.api.learning(pk)["lesson"]["text"] == "Stop it."


def test_a_form_about_something_deleted_says_so_and_gives_the_text_back(team):
    pk = team.api.record()
    team.api.expect(200, "DELETE", f"/learnings/{pk}")
    refused = team.owner.browser.post(team.url("comment", pk), {"text": "My long thought"})
    assert refused.status_code == 404
    assert all(text in refused.text for text in ("has been deleted", "My long thought"))
