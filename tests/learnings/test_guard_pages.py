"""The Guards page, a guard's form, and its admin."""

import pytest

from learnings.models import Guard
from tests.support.guards import PNPM, REPO, learn, obeyed, report

FORM = PNPM | {"action": "remind", "save": ""}


def test_a_guard_added_twice_on_its_lesson_is_one_with_the_lessons_scope(team):
    learning = team.api.record(lesson=PNPM["lesson"], repo=REPO)
    for _ in range(2):
        assert (
            team.owner.browser.post(team.url("learning-guard", learning), FORM).status_code == 302
        )
    assert obeyed(team.teammate.agent) == [(PNPM["lesson"], [REPO])]
    assert "npm install" in team.viewer.browser.get(team.url("learning", learning)).text


def test_a_catch_all_is_refused_beside_its_field(team):
    page = team.owner.browser.post(team.url("guard-add"), FORM | {"command": "*"})
    assert "every command" in page.context["form"].errors["command"][0]
    assert not Guard.objects.exists()


@pytest.mark.parametrize(
    ("guard", "call", "verdict"),
    [
        ({"command": "npm install"}, {"call": "cd web && CI=1 npm install"}, "stops"),
        ({"command": "npm install"}, {"call": "echo npm install"}, "passes"),
        (
            {"command": "git commit", "branch": "main"},
            {"call": "git commit", "on_branch": "x"},
            "passes",
        ),
        ({"staged": "*.db"}, {"call": "git commit -m x", "content": "a.py a.db"}, "stops"),
        ({"writes": "TODO"}, {"kind": "edit", "call": "a.py", "content": "# TODO"}, "stops"),
        ({"edits": "*.py", "companion": "NEWS"}, {"kind": "edit", "call": "a.py"}, "stops"),
    ],
)
def test_the_box_tries_the_form_as_it_stands_and_saves_nothing(team, guard, call, verdict):
    page = team.owner.browser.post(team.url("guard-add"), {"action": "block"} | guard | call)
    assert page.context["verdict"] == verdict
    assert not team.project.learnings.exists()


def test_the_guards_page_counts_and_says_which_guard_stops_a_call(team):
    guard = team.api.post("/guards", **PNPM | {"lesson": "<b>pnpm</b>"})["id"]
    learn(team.agent)
    report(team.agent, guard, "stop")
    page = team.viewer.browser.post(team.url("guards"), {"call": "npm install left-pad"})
    assert [one.pk for one in page.context["matched"]] == [guard]
    assert [row.counts.stops for row in page.context["rows"]] == [0, 1]
    assert "<b>" not in page.text


def test_an_edit_from_a_stale_page_is_kept_on_screen_and_not_saved(team):
    guard = team.api.post("/guards", **PNPM)
    url, form = team.url("guard", guard["id"]), FORM | {"revision": guard["revision"]}
    team.teammate.browser.post(url, form | {"lesson": "Use pnpm.", "command": "npm ci"})
    stale = team.owner.browser.post(url, form | {"command": "yarn add"})
    assert (stale.status_code, "yarn add" in stale.text) == (409, True)
    assert team.viewer.browser.post(url, form | {"revision": 3}).status_code == 403
    assert Guard.objects.get().fields == {"command": "npm ci"}
    assert team.api.learning(guard["learning"])["lesson"]["text"] == "Use pnpm."


def test_only_a_guard_that_is_off_can_be_deleted(team):
    url = team.url("guard-decide", team.api.post("/guards", **PNPM)["id"])
    for button, left in (("delete", 1), ("off", 1), ("delete", 0)):
        team.owner.browser.post(url, {button: ""})
        assert Guard.objects.count() == left


def test_django_admin_switches_a_guard_off(team):
    team.admin.user.is_staff = team.admin.user.is_superuser = True
    team.admin.user.save()
    admin_client = team.admin.browser
    guard = team.api.post("/guards", **PNPM)["id"]
    assert "npm install" in admin_client.get(f"/admin/learnings/guard/{guard}/change/").text
    admin_client.post(
        "/admin/learnings/guard/", {"action": "switch_off", "_selected_action": guard}
    )
    assert obeyed(team.agent) == []
