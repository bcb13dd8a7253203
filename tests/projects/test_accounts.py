import re
from datetime import timedelta
from html import unescape
from urllib.parse import quote

import pytest
import time_machine
from django.test import Client
from django.utils import timezone

from selfimprove.core import limits
from selfimprove.projects import links
from tests.support import fake_secrets
from tests.support.factories import MemberFactory
from tests.support.team import Api

PASSWORD = fake_secrets.password()


def shown_once(response):
    return re.search(r'id="secret">([^<]+)', response.text)[1]


def invite(team, role):
    return shown_once(team.admin.browser.post(team.url("invite"), {"role": role}))


def join(link, name):
    return Client().post(link, {"username": name, "password1": PASSWORD, "password2": PASSWORD})


def sign_in(name, password):
    return Client().post("/sign-in/", {"username": name, "password": password})


def test_a_sign_in_link_works_once(team, client):
    link = links.sign_in_path(team.owner.user, timezone.now())
    assert client.get(link, follow=True).context["user"] == team.owner.user
    assert Client().get(link).status_code == 410


def test_links_expire(team, client):
    link, invitation = links.sign_in_path(team.owner.user, timezone.now()), invite(team, "viewer")
    with time_machine.travel(timezone.now() + timedelta(hours=limits.SIGN_IN_LINK_HOURS)):
        assert (client.get(link).status_code, client.get(invitation).status_code) == (410, 200)
    with time_machine.travel(timezone.now() + timedelta(days=limits.INVITATION_DAYS)):
        assert client.get(invitation).status_code == 410


def test_an_invitation_admits_one_person_in_its_role(team):
    link = invite(team, "owner")
    assert join(link, "newcomer").url == team.url("inbox")
    assert team.project.members.get(user__username="newcomer").role == "owner"
    assert join(link, "second").status_code == 410
    assert sign_in("newcomer", PASSWORD).status_code == 302


def test_a_refused_form_does_not_use_the_invitation_up(team):
    link = invite(team, "viewer")
    assert "already exists" in join(link, "owner").text
    team.outsider.browser.post(link)
    assert team.outsider.browser.get(team.url("inbox")).status_code == 200


def test_an_invitation_never_lowers_a_role(team):
    team.owner.browser.post(invite(team, "viewer"))
    assert team.project.members.get(user=team.owner.user).role == "owner"


def test_a_person_who_came_by_link_can_choose_a_password(team, client):
    client.get(links.sign_in_path(team.owner.user, timezone.now()))
    client.post("/password/", {"new_password1": PASSWORD, "new_password2": PASSWORD})
    assert sign_in("owner", PASSWORD).status_code == 302
    assert "old_password" in client.get("/password/").text


def test_guessing_is_throttled(team):
    join(invite(team, "viewer"), "newcomer")
    for _ in range(limits.SIGN_IN_TRIES):
        sign_in("newcomer", "a guess")
    assert sign_in("newcomer", PASSWORD).status_code == 429


def test_a_token_is_shown_once_and_works_until_it_is_revoked(team):
    browser = team.viewer.browser
    secret = shown_once(browser.post(team.url("token-create"), {"role": "agent"}))
    assert secret not in browser.get(team.url("settings")).text
    assert Api(secret).get("/me")["user"] == "viewer"
    browser.post(team.url("token-revoke", team.viewer.member.tokens.get().pk))
    Api(secret).expect(401, "GET", "/me")


def test_nobody_makes_a_token_above_their_role(team):
    team.viewer.browser.post(team.url("token-create"), {"role": "owner"})
    assert not team.viewer.member.tokens.exists()


def test_tokens_follow_their_person_down_and_out(team):
    api, change = team.owner.api, team.url("member-change", team.owner.member.pk)
    team.admin.browser.post(change, {"role": "viewer"})
    assert api.get("/me")["role"] == "viewer"
    remove(team, team.owner)
    api.expect(401, "GET", "/me")


def confirmation(team, person):
    url = team.url("member-remove", person.member.pk)
    page = team.admin.browser.get(url).text
    return url, {"seen": unescape(re.search(r'name="seen" value="([^"]*)', page)[1])}, page


def remove(team, person):
    url, form, _ = confirmation(team, person)
    return team.admin.browser.post(url, form, follow=True)


def test_the_last_admin_who_can_sign_in_stays(team):
    placeholder = MemberFactory(project=team.project, role="viewer", user__is_active=False)
    promote = team.url("member-change", placeholder.pk)
    assert "so cannot be" in team.admin.browser.post(promote, {"role": "admin"}, follow=True).text
    team.project.members.filter(pk=placeholder.pk).update(role="admin")
    url = team.url("member-change", team.admin.member.pk)
    assert "the only admin" in team.admin.browser.post(url, {"role": "owner"}, follow=True).text
    assert "the only admin" in remove(team, team.admin).text
    assert team.admin.api.get("/me")["role"] == "admin"


def test_a_member_goes_only_with_what_the_admin_has_read(team):
    team.api.post("/crons", purpose="Renew", at="in 1 hour")
    url, form, page = confirmation(team, team.owner)
    assert "reminders and tasks: 1" in page
    team.project.channels.create(name="Own", member=team.owner.member, created_at=timezone.now())
    for stale in ({}, form):
        assert "notification channels: 1" in team.admin.browser.post(url, stale).text
    assert team.project.jobs.exists()
    assert "owner was removed" in remove(team, team.owner).text
    assert "has been removed" in team.admin.browser.post(url, form, follow=True).text


def test_a_new_password_ends_unused_sign_in_links(team):
    own, others = (links.sign_in_path(it.user, timezone.now()) for it in (team.owner, team.viewer))
    team.owner.user.set_password(PASSWORD)
    team.owner.user.save()
    assert (Client().get(own).status_code, Client().get(others).status_code) == (410, 302)


def test_signing_in_after_a_form_was_sent_leads_to_a_page(team):
    page, form = f"http://testserver{team.url('settings')}", team.url("token-create")
    assert Client().post(form, headers={"Referer": page}).url == f"/sign-in/?next={quote(page)}"
    assert Client().post(form).url == "/sign-in/?next=/"
    answer = team.owner.browser.get(form, headers={"Accept": "text/html"}, follow=True)
    assert answer.status_code == 200


def test_an_admin_makes_a_project_once_and_others_are_told_whom_it_needs(team):
    form = {"name": "Mobile app", "time_zone": "Europe/Berlin"}
    for _ in range(2):
        assert team.admin.browser.post("/projects/new/", form).url == "/p/mobile-app/connect/"
    made = team.admin.user.memberships.get(project__slug="mobile-app", role="admin").project
    assert made.time_zone == "Europe/Berlin"
    assert "already called" in team.outsider.browser.post("/projects/new/", form).text
    assert team.admin.browser.post("/projects/new/", form | {"name": "移动"}).status_code == 302
    refusal = team.owner.browser.post("/projects/new/", form | {"name": "Other"})
    assert (refusal.status_code, "Only an admin" in refusal.text) == (403, True)


@pytest.mark.parametrize("page", ["settings", "settings-data", "schedules"])
def test_a_control_that_needs_an_admin_says_whom_to_ask(team, page):
    assert "Ask admin." in team.owner.browser.get(team.url(page)).text
    assert "Ask admin." not in team.admin.browser.get(team.url(page)).text


def test_a_channel_is_added_once(team):
    form = {"name": "Chat", "address": "json://127.0.0.1:9/hook"}
    for _ in range(2):
        page = team.admin.browser.post(team.url("channel-add"), form, follow=True).text
    assert (team.project.channels.count(), "already added" in page) == (1, True)


def test_a_form_from_another_site_or_for_another_host_is_refused(team):
    browser = Client(enforce_csrf_checks=True)
    browser.cookies = team.admin.browser.cookies
    assert browser.post(team.url("invite"), {"role": "admin"}).status_code == 403
    assert browser.get(team.url("inbox"), headers={"Host": "elsewhere.test"}).status_code == 400
