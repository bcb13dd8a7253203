"""`selfimprove remember` and the MCP memory tools, against the real server."""

import json
from types import SimpleNamespace

import pytest

from selfimprove.client import memory
from selfimprove.core import limits
from tests.client.test_mcp import started
from tests.support import bad_servers
from tests.support.hook_payloads import repository
from tests.support.scripted_model import (
    Says,
    configured_model,  # noqa: F401
)

FACT = "Deploy the billing service from main."


def said(site, *arguments):
    return site.run("remember", *arguments).stdout


def test_it_says_what_became_of_a_fact(site):
    added = site.json("remember", *FACT.split())
    assert (added["outcome"], added["text"], added["repo"]) == ("added", FACT, "")
    assert f"Already known: nothing was added to entry {added['id']}" in said(site, FACT)

    related = "The billing service deploys with Helm."
    joined = said(site, related)
    assert f"Joined to the related entry {added['id']}" in joined
    assert f"{FACT} {related}" in joined
    assert "once an owner approves it" in joined

    clash = said(site, "Never deploy the billing service from main.")
    assert f"seems to contradict entry {added['id']}," in clash
    assert "(rules, Rule, everywhere)" in clash


def test_options_file_it_and_secrets_stay_here(site, tmp_path):
    api = repository(site, tmp_path / "api", "git@example.com:acme/api.git")
    password = "Xk7" + "pQ2vLm9z"
    options = ["--tag", "red team", "--repo", api, "--private"]
    with bad_servers.tap(site) as tap:
        text = f"Never use postgres://app:{password}@db/main."
        shown = site.run("remember", text, *options, env=tap.env).stdout
    assert "(rules, Red Team, in example.com/acme/api)" in shown
    assert "private to you" in shown
    assert password not in json.dumps(tap.requests)


def test_a_text_that_is_empty_or_too_long_is_refused_with_its_length(site):
    assert "empty" in site.run("remember", " ", check=False).stderr
    for length in (limits.MEMORY_LENGTH + 1, limits.TEXT_LENGTH + 1):
        refused = site.run("remember", "x" * length, check=False)
        assert (refused.returncode, f"this has {length}" in refused.stderr) == (1, True)
    assert site.api().get("/memory")["count"] == 0


def test_a_long_text_is_sent_whole_and_its_compression_is_mentioned(team, model):
    model.script(Says(json.dumps({"text": FACT})))
    server = SimpleNamespace(post=lambda route, body: team.agent.post(route, **body))
    text = " ".join([FACT] * 20)
    entry = memory.remember(server, text, category=None, tag=None, repo="", private=False)
    assert (text in model.requests[0].prompt, entry["text"]) == (True, FACT)
    assert "the model compressed it" in memory.account(entry)[1]


@pytest.mark.slow
def test_an_agent_remembers_and_searches(site, tmp_path):
    api = repository(site, tmp_path / "api", "git@example.com:acme/api.git")
    with started(site, cwd=api) as agent:
        entry = agent.call("remember", text=FACT)["entry"]
        assert (entry["repo"], entry["trust"]) == ("example.com/acme/api", "unreviewed")
        assert agent.call("remember", text=FACT)["outcome"] == "known"
        name = agent.call(
            "remember", text="The user goes by Sam.", category="bond", everywhere=True, private=True
        )["entry"]
        assert (name["tag"], name["repo"], name["private"]) == ("Bond", "", True)

        assert agent.call("search_memory")["entries"] == [name, entry]
        assert agent.call("search_memory", query="deploying") == {"entries": [entry], "total": 1}
        assert agent.call("search_memory", tag="Bond")["entries"] == [name]

        length = limits.TEXT_LENGTH + 1
        assert f"this has {length}" in agent.refusal("remember", text="x" * length)
        assert agent.call("remember", text=f"Never {FACT.lower()}")["outcome"] == "contradicts"
