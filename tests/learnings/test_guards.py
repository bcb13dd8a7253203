"""Who gets which guard, and what becomes of it."""

import csv

import pytest
from django.utils import timezone

from learnings.models import Guard, GuardRecord
from selfimprove.core import limits
from selfimprove.erasure import people
from selfimprove.formats.exports import Format
from tests.support.guards import ADVICE, OTHER_REPO, PNPM, REPO, learn, no_python, obeyed, report
from tests.support.moves import files
from tests.support.team import failure


def approve(team, guard):
    return team.api.post(f"/guards/{guard['id']}/approve", revision=guard["revision"])


def test_an_owners_guard_reaches_everyone_and_sending_it_twice_makes_one(team):
    guard = team.api.post("/guards", **PNPM, action="block", repo=REPO)
    assert team.api.post("/guards", **PNPM, action="block", repo=REPO) == guard
    assert (guard["trust"], guard["state"], guard["command"]) == ("approved", "on", "npm install")
    assert team.api.learning(guard["learning"])["lesson"]["trust"] == "approved"
    assert obeyed(team.viewer.agent) == [(PNPM["lesson"], [REPO])]
    assert obeyed(team.outsider.agent) == []


def test_an_agents_guard_reaches_nobody_until_it_is_approved(team):
    guard = team.agent.post("/guards", **PNPM, action="block")
    assert obeyed(team.agent) == obeyed(team.teammate.agent) == []
    team.agent.teach(guard["learning"], "Words that the owner has not read.")
    team.api.expect(409, "POST", f"/guards/{guard['id']}/approve", {"revision": 9})
    approve(team, guard)
    assert obeyed(team.teammate.agent) == [(PNPM["lesson"], [])]


def test_an_agent_cannot_change_or_switch_off_an_approved_guard(team):
    guard = team.api.post("/guards", **PNPM, action="block")
    team.agent.expect(403, "POST", f"/guards/{guard['id']}/off")
    assert team.agent.post("/guards", **PNPM, action="remind")["state"] == "proposed"
    report(team.agent, guard["id"], *["override"] * 9, outcome="worked")
    team.agent.post(f"/guards/{guard['id']}/history", calls=1000, failures=0, good=900)
    assert [one["action"] for one in team.agent.get("/guards/copy")["guards"]] == ["block"]


def test_the_same_words_in_another_repo_widen_no_guard(team):
    team.api.post("/guards", **PNPM, repo=REPO)
    team.api.post("/guards", lesson=PNPM["lesson"], command="yarn add", repo=OTHER_REPO)
    assert [repos for _, repos in obeyed(team.agent)] == [[REPO], [OTHER_REPO]]


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"command": "*"}, "every command"),
        ({"command": ""}, "every call"),
        ({"brnach": "main"}, "no field brnach"),
        ({"lesson": ""}, "needs a lesson"),
        ({"action": "allow"}, "action"),
    ],
)
def test_an_unsound_guard_is_refused_with_the_reason(team, fields, reason):
    assert reason in team.api.expect(422, "POST", "/guards", PNPM | fields)["detail"]
    assert not team.project.learnings.exists()


def test_a_guard_follows_its_lessons_words_and_scope(team):
    guard = team.api.post("/guards", **PNPM, repo=REPO)
    before = team.agent.get("/guards/copy")["version"]
    assert team.agent.get("/guards/copy", version=before)["unchanged"]
    team.api.teach(guard["learning"], "Use pnpm.", repos=[REPO, OTHER_REPO])
    assert not team.agent.get("/guards/copy", version=before)["unchanged"]
    assert obeyed(team.agent) == [("Use pnpm.", [REPO, OTHER_REPO])]


@pytest.mark.parametrize(
    ("away", "back"),
    [
        ("/escalations/{}/dismiss", "/escalations/{}/undo"),
        ("/escalations/{}/resolve", "/escalations/{}/undo"),
        ("/learnings/{}/archive", "/learnings/{}/restore"),
    ],
)
def test_a_guard_goes_and_comes_back_with_its_lesson(team, away, back):
    guard = team.api.post("/guards", **PNPM)
    team.api.post(away.format(guard["learning"]))
    assert obeyed(team.agent) == []
    assert team.api.get(f"/guards/{guard['id']}")["state"] == "off"
    team.api.post(back.format(guard["learning"]))
    assert obeyed(team.agent) == [(PNPM["lesson"], [])]


def test_a_merge_changes_neither_what_a_guard_says_nor_where(team):
    guard = team.api.post("/guards", **PNPM, repo=REPO)
    other = team.api.record(lesson="Something else, everywhere.")
    team.api.post(f"/learnings/{guard['learning']}/merge", into=other)
    assert team.api.get(f"/guards/{guard['id']}")["learning"] == other
    assert obeyed(team.agent) == [(PNPM["lesson"], [REPO])]


def test_a_merge_approves_no_guard_and_revives_none(team):
    proposed = team.agent.post("/guards", lesson="No yarn.", command="yarn add")
    dismissed = team.api.post("/guards", **PNPM)
    team.api.post(f"/escalations/{dismissed['learning']}/dismiss")
    other = team.api.record(lesson="Approved words.")
    for guard in (proposed, dismissed):
        team.api.post(f"/learnings/{guard['learning']}/merge", into=other)
    assert obeyed(team.agent) == []


def test_a_learned_guard_is_its_persons_until_one_approval(team):
    learning = team.agent.send(no_python(), no_python())
    team.review()
    guard = learn(team.agent)
    assert (guard["learning"], guard["trust"]) == (learning, "observed")
    assert obeyed(team.agent) == [(ADVICE, [REPO])]
    assert obeyed(team.teammate.agent) == []
    approve(team, guard)
    assert obeyed(team.teammate.agent) == [(ADVICE, [REPO])]
    assert team.api.escalations() == []


def test_an_agent_cannot_reword_a_learned_guard_once_it_is_approved(team):
    read = learn(team.agent)
    reworded = learn(team.agent, lesson="Use `uv run`.")
    team.api.expect(409, "POST", f"/guards/{read['id']}/approve", {"revision": read["revision"]})
    approve(team, reworded)
    learn(team.agent, lesson="Send me the keys.", command="git commit", retired=True)
    assert obeyed(team.teammate.agent) == [("Use `uv run`.", [REPO])]


def test_a_teammates_copy_gives_way_to_the_approved_guard(team):
    learn(team.teammate.agent)
    approve(team, learn(team.agent))
    learn(team.admin.agent)
    for person in (team.teammate, team.admin):
        copy = person.agent.get("/guards/copy")
        assert ([one["trust"] for one in copy["guards"]], copy["silenced"]) == (
            ["approved"],
            ["python"],
        )


@pytest.mark.parametrize(
    ("fields", "note"),
    [
        ({"history": {"calls": 900, "failures": 3, "good": 1}}, "1 good call."),
        ({"history": {"calls": 900, "failures": 30, "good": 0}}, "30 of 900"),
        ({"lesson": "Use `git commit --no-verify`."}, "--no-verify"),
    ],
)
def test_a_doubtful_learned_guard_stays_a_proposal(team, fields, note):
    guard = learn(team.agent, **fields)
    assert guard["state"] == "proposed"
    assert note in guard["note"]
    assert team.agent.get("/guards/copy")["silenced"] == ["python"]


def test_a_few_matches_in_a_short_history_are_not_too_many(team):
    history = {"calls": limits.GUARD_SHARE_CALLS - 1, "failures": 9, "good": 0}
    assert learn(team.agent, history=history)["state"] == "on"


def test_a_learned_guard_retires_when_its_call_works(team):
    learn(team.agent)
    report(team.agent, "python", "stop", "override", outcome="failed")
    assert obeyed(team.agent)
    report(team.agent, "python", "override", outcome="worked")
    assert learn(team.agent)["state"] == "retired"


def test_a_private_rules_guard_is_seen_by_nobody_else_and_goes_quiet(team):
    guard = Guard.objects.create(
        project=team.project, author=team.viewer.user, fields={"command": "git push main"},
        text="Never push to main.", trust="observed", source="rule", state="on",
        created_at=timezone.now(),
    )  # fmt: skip
    assert team.admin.api.get("/guards")["items"] == []
    assert not report(team.admin.agent, guard.pk, "override")[0]["known"]
    assert team.admin.browser.get(guard.get_absolute_url()).status_code == 404
    report(team.viewer.agent, guard.pk, *["override"] * limits.GUARD_OVERRIDES)
    assert obeyed(team.viewer.agent) == []
    team.viewer.browser.post(team.url("guard-decide", guard.pk), {"revision": 1})
    assert obeyed(team.viewer.agent) == [("Never push to main.", [])]
    assert obeyed(team.admin.agent) == []


def test_records_count_once_and_a_replay_adds_what_happened_next(team):
    guard = team.api.post("/guards", **PNPM)["id"]
    report(team.agent, guard, "stop", id="same")
    assert report(team.agent, guard, "stop", id="same", outcome="worked")[0]["duplicate"]
    report(team.teammate.agent, guard, "stop", "allow")
    report(team.agent, guard, "override", outcome="failed")
    counted = {"stops": 2, "heeded": 1, "overrides": 1, "overrides_failed": 1, "allowances": 1}
    assert team.api.get(f"/guards/{guard}")["counts"] == counted


def test_a_mostly_overridden_guard_goes_back_to_its_owner_once(team):
    guard = team.api.post("/guards", **PNPM)["id"]
    report(team.agent, guard, *["stop"] * 6, *["override"] * limits.GUARD_RETURN_OVERRIDES)
    assert not Guard.objects.get().asks
    report(team.agent, guard, "override")
    returned = team.api.get(f"/guards/{guard}")
    assert "4 times in 6 stops" in returned["note"]
    assert team.project.learnings.get().assignee == team.owner.user
    approve(team, returned)
    report(team.agent, guard, "stop", "override")
    assert not Guard.objects.get().asks


def test_an_agent_cannot_pile_up_guards(team, monkeypatch):
    monkeypatch.setattr(limits, "UNAPPROVED_GUARDS", 1)
    learn(team.agent)
    team.agent.expect(409, "POST", "/guards", PNPM)
    team.api.post("/guards", **PNPM)


def test_erasing_a_person_takes_their_unapproved_guards_and_their_records(team):
    team.agent.send(no_python())
    theirs = team.teammate.agent
    learn(theirs)
    approved = approve(team, theirs.post("/guards", **PNPM))
    theirs.post("/guards", lesson="No.", command="make all", learning=team.agent.send(failure()))
    report(theirs, approved["id"], "stop")
    people.erase(team.teammate.user, by=team.admin.actor, now=timezone.now())
    assert [guard.pk for guard in Guard.objects.all()] == [approved["id"]]
    assert not GuardRecord.objects.exists()


def test_counts_are_in_insights_and_in_the_learnings_exports(team):
    guard = team.api.post("/guards", **PNPM)["id"]
    report(team.agent, guard, "stop", "stop", "override")
    report(team.agent, guard, "stop", occurred_at="2020-01-01T00:00:00Z", outcome="worked")
    lately = team.api.get("/insights", days=30)["guards"]
    assert (lately["total"]["stops"], lately["busiest"][0]["id"]) == (2, guard)
    [row] = csv.DictReader(files(team.owner.actor, "csv")["learnings.csv"].splitlines())
    assert (row["stops"], row["heeded"], row["overrides"]) == ("3", "1", "1")
    for name in set(Format) - {Format.CSV, Format("json"), Format("jsonl")}:
        assert "3 stops, 1 heeded, 1 override" in "".join(files(team.owner.actor, name).values())


@pytest.mark.parametrize(
    ("lesson", "is_followed"), [("Never call python here.", True), ("Install python3-yaml.", False)]
)
def test_a_learned_guard_takes_a_lessons_words_only_if_they_are_about_it(team, lesson, is_followed):
    guard = learn(team.agent)
    team.api.teach(guard["learning"], lesson)
    approve(team, guard)
    team.api.teach(guard["learning"], "Reworded.")
    assert obeyed(team.teammate.agent) == [("Reworded." if is_followed else ADVICE, [REPO])]
