import pytest

from selfimprove.client.capture.events import describe, event_id
from selfimprove.core import limits


def test_claude_codes_call_has_one_id_in_every_session():
    assert event_id("claude-code", "a", "t1") == event_id("claude-code", "b", "t1")


@pytest.mark.parametrize("runtime", ["codex", "openclaw", "pi"])
def test_elsewhere_the_same_call_id_in_another_session_is_another_call(runtime):
    assert event_id(runtime, "a", "call_0") != event_id(runtime, "b", "call_0")


def test_overlong_call_ids_fit_the_limit_and_stay_apart():
    one, other = (event_id("openclaw", "s1", "x" * limits.NAME_LENGTH + end) for end in "ab")

    assert one != other
    assert len(one) <= limits.NAME_LENGTH


@pytest.mark.parametrize(
    ("tool", "arguments", "description"),
    [
        ("Bash", {"description": "Build", "command": "make"}, "make"),
        ("Write", {"file_path": "a.py", "content": "private code"}, "a.py"),
        ("Grep", {"path": "src", "pattern": "needle"}, "needle"),
        ("shell", {"command": ["/bin/zsh", "-lc", "make all"]}, "make all"),
        ("shell", {"command": ["ls", "my files"]}, "ls 'my files'"),
        ("apply_patch", "*** Add File: a.py\n+private code\n*** Delete File: b.py", "a.py b.py"),
        ("mcp__mail__send", {"body": "private words"}, ""),
        ("Bash", {"command": 7}, ""),
        ("Bash", None, ""),
    ],
)
def test_a_call_is_described_by_its_target_and_never_by_contents(tool, arguments, description):
    assert describe(tool, arguments) == description
