"""OpenCode's database and exports."""

import copy

import pytest

from selfimprove.client.transcripts import NotATranscript, Scan, find
from selfimprove.client.transcripts.history import History
from selfimprove.core import limits, own_text
from tests.support.transcripts import OpenCodeSession, found, scanned


@pytest.fixture
def database(tmp_path):
    return tmp_path / "opencode.db"


def busy_session():
    session = OpenCodeSession().say("Build it.").bash("grep x y", "(no output)", 1)
    session.bash("make", f"broken\n\n{own_text.wrap('Use ninja.')}", 2).bash("make -B")
    session.call("my-db_run_sql", {}, error="no such table")
    session.call("bash", {"command": "rm x"}, error=own_text.wrap(own_text.REFUSAL))
    session.call(
        "bash", {"command": "rm y"}, error="The user has specified a rule which prevents you"
    )
    return session.say("No, that is wrong.", synthetic=True)


def test_the_database_and_an_export_give_the_same_events(database, tmp_path):
    stored, exported = busy_session().store(database), busy_session().export(tmp_path / "a.json")
    (tmp_path / "settings.json").write_text('{\n  "info": {"id": 1}\n}')

    assert find([tmp_path]) == [exported, stored]
    assert found(stored, "tool", "output") == [
        ("bash", "broken"),
        ("mcp__my-db__run_sql", "no such table"),
    ]
    assert [it | {"source": 0} for it in scanned(stored)] == [
        it | {"source": 0} for it in scanned(exported)
    ]


def test_a_call_that_was_running_is_read_once_it_has_ended(database):
    session = OpenCodeSession().bash("ls").call("bash", {"command": "make"}, status="running")
    scan = Scan(session.store(database), None)
    assert list(scan.events()) == []

    session.messages.pop()
    session.bash("make", "broken", 2).say("Thanks.")

    assert [it["output"] for it in scanned(session.store(database), scan.cursor)] == ["broken"]


def test_a_call_that_a_crash_left_running_hides_nothing_after_it(database):
    session = OpenCodeSession().call("bash", {"command": "sleep 9"}, status="running")
    assert found(session.bash("make", "broken", 2).store(database), "output") == ["broken"]


def test_a_fork_does_not_count_its_parents_failures_again(database):
    parent = OpenCodeSession().bash("make", "broken", 2)
    fork = OpenCodeSession("ses_2", time={"created": parent.start + 1500}).bash("make", "broken", 2)
    parent.store(database)
    assert sorted(found(fork.bash("ninja", "missing", 2).store(database), "session", "output")) == [
        ("ses_1", "broken"),
        ("ses_2", "missing"),
    ]


def test_a_subagent_counts_under_its_parent_and_is_not_corrected_by_it(database):
    helper = OpenCodeSession("ses_2", parentID="ses_1").bash("make", "broken", 2).say("No, wrong.")
    assert found(helper.store(database), "session", "context") == [("ses_1", "ses_2")]


def test_a_rejections_feedback_is_a_correction(database):
    error = (
        "The user rejected permission to use this specific tool call with the following feedback: "
    )
    session = OpenCodeSession().call("bash", {"command": "npm i"}, error=f"{error}use pnpm")
    assert found(session.store(database), "text", "command") == [("use pnpm", "npm i")]


def test_the_prompt_of_opencode_run_is_not_the_persons(database):
    OpenCodeSession().say("Typed.").store(database)
    rules = [{"permission": "question", "pattern": "*", "action": "deny"}]
    OpenCodeSession("ses_2", permission=rules).say("Scripted.").store(database)
    assert [step.text for step in History([database])] == ["Typed."]


def test_an_export_may_follow_opencodes_own_line(tmp_path):
    path = busy_session().export(tmp_path / "a.json")
    path.write_text(f"Exporting session: ses_1\n{path.read_text()}")
    assert len(scanned(path)) == 2


def test_an_export_that_is_cut_short_or_too_large_is_refused_by_name(tmp_path, monkeypatch):
    path = busy_session().export(tmp_path / "a.json")
    path.write_text(path.read_text()[:-9])
    with pytest.raises(NotATranscript, match="cut short"):
        scanned(path)
    monkeypatch.setattr(limits, "DOCUMENT_BYTES", 100)
    with pytest.raises(NotATranscript, match="of over"):
        scanned(path)


@pytest.mark.parametrize("junk", [None, 7, "x", [[]], {"a": []}, 1e300])
def test_any_field_may_be_of_any_type(tmp_path, junk):
    def mutants(value):
        for key in range(len(value)) if isinstance(value, list) else list(value):
            kept, value[key] = value[key], copy.deepcopy(junk)
            yield
            value[key] = kept
            if isinstance(kept, dict | list):
                yield from mutants(kept)

    session = OpenCodeSession().say("Go.").bash("ls").call("edit", {"filePath": "a"}, error="No")
    session.messages.append(OpenCodeSession("ses_2").bash("make", "broken", 2).messages[0])
    for _ in mutants(session.messages[:3]):
        assert "broken" in [it.get("output") for it in scanned(session.export(tmp_path / "a.json"))]
