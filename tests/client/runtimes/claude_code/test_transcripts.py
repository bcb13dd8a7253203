import pytest

from selfimprove.client.transcripts import Scan
from selfimprove.core import own_text
from tests.support.transcripts import REJECTION, ClaudeSession, found, scanned


def test_a_failed_command_becomes_an_event(path):
    session = ClaudeSession(cwd="/srv/api").say("Build it.")
    session.bash("make", "make: *** No targets.", 2, call_id="toolu_1").write(path)

    assert scanned(path) == [
        {
            "id": "claude-code:toolu_1",
            "type": "error",
            "call_id": "toolu_1",
            "tool": "Bash",
            "command": "make",
            "output": "make: *** No targets.",
            "exit_code": 2,
            "runtime": "claude-code",
            "agent": "main",
            "session": "s1",
            "repo": "/srv/api",
            "chosen_at": "2026-03-06T10:30:01.000Z",
            "occurred_at": "2026-03-06T10:30:02.000Z",
            "source": {"path": str(path), "line": 3},
        }
    ]


def test_a_validation_error_loses_its_envelope_and_the_files_contents(path):
    edit = {"file_path": "/a.py", "old_string": "private code"}
    error = "<tool_use_error>File has not been read yet.</tool_use_error>"
    ClaudeSession().call("Edit", edit, error, error=True).write(path)

    assert found(path, "command", "output") == [("/a.py", "File has not been read yet.")]


def test_an_error_may_come_as_blocks_and_without_an_exit_code(path):
    blocks = [{"type": "text", "text": "one"}, {"type": "image"}, {"type": "text", "text": "two"}]
    ClaudeSession().call("Bash", {"command": "make"}, blocks, error=True).write(path)

    assert found(path, "output", "exit_code") == [("one\ntwo", None)]


@pytest.mark.parametrize(
    "text",
    [
        REJECTION,
        "The user doesn't want to take this action right now.",
        "[Request interrupted by user for tool use]",
        "<tool_use_error>Cancelled: parallel tool call Bash(make) errored</tool_use_error>",
    ],
)
def test_rejections_and_aborts_are_not_failures(path, text):
    assert scanned(ClaudeSession().call("Bash", {"command": "make"}, text, True).write(path)) == []


def test_parallel_calls_each_get_their_own_result(path):
    session = ClaudeSession().use("Bash", {"command": "make"}, "a")
    session.use("Bash", {"command": "ls"}, "b").result("b").result("a", "broken", True)

    assert found(session.write(path), "call_id", "command") == [("a", "make")]


@pytest.mark.parametrize(
    "details",
    [{"backgroundTaskId": "b1"}, {"interrupted": True}, {"returnCodeInterpretation": "No matches"}],
)
def test_a_call_that_is_unflagged_but_did_not_succeed_is_no_recovery(path, details):
    session = ClaudeSession().bash("make", "broken", 2).use("Bash", {"command": "make"}, "again")

    [event] = scanned(session.result("again", toolUseResult=details).write(path))

    assert "recovery" not in event


def test_a_subagents_failures_count_but_its_prompts_are_not_a_persons(path):
    session = ClaudeSession().bash("make", "broken", 2).say("No, that's wrong.")
    for record in session.records:
        record["isSidechain"] = True

    assert found(session.write(path), "type", "agent") == [("error", "subagent")]


def test_a_record_copied_into_a_resumed_session_keeps_its_id(tmp_path):
    first, second = (
        ClaudeSession(name, cwd=f"/{name}").bash("make", "broken", 2, "t1").write(tmp_path / name)
        for name in ("first", "second")
    )
    assert found(first, "id") == found(second, "id") == ["claude-code:t1"]


def test_records_rewritten_after_compaction_count_once(path):
    session = ClaudeSession().bash("make", "broken", 2).say("No, use ninja.")
    session.records *= 2

    assert found(session.write(path), "type") == ["error", "correction"]


def test_the_words_on_a_rejection_correct_the_rejected_call(path):
    ClaudeSession().reject("Bash", {"command": "npm install"}, "use pnpm").write(path)

    assert found(path, "type", "text", "command") == [("correction", "use pnpm", "npm install")]


def test_a_generated_reason_for_a_rejection_is_not_a_correction(path):
    session = ClaudeSession().reject("ExitPlanMode", {}, "The user wants to clarify the plan.")
    assert scanned(session.write(path)) == []


def test_the_message_after_a_silent_rejection_corrects_the_rejected_call(path):
    session = ClaudeSession().reject("Bash", {"command": "npm install"}).interrupt().say("use pnpm")
    assert found(session.write(path), "text", "command") == [("use pnpm", "npm install")]


@pytest.mark.parametrize(
    "fields",
    [{"isMeta": True}, {"isCompactSummary": True}, {"origin": {"kind": "task-notification"}}],
)
def test_a_flagged_message_is_not_a_persons(path, fields):
    assert scanned(ClaudeSession().reply("Done.").say("That's wrong.", **fields).write(path)) == []


@pytest.mark.parametrize(
    "tag",
    [
        *["task-notification", "command-name", "command-message", "local-command-stdout"],
        *["system-reminder", "ide_selection", "ide_opened_file"],
    ],
)
def test_text_in_one_of_claude_codes_tags_is_not_a_persons(path, tag):
    session = ClaudeSession().reply("Done.").say(f"<{tag}>It is still broken.</{tag}>")
    assert scanned(session.write(path)) == []


def test_the_editors_context_is_stripped_from_a_correction(path):
    texts = ["<ide_selection>private code</ide_selection>", "No, the other file."]
    session = ClaudeSession().reply("Done.").say([{"type": "text", "text": t} for t in texts])

    assert found(session.write(path), "text") == ["No, the other file."]


@pytest.mark.parametrize(("mode", "texts"), [("prompt", ["Stop!"]), ("task-notification", [])])
def test_a_queued_message_counts_if_a_person_typed_it(path, mode, texts):
    queued = {"type": "queued_command", "commandMode": mode, "prompt": "Stop!"}
    ClaudeSession().bash("make").entry("attachment", attachment=queued).write(path)

    assert found(path, "text") == texts


def test_the_products_own_context_and_tools_are_never_captured(path):
    lesson = own_text.wrap("That's wrong: use pnpm.")
    context = {"type": "hook_additional_context", "content": [lesson]}
    session = ClaudeSession().reply("Done.").entry("attachment", attachment=context).say(lesson)
    session.call("mcp__selfimprove__recall", {"query": "npm"}, "refused", error=True)

    assert scanned(session.write(path)) == []


def test_a_file_of_bookkeeping_alone_is_an_uneventful_transcript(path):
    ClaudeSession().add(type="summary", summary="Fix the build", leafUuid="u1").write(path)
    scan = Scan(path, None)

    assert (list(scan.events()), scan.skipped) == ([], [])


def test_a_refused_call_is_no_failure_and_the_way_round_it_is_no_recovery(path):
    session = ClaudeSession().bash("git merge origin/main", "fatal: not a fast-forward", 128)
    session.use("Bash", {"command": "git merge --no-ff origin/main"}, "toolu_2")
    session.result("toolu_2", "Words of a later version.", True, toolDenialKind="permission-rule")
    session.call("Bash", {"command": "rm -r x"}, "PreToolUse:Bash hook error: [no.sh]: No.", True)
    session.bash("git merge origin/main", "Merged.").write(path)
    assert [(event["exit_code"], "recovery" in event) for event in scanned(path)] == [(128, False)]


@pytest.mark.parametrize(
    ("exit_code", "printed", "expected"),
    [
        (2, "make: *** No targets.", [("make", "make: *** No targets.")]),
        (2, None, [("make", "Background command failed with exit code 2")]),
        (143, "Stopping.", []),
    ],
)
def test_a_background_command_that_fails_is_captured_once(path, exit_code, printed, expected):
    output = path.with_name("b1.output")
    if printed:
        output.write_text(printed)
    notice = (
        f"<task-notification>\n<task-id>b1</task-id>\n<output-file>{output}</output-file>\n"
        "<status>failed</status>\n"
        f'<summary>Background command "Build" failed with exit code {exit_code}</summary>\n'
        "</task-notification>"
    )
    session = ClaudeSession().use("Bash", {"command": "make"}, "toolu_1")
    session.result("toolu_1", "Running.", toolUseResult={"backgroundTaskId": "b1"})
    session.bash("ls", "a").say(notice).say(notice).write(path)
    assert found(path, "command", "output") == expected
