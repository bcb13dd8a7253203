"""Break each link in turn: `doctor` names it, and its advice mends it."""

import json
import re
import shlex
import subprocess

import pytest

from tests.support import bad_servers
from tests.support.hook_payloads import failed, hook, payload
from tests.support.installation import wait_until
from tests.support.settings_files import PROGRAM, read, write


def examine(machine, env=None):
    done = machine.run("doctor", "--json", env=env, check=False)
    report = json.loads(done.stdout)
    assert report["ok"] == all(check["state"] != "broken" for check in report["checks"])
    assert done.returncode == (0 if report["ok"] else 1)
    return {check["name"]: check for check in report["checks"]}


def follow(machine, check):
    """Run the command that a check advises."""
    machine.run(*shlex.split(re.search(r"`selfimprove (.*?)`", check["fix"])[1]))


def trust(machine, hooks, **state):
    """Note what Codex notes when the user trusts each event's first hook."""
    config = machine.home / ".codex/config.toml"
    text = config.read_text() if config.exists() else ""
    installed = json.loads((machine.home / ".codex/hooks.json").read_text())["hooks"]
    for event in (re.sub(r"\B(?=[A-Z])", "_", name).lower() for name in installed):
        text += f'\n[hooks.state."{hooks}:{event}:0:0"]\ntrusted_hash = "sha256:0"\n'
        text += state.get(event, "")
    write(config, text)


def test_a_working_setup_has_nothing_to_mend(site):
    for runtime in ("claude-code", "codex", "openclaw"):
        site.run("install", runtime)
    trust(site, site.home / ".codex/hooks.json")
    wait_until(lambda: examine(site)["worker"]["state"] == "ok")

    checks = examine(site)
    assert {check["state"] for check in checks.values()} == {"ok"}
    assert {"server", "token", "claude-code hooks", "codex MCP", "openclaw skill"} < checks.keys()
    assert [line.split()[0] for line in site.run("doctor").stdout.splitlines()] == ["ok"] * len(
        checks
    )


def test_a_new_machine_is_told_how_to_connect_and_to_install(machine):
    checks = examine(machine)
    assert checks["config"]["state"] == "broken"
    assert "selfimprove connect URL" in checks["config"]["detail"]
    assert "selfimprove install" in checks["runtimes"]["fix"]


def test_a_damaged_config_is_named(machine):
    path = write(machine.data / "client.json", "{")
    assert str(path) in examine(machine)["config"]["detail"]


@pytest.mark.parametrize(
    "other",
    [bad_servers.stopped, lambda: bad_servers.answering(200, b"<h1>Welcome</h1>")],
    ids=["stopped", "a web site"],
)
def test_a_server_that_does_not_answer_is_not_blamed_on_the_token(site, other):
    with other() as server:
        checks = examine(site, server.env)
    assert (checks["server"]["state"], "token" in checks) == ("broken", False)
    assert "selfimprove serve" in checks["server"]["detail"]


def test_a_dead_worker_is_a_broken_link(site):
    answer = site.api("agent").get("/me") | {"worker": {"alive": False, "last_seen": "2026-03-06"}}
    with bad_servers.answering(200, json.dumps(answer).encode()) as server:
        worker = examine(site, server.env)["worker"]
    assert (worker["state"], "2026-03-06" in worker["detail"]) == ("broken", True)


@pytest.mark.parametrize(
    ("role", "state"), [(None, "broken"), ("viewer", "broken"), ("owner", "warning")]
)
def test_a_token_that_is_unknown_or_of_another_role(site, role, state):
    token = examine(site, {"SELFIMPROVE_TOKEN": site.token(role) if role else "revoked"})["token"]
    assert (token["state"], "--role agent" in token["fix"]) == (state, True)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("runtime", "lost", "link"),
    [
        ("claude-code", ".claude/settings.json", "hooks"),
        ("claude-code", ".claude.json", "MCP"),
        ("codex", ".agents/skills/selfimprove/SKILL.md", "skill"),
        ("openclaw", ".openclaw/selfimprove-plugin/index.js", "hooks"),
    ],
)
def test_a_lost_part_comes_back_by_the_advised_command(machine, runtime, lost, link):
    machine.run("install", runtime)
    (machine.home / lost).unlink()
    check = examine(machine)[f"{runtime} {link}"]
    assert (check["state"], str(machine.home / lost) in check["detail"]) == ("broken", True)
    follow(machine, check)
    assert examine(machine)[f"{runtime} {link}"]["state"] == "ok"


def test_an_install_for_one_repo_is_found_from_anywhere(machine, tmp_path):
    (repo := tmp_path / "Ada's repo").mkdir()
    machine.run("install", "claude-code", "--repo", repo)
    (repo / ".mcp.json").unlink()
    follow(machine, examine(machine)[f"claude-code in {repo} MCP"])
    assert "selfimprove" in read(repo / ".mcp.json")["mcpServers"]


def test_a_program_that_has_gone_is_named(machine, tmp_path):
    (old := tmp_path / "selfimprove").symlink_to(PROGRAM)
    subprocess.run([old, "install", "openclaw"], env=machine.env, check=True, capture_output=True)
    old.unlink()
    checks = examine(machine)
    for link in ("openclaw hooks", "openclaw MCP"):
        assert f"names {old}, which cannot be run" in checks[link]["detail"]


def test_a_plugin_from_an_older_release_is_out_of_date(machine):
    machine.run("install", "openclaw")
    write(machine.home / ".openclaw/selfimprove-plugin/index.js", "export default {};")
    check = examine(machine)["openclaw hooks"]
    assert (check["state"], "Out of date" in check["detail"]) == ("warning", True)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("link", "name", "before", "after"),
    [
        ("claude-code hooks", ".claude/settings.json", "{", '{"disableAllHooks": true,'),
        ("codex hooks", ".codex/config.toml", "[", "features.hooks = false\n["),
        ("codex MCP", ".codex/config.toml", "args", "enabled = false\nargs"),
        ("openclaw hooks", ".openclaw/openclaw.json", '"load"', 'enabled: false, "load"'),
        ("openclaw hooks", ".openclaw/openclaw.json", '"load"', 'deny: ["selfimprove"], "load"'),
        ("openclaw hooks", ".openclaw/openclaw.json", '"enabled": true', '"enabled": false'),
    ],
)
def test_a_setting_that_turns_us_off_is_a_broken_link(machine, link, name, before, after):
    machine.run("install", link.split()[0])
    path = machine.home / name
    write(path, path.read_text().replace(before, after, 1))
    check = examine(machine)[link]
    assert (check["state"], f"in {path} keeps" in check["detail"]) == ("broken", True)


def test_codex_hooks_that_the_user_has_not_trusted_or_has_turned_off(machine, tmp_path):
    machine.run("install", "codex")
    trust(machine, tmp_path / "another/.codex/hooks.json")
    check = examine(machine)["codex hooks"]
    assert (check["state"], "/hooks" in check["fix"]) == ("warning", True)
    assert ": SessionStart, SubagentStart, UserPromptSubmit, " in check["detail"]

    trust(machine, machine.home / ".codex/hooks.json", stop="enabled = false\n")
    assert examine(machine)["codex hooks"]["detail"].endswith(": Stop.")


def test_damaged_settings_matter_only_where_we_are_installed(machine):
    machine.run("install", "claude-code")
    settings = write(machine.home / ".claude/settings.json", "{")
    write(machine.home / ".openclaw/openclaw.json", "{")
    checks = examine(machine)
    assert checks["claude-code"]["detail"].startswith(f"Cannot use {settings}")
    assert not [name for name in checks if name.startswith("openclaw")]


def test_a_pause_is_pointed_out(site):
    site.run("pause")
    follow(site, examine(site)["capture"])
    assert examine(site)["capture"]["state"] == "ok"


def test_an_outage_shows_in_the_spool_and_the_last_hook_until_it_is_over(site):
    with bad_servers.stopped() as server:
        hook(site, failed(), env=server.env)
    checks = examine(site)
    assert checks["spool"]["detail"] == "Events waiting to be sent: 1."
    assert "No answer from" in checks["last hook"]["detail"]

    follow(site, checks["spool"])
    hook(site, payload("SessionStart"))
    checks = examine(site)
    assert (checks["spool"]["state"], checks["last hook"]["state"]) == ("ok", "ok")
