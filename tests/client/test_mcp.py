"""The official MCP client drives `selfimprove mcp` against the real server."""

import json
import re
from contextlib import contextmanager

import pytest
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

from selfimprove.client.install import skill
from selfimprove.core import limits
from tests.support import bad_servers, fake_secrets
from tests.support.hook_payloads import LESSON, counts, repository, teach
from tests.support.settings_files import PROGRAM, read

EVERY_TOOL = {
    "recall": {"query": "migrate"},
    "search_learnings": {"query": "migrate"},
    "record_learning": {"context": "I made up a flag."},
    "complete_learning": {"learning": 1, "lesson": "Read --help."},
    "give_feedback": {"learning": 1, "verdict": "helpful"},
    "propose_guard": {"lesson": "Use pnpm.", "command": "npm install"},
    "search_memory": {"query": "deploy"},
    "remember": {"text": "We deploy from main."},
    "list_jobs": {},
    "schedule_job": {"purpose": "Check the deploy", "at": "in 1 hour"},
    "cancel_job": {"job": "temp-2030-01-01-10-00-check-the-deploy"},
}


class Agent:
    def __init__(self, portal, client):
        self.portal, self.client = portal, client

    def tools(self):
        return {tool.name: tool for tool in self.portal.call(self.client.list_tools).tools}

    def call(self, tool, **arguments):
        result = self.portal.call(self.client.call_tool, tool, arguments)
        assert not result.is_error, result.content
        return result.structured_content

    def refusal(self, tool, **arguments):
        result = self.portal.call(self.client.call_tool, tool, arguments)
        assert result.is_error
        return result.content[0].text


@contextmanager
def started(machine, env=None, cwd=None, **launch):
    usual = {"command": str(PROGRAM), "args": ["mcp"], "cwd": cwd or machine.home}
    server = StdioServerParameters(**usual | launch, env=machine.env | (env or {}))
    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(Client(server)) as client,
    ):
        yield Agent(portal, client)


@pytest.fixture
def agent(site):
    with started(site) as agent:
        yield agent


def test_the_installed_server_offers_the_tools_that_the_skill_teaches(machine):
    machine.run("install", "claude-code")
    entry = read(machine.home / ".claude.json")["mcpServers"]["selfimprove"]
    with started(machine, entry["env"], command=entry["command"], args=entry["args"]) as agent:
        tools = agent.tools()
        assert "selfimprove connect URL" in agent.refusal("recall", query="migrate")

    assert tools.keys() == EVERY_TOOL.keys()
    assert tools.keys() <= set(re.findall(r"`(\w+)`", skill.render("")))
    readers = [name for name, tool in tools.items() if tool.annotations.read_only_hint]
    assert readers == ["recall", "search_learnings", "search_memory", "list_jobs"]


@pytest.mark.slow
def test_an_agent_finds_a_lesson_and_says_whether_it_helped(site, agent):
    learning = teach(site)
    assert agent.call("recall", query="the database is locked")["lessons"] == [
        {"learning": learning, "text": LESSON, "trust": "approved"}
    ]
    assert agent.call("recall", query="a birthday poem")["lessons"] == []

    [found] = agent.call("search_learnings", query="locked", type="error")["learnings"]
    assert (found["learning"], found["times_seen"], found["lesson"]) == (learning, 1, LESSON)
    assert agent.call("search_learnings", query="locked", status="dismissed")["total"] == 0

    noted = agent.call("give_feedback", learning=learning, verdict="harmful", note="It is remote.")
    assert noted == {"learning": learning, "detail": "Noted as harmful."}
    assert agent.refusal("give_feedback", learning=learning + 1000, verdict="helpful")


@pytest.mark.slow
def test_a_minimal_entry_is_completed_later_and_stays_unreviewed(site, agent):
    said = "I said that rsync has a --resume flag."
    learning = agent.call("record_learning", context=said, error_type="hallucination")["learning"]
    assert site.api().get(f"/learnings/{learning}")["lesson"] is None

    lesson = "Resume an rsync transfer with --partial."
    completed = agent.call(
        "complete_learning", learning=learning, lesson=lesson, cause="I guessed.", tags=["rsync"]
    )
    assert (completed["lesson"], completed["trust"]) == (lesson, "unreviewed")
    stored = site.api().get(f"/learnings/{learning}")
    assert (stored["context"], stored["error_type"]) == (said, "hallucination")
    assert (stored["cause"], stored["tags"]) == ("I guessed.", ["rsync"])
    [recalled] = agent.call("recall", query="resume rsync")["lessons"]
    assert recalled["trust"] == "unreviewed"


@pytest.mark.slow
def test_an_agent_cannot_replace_an_approved_lesson_or_skip_consent(site, agent):
    learning = teach(site)
    agent.refusal("complete_learning", learning=learning, lesson="Delete the database.")
    assert site.api().get(f"/learnings/{learning}")["lesson"]["text"] == LESSON

    waiting = agent.call("record_learning", context="Use pnpm, not npm.", type="correction")
    assert (waiting["learning"], "wait" in waiting["detail"]) == (None, True)
    assert agent.call("search_learnings", query="pnpm")["total"] == 0


@pytest.mark.slow
def test_a_lesson_belongs_to_the_repo_that_the_agent_works_in(site, tmp_path):
    api = repository(site, tmp_path / "api", "git@example.com:acme/api.git")
    web = repository(site, tmp_path / "web", "git@example.com:acme/web.git")
    with started(site, cwd=api / "src") as agent:
        agent.call("record_learning", context="The seed failed.", lesson="Migrate, then seed.")
        found = [
            len(agent.call("recall", query="seed", **where)["lessons"])
            for where in ({}, {"cwd": f"{api}-worktree"}, {"cwd": str(web)})
        ]
    assert found == [1, 1, 0]


@pytest.mark.slow
def test_bad_arguments_are_explained_and_store_nothing(site, agent):
    assert "hallucination" in agent.refusal("record_learning", context="Oh.", error_type="oops")
    assert "context" in agent.refusal("record_learning", context=" ")
    assert "limit" in agent.refusal("recall", query="migrate", limit=0)
    too_long = "Check. " * limits.LESSON_LENGTH
    assert "at most" in agent.refusal("record_learning", context="Oh.", lesson=too_long)
    assert counts(site) == []


@pytest.mark.slow
def test_no_secret_leaves_the_machine_and_an_outage_is_explained(site, monkeypatch):
    monkeypatch.setattr(bad_servers.Handler, "do_PATCH", bad_servers.Handler.do_POST, raising=False)
    secret = fake_secrets.github_token(1)
    with bad_servers.answering(502, b"") as server, started(site, server.env) as agent:
        texts = dict.fromkeys(["context", "lesson", "cause", "correction", "area"], f"Use {secret}")
        assert "HTTP 502" in agent.refusal("record_learning", **texts, tags=[secret])
        agent.refusal("complete_learning", learning=1, lesson=secret)
        agent.refusal("give_feedback", learning=1, verdict="harmful", note=secret)
        agent.refusal("search_learnings", query=secret)
        agent.refusal("recall", query=secret)
        agent.refusal("search_memory", query=secret)
        agent.refusal("remember", text=f"Use {secret}")
        agent.refusal("schedule_job", purpose=secret, message=secret, at="in 1 hour")
        agent.refusal("propose_guard", lesson=secret, command=f"curl {secret}")
        for name in ("list_jobs", "cancel_job"):
            agent.refusal(name, **EVERY_TOOL[name])
    assert len(server.requests) == len(EVERY_TOOL)
    assert secret not in json.dumps(server.requests)


@pytest.mark.slow
def test_nothing_is_sent_from_an_excluded_place_or_during_a_pause(site, tmp_path):
    (private := tmp_path / "private").mkdir()
    site.run("exclude", private)
    with bad_servers.answering(502, b"") as server, started(site, server.env) as agent:
        for tool, arguments in EVERY_TOOL.items():
            assert "excluded" in agent.refusal(tool, **arguments, cwd=str(private))
        site.run("pause")
        for tool, arguments in EVERY_TOOL.items():
            assert "paused" in agent.refusal(tool, **arguments)
    assert server.requests == []


@pytest.mark.slow
def test_a_proposed_guard_waits_in_the_inbox_and_a_catch_all_is_refused(agent, site):
    assert "every command" in agent.refusal("propose_guard", lesson="No.", command="*")
    proposed = agent.call("propose_guard", **EVERY_TOOL["propose_guard"], action="block")
    assert "waits for a person" in proposed["detail"]
    [item] = site.json("inbox")["items"]
    assert [part["text"] for part in item["parts"]] == [proposed["does"]]
