"""Settings files as people and their editors really save them."""

import pytest

from tests.support import fake_secrets
from tests.support.settings_files import read, snapshot, write

CLAUDE, CODEX, OPENCLAW = ".claude/settings.json", ".codex/config.toml", ".openclaw/openclaw.json"
RUNTIME = {CLAUDE: "claude-code", CODEX: "codex", OPENCLAW: "openclaw"}
BOM = "\ufeff"

SAVED = {
    "empty JSON": (CLAUDE, ""),
    "blank JSON": (CLAUDE, "\n"),
    "empty hooks": (CLAUDE, '{"hooks": {"Stop": []}}\n'),
    "one line": (CLAUDE, '{"model":"opus","env":{"NAME":"Zo\\u00eb 李"},"cost":1.50}'),
    "JSON from Notepad": (CLAUDE, BOM + '{\r\n\t"model": "opus"\r\n}'),
    "empty TOML": (CODEX, ""),
    "TOML with comments": (CODEX, '# mine\nmodel = "x"  # why\n\n[tui]\nbell = true\n# the end'),
    "TOML from Notepad": (CODEX, BOM + 'model = "x"\r\n\r\n[mcp_servers.a]\r\ncommand = "a"\r\n'),
    "inline table": (CODEX, 'mcp_servers = { docs = { command = "docs" } }\n'),
    "empty JSON5": (OPENCLAW, ""),
    "JSON5": (
        OPENCLAW,
        "// mine\n{\n  plugins: { /* } */ allow: ['a',], },\n  port: 0x10, // }\n}",
    ),
    "JSON5 from Notepad": (OPENCLAW, BOM + "{\r\n  port: 1 // why\r\n}\r\n"),
}
DAMAGED = {
    "cut off": (CLAUDE, b'{\n"model": "op', "line 2"),
    "a comment": (CLAUDE, b'{\n// mine\n"model": "opus"}', "line 2: JSON allows no comments"),
    "a trailing comma": (CLAUDE, b'{"model": "opus",\n}', "comma"),
    "a list": (CLAUDE, b"[]", "its top level is not"),
    "hooks of another shape": (CLAUDE, b'{"hooks": {"Stop": "say"}}', "`hooks.Stop` is not a list"),
    "UTF-16": (CLAUDE, "{}".encode("utf-16"), "not saved as UTF-8"),
    "a merge conflict": (CODEX, b'<<<<<<< HEAD\nmodel = "x"\n', "line 1"),
    "an unclosed object": (OPENCLAW, b"{\n  plugins: {\n", "not JSON5"),
    "a word for a list": (OPENCLAW, b"{plugins: {deny: 'a'}}", "`plugins.deny` is not a list"),
}


@pytest.mark.slow
@pytest.mark.parametrize(("name", "text"), SAVED.values(), ids=SAVED)
def test_every_byte_of_the_users_stays_and_an_uninstall_gives_back_the_same_file(
    machine, name, text
):
    path = write(machine.home / name, text)
    machine.run("install", RUNTIME[name])
    edited = path.read_bytes().decode()
    assert "selfimprove" in str(read(path))
    characters = iter(edited)
    assert all(character in characters for character in text)  # all there, and in order
    assert edited.startswith(BOM) == text.startswith(BOM)
    assert edited.count("\r\n") == (edited.count("\n") if "\r\n" in text else 0)

    machine.run("uninstall", RUNTIME[name])
    assert path.read_bytes().decode() == text


@pytest.mark.slow
@pytest.mark.parametrize(("name", "content", "reason"), DAMAGED.values(), ids=DAMAGED)
def test_a_damaged_file_is_named_and_nothing_at_all_is_changed(machine, name, content, reason):
    (path := write(machine.home / name, "")).write_bytes(content)
    before = snapshot(machine)
    done = machine.run("install", RUNTIME[name], check=False)
    assert done.returncode == 1
    assert done.stderr.startswith(f"Error: Cannot use {path}: ")
    assert reason in done.stderr
    assert snapshot(machine) == before


def test_a_file_where_a_folder_belongs_stops_the_whole_install(machine):
    write(machine.home / ".agents", "")
    before = snapshot(machine)
    done = machine.run("install", "codex", check=False)
    assert (done.returncode, "not a directory" in done.stderr) == (1, True)
    assert snapshot(machine) == before


def test_a_read_only_file_stops_the_whole_install(machine):
    (path := write(machine.home / CODEX, 'model = "x"\n')).chmod(0o444)
    before = snapshot(machine)
    done = machine.run("install", "codex", check=False)
    assert (done.returncode, f"{path}: it is read-only" in done.stderr) == (1, True)
    assert snapshot(machine) == before


def test_links_into_a_dotfiles_folder_stay_links(machine, tmp_path):
    state = write(tmp_path / "dotfiles/claude.json", "{}\n")
    settings = write(tmp_path / "dotfiles/claude/settings.json", "{}\n")
    (machine.home / ".claude.json").symlink_to(state)
    (machine.home / ".claude").symlink_to(settings.parent)
    before = snapshot(machine, state.parent)

    machine.run("install", "claude-code")
    assert (list(read(state)), list(read(settings))) == (["mcpServers"], ["hooks", "permissions"])
    machine.run("uninstall", "claude-code")
    assert (machine.home / ".claude.json").readlink() == state
    assert snapshot(machine, state.parent) == before


@pytest.mark.parametrize("mode", [0o600, 0o664], ids=oct)
def test_a_file_keeps_its_permissions_and_its_secrets(machine, mode):
    secret = fake_secrets.github_token(1)
    servers = {"mcpServers": {"selfimprove": {"command": "old", "env": {"KEY": secret}}}}
    (path := write(machine.home / ".claude.json", servers)).chmod(mode)

    assert secret not in machine.run("install", "claude-code").stdout
    assert read(path)["mcpServers"]["selfimprove"]["env"]["KEY"] == secret
    assert path.stat().st_mode & 0o777 == mode
    assert secret not in (machine.data / "installs.json").read_text()
