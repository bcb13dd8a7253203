from datetime import timedelta

import pytest
import time_machine
from django.test import Client
from django.utils import timezone

from selfimprove.core import limits
from tests.support import fake_secrets
from tests.support.factories import MemberFactory


def link_for(team, person):
    page = team.admin.browser.post(team.url("member-password", person.member.pk), follow=True)
    return page.context.get("secret")


def test_a_new_password_ends_the_old_sessions(team):
    password, old, new = fake_secrets.noise(20), team.viewer.browser, Client()
    form = new.get(link_for(team, team.viewer))["Location"]
    new.post(form, {"new_password1": password, "new_password2": password})
    assert [one.get(team.url("inbox")).status_code for one in (new, old)] == [200, 302]


def test_a_link_expires(team):
    link = link_for(team, team.viewer)
    with time_machine.travel(timezone.now() + timedelta(hours=limits.SIGN_IN_LINK_HOURS + 1)):
        assert "has expired" in Client().get(link).text


@pytest.mark.parametrize("beyond", ["another project", "is_staff", "is_superuser"])
def test_an_admin_cannot_take_over_an_account_that_reaches_further(team, beyond):
    person = team.viewer.user
    if beyond == "another project":
        MemberFactory(project=team.outsider.member.project, user=person, role="viewer")
    else:
        setattr(person, beyond, True)
        person.save()
    assert link_for(team, team.viewer) is None
    team.admin.user.is_superuser = True
    team.admin.user.save()
    assert "/password/" in link_for(team, team.viewer)


@pytest.mark.parametrize("since", ["its maker was demoted", "the person joined another project"])
def test_a_link_ends_with_its_makers_right_to_it(team, since):
    link = link_for(team, team.viewer)
    if since == "its maker was demoted":
        team.project.members.filter(user=team.admin.user).update(role="viewer")
    else:
        MemberFactory(project=team.outsider.member.project, user=team.viewer.user, role="admin")
    assert "has expired" in Client().get(link).text
