import json

import pytest

from selfimprove.client.capture.outcomes import Outcome, is_own_tool, judge_exit
from selfimprove.client.hooks.payload import parse
from selfimprove.client.runtimes.claude_code.outcomes import judge_error


def failure(runtime, tool, command, **fields):
    """The output and exit code that a hook would capture, if any."""
    sent = {"tool_name": tool, "tool_input": {"command": command}, **fields}
    payload = parse(json.dumps(sent).encode(), [runtime])
    outcome, *found = payload.adapter.judge(payload)
    return tuple(found) if outcome is Outcome.FAILURE and not is_own_tool(tool) else None


def claude_code_failure(tool, command, text):
    return failure("claude-code", tool, command, error=text)


def openclaw_failure(tool, command, result, is_error):
    return failure("openclaw", tool, command, tool_response=result, is_error=is_error)


@pytest.mark.parametrize(
    ("command", "output", "exit_code"),
    [
        ("grep -r needle .", "", 1),
        ("cd api && ps aux | grep nginx", "", 1),
        ("which pdftotext && pdftotext a.pdf", "", 1),
        ("find . | xargs grep needle", "", 123),
        ("diff a b", "< error: one\n> error: two", 1),
        ("git diff --exit-code", "-old\n+new", 1),
        ("test -f a.py", "", 1),
        ("ls build 2>/dev/null", "", 2),
        ("yes | head -1", "y", 141),
    ],
)
def test_a_question_answered_with_no_is_benign(command, output, exit_code):
    assert judge_exit(command, output, exit_code).outcome is Outcome.BENIGN


@pytest.mark.parametrize(
    ("command", "output", "exit_code"),
    [
        ("grep needle a.py", "grep: a.py: No such file or directory", 2),
        ("cd api && grep -r needle .", "cd: api: No such file or directory", 1),
        ("rg needle", "rg: command not found", 127),
        ("grep -q needle a.py && make", "make: *** No targets.", 1),
        ("ls build", "ls: cannot access 'build'", 2),
        ("make", "", 1),
        ("", "", 1),
    ],
)
def test_a_question_that_could_not_be_asked_and_any_other_command_fail(command, output, exit_code):
    assert judge_exit(command, output, exit_code).outcome is Outcome.FAILURE


def test_ctrl_c_is_an_abort():
    assert judge_exit("make", "", 130).outcome is Outcome.ABORTED


@pytest.mark.parametrize(
    ("tool", "text", "expected"),
    [
        ("Bash", "Error: Exit code 2\nbroken\n<system-reminder>x</system-reminder>", ("broken", 2)),
        ("Bash", "<tool_use_error>Blocked.</tool_use_error>", ("Blocked.", None)),
        ("Bash", "Exit code 1", None),
        ("Bash", "Error", None),
        ("Bash", "Permission to use Bash with command grep has been denied.", None),
        ("mcp__selfimprove__recall", "broken", None),
    ],
)
def test_claude_codes_hook_gets_the_bare_failure_or_none(tool, text, expected):
    assert claude_code_failure(tool, "grep needle a.py", text) == expected


@pytest.mark.parametrize(
    ("tool", "expected"),
    [
        ("exec", ("broken", 2)),
        ("process", None),
        ("tool_call", None),
        ("selfimprove__recall", None),
    ],
)
def test_openclaws_hook_leaves_out_polls_wrappers_and_our_own_tools(tool, expected):
    result = {"content": "broken\n\n(Command exited with code 2)", "details": {"exitCode": 2}}
    assert openclaw_failure(tool, "make", result, is_error=False) == expected


def test_a_success_that_only_prints_a_trailer_is_no_failure():
    result = {"content": "(Command exited with code 2)", "details": {"exitCode": 0}}
    assert openclaw_failure("exec", "cat log", result, is_error=False) is None


@pytest.mark.parametrize(
    "words",
    [
        "The operation was aborted due to timeout",
        "User rejected the request",
        "Cancelled: statement timeout",
        "Permission to use the bucket was denied",
        "Operation aborted: disk full",
    ],
)
def test_a_programs_own_words_are_no_rejection_and_no_abort(words):
    result = {"content": words, "details": {"exitCode": 1}}
    assert claude_code_failure("Bash", "deploy", f"Exit code 1\n{words}") == (words, 1)
    assert openclaw_failure("exec", "deploy", result, is_error=False) == (words, 1)


@pytest.mark.parametrize(
    ("text", "outcome"),
    [
        ("Exit code 137\n[Request interrupted by user for tool use]", Outcome.ABORTED),
        ("Exit code 1\nThe user doesn't want to proceed with this tool use.", Outcome.REJECTED),
        ("The operation was aborted.", Outcome.ABORTED),
        ("The operation was aborted due to timeout", Outcome.FAILURE),
    ],
)
def test_claude_codes_own_phrases_are_known_with_or_without_an_exit_code(text, outcome):
    assert judge_error("Bash", "deploy", text).outcome is outcome
