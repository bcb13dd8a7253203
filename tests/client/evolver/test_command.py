"""`selfimprove evolve` as a process, against a real server."""

import json
import shlex
import signal
import subprocess
from contextlib import contextmanager, suppress

import psutil
import pytest

from selfimprove.client.evolver.settings import Settings
from selfimprove.client.transcripts import scanning
from tests.support.evolution import CHECK, IMPROVING, MENDED, Repo
from tests.support.hook_payloads import failed, spooled
from tests.support.installation import wait_until
from tests.support.settings_files import write
from tests.support.transcripts import ClaudeSession

# The second child is an orphan, in a session of its own.
RUNAWAY = """
sleep 600 & echo $! >> ~/pids
(python -c 'import os, time; os.setsid(); time.sleep(600)' & echo $! >> ~/pids)
echo $$ $PPID >> ~/pids
"""


@pytest.fixture
def repo(site):
    return Repo(site.home / "sums", site.env, MENDED)


def configure(site, repo, **settings):
    saved = json.loads((site.data / "client.json").read_text())
    write(site.data / "client.json", saved | {"evolver": {str(repo.folder): settings}})


def started(site):
    """The agent's two children, the agent and its keeper."""
    pids = site.home / "pids"
    return list(map(int, pids.read_text().split())) if pids.exists() else []


def alive(pids):
    def runs(pid):
        with suppress(psutil.NoSuchProcess):
            return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE

    return list(filter(runs, pids))


@contextmanager
def looping(site, repo):
    """A loop whose first agent never ends, and whose later ones do nothing."""
    configure(site, repo, agent=f"[ -f ~/pids ] && exit; {RUNAWAY} sleep 600", agent_seconds=120)
    command = [*site.command, "evolve", "--loop"]
    with subprocess.Popen(command, cwd=repo.folder, env=site.env) as evolver:
        try:
            wait_until(lambda: len(started(site)) == 4)
            yield evolver
        finally:
            evolver.kill()


def outcomes(site):
    return [cycle["outcome"] for cycle in reversed(site.api().get("/cycles")["items"])]


@pytest.mark.slow
def test_nothing_that_a_runaway_agent_started_outlives_its_time_limit(site, repo):
    configure(site, repo, agent=f"trap '' TERM; {RUNAWAY} sleep 600", agent_seconds=1)
    done = site.run("evolve", cwd=repo.folder, check=False)
    assert (done.returncode, "The agent ran out of time." in done.stdout) == (1, True)
    assert (len(started(site)), alive(started(site))) == (4, [])


@pytest.mark.slow
def test_an_agent_is_not_captured_and_cannot_start_another_evolver(site, repo):
    other = Repo(site.home / "other", site.env)
    hook = f"echo {shlex.quote(json.dumps(failed(cwd=repo.folder)))} | selfimprove hook"
    hiding = f"cd {other.folder} && env -u SELFIMPROVE_CYCLE selfimprove evolve"
    configure(site, repo, agent=f"{RUNAWAY} pwd; {hook}; selfimprove scan; {hiding}; true")

    worktree, *said = site.json("evolve", cwd=repo.folder)["log"].splitlines()

    assert said == [
        "Error: Nothing is sent from an evolver's cycle. Carry on without it.",
        "Error: This runs inside an evolver's cycle, which cannot start another.",
    ]
    assert (outcomes(site), alive(started(site))) == (["empty"], [])
    transcript = ClaudeSession(cwd=worktree).bash("make", "boom", 2).write(site.home / "t.jsonl")
    assert scanning.preview([transcript])[1] == []
    assert (site.api().get("/learnings")["count"], spooled(site)) == (0, [])


def test_one_evolver_runs_in_a_workspace_and_ctrl_c_leaves_no_child(site, repo):
    before = repo.state()
    with looping(site, repo) as evolver:
        assert "already running" in site.run("evolve", cwd=repo.folder, check=False).stderr
        evolver.send_signal(signal.SIGINT)
        assert evolver.wait() == 130
    assert (alive(started(site)), outcomes(site), repo.state()) == ([], ["interrupted"], before)


def test_after_kill_9_no_child_is_left_and_the_next_run_recovers(site, repo):
    before = repo.state()
    with looping(site, repo) as evolver:
        evolver.kill()
    wait_until(lambda: not alive(started(site)))
    assert "Recovered Cycle #0001" in site.run("evolve", cwd=repo.folder).stderr
    assert (outcomes(site), repo.state()) == (["interrupted", "empty"], before)


def test_if_the_keeper_is_killed_too_the_next_run_ends_what_it_left(site, repo):
    def enrolled():
        rolls = site.data.glob("evolver/*/processes/[0-9a-f]*")
        return {pid for roll in rolls for pid, _ in json.loads(roll.read_text())}

    with looping(site, repo) as evolver:
        *children, keeper = started(site)
        wait_until(lambda: enrolled() >= set(children))
        evolver.send_signal(signal.SIGSTOP)
        psutil.Process(keeper).kill()
    assert alive(children) == children
    site.run("evolve", cwd=repo.folder)
    assert alive(children) == []


def test_a_dry_run_shows_the_intent_and_the_prompt_and_writes_nothing(site, repo):
    def everything():
        return {path: path.is_file() and path.read_bytes() for path in site.home.rglob("*")}

    configure(site, repo, agent="touch ~/ran", check="touch ~/checked")
    write(repo.folder / "mind/notes.md", "fatal: could not read from the mirror\n" * 3)
    before = everything()
    plan = site.json("evolve", "--dry-run", cwd=repo.folder, env={"MEMORY_DIR": "mind"})
    assert (plan["intent"], plan["reason"]) == ("repair", "3 recent errors force a repair.")
    assert "> fatal: could not read from the mirror" in plan["prompt"]
    assert (everything(), outcomes(site), site.api().get("/learnings")["count"]) == (before, [], 0)


def test_review_shows_the_patch_and_keeps_it_on_a_yes(site, repo):
    configure(site, repo, agent=IMPROVING, check=CHECK)
    strategy = {"EVOLVE_STRATEGY": "repair-only", "EVOLVE_REPORT_TOOL": "absent"}
    done = site.run("evolve", "--review", cwd=repo.folder, stdin="y\n", env=strategy)
    assert "+It adds.\nThe check\n1 passed\nVerified" in done.stderr
    assert done.stdout.startswith("Cycle #0001 (optimize) proposed, verified")


def test_mistakes_in_setting_up_are_named_and_change_nothing(site, repo):
    def refusal(*arguments, cwd=repo.folder):
        return site.run("evolve", *arguments, cwd=cwd, check=False).stderr

    before = (site.data / "client.json").read_text()
    assert "works in a git repository" in refusal(cwd=site.home)
    assert "selfimprove evolve setup --agent" in refusal()
    assert "mutation: Input should be less than or equal to 1" in refusal("setup", "--mutation", 30)
    assert (site.data / "client.json").read_text() == before


def test_claude_codes_preset_may_run_the_check_and_nothing_else():
    words = shlex.split(Settings(agent="claude-code", check="npm ci && npm test").agent_command)
    allowed = json.loads(words[words.index("--settings") + 1])["permissions"]["allow"]
    assert allowed == ["Bash(npm ci && npm test)", "Bash(npm ci)", "Bash(npm test)"]
