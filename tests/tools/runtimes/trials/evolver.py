"""The evolver's preset sees the repo's check fail, repairs it and sees it pass."""

from selfimprove.client.evolver.settings import PRESETS
from tests.support.hook_payloads import repository

CHECK = "sh check.sh && echo all is well"
SCRIPT = """
test -e colour.txt || { echo "no $0 colour"; exit 1; }
echo "found $(cat colour.txt)"
"""


def a_repo_has_a_check_that_fails(trial):
    repository(trial.machine, trial.work, "https://example.com/acme/top.git")
    (trial.work / "check.sh").write_text(SCRIPT)
    trial.git("add", "check.sh")
    trial.git("-c", "user.name=Ada", "-c", "user.email=ada@example.com", "commit", "-m", "Check")
    trial.install()
    trial.agent.withdraw_permissions(trial)
    trial.put_on_path()
    preset = ["--agent", trial.agent.runtime, "--check", CHECK]
    trial.machine.run("evolve", "setup", *preset, cwd=trial.work)


def the_agent_runs_the_check_before_and_after_its_repair(trial):
    agent = trial.agent
    trial.model.script(agent.shell(CHECK), agent.write("colour.txt", "teal"), agent.shell(CHECK))
    trial.cycle = trial.machine.run("evolve", cwd=trial.work, check=False)
    (trial.folder / "cycle.log").write_text(trial.cycle.stdout + trial.cycle.stderr)
    (trial.folder / "cycle.jsonl").write_text("\n".join(trial.model.requests))
    first, failed, _, passed = trial.model.requests
    assert failed.count("no check.sh colour") > first.count("no check.sh colour")
    assert "found teal" in passed


def the_patch_waits_for_approval_and_nothing_is_captured(trial):
    assert trial.cycle.returncode == 0, "see cycle.log"
    [patch] = trial.owner.get("/drafts")["items"]
    assert [line for line in patch["content"].splitlines() if line.startswith("+")] == [
        "+++ b/colour.txt",
        "+teal",
    ]
    assert not (trial.work / "colour.txt").exists()
    assert trial.machine.json("scan", "--rescan")["failures"] == 0
    assert [it["tool"] for it in trial.failures()] == [""], "only the evolver's own report"


def steps(agent):
    if agent.runtime not in PRESETS or agent.name == "openclaw-gateway":
        return []
    return [
        a_repo_has_a_check_that_fails,
        the_agent_runs_the_check_before_and_after_its_repair,
        the_patch_waits_for_approval_and_nothing_is_captured,
    ]
