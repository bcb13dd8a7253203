"""The task that `install openclaw` adds to an older version's `HEARTBEAT.md`."""

import json
import re
import subprocess

from tests.support.settings_files import write


def shell(machine, command):
    """As an agent runs it: with none of our environment."""
    bare = {"HOME": str(machine.home), "PATH": "/usr/bin:/bin"}
    return subprocess.check_output(["sh", "-c", command], env=bare, cwd=machine.home, text=True)


def complaints(machine):
    checks = machine.json("doctor", check=False)["checks"]
    return [check["name"] for check in checks if "openclaw" in check["name"] and check["fix"]]


def test_the_task_hands_over_the_learnings_and_leaves_with_the_uninstall(site):
    config = {"agents": {"defaults": {"workspace": "~/my clawd"}}}
    write(site.home / ".openclaw/openclaw.json", json.dumps(config))
    write(file := site.home / "my clawd/HEARTBEAT.md", "")
    file.write_bytes(before := b"# Checks\r\n\r\n- Read the inbox")
    site.run("install", "openclaw")
    site.run("install", "openclaw")
    [command] = re.findall("`(.+)`", file.read_text())
    earlier = {"tag": "api", "miss": "A miss.", "fix": "A fix.", "at": "2026-01-01T00:00:00Z"}
    site.api("agent").post("/reflections", earlier)

    due = shell(site, command)
    assert "A fix." in due
    shell(site, re.search("If there is none: (.+)", due)[1])
    assert shell(site, command) == ""
    site.run("uninstall", "openclaw")
    assert file.read_bytes() == before


def test_a_file_with_no_task_stays_so_until_the_user_adds_one(site):
    idle = "# Keep this file empty to skip heartbeat calls.\n\n- [ ]\n"
    write(file := site.home / ".openclaw/workspace/HEARTBEAT.md", idle)
    assert "has no task" in site.run("install", "openclaw").stdout
    assert (file.read_text(), complaints(site)) == (idle, [])
    file.write_text("- Read the inbox\n")
    assert complaints(site) == ["openclaw heartbeat"]
