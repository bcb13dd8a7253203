"""What `install` puts into each runtime's settings, and that `uninstall` takes it out again."""

import json
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from selfimprove.client.mcp import lessons, memory, schedule
from tests.support.hook_payloads import counts, failed
from tests.support.settings_files import PROGRAM, read, snapshot, write

EVENTS = {
    "SessionStart", "SubagentStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop",
    "SessionEnd",
}  # fmt: skip
THEIR_HOOK = {"hooks": [{"type": "command", "command": "say done"}]}
PLACES = [
    ("claude-code", False),
    ("claude-code", True),
    ("codex", False),
    ("codex", True),
    ("openclaw", False),
    ("gemini", False),
    ("gemini", True),
    ("opencode", False),
    ("copilot", False),
    ("copilot", True),
]


def commands(path, event):
    return [hook["command"] for group in read(path)["hooks"][event] for hook in group["hooks"]]


@pytest.fixture
def repo(tmp_path):
    (folder := tmp_path / 'Ada\'s "new" repo').mkdir()
    return folder.resolve()


@pytest.mark.slow
@pytest.mark.parametrize(("runtime", "for_repo"), PLACES)
def test_an_install_is_shown_repeatable_and_reversible(machine, repo, runtime, for_repo):
    place = [runtime, "--repo", repo] if for_repo else [runtime]
    target, other = (repo, machine.home) if for_repo else (machine.home, repo)
    before, elsewhere = snapshot(machine, target), snapshot(machine, other)

    preview = machine.run("install", *place, "--dry-run").stdout
    assert snapshot(machine, target) == before

    shown = machine.run("install", *place).stdout
    installed = snapshot(machine, target)
    created = [path for path in installed.keys() - before.keys() if path.is_file()]
    assert sorted(line for line in shown.splitlines() if line.startswith("Created ")) == sorted(
        f"Created {path}" for path in created
    )
    assert preview.replace("Would create", "Created") == shown
    assert snapshot(machine, other) == elsewhere

    assert "already set up" in machine.run("install", *place).stdout
    assert "Would delete" in machine.run("uninstall", *place, "--dry-run").stdout
    assert snapshot(machine, target) == installed

    machine.run("uninstall", *place)
    assert snapshot(machine, target) == before
    assert "not set up" in machine.run("uninstall", *place).stdout


def test_claude_code_gets_hooks_a_server_and_a_skill_beside_the_users_own(machine):
    theirs = {"model": "opus", "hooks": {"Stop": [THEIR_HOOK]}}
    settings = write(machine.home / ".claude/settings.json", theirs)
    state = write(machine.home / ".claude.json", {"mcpServers": {"docs": {"command": "docs"}}})
    machine.run("install", "claude-code")

    assert read(settings)["model"] == "opus"
    assert read(settings)["hooks"].keys() == EVENTS | {"PostToolUseFailure", "PostToolBatch"}
    readers = [tool.__name__ for tools in (lessons, memory, schedule) for tool in tools.READERS]
    assert read(settings)["permissions"] == {"allow": [f"mcp__selfimprove__{it}" for it in readers]}
    first, ours = commands(settings, "Stop")
    assert first == "say done"
    assert shlex.split(ours)[-4:] == [str(PROGRAM), "hook", "--runtime", "claude-code"]
    assert read(state)["mcpServers"] == {
        "docs": {"command": "docs"},
        "selfimprove": {
            "type": "stdio",
            "command": str(PROGRAM),
            "args": ["mcp"],
            "env": {"SELFIMPROVE_HOME": str(machine.data)},
        },
    }
    assert (machine.home / ".claude/skills/selfimprove/SKILL.md").is_file()


def test_codex_is_told_of_every_call_and_the_user_to_trust_the_hooks(machine):
    shown = machine.run("install", "codex").stdout
    assert "trust the hooks in /hooks" in shown
    assert read(machine.home / ".codex/hooks.json")["hooks"].keys() == EVENTS | {"Interrupt"}
    config = read(machine.home / ".codex/config.toml")
    assert list(config) == ["mcp_servers"]  # so no trust was given on the user's behalf
    assert config["mcp_servers"]["selfimprove"]["args"] == ["mcp"]
    assert (machine.home / ".agents/skills/selfimprove/SKILL.md").is_file()


@pytest.mark.parametrize(
    ("allowed", "then"), [(None, None), ([], []), (["slack"], ["slack", "selfimprove"])]
)
def test_the_openclaw_plugin_joins_an_allowlist_but_never_begins_one(machine, allowed, then):
    plugins = {"load": {"paths": ["/theirs"]}} | ({} if allowed is None else {"allow": allowed})
    config = write(machine.home / ".openclaw/openclaw.json", {"plugins": plugins})
    machine.run("install", "openclaw")

    plugins = read(config)["plugins"]
    theirs, ours = plugins["load"]["paths"]
    assert (theirs, plugins.get("allow")) == ("/theirs", then)
    assert read(Path(ours, "openclaw.plugin.json"))["id"] == "selfimprove"
    assert plugins["entries"]["selfimprove"]["hooks"] == {"allowConversationAccess": True}
    assert read(config)["mcp"]["servers"]["selfimprove"]["command"] == str(PROGRAM)


def test_an_uninstall_never_empties_an_allowlist_which_would_allow_every_plugin(machine):
    config = write(machine.home / ".openclaw/openclaw.json", {"plugins": {"allow": ["slack"]}})
    machine.run("install", "openclaw")
    config.write_text(config.read_text().replace('"slack",', ""))
    machine.run("uninstall", "openclaw")
    assert read(config) == {"plugins": {"allow": ["selfimprove"]}}


def test_a_section_that_openclaw_includes_is_changed_in_its_own_file(machine):
    folder = machine.home / ".openclaw"
    config = write(folder / "openclaw.json", '{plugins: {$include: "./plugins.json5"}}')
    included = write(folder / "plugins.json5", '{allow: ["slack"]}')
    before = snapshot(machine)

    machine.run("install", "openclaw")
    assert read(config)["plugins"] == {"$include": "./plugins.json5"}
    assert read(included)["allow"] == ["slack", "selfimprove"]
    assert read(included)["entries"]["selfimprove"]["enabled"] is True
    machine.run("uninstall", "openclaw")
    assert snapshot(machine) == before


def test_openclaw_cannot_be_set_up_for_one_repo(machine, repo):
    done = machine.run("install", "openclaw", "--repo", repo, check=False)
    assert (done.returncode, "selfimprove exclude" in done.stderr) == (1, True)
    assert snapshot(machine, repo) == {}


@pytest.mark.parametrize(
    ("runtime", "variable", "expected"),
    [
        ("claude-code", "CLAUDE_CONFIG_DIR", ["settings.json", ".claude.json"]),
        ("codex", "CODEX_HOME", ["hooks.json", "config.toml"]),
        ("openclaw", "OPENCLAW_STATE_DIR", ["openclaw.json"]),
        ("openclaw", "OPENCLAW_HOME", [".openclaw/openclaw.json"]),
        ("openclaw", "OPENCLAW_CONFIG_PATH", ["."]),
    ],
)
def test_a_runtime_that_was_moved_is_found(machine, tmp_path, runtime, variable, expected):
    machine.run("install", runtime, env={variable: str(tmp_path / "moved")})
    for name in expected:
        assert "selfimprove" in (tmp_path / "moved" / name).read_text()


def test_what_the_user_adds_later_outlives_a_reinstall_and_an_uninstall(machine):
    machine.run("install", "claude-code")
    path = machine.home / ".claude/settings.json"
    settings = read(path) | {"model": "opus"}
    settings["hooks"]["Stop"][0]["hooks"] += THEIR_HOOK["hooks"]
    settings["hooks"]["SessionStart"][0]["hooks"][0]["timeout"] = 3
    write(path, settings)

    assert "already set up" in machine.run("install", "claude-code").stdout
    machine.run("uninstall", "claude-code")
    assert read(path) == {"hooks": {"Stop": [THEIR_HOOK]}, "model": "opus"}


def test_a_users_hook_that_only_mentions_us_is_not_ours(machine):
    wrapper = {"type": "command", "command": "selfimprove hook --runtime codex | tee -a log"}
    write(machine.home / ".codex/hooks.json", {"hooks": {"Stop": [{"hooks": [wrapper]}]}})
    before = snapshot(machine)
    machine.run("install", "codex")
    machine.run("uninstall", "codex")
    assert snapshot(machine) == before


@pytest.mark.slow
@pytest.mark.parametrize(
    ("runtime", "name", "text"),
    [
        (
            "claude-code",
            ".claude.json",
            '{"mcpServers":{"selfimprove":{"command":"selfimprove","args":["mcp"],"env":{"A":"b"}}}}',
        ),
        ("codex", ".codex/config.toml", '[mcp_servers.selfimprove]\ncommand = "uvx"\n'),
        ("openclaw", ".openclaw/openclaw.json", '{mcp: {servers: {selfimprove: {command: "x"}}}}'),
    ],
)
def test_an_mcp_entry_that_the_user_made_outlives_install_and_uninstall(
    machine, runtime, name, text
):
    path = write(machine.home / name, text)
    assert f"selfimprove` in {path} is your own" in machine.run("install", runtime).stdout
    machine.run("uninstall", runtime)
    assert path.read_text() == text


def test_an_uninstall_works_after_the_data_folder_was_deleted(machine):
    machine.run("install", "codex")
    shutil.rmtree(machine.data)
    machine.run("uninstall", "codex")
    assert not [text for text in snapshot(machine).values() if text and b"selfimprove" in text]


def test_a_data_folder_that_cannot_be_written_stops_the_install_before_it_begins(machine, tmp_path):
    before = snapshot(machine)
    taken = {"SELFIMPROVE_HOME": str(write(tmp_path / "a-file", ""))}
    done = machine.run("install", "codex", env=taken, check=False)
    assert (done.returncode, "set SELFIMPROVE_HOME" in done.stderr) == (1, True)
    assert snapshot(machine) == before


def test_a_setting_that_turns_hooks_off_is_pointed_out_and_left_alone(machine):
    settings = write(machine.home / ".claude/settings.json", {"disableAllHooks": True})
    assert "`disableAllHooks`" in machine.run("install", "claude-code").stdout
    assert read(settings)["disableAllHooks"] is True


def test_a_moved_program_replaces_its_old_hooks_and_they_run_from_an_awkward_path(site, repo):
    site.run("install", "claude-code")
    data = shutil.copytree(site.data, repo / "$data; é")
    (moved := repo / "selfimprove").symlink_to(PROGRAM)
    env = site.env | {"SELFIMPROVE_HOME": str(data)}
    subprocess.run([moved, "install", "claude-code"], env=env, check=True, capture_output=True)

    [command] = commands(site.home / ".claude/settings.json", "PostToolUseFailure")
    assert str(moved) in shlex.split(command)
    # A runtime that is started from the desktop has none of the shell's variables.
    bare = {"HOME": str(site.home), "PATH": "/usr/bin:/bin"}
    subprocess.run(command, shell=True, env=bare, input=json.dumps(failed()).encode(), check=True)
    site.run("scan", env=env)  # sends the event if the hook ran out of time and spooled it
    assert counts(site) == [1]


def test_the_token_is_written_into_no_runtimes_settings(site):
    token = site.token("agent")
    for runtime in ("claude-code", "codex", "openclaw"):
        assert token not in site.run("install", runtime, env={"SELFIMPROVE_TOKEN": token}).stdout
    assert not [text for text in snapshot(site).values() if text and token.encode() in text]


@pytest.mark.slow
def test_setting_up_an_agent_never_imports_django(machine):
    modules = ["mcp", "commands.install", "commands.doctor", "commands.connect"]
    imports = "; ".join(f"import selfimprove.client.{name}" for name in modules)
    script = f"{imports}; import sys; print('django' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], env=machine.env) == b"False\n"
