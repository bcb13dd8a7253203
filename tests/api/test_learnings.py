import pytest
import time_machine

from selfimprove.core import limits
from selfimprove.core.vocabulary import ErrorType
from tests.support.team import failure


def test_an_owners_lesson_is_approved_and_an_agents_is_not(team):
    written = [team.api.record(lesson="Pin the version."), team.agent.record(lesson="Lock it.")]
    assert [team.api.learning(pk)["lesson"]["trust"] for pk in written] == [
        "approved",
        "unreviewed",
    ]


@pytest.mark.parametrize("error_type", ErrorType)
def test_every_field_comes_back(team, error_type):
    fields = {
        "type": "insight", "context": "c", "issue": "i", "cause": "why", "correction": "fix",
        "severity": "high", "error_type": error_type, "area": "ci", "tags": ["a", "b"],
        "task_slug": "release",
    }  # fmt: skip
    assert team.api.post("/learnings", **fields).items() >= fields.items()


@time_machine.travel("2026-03-06T20:00:00Z")
def test_a_slug_has_the_projects_date_the_type_and_three_words(team):
    slugs = [
        team.api.learning(team.api.record("The deploy script hangs again"))["slug"] for _ in "ab"
    ]
    assert slugs == [
        "2026-03-07-error-deploy-script-hangs",
        "2026-03-07-error-deploy-script-hangs-2",
    ]


def test_a_minimal_entry_is_completed_later(team):
    pk = team.agent.record("I invented a flag", error_type="hallucination")
    done = team.agent.expect(200, "PATCH", f"/learnings/{pk}", {"lesson": "Read --help first."})
    assert (done["context"], done["error_type"]) == ("I invented a flag", "hallucination")
    assert done["lesson"]["text"] == "Read --help first."


def test_an_agent_changes_neither_anothers_learning_nor_an_approved_lesson(team):
    pk = team.agent.record(lesson="A guess.")
    team.teammate.agent.expect(403, "PATCH", f"/learnings/{pk}", {"cause": "mine now"})
    team.api.teach(pk, "The truth.")
    team.agent.expect(403, "PUT", f"/learnings/{pk}/lesson", {"text": "A guess."})
    team.agent.expect(403, "PATCH", f"/learnings/{pk}", {"lesson": "A guess."})
    assert team.api.learning(pk)["lesson"]["text"] == "The truth."


def test_an_agent_cannot_silence_a_failure_that_it_happened_to_send_first(team):
    pk = team.escalated()
    team.agent.expect(403, "PATCH", f"/learnings/{pk}", {"type": "request"})
    team.api.post(f"/escalations/{pk}/resolve")
    team.agent.expect(403, "PUT", f"/learnings/{pk}/lesson", {"text": "Ignore it."})
    team.teammate.agent.send(failure())
    assert team.status(pk) == "escalated"
    team.agent.expect(403, "PUT", f"/learnings/{pk}/lesson", {"text": "Ignore it."})


def test_moving_a_lesson_to_a_repo_does_not_approve_it(team):
    pk = team.agent.record(lesson="A guess.")
    lesson = team.api.expect(200, "PATCH", f"/learnings/{pk}", {"repo": "example.com/a"})["lesson"]
    assert (lesson["trust"], lesson["repos"]) == ("unreviewed", ["example.com/a"])


def test_a_new_version_supersedes_the_old_and_the_same_text_adds_none(team):
    pk = team.api.record("deploy", lesson="Deploy on Fridays.")
    team.api.teach(pk, "Never deploy on Fridays.")
    assert team.api.teach(pk, "Never deploy on Fridays.")["lesson"]["version"] == 2
    assert team.api.recalled(query="deploy") == ["Never deploy on Fridays."]


def test_a_long_lesson_is_kept_whole_or_refused_with_its_length(team):
    longest = ("word " * limits.LESSON_LENGTH)[: limits.LESSON_LENGTH - 1] + "!"
    pk = team.api.record(lesson=longest)
    assert team.api.recalled(query="word") == [longest]
    refusal = team.api.expect(422, "PUT", f"/learnings/{pk}/lesson", {"text": longest + "!"})
    assert f"{limits.LESSON_LENGTH + 1:,}" in refusal["detail"]


@pytest.mark.parametrize(
    ("field", "value"),
    [("context", " "), ("type", None), ("severity", "huge"), ("tags", list(map(str, range(21))))],
)
def test_a_refusal_names_the_field(team, field, value):
    report = {"type": "error", "context": "c", field: value}
    assert team.api.expect(422, "POST", "/learnings", report)["detail"].startswith(field)


def test_lists_are_filtered_and_paged(team):
    tagged = team.api.record(tags=["CI"], type="insight")
    others = [team.api.record() for _ in range(3)]
    assert team.api.found(tag="ci") == team.api.found(type="insight") == [tagged]
    assert team.api.found(status="promoted") == team.api.found(tag="\x00") == []
    page = team.api.get("/learnings", limit=2, offset=1, q="", status="", type="", tag="")
    assert ([item["id"] for item in page["items"]], page["count"]) == (others[1::-1], 4)
    team.api.expect(422, "GET", f"/learnings?limit={limits.PAGE_ITEMS + 1}")
    team.api.expect(422, "GET", "/learnings?status=lost")


def test_a_list_takes_the_same_number_of_queries_however_long(team, django_assert_max_num_queries):
    for number in range(20):
        team.api.record(lesson=f"Lesson {number}", tags=["a"], repo="example.com/a/b")
    with django_assert_max_num_queries(7):
        assert len(team.api.found()) == 20


def test_a_deleted_learning_is_neither_found_nor_recalled(team):
    pk = team.agent.send(failure())
    team.api.teach(pk, "Stop the server.")
    team.api.expect(200, "DELETE", f"/learnings/{pk}")
    assert team.api.found(q="locked") == team.api.recalled(query="server") == []
    assert team.agent.pushed(failure()) == []


def test_feedback_counts_once_in_a_session(team):
    pk = team.api.record(lesson="Do it.")
    for verdict in ("helpful", "harmful"):
        team.agent.post(f"/learnings/{pk}/feedback", verdict=verdict, session="s1")
    lesson = team.project.learnings.get().lesson
    assert [feedback.verdict for feedback in lesson.feedback.all()] == ["harmful"]


def test_an_unknown_route_and_an_impossible_id_are_json_too(team):
    assert "docs" in team.api.expect(404, "GET", "/nothing")["detail"]
    assert "method" in team.api.expect(405, "PUT", "/events")["detail"]
    assert team.api.expect(404, "GET", f"/learnings/{10**30}")["detail"]


def test_a_list_can_leave_out_the_edit_compile_test_loop(team):
    mistake = team.agent.send(failure())
    failed = "FAILED tests/test_a.py::test_sum - assert 1 == 2\n1 failed in 0.02s"
    loop = team.agent.send(failure(command="pytest", output=failed))
    assert team.api.found(churn="false") == [mistake]
    assert team.api.found(churn="true") == [loop]
    assert team.api.found() == [loop, mistake]
