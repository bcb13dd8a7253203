import re
from datetime import timedelta

import pytest
import time_machine
from django.test import Client
from django.utils import timezone

from selfimprove.core import limits
from selfimprove.projects import links
from tests.support import fake_secrets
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
    team.admin.browser.post(change, {"remove": ""})
    api.expect(401, "GET", "/me")


@pytest.mark.parametrize("form", [{"role": "owner"}, {"remove": ""}])
def test_the_last_admin_stays(team, form):
    url = team.url("member-change", team.admin.member.pk)
    assert "the only admin" in team.admin.browser.post(url, form, follow=True).text
    assert team.admin.api.get("/me")["role"] == "admin"


def test_a_form_from_another_site_or_for_another_host_is_refused(team):
    browser = Client(enforce_csrf_checks=True)
    browser.cookies = team.admin.browser.cookies
    assert browser.post(team.url("invite"), {"role": "admin"}).status_code == 403
    assert browser.get(team.url("inbox"), headers={"Host": "elsewhere.test"}).status_code == 400
