import json
import os
import plistlib
import re
import shlex
import signal
import socket
import sys
from datetime import timedelta
from pathlib import Path

import pytest

from selfimprove.client.api import Server
from selfimprove.client.setup import service
from tests.support.installation import Installation, wait_until
from tests.support.scripted_agent import RULE, WORDS, ScriptedAgent, finding, finds
from tests.support.transcripts import START, ClaudeSession

PROGRAM = [str(Path(sys.executable).with_name("selfimprove"))]
NO_FIELD = 'Unknown JSON field: "merged"\nAvailable fields:\n  mergedAt\n  state'
# It starts what the unit says, as systemd would.
SYSTEMCTL = """#!/bin/sh
echo "$@" >> "$HOME/systemctl.log"
[ "$2" = start ] || exit 0
eval "exec $(sed -n 's/^ExecStart=//p' "$HOME/.config/systemd/user/selfimprove.service")" \
  > /dev/null 2>&1 &
echo $! > "$HOME/service.pid"
"""


def with_history(machine):
    (repo := machine.home / "api").mkdir()
    for day, name in enumerate(("s1", "s2", "s3")):
        said = ClaudeSession(name, repo, START + timedelta(day)).bash(
            "gh pr view --json merged", NO_FIELD, 1
        )
        said.bash("gh pr view --json mergedAt", "{}").say(WORDS)
        said.write(machine.home / f".claude/projects/api/{name}.jsonl")
    machine.command = PROGRAM
    return repo


def on_a_free_port(machine):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
    machine.data.mkdir(mode=0o700, exist_ok=True)
    (machine.data / "client.json").write_text(json.dumps({"url": url, "local": True}))


def stop(pid, machine):
    os.kill(pid, signal.SIGTERM)
    wait_until(lambda: machine.run("inbox", check=False).returncode)


def refusal(machine, repo, command):
    payload = {"session_id": "new", "cwd": str(repo), "tool_name": "Bash"}
    machine.run("hook", stdin=json.dumps(payload | {"hook_event_name": "SessionStart"}))
    call = payload | {"hook_event_name": "PreToolUse", "tool_input": {"command": command}}
    return machine.run("hook", stdin=json.dumps(call)).stdout


@pytest.mark.slow
def test_one_yes_each_leads_from_nothing_to_a_stopped_call(tmp_path):
    machine = Installation(tmp_path)
    repo, agent = with_history(machine), ScriptedAgent(machine)
    (agent.folder / "codex").unlink()
    (agent.folder / "systemctl").write_text(SYSTEMCTL)
    (agent.folder / "systemctl").chmod(0o755)
    agent.script(finds(finding(RULE, WORDS, guard={"command": "git push main"})))
    on_a_free_port(machine)
    try:
        said = machine.run("setup", stdin="y\n" * 7, env={"TZ": "Europe/Berlin"}).stdout
        assert re.search(r"would have stopped [12] failing call", said)
        assert "mergedAt" in said.partition("Most worth approving")[2]
        assert "/sign-in/" in said
        assert "enable selfimprove" in (machine.home / "systemctl.log").read_text()
        assert "mergedAt" in refusal(machine, repo, "gh pr view 7 --json merged")
        assert RULE in refusal(machine, repo, "git push origin main")
        saved = json.loads((machine.data / "client.json").read_text())
        assert Server(saved["url"], saved["token"]).get("/me")["time_zone"] == "Europe/Berlin"

        again = machine.run("setup", stdin="n\n", env={"TZ": "Europe/Berlin"}).stdout
        assert again.count("? [") + again.count(". [") == 1  # only whether to scan
    finally:
        stop(int((machine.home / "service.pid").read_text()), machine)


@pytest.mark.slow
def test_with_no_questions_it_starts_a_server_and_leaves_the_reviewer_off(tmp_path):
    machine = Installation(tmp_path)
    with_history(machine)
    on_a_free_port(machine)
    said = machine.run("setup", "--yes").stdout
    try:
        assert (machine.home / ".claude/settings.json").exists()
        assert "is off" in machine.run("reviewer").stdout
    finally:
        stop(int(re.search(r"kill (\d+)", said)[1]), machine)


def test_a_no_changes_nothing(machine):
    with_history(machine)
    before = set(machine.home.rglob("*"))
    assert "Nothing was changed" in machine.run("setup", stdin="n\n").stdout
    assert set(machine.home.rglob("*")) == before


def test_a_teams_server_is_used_and_each_no_is_heeded(site):
    with_history(site)
    said = site.run("setup", stdin="n\nn\n").stdout
    assert f"feeds {site.slug}" in said
    assert not (site.home / ".claude/settings.json").exists()
    assert site.api().get("/learnings")["count"] == 0


def test_an_odd_path_stays_one_word_in_a_service(monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("SELFIMPROVE_HOME", odd := f'{tmp_path}/my "100%" data')
    command = ["/opt/my tools/selfimprove", "serve"]
    lines = dict(re.findall(r"(?m)^(\w+)=(.*)", service.systemd(command).content.decode()))
    assert shlex.split(lines["ExecStart"]) == command
    assert shlex.split(lines["Environment"]) == [f"SELFIMPROVE_HOME={odd}".replace("%", "%%")]
    job = plistlib.loads(service.launchd(command).content)
    assert (job["ProgramArguments"], job["EnvironmentVariables"]) == (
        command,
        {"SELFIMPROVE_HOME": odd},
    )
