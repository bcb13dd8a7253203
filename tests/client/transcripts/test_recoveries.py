import pytest

from selfimprove.core import limits
from tests.support.transcripts import ClaudeSession, scanned


def recovery(session, path):
    first, *_ = sorted(scanned(session.write(path)), key=lambda event: event["source"]["line"])
    return first.get("recovery")


def test_a_recovery_comes_with_the_steps_between(session, path):
    session.bash("pdftotext a.pdf", "command not found", 127).bash("apt install poppler-utils")

    found = recovery(session.bash("pdftotext a.pdf", call_id="again"), path)

    assert (found["call_id"], found["command"]) == ("again", "pdftotext a.pdf")
    assert [step["command"] for step in found["steps"]] == ["apt install poppler-utils"]


@pytest.mark.parametrize(
    ("failed", "exit_code", "later"),
    [
        ("python x.py", 127, "python3 x.py"),
        ("yarn install", 127, "pnpm install"),
        ("npm install", 1, "pnpm install"),
        ("pip install rich", 1, "uv add rich"),
        ("npm install", 1, "npm install --legacy-peer-deps"),
        ("pytest tests/a.py", 2, "cd api && uv run pytest tests/a.py"),
        ("git commit -m 'Add a thing'", 1, "git add . && git commit -m 'Add another'"),
        ("cat lib/a.py", 1, "cat src/a.py"),
    ],
)
def test_a_command_with_the_same_goal_is_the_recovery(path, failed, exit_code, later):
    session = ClaudeSession().bash(failed, "broken", exit_code).bash("ls").bash(later)
    assert recovery(session, path)["command"] == later


@pytest.mark.parametrize(
    ("failed", "later", "output"),
    [
        ("git push", "git status", ""),
        ("npm install", "pnpm test", ""),
        ("pytest tests/a.py", "pytest tests/b.py", ""),
        ("python x.py", "cat x.py", ""),
        ("terraform apply", "terraform apply --help", ""),
        ("make", "make 2>&1 | tail", "a.c:1: error: expected ';'"),
    ],
)
def test_a_success_at_something_else_or_behind_a_pipe_is_none(path, failed, later, output):
    assert recovery(ClaudeSession().bash(failed, "broken", 2).bash(later, output), path) is None


@pytest.mark.parametrize(
    ("failed", "output", "later", "recovers"),
    [
        ("gh pr view --json x", 'Unknown JSON field: "x"', "gh pr view --json y", True),
        ("gh pr view --json x", "connection reset", "gh pr view --json y", False),
        ("gh pr view --json x", 'Unknown JSON field: "x"', "gh pr list --json x", False),
        ("npm run check", 'Missing script: "check"', "npm run build", False),
    ],
)
def test_replacing_only_the_refused_word_is_a_recovery(path, failed, output, later, recovers):
    session = ClaudeSession().bash(failed, output, 1).bash(later)
    assert bool(recovery(session, path)) is recovers


def test_an_edit_is_recovered_by_a_change_to_the_same_file(path):
    session = ClaudeSession().call("Edit", {"file_path": "a.py"}, "Read it first.", error=True)
    session.call("Read", {"file_path": "a.py"}).call("Edit", {"file_path": "b.py"})

    found = recovery(session.call("Write", {"file_path": "a.py"}), path)

    assert (found["tool"], found["command"]) == ("Write", "a.py")
    assert found["steps"][0] == {"tool": "Read", "command": "a.py"}


def test_one_success_recovers_every_failed_try(path):
    session = ClaudeSession().bash("make", "one", 2).bash("make", "two", 2)
    events = scanned(session.bash("make", call_id="last").write(path))

    assert [event["recovery"]["call_id"] for event in events] == ["last", "last"]


def test_a_call_made_before_the_failure_was_seen_is_no_recovery(path):
    session = ClaudeSession().use("Bash", {"command": "make"}, "a")
    session.use("Bash", {"command": "make"}, "b").result("a", "broken", True).result("b")

    assert recovery(session, path) is None


@pytest.mark.parametrize(("extra", "is_found"), [(0, True), (1, False)])
def test_a_recovery_has_to_come_within_the_window(path, extra, is_found):
    session = ClaudeSession().bash("make", "broken", 2)
    for _ in range(limits.RECOVERY_WINDOW - 1 + extra):
        session.bash("ls")

    assert bool(recovery(session.bash("make"), path)) is is_found


def test_of_too_many_steps_those_that_changed_something_are_kept(path):
    session = ClaudeSession().bash("make", "broken", 2).call("Edit", {"file_path": "Makefile"})
    for number in range(limits.RECOVERY_STEPS + 3):
        session.call("Read", {"file_path": f"{number}.c"})

    steps = recovery(session.bash("make"), path)["steps"]

    assert (len(steps), steps[0]["tool"]) == (limits.RECOVERY_STEPS, "Edit")


def test_a_correction_names_the_failure_just_before_it(path):
    session = ClaudeSession().bash("npm install", "broken", 1, "failed").bash("cat package.json")
    session.say("No, use pnpm.").bash("pnpm install").say("You forgot the tests.")
    first, second = (one for one in scanned(session.write(path)) if one["type"] == "correction")
    assert (first["call_id"], first["command"]) == ("failed", "npm install")
    assert "call_id" not in second
