import subprocess

import pytest

from selfimprove.client.install import skill
from selfimprove.core import frame
from selfimprove.core.vocabulary import ErrorType
from tests.support import bad_servers
from tests.support.settings_files import PROGRAM, write

SKILL = ".claude/skills/selfimprove/SKILL.md"
EDITED = "---\nname: other\n---\nPrices are in $USD: say so. <!-- always -->\n部署之前先备份"


def objections(path):
    """What the Agent Skills validator has against a skill."""
    command = [PROGRAM.with_name("agentskills"), "validate", path.parent]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    return done.stdout + done.stderr if done.returncode else None


def edit_frame(site, text):
    change = f"Project.objects.filter(slug={site.slug!r}).update(frame={text!r})"
    site.server.run("manage", "shell", "--command", change)


def test_the_skill_is_valid_and_teaches_every_error_type_and_the_frame(machine):
    machine.run("install", "claude-code")
    path = machine.home / SKILL
    assert objections(path) is None
    assert [kind for kind in ErrorType if f"| `{kind}` |" not in path.read_text()] == []
    assert frame.DEFAULT in path.read_text()


@pytest.mark.slow
def test_a_frame_that_an_admin_edited_replaces_the_default_at_the_next_install(site):
    path = site.home / SKILL
    site.run("install", "claude-code")
    assert frame.DEFAULT in path.read_text()

    edit_frame(site, EDITED)
    assert f"Out of date in {path}" in site.run("doctor", check=False).stdout
    assert "the project's working frame" in site.run("install", "claude-code").stdout
    assert (EDITED in path.read_text(), frame.DEFAULT in path.read_text()) == (True, False)
    assert objections(path) is None

    with bad_servers.stopped() as server:
        assert "repeat this install" in site.run("install", "claude-code", env=server.env).stdout
    assert EDITED in path.read_text()
    site.run("uninstall", "claude-code")
    assert not path.exists()


@pytest.mark.slow
@pytest.mark.parametrize(
    "text",
    ["My own skill.\n", skill.render("Ours.").replace("Ours.", "Mine.")],
    ids=["own", "edit"],
)
def test_a_skill_that_a_person_wrote_or_edited_is_never_replaced_or_removed(site, text):
    path = write(site.home / SKILL, text)
    for command in ("install", "uninstall"):
        assert f"{path} is your own" in site.run(command, "claude-code").stdout
        assert path.read_text() == text


def test_line_ends_that_git_converted_are_no_edit(machine):
    path = write(machine.home / SKILL, skill.render("Ours.").replace("\n", "\r\n"))
    machine.run("uninstall", "claude-code")
    assert not path.exists()
