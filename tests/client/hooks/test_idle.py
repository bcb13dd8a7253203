import json
import subprocess
import sys

import pytest

from selfimprove.client.guards import copy, sessions
from selfimprove.client.hooks import idle, payload
from selfimprove.client.learner import hooks as learning
from tests.support import hook_payloads


@pytest.fixture(autouse=True)
def _scratch_home(monkeypatch, tmp_path):
    monkeypatch.setenv("SELFIMPROVE_HOME", str(tmp_path))


def succeeded(command, output="ok", **fields):
    call = {"tool_name": "Bash", "tool_input": {"command": command}}
    response = {"stdout": output, "stderr": ""}
    sent = hook_payloads.payload("PostToolUse", **call, tool_response=response) | fields
    return json.dumps(sent).encode()


def passes(*call, **fields):
    return idle.is_plain_success(succeeded(*call, **fields))


def test_a_success_passes_unless_its_line_may_hide_a_failure():
    assert passes("make test")
    assert passes("cat log | tail", "error: it broke")
    assert passes("make seed | tail", "")
    assert not passes("make seed | tail")
    assert not passes("cat notes.txt; ls", "cat: notes.txt: No such file or directory")


def test_an_output_with_no_verdict_does_not_pass():
    assert not passes("make test", tool_response="Codex sends only this.")


def test_a_command_that_a_guard_asks_after_does_not_pass():
    guard = {"command": "git push", "unless_ran": "make test"}
    copy.set_learned([{"key": "k", "lesson": "Test first.", "repos": [], **guard}])
    assert (passes("make test"), passes("make docs")) == (False, True)


def test_no_call_passes_while_a_stop_waits_for_its_outcome():
    copy.set_learned([])
    with sessions.changing("s1") as state:
        state.waiting.append({"stopped": True})
    assert (passes("make docs"), passes("make docs", session_id="s2")) == (False, True)
    with sessions.changing("s1") as state:
        state.waiting.clear()
    assert passes("make docs")


def test_no_call_passes_while_the_learner_looks_for_a_fix():
    failed = hook_payloads.failed(command="python app.py", output="bash: python: command not found")
    learning.handle(payload.parse(json.dumps(failed).encode(), []))
    assert (passes("python3 app.py"), passes("python3 app.py", session_id="s2")) == (False, True)


@pytest.mark.parametrize(("scheme", "has_tls"), [("http", False), ("https", True)])
def test_the_hook_loads_tls_only_for_a_server_that_has_it(monkeypatch, scheme, has_tls):
    monkeypatch.setenv("SELFIMPROVE_URL", f"{scheme}://127.0.0.1:9")
    script = (
        "from selfimprove.client import hooks; hooks._skip_unused_tls();"
        "import http.client; print(hasattr(http.client, 'HTTPSConnection'))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == f"{has_tls}\n"
