"""Whole cycles in a real repo, with scripted agents."""

from datetime import UTC, datetime

import pytest

from selfimprove.client.capture import privacy
from selfimprove.client.errors import ClientError, Unreachable
from selfimprove.client.evolver import reporting
from selfimprove.client.evolver.cycle import Idle, Paused
from selfimprove.client.evolver.settings import PRESETS
from tests.support import fake_secrets
from tests.support.evolution import (
    BROKEN,
    CHECK,
    IMPROVING,
    MENDED,
    REPAIRING,
    REPO,
    SKILL,
    writing,
)
from tests.support.settings_files import write
from tests.support.team import failure
from tests.support.transcripts import ClaudeSession

SAVING_THE_PROMPT = "cat > ~/prompt"


def test_a_repair_goes_on_a_branch_and_into_the_inbox_and_leaves_uncommitted_work(team, broken):
    broken.leave_work_uncommitted()
    before = broken.git("status", "--porcelain"), broken.git("diff", "HEAD")

    cycle = broken.evolve(f"{SAVING_THE_PROMPT}; {REPAIRING}", check=CHECK)

    assert (cycle["intent"], cycle["outcome"], cycle["verified"]) == ("repair", "proposed", True)
    assert "> AssertionError: add 2 3 gave -1" in (broken.home / "prompt").read_text()
    assert cycle["check_output"] == "1 passed"
    assert broken.git("show", f"{cycle['branch']}:sums.sh") == MENDED.strip()
    assert broken.git("diff", "--name-only", "main", cycle["branch"]) == "sums.sh"
    assert (broken.git("status", "--porcelain"), broken.git("diff", "HEAD")) == before
    assert len(broken.git("worktree", "list").splitlines()) == 1
    [draft] = team.api.drafts()
    assert (draft["kind"], draft["status"], draft["repos"]) == ("patch", "draft", [REPO])
    [lesson] = team.api.post("/recall", query="touching sums.sh")["lessons"]
    assert lesson["trust"] == "unreviewed"
    with pytest.raises(Idle, match="its repair is waiting"):
        broken.evolve(REPAIRING, check=CHECK)


def test_a_bad_patch_changes_nothing_escalates_with_its_log_and_is_not_tried_again(team, broken):
    broken.leave_work_uncommitted()
    before = broken.state()
    agent = "echo I will multiply; " + writing({"sums.sh": BROKEN.replace("-", "*")})

    assert broken.evolve(agent, check=CHECK, auto_apply=True)["outcome"] == "failed"

    assert (broken.state(), team.api.drafts()) == (before, [])
    [escalation] = team.api.escalations()
    assert escalation["repair"]["log"] == "I will multiply"
    assert "add 2 3 gave 6" in escalation["repair"]["check_output"]
    with pytest.raises(Idle, match="has had its one repair"):
        broken.evolve(REPAIRING, check=CHECK)


def test_the_check_sees_the_patch_and_nothing_else_that_the_agent_left(broken):
    broken.commit({".gitignore": "local.sh\n"})
    agent = writing({"local.sh": MENDED, "sums.sh": "[ -f local.sh ] && . ./local.sh\n"})
    assert broken.evolve(f"{agent} && {CHECK}", check=CHECK)["summary"].startswith("With the patch")


def test_with_no_check_a_patch_is_unverified_and_never_applied_unasked(sound):
    commit = "git add -A && git -c user.name=A -c user.email=a@example.com commit -qm Mine"
    litter = "mkdir __pycache__ && printf '\\0' > __pycache__/x.pyc"
    cycle = sound.evolve(f"{IMPROVING} && {commit} && {litter}", auto_apply=True)
    assert (cycle["outcome"], cycle["verified"], cycle["applied"]) == ("proposed", False, False)
    assert "proposed, unverified: Change NOTES.txt" in reporting.describe(cycle)
    assert not (sound.folder / "NOTES.txt").exists()


def test_a_skill_and_a_rule_become_drafts_and_no_branch(team, sound):
    agent = writing({".evolver/SKILL.md": SKILL, ".evolver/RULE.md": "- Add with a plus."})
    assert sound.evolve(agent, mutation=1)["intent"] == "innovate"
    assert [(draft["kind"], draft["status"]) for draft in team.api.drafts()] == [
        ("skill", "draft"),
        ("rule", "draft"),
    ]
    assert sound.branches() == ["main"]


@pytest.mark.parametrize(
    ("agent", "why"),
    [
        (writing({".github/workflows/ci.yml": "on: push"}), "forbidden path"),
        ("git mv test.sh other.sh", "test.sh, which is a forbidden path"),
        ("touch a b c", "3 files, and the limit is 2"),
        ("seq 6 > a", "6 lines, and the limit is 5"),
        ("ln -s ../elsewhere a", "no plain text file"),
        ("printf '\\0' > a", "a is no plain text file"),
        (writing({"a": f"{fake_secrets.github_token()}\n"}), "looks like a secret"),
        ("ln -s ../README.txt .evolver/RULE.md", "is a link"),
        (writing({".evolver/SKILL.md": "No front matter"}), "A skill starts with"),
        (f"{IMPROVING}; exit 3", "The agent exited with 3"),
    ],
    ids=range(10),
)
def test_work_outside_the_limits_fails_and_leaves_no_trace(team, sound, agent, why):
    before = sound.state()
    cycle = sound.evolve(agent, max_files=2, max_lines=5, forbidden=["test.sh"])
    assert (cycle["outcome"], team.api.drafts()) == ("failed", [])
    assert why in cycle["summary"]
    assert sound.state() == before


def test_three_recent_errors_force_one_repair_on_a_prompt_of_ones_own_evidence(team, sound):
    def session(name, cwd, output):
        lines = ClaudeSession(name, cwd, datetime.now(UTC)).bash("make docs", output, 2)
        lines.write(sound.home / f".claude/projects/p/{name}.jsonl")

    session("one", sound.folder, "sphinx-build: command not found")
    session("two", sound.folder, "sphinx-build: command not found")
    session("elsewhere", sound.home, "KeyError: 'another repo'")
    write(sound.folder / "memory/today.md", "- sphinx-build: command not found\n")
    team.teammate.agent.send(failure(repo=REPO, output="fatal: a teammate's failure"))
    team.teammate.agent.record(type="insight", lesson="An unapproved lesson.")
    team.teammate.api.record(type="insight", lesson="An approved lesson.")

    cycle = sound.evolve(SAVING_THE_PROMPT, mutation=1)

    prompt = (sound.home / "prompt").read_text()
    assert (cycle["intent"], cycle["reason"]) == ("repair", "3 recent errors force a repair.")
    assert "> sphinx-build: command not found" in prompt
    assert "- An approved lesson." in prompt
    assert not [word for word in ("teammate", "unapproved", "another repo") if word in prompt]
    assert team.status(cycle["learning"]) == "escalated"
    assert sound.evolve("true", mutation=1)["intent"] == "innovate"


@pytest.mark.parametrize("settings", [{"agent": "./uncommitted.sh"}, {"check": "no-such-check"}])
def test_a_command_that_cannot_start_uses_up_no_repair(team, broken, settings):
    write(broken.folder / "uncommitted.sh", "true").chmod(0o755)
    with pytest.raises(ClientError, match="command cannot start"):
        broken.evolve(**{"agent": "true"} | settings)
    assert team.api.get("/cycles")["count"] == 0


def test_a_preset_gets_its_prompt_on_stdin_in_the_worktree(sound, monkeypatch):
    stand_in = write(sound.home / "bin/codex", '#!/bin/sh\n{ echo codex "$@"; pwd; cat; } > ~/got')
    stand_in.chmod(0o755)
    monkeypatch.setenv("PATH", str(stand_in.parent), prepend=":")
    assert sound.evolve("codex")["outcome"] == "empty"
    command, folder, *prompt = (sound.home / "got").read_text().splitlines()
    assert (command, privacy.is_worktree(folder)) == (PRESETS["codex"], True)
    assert "# Intent: optimize" in prompt


def test_what_is_declined_at_the_terminal_is_not_kept(team, broken):
    cycle = broken.evolve(REPAIRING, check=CHECK, extras={"review": lambda result: False})
    assert (cycle["outcome"], team.api.drafts(), broken.branches()) == ("declined", [], ["main"])


def test_a_workspace_that_opts_in_takes_a_verified_patch_and_that_is_recorded(team, broken):
    broken.leave_work_uncommitted()
    status = broken.git("status", "--porcelain")
    assert broken.evolve(REPAIRING, check=CHECK, auto_apply=True)["applied"]
    assert (broken.read("sums.sh"), broken.git("status", "--porcelain")) == (MENDED, status)
    [draft] = team.api.drafts()
    assert draft["status"] == "applied"
    assert (
        "Applied without approval" in team.viewer.browser.get(team.url("draft", draft["id"])).text
    )


def test_even_then_a_patch_waits_if_uncommitted_work_is_in_its_way(team, broken):
    write(broken.folder / "sums.sh", "# Mine\n")
    assert not broken.evolve(REPAIRING, check=CHECK, auto_apply=True)["applied"]
    assert (broken.read("sums.sh"), team.api.drafts()[0]["status"]) == ("# Mine\n", "draft")
    assert broken.told[-1].startswith("Did not apply it: work in progress")


def test_a_branch_is_pushed_only_on_request_and_with_no_secret_under_it(sound):
    sound.git("init", "--bare", remote := sound.home / "remote.git")
    sound.git("remote", "add", "backup", remote)
    assert not sound.evolve("echo 1 > a")["pushed"]
    pushed = sound.evolve("echo 2 > a", push_to="backup")
    sound.commit({"README.txt": fake_secrets.github_token()})
    sound.commit({"README.txt": "Gone again"})
    withheld = sound.evolve("echo 3 > a", push_to="backup")

    assert (pushed["pushed"], withheld["pushed"]) == (True, False)
    assert "looks like a secret" in sound.told[-1]
    assert sound.git("ls-remote", "backup").split()[1:] == [f"refs/heads/{pushed['branch']}"]


@pytest.mark.parametrize("lost", ["finish", "land"])
def test_a_result_that_could_not_be_sent_is_delivered_by_the_next_run(
    team, sound, monkeypatch, lost
):
    send = sound.server._send

    def until_it_is_lost(method, route, *rest):
        if route.endswith(lost):
            raise ConnectionResetError
        return send(method, route, *rest)

    with monkeypatch.context() as patched:
        patched.setattr(sound.server, "_send", until_it_is_lost)
        with pytest.raises(Unreachable):
            sound.evolve(IMPROVING)
    sound.evolve("true")
    first = team.api.get("/cycles")["items"][-1]
    assert (first["outcome"], sound.branches()) == ("proposed", [first["branch"], "main"])
    assert len(team.api.drafts()) == 1


def test_a_report_goes_to_a_named_command_and_else_to_the_projects_notifications(team, sound):
    evolver = sound.evolver("true", reports={"file": "cat > ~/report", "gone": "no-such-tool -x"})
    commands = [
        reporting.command_for(tool, evolver.workspace, evolver.settings, sound.told.append)
        for tool in ("file", "message", "gone", "touch unlisted")
    ]
    assert (commands, len(sound.told)) == (["cat > ~/report", "", "", ""], 2)

    sound.evolve("echo 1 > a", extras={"report_command": commands[0]})
    sound.evolve("echo 2 > a")
    assert (sound.home / "report").read_text().startswith("Cycle #0001 (optimize) proposed")
    assert [one.text[:11] for one in team.project.notifications.all()] == ["Cycle #0002"]


def test_no_cycle_starts_where_capture_is_paused_or_excluded(team, sound):
    privacy.pause(datetime.now(UTC))
    with pytest.raises(Paused):
        sound.evolve("true")
    privacy.exclude(REPO)
    with pytest.raises(ClientError, match="excluded"):
        sound.evolve("true")
    assert team.api.get("/cycles")["count"] == 0
