from datetime import UTC, datetime, timedelta

import pytest
import time_machine
from django.utils import timezone

from learnings.groups.key_upgrades import upgrade_keys
from learnings.models import GroupKey, Learning
from reviews import fixes
from reviews.models import Attempt, Review
from selfimprove.core import limits
from selfimprove.crons import watchdog
from tests.support.team import failure, missing, recovery


def on_day(day, session):
    moment = datetime(2024, 1, 1, tzinfo=UTC) + timedelta(days=day)
    return failure(session=session, occurred_at=moment.isoformat())


def outcome(review):
    return review.reviewed, review.fixed, review.escalated, review.promoted


@pytest.mark.parametrize(
    ("events", "is_due"),
    [
        ([(0, "a")], False),
        ([(0, "a"), (1, "a")], False),
        ([(0, "a"), (1, "a"), (30, "a")], True),
        ([(0, "a"), (1, "a"), (31, "a")], False),
        ([(0, "a"), (30, "b")], True),
        ([(0, "a"), (31, "b"), (62, "c")], False),
        ([(200, "b"), (0, "a"), (210, "c")], True),
        ([(0, ""), (1, "")], True),
    ],
)
def test_a_failure_is_due_at_three_events_or_two_sessions_in_any_30_days(team, events, is_due):
    pk = team.agent.send(*(on_day(*event) for event in events))
    team.review()
    assert team.status(pk) == ("escalated" if is_due else "reviewed")


def test_every_later_review_checks_again(team):
    pk = team.agent.send(failure())
    team.review()
    team.agent.send(failure())
    assert outcome(team.review()) == (0, 0, 1, 0)
    assert team.status(pk) == "escalated"


def test_reported_and_critical_ones_are_due_at_once_and_requests_never(team):
    due = [team.agent.record(), team.agent.send(failure(severity="critical"))]
    wish = team.api.record(type="request", lesson="Add dark mode.")
    team.review()
    assert [team.status(pk) for pk in (*due, wish)] == ["escalated", "escalated", "reviewed"]


def test_churn_is_counted_but_never_due(team):
    red = failure.build_batch(9, command="pytest", output="FAILED tests/a.py::test_b - assert 0")
    pk = team.agent.send(*red)
    team.review()
    assert team.status(pk) == "reviewed"


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("git push", "fatal: unable to access 'https://a/': Connection timed out"),
        ("git merge a", "PreToolUse:Bash hook error: [check.py]: git merge is not allowed"),
        ("cat {}.md", "cat: {}.md: No such file or directory"),
        ("python -c 'load()[{}]'", "KeyError: {}"),
        ("grep -q {} a && make", ""),
        ("git merge a", "CONFLICT (content): Merge conflict in {}.md"),
        ("make step{}", "Command timed out after 2m 0s"),
    ],
)
def test_what_is_not_one_mistake_asks_nobody(team, command, output):
    events = [failure(command=command.format(n), output=output.format(n)) for n in range(4)]
    pk = team.agent.send(*events)
    team.review()
    assert (team.api.learning(pk)["count"], team.api.escalations()) == (4, [])


def test_wrong_paths_with_a_known_cause_ask_once(team):
    for program, error in [
        ("cat", "cat: {}: No such file or directory"),
        ("git add", "fatal: pathspec '{}' did not match any files"),
    ]:
        for path in ("src/a.py", "src/b.py"):
            worked = recovery(f"cd /srv/app && {program} {path}") if "a.py" in path else None
            team.agent.send(
                failure(command=f"{program} {path}", output=error.format(path), recovery=worked)
            )
    for _ in range(2):
        team.review()
        [question] = team.api.escalations()
        assert "folder of the last `cd`" in question["proposal"]


def test_the_same_wrong_path_is_one_mistake(team):
    team.escalated(command="cat a.md", output="cat: a.md: No such file or directory")


@pytest.mark.parametrize("is_fixed", [False, True])
def test_what_an_older_release_drew_from_a_refusal_is_withdrawn(team, is_fixed):
    worked = recovery("python3 migrate.py") if is_fixed else None
    pk = team.agent.send(*failure.build_batch(3, recovery=worked))
    kept = team.escalated(output="fatal: bad object")
    team.project.events.filter(learning=pk).update(output="PreToolUse:Bash hook error: [a]: no")
    GroupKey.objects.update(version=1)
    upgrade_keys()
    team.review()
    assert (team.status(pk), team.api.learning(pk)["lesson"]) == ("reviewed", None)
    assert [question["learning"] for question in team.api.escalations()] == [kept]
    assert team.api.drafts(status="draft") == []


@pytest.mark.parametrize(
    ("fields", "status"),
    [
        ({"error_type": "memory-gap"}, "escalated"),
        ({"error_type": "judgment-error"}, "escalated"),
        ({"error_type": "judgment-error", "cause": "Haste"}, "promoted"),
    ],
)
def test_some_go_straight_to_the_owner(team, fields, status):
    pk = team.agent.record(lesson="Ask first.", **fields)
    team.review()
    assert team.status(pk) == status
    assert Attempt.objects.exists() == (status == "promoted")


@pytest.mark.parametrize(
    ("fields", "shelf"),
    [
        ({"error_type": "code-bug"}, "bug-fixes"),
        ({"error_type": "logic-error"}, "bug-fixes"),
        ({"error_type": "omission"}, "improvements"),
        ({"type": "success"}, "improvements"),
        ({"type": "insight"}, "improvements"),
    ],
)
def test_what_has_a_lesson_is_promoted(team, fields, shelf):
    pk = team.api.record(lesson="Check it.", **fields)
    assert team.review().promoted == 1
    assert team.api.learning(pk)["promoted_to"] == shelf


def test_a_second_review_changes_nothing_and_is_logged(team):
    team.agent.send(failure(), failure())
    team.api.record(lesson="Check it.")
    assert outcome(team.review()) == (2, 1, 1, 1)
    assert outcome(team.review()) == (0, 0, 0, 0)
    assert [review["state"] for review in team.api.get("/reviews")["items"]] == ["done", "done"]
    assert "The last review" in team.viewer.browser.get(team.url("reviews")).text


def test_there_is_no_second_attempt(team):
    pk = team.escalated()
    team.agent.send(*failure.build_batch(2, recovery=recovery("python3 migrate.py")))
    team.review()
    assert team.status(pk) == "escalated"


def test_a_review_leaves_other_projects_alone(team):
    theirs = team.outsider.api.record()
    team.review()
    assert team.outsider.api.learning(theirs)["status"] == "raw"


def test_an_attempt_that_fails_escalates_and_spoils_no_other(team):
    broken = team.agent.send(*failure.build_batch(2, recovery=recovery("ls")))
    team.project.events.update(recovery={"not": "a recovery"})
    team.api.record(lesson="Check it.")
    assert outcome(team.review()) == (2, 1, 1, 1)
    [question] = team.api.escalations()
    assert question["learning"] == broken
    assert "KeyError" in question["tried"][0]


def test_a_worker_stopped_in_an_attempt_uses_it_up(team, monkeypatch):
    def stop(learning):
        raise SystemExit

    pk = team.api.record(lesson="Check it.")
    with monkeypatch.context() as patch:
        patch.setattr(fixes, "SOURCES", [(stop, "")])
        with pytest.raises(SystemExit):
            team.review()
    assert Review.objects.get().state == "failed"
    watchdog.tick()
    assert outcome(team.review()) == (0, 0, 0, 0)
    with time_machine.travel(timezone.now() + timedelta(seconds=limits.TASK_SECONDS + 1)):
        watchdog.tick()
    [question] = team.api.escalations()
    assert (question["learning"], "interrupted" in question["question"]) == (pk, True)


def test_a_recurring_subject_that_the_lesson_does_not_answer_gets_its_own_turn(team):
    cured = [
        missing("yaml", recovery=recovery("python migrate.py", "pip install pyyaml")) for _ in "ab"
    ]
    pk = team.agent.send(*cured, missing("numpy"), missing("numpy"), missing("torch"))
    assert outcome(team.review()) == (2, 1, 1, 1)
    [question] = team.api.escalations()
    assert "numpy" in team.api.learning(question["learning"])["title"]
    assert Learning.objects.get(pk=pk).count == 3
