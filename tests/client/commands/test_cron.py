"""Temp jobs from the command line and from an agent, with the real worker."""

import pytest

from tests.client.test_mcp import started
from tests.support.hook_payloads import hook, payload, repository
from tests.support.installation import wait_until


def test_a_task_reaches_the_agent_with_its_next_prompt_and_only_then(site):
    job = site.json("cron", "add", "Rotate", "the", "key", "--at", "now", "--action", "task")["id"]
    assert job.endswith("-rotate-the-key")
    wait_until(lambda: site.api().get(f"/crons/{job}")["runs"])
    prompt = payload("UserPromptSubmit", prompt="hello")
    assert hook(site, payload("SessionStart")) is None
    assert "Rotate the key" in hook(site, prompt)
    assert hook(site, prompt) is None
    assert f"{job}  completed  task" in (listed := site.run("cron", "list").stdout)
    assert "Handed to main in session s1" in listed


def test_a_review_job_runs_a_review(site):
    job = site.json("cron", "add", "Review", "--at", "in 1 second", "--action", "review")["id"]
    wait_until(lambda: site.api().get(f"/crons/{job}")["result"].startswith("Reviewed 0 new"))


def test_a_refusal_is_one_line(site):
    past = site.run("cron", "add", "Too late", "--at", "2020-01-01 10:00", check=False)
    assert (past.returncode, "is in the past" in past.stderr) == (1, True)
    unknown = site.run("cron", "cancel", "temp-nothing", check=False)
    assert unknown.stderr == "Error: No job has that id. `selfimprove cron list` shows the ids.\n"


@pytest.mark.slow
def test_an_agent_sets_lists_and_cancels_a_job(site):
    folder = repository(site, site.home / "api", "https://example.com/acme/api.git")
    with started(site, cwd=folder) as agent:
        job = agent.call("schedule_job", purpose="Deploy", at="in 1 hour", action="task")
        assert site.api().get(f"/crons/{job['id']}")["repo"] == "example.com/acme/api"
        assert agent.call("list_jobs", status="active") == {"jobs": [job], "total": 1}
        assert agent.call("cancel_job", job=job["id"])["status"] == "cancelled"
        assert "ambiguous" in agent.refusal("schedule_job", purpose="Deploy", at="9:30")


def test_a_typed_time_is_in_the_typists_zone(site):
    here = {"TZ": "America/Sao_Paulo"}
    job = site.json("cron", "add", "Call", "--at", "friday 17:00", env=here)
    assert job["at"].endswith("T20:00:00Z")
    assert job["when"].endswith("17:00 (America/Sao_Paulo)")
    assert job["when"] in site.run("cron", "list", env=here).stdout
    assert job["when"].startswith("Fri")
