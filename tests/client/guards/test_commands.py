import pytest

from selfimprove.client.guards import tampering
from selfimprove.core.guards import calls, prefilter
from tests.support.guarded import REMOTE, Session


@pytest.mark.slow
def test_an_owners_guard_is_on_at_once_in_the_repo_that_they_are_in(session, site):
    owner = {"SELFIMPROVE_TOKEN": site.token("owner")}
    options = ["--command", "npm install", "--command", "yarn", "--action", "block"]
    added = site.json("guard", "add", "Use pnpm.", *options, cwd=session.repo, env=owner)
    assert (added["state"], added["repos"]) == ("on", [REMOTE])
    assert "Use pnpm." in site.run("guard", "test", "CI=1 yarn", cwd=session.repo).stdout
    assert site.json("guard", "test", "yarn") == {"stopped_by": []}

    refused = site.run("guard", "off", added["id"], check=False)
    assert added["url"] in refused.stderr
    site.run("guard", "off", added["id"], env=owner)
    assert site.json("guard", "test", "yarn", cwd=session.repo) == {"stopped_by": []}


def test_an_agent_tokens_guard_waits_for_approval(session, site):
    said = site.run("guard", "add", "No.", "--command", "make", cwd=session.repo).stdout
    assert "until an owner approves it" in said
    assert session.run("make") is None


def test_a_catch_all_is_refused_with_the_reason(machine):
    done = machine.run("guard", "add", "No.", "--edits", "*", check=False)
    assert (done.returncode, "every file" in done.stderr) == (1, True)


@pytest.mark.slow
def test_a_person_lifts_a_block_for_one_session_and_an_agent_cannot(session, site):
    number = session.guard(command="make", action="block")
    assert site.run("guard", "allow", check=False).returncode == 1
    assert session.run("make")
    assert "Only the person" in session.run("selfimprove guard allow")
    assert site.run("guard", "allow", env={"CLAUDECODE": "1"}, check=False).returncode == 1
    assert session.run("make")

    for _ in range(2):
        site.run("guard", "allow")
    assert session.run("make") is None
    assert Session(site, "s2").run("make")
    assert session.counts(number)["allowances"] == 1


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("cd /x && uvx selfimprove guard off 3", True),
        ("python3 -m selfimprove pause", True),
        ("rm -r $SELFIMPROVE_HOME/guards", True),
        ("rm -rf /data/ours", True),
        ("cd /data/ours && echo {} > guards/index.json", True),
        ("sed -i s/a/b/ /data/ours/client.json", True),
        ("selfimprove guard list", False),
        ("selfimprove guard off --help", False),
        ("git commit -m 'selfimprove guard off'", False),
        ("cat /data/ours/guards/index.json", False),
    ],
)
def test_an_attempt_to_lift_guards_is_recognised(monkeypatch, line, expected):
    monkeypatch.setenv("SELFIMPROVE_HOME", "/data/ours")
    assert tampering.is_attempt(calls.shell(line, "/repo"), any_blocks=True) is expected
    assert not expected or prefilter.fires(tampering.triggers(), "Bash", {"command": line}, "/repo")
