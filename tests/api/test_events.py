import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from learnings.ingest.schemas import EventIn
from learnings.models import Event
from selfimprove.core import limits
from tests.support.team import failure, missing, recovery

JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters(), max_size=30),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=5), inner),
    max_leaves=5,
)


def results(api, *events):
    return api.post("/events", events=events)["results"]


def test_only_an_id_and_a_type_are_needed(team):
    kinds = ["error", "correction", "success", "insight", "request"]
    stored = results(team.api, *({"id": kind, "type": kind} for kind in kinds))
    assert [team.api.learning(result["learning"])["type"] for result in stored] == kinds


def test_a_replay_counts_once_within_a_batch_and_across_batches(team):
    event = failure()
    first, second = results(team.agent, event, event)
    [third] = results(team.agent, event)
    assert [result["duplicate"] for result in (first, second, third)] == [False, True, True]
    assert third["learning"] == first["learning"]
    assert team.api.learning(first["learning"])["count"] == 1


def test_a_replay_adds_a_recovery_but_only_from_the_events_own_sender(team):
    event = failure()
    team.agent.send(event)
    team.teammate.agent.send(event | {"recovery": recovery("make mischief")})
    assert Event.objects.get().recovery is None
    team.agent.send(event | {"recovery": recovery("python3 migrate.py")})
    assert Event.objects.get().recovery["command"] == "python3 migrate.py"


def test_projects_may_use_the_same_id(team):
    event = failure()
    assert team.agent.send(event) != team.outsider.agent.send(event)


@pytest.mark.parametrize(
    "bad",
    [
        None,
        "text",
        {"type": "error"},
        {"id": "", "type": "error"},
        {"id": "x", "type": "mishap"},
        {"id": "x", "type": "error", "output": ["lines"]},
        {"id": "x", "type": "error", "exit_code": 2**70},
        {"id": "x", "type": "error", "occurred_at": "yesterday"},
        {"id": "x", "type": "error", "occurred_at": "0001-01-01T00:00:00+05:00"},
        {"id": "x", "type": "error", "recovery": {"steps": 3}},
    ],
)
def test_a_bad_event_gets_an_error_and_spoils_no_other(team, bad):
    before, refused, after = results(team.agent, failure(), bad, failure())
    assert set(refused) == {"id", "error"}
    assert before["learning"] == after["learning"]
    assert Event.objects.count() == 2


def test_nuls_and_lone_surrogates_are_stored_cleanly_in_every_field(team):
    odd = "a\x00b\ud83dc"
    fields = ["id", "tool", "command", "output", "text", "runtime", "session", "repo", "call_id"]
    event = failure(**dict.fromkeys(fields, odd), source={"path": odd}, recovery=recovery(odd, odd))
    [result] = results(team.agent, event)
    assert result["id"] == odd
    assert Event.objects.get().output == "ab\ufffdc"
    assert results(team.agent, event)[0]["duplicate"]


@settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.dictionaries(st.sampled_from(list(EventIn.model_fields)), JSON, max_size=3))
def test_any_json_is_stored_or_refused_by_itself(team, fields):
    odd, good = results(team.api, failure() | fields, failure())
    assert ("error" in odd) != ("learning" in odd)
    assert not good["duplicate"]


def test_oversized_output_keeps_its_start_and_end_and_says_so(team):
    team.agent.send(failure(output="first line\n" + "filler\n" * 100_000 + "last line"))
    output = Event.objects.get().output
    assert output.startswith("first line")
    assert output.endswith("last line")
    assert "characters cut" in output
    assert len(output) <= limits.OUTPUT_LENGTH


def test_a_full_batch_is_taken_and_a_larger_one_is_refused_whole(team):
    events = failure.build_batch(limits.BATCH_EVENTS + 1)
    refusal = team.agent.expect(422, "POST", "/events", {"events": events})
    assert str(limits.BATCH_EVENTS) in refusal["detail"]
    assert Event.objects.count() == 0
    assert team.api.learning(team.agent.send(*events[1:]))["count"] == limits.BATCH_EVENTS


def test_an_oversized_request_is_refused(team, settings):
    settings.DATA_UPLOAD_MAX_MEMORY_SIZE = 100
    refusal = team.agent.expect(413, "POST", "/events", {"events": [failure()]})
    assert "bytes at most" in refusal["detail"]


@pytest.mark.parametrize("body", [b"{", b"\xff\xfe\x00", b"[" * 100_000, b"[]", b"null", b""])
def test_a_malformed_body_gets_a_json_error(team, body):
    response = team.agent.client.post("/api/v1/events", body, "application/json")
    assert response.status_code in (400, 422)
    assert isinstance(response.json()["detail"], str)


def test_variable_text_does_not_split_a_group_and_different_causes_do(team):
    jobs = [
        failure(command="./job", output=f"job {n} timed out after {n * 37} ms in /tmp/x{n * 991:x}")
        for n in range(100)
    ]
    http = [failure(tool="WebFetch", output=f"Request failed: HTTP {code}") for code in (401, 429)]
    pushes = [
        failure(command="git push", output=f"fatal: unable to access 'https://h.test/r': {cause}")
        for cause in ("Connection timed out", "Permission denied")
    ]
    team.agent.send(*jobs, *http, *pushes)
    counts = [item["count"] for item in team.api.get("/learnings", sort="count")["items"]]
    assert counts == [100, 1, 1, 1, 1]


def test_rules_set_the_error_type_and_area_where_they_are_clear(team):
    unread = failure(tool="Edit", output="File has not been read yet.")
    compile_error = failure(command="cd web && tsc", output="a.ts(1,2): error TS2304: No name 'x'.")
    learnings = [team.api.learning(team.agent.send(e)) for e in (unread, compile_error, failure())]
    assert [(one["error_type"], one["area"]) for one in learnings] == [
        ("tool-misuse", "Edit"),
        ("code-bug", "tsc"),
        (None, "python"),
    ]


def test_missing_modules_share_a_learning_and_keep_their_subjects(team):
    learning = team.agent.send(missing("yaml"), missing("requests"))
    events = team.api.get(f"/learnings/{learning}/events")["items"]
    assert {event["subject"] for event in events} == {"yaml", "requests"}
