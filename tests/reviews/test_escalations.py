from datetime import timedelta

import time_machine
from django.utils import timezone

from selfimprove.projects import members
from tests.support.team import failure


def queue(team, **query):
    return [item["id"] for item in team.api.escalations(**query)]


def escalate(team, *severities):
    learnings = [team.agent.record(f"Trouble {n}", severity=s) for n, s in enumerate(severities)]
    team.review()
    return learnings


def press(team, pk, person=None, **form):
    return (person or team.owner).browser.post(team.url("escalation-decide", pk), form, follow=True)


def test_the_queue_has_regressions_first_then_severity_then_age(team):
    back = team.escalated(severity="low")
    team.api.post(f"/escalations/{back}/resolve")
    [old] = escalate(team, "medium")
    new, grave = escalate(team, "medium", "critical")
    team.agent.send(failure())
    assert queue(team) == [back, grave, old, new]


def test_resolving_promotes_and_a_second_answer_is_a_conflict(team):
    pk = team.escalated()
    resolved = team.api.post(f"/escalations/{pk}/resolve", lesson="First.")
    assert (resolved["status"], resolved["lesson"]["trust"]) == ("promoted", "approved")
    team.teammate.api.expect(409, "POST", f"/escalations/{pk}/resolve", {"lesson": "Second."})
    assert team.teammate.agent.pushed(failure()) == ["First."]
    assert queue(team) == []


def test_a_lesson_written_after_a_fix_at_the_source_promotes_at_once(team):
    pk = team.escalated()
    assert team.api.post(f"/escalations/{pk}/resolve")["status"] == "resolved"
    assert team.api.teach(pk, "Later.")["status"] == "promoted"


def test_a_lesson_under_another_name_is_refused_and_not_lost(team):
    pk = team.escalated()
    team.api.expect(422, "POST", f"/escalations/{pk}/resolve", {"text": "Careful."})
    assert team.status(pk) == "escalated"


def test_a_dismissed_learning_counts_in_silence(team):
    pk = team.escalated()
    team.api.teach(pk, "Stop the server.")
    team.api.post(f"/escalations/{pk}/dismiss")
    assert team.agent.pushed(failure()) == []
    team.review()
    assert (queue(team), team.api.learning(pk)["count"]) == ([], 3)


def test_undo_restores_the_status_and_the_lesson_from_before(team):
    pk = team.agent.record(lesson="A guess.", error_type="memory-gap")
    team.review()
    before = team.api.learning(pk), team.api.escalations()
    for action, body in (("resolve", {"lesson": "Sure."}), ("resolve", {}), ("dismiss", {})):
        team.api.post(f"/escalations/{pk}/{action}", **body)
        assert (team.api.post(f"/escalations/{pk}/undo"), team.api.escalations()) == before
    team.api.expect(409, "POST", f"/escalations/{pk}/undo")


def test_a_snoozed_question_comes_back(team):
    pk = team.escalated()
    press(team, pk, snooze="7")
    assert (queue(team), queue(team, snoozed=True)) == ([], [pk])
    with time_machine.travel(timezone.now() + timedelta(days=7, minutes=1)):
        assert queue(team) == [pk]
    team.api.expect(422, "POST", f"/escalations/{pk}/snooze", {"until": "2020-01-01T00:00:00Z"})
    team.api.expect(422, "POST", f"/escalations/{pk}/snooze", {"until": "9999-12-31T23:59:59Z"})


def test_reassigning_moves_a_question_to_that_owners_inbox(team):
    pk = team.escalated()
    assert "Nothing needs you" in press(team, pk, assign="teammate").text
    assert "database is locked" in team.teammate.browser.get(team.url("inbox")).text
    for name in ("viewer", "outsider"):
        team.api.expect(422, "POST", f"/escalations/{pk}/assign", {"user": name})


def test_a_question_returns_to_everyone_when_its_owner_leaves(team):
    press(team, team.escalated(), assign="teammate")
    members.remove(team.teammate.member, by=team.admin.actor)
    assert "database is locked" in team.owner.browser.get(team.url("inbox")).text


def test_deciding_in_the_form_opens_the_next(team):
    first, second, third = escalate(team, "high", "medium", "low")
    assert press(team, second, lesson="Careful.").context["learning"].pk == third
    assert press(team, third, dismiss="").context["learning"].pk == first
    assert "Nothing needs you" in press(team, first, at_source="").text
    assert [team.status(pk) for pk in (first, second, third)] == [
        "resolved",
        "promoted",
        "dismissed",
    ]


def test_an_empty_lesson_resolves_nothing(team):
    pk = team.escalated()
    for text in (" ", "\x1b[0m"):
        assert "Write the lesson first" in press(team, pk, lesson=text).text
    assert team.status(pk) == "escalated"


def test_whoever_comes_second_is_told_who_was_first_and_keeps_their_text(team):
    pk = team.escalated()
    press(team, pk, team.teammate, lesson="Theirs.")
    late = press(team, pk, lesson="My long thought.")
    assert late.status_code == 409
    assert "Resolved by teammate" in late.text
    assert "My long thought." in late.text
