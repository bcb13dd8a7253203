"""Facts travel from prompts and transcripts to a real server."""

import json
import os
import pty
import subprocess
from datetime import UTC, datetime

import pytest

from learnings.models import PendingCorrection
from selfimprove.core import limits
from selfimprove.core.vocabulary import Trigger
from tests.support import bad_servers
from tests.support.hook_payloads import hook, payload, spooled
from tests.support.transcripts import ClaudeSession, scanned

RULE = "From now on, always run the linter."
NEWS = "We shipped v2 today."
HEALTH = "I have a migraine."
CORRECTION = "No, never use npm. We use pnpm."


def prompt(text, **fields):
    return payload("UserPromptSubmit", prompt=text, **fields)


def corrected():
    return ClaudeSession().bash("npm i").say(CORRECTION)


def memory(site, user=None):
    return site.api("owner", user).get("/memory", limit=1000)["items"]


def remembered(site):
    return sorted(entry["text"] for entry in memory(site))


def on(machine, *arguments):
    listed = machine.json("extraction", *arguments)["triggers"]
    assert list(listed) == list(Trigger)
    return [trigger for trigger, is_on in listed.items() if is_on]


@pytest.mark.slow
def test_a_hook_and_a_scan_make_one_private_entry_that_stays_deleted(site, tmp_path):
    said = f"Fix the parser. {RULE}"
    hook(site, prompt(said))
    [entry] = memory(site)
    assert (entry["text"], entry["extracted"], entry["category"]) == (RULE, "rule", "rules")
    assert (entry["private"], entry["repo"]) == (True, "/work/api")
    assert memory(site, "ada") == []

    path = ClaudeSession("s1").say(said).write(tmp_path / "s1.jsonl")
    report = site.json("scan", path)
    assert (report["facts"], report["new_facts"], memory(site)) == (1, 0, [entry])

    site.api().request("DELETE", f"/memory/{entry['id']}")
    site.run("scan", "--rescan", path)
    assert memory(site) == []


def test_only_the_fact_is_sent_as_a_dry_run_shows_it(site, tmp_path):
    path = ClaudeSession().say(f"Fix the parser. {HEALTH} {NEWS}").write(tmp_path / "s1.jsonl")
    assert f"project-status: {NEWS}" in site.run("scan", "--dry-run", path).stdout
    previewed = site.json("scan", "--dry-run", path)
    [fact] = previewed["extracted"]
    assert (previewed["events"], fact["text"]) == ([], NEWS)
    assert fact.keys() == {"text", "trigger", "session", "repo", "occurred_at"}

    with bad_servers.tap(site) as tap:
        assert "Remembered 1 fact " in site.run("scan", path, env=tap.env).stdout
    assert [body for _, body in tap.requests if body] == [{"facts": [fact]}]


def test_a_hook_leaves_a_correction_to_the_scan_and_the_scan_to_consent(site, tmp_path):
    hook(site, prompt(CORRECTION))
    report = site.json("scan", corrected().write(tmp_path / "s1.jsonl"))
    assert (report["corrections"], memory(site)) == (1, [])


def test_a_correction_that_is_kept_becomes_memory(team, tmp_path):
    team.agent.send(*scanned(corrected().write(tmp_path / "s1.jsonl"), triggers=set(Trigger)))
    waiting = team.url("correction-decide", PendingCorrection.objects.get().pk)
    team.owner.browser.post(waiting, {"keep": ""})
    [entry] = team.agent.get("/memory")["items"]
    assert (entry["text"], entry["extracted"]) == ("never use npm. We use pnpm.", "correction")


def test_a_fact_outlasts_an_outage(site, tmp_path):
    with bad_servers.stopped() as server:
        hook(site, prompt(RULE), env=server.env)
    assert len(spooled(site)) == 1

    path = ClaudeSession().say(NEWS).write(tmp_path / "s1.jsonl")
    with bad_servers.tap(site, lambda tap: NEWS not in json.dumps(tap.requests)) as tap:
        assert site.run("scan", path, env=tap.env, check=False).returncode == 1
    assert (remembered(site), spooled(site)) == ([RULE], [])
    site.run("scan", path)
    assert remembered(site) == [RULE, NEWS]


def test_many_facts_go_in_several_requests(site, tmp_path):
    for number in range(limits.BATCH_FACTS + 1):
        ClaudeSession(f"s{number}").say(RULE).write(tmp_path / "all" / f"{number}.jsonl")
    report = site.json("scan", tmp_path / "all")
    assert (report["facts"], report["refused"]) == (limits.BATCH_FACTS + 1, [])
    assert (report["new_facts"], remembered(site)) == (1, [RULE])


@pytest.mark.slow
def test_nothing_is_extracted_in_a_pause_an_excluded_place_or_from_a_program(site, tmp_path):
    site.run("extraction", "on", "health")
    site.run("exclude", "/work/secret")
    hook(site, prompt(RULE, cwd="/work/secret"))
    hook(site, prompt(RULE, agent_id="helper"))
    hook(site, prompt(RULE, source="system"))
    ClaudeSession("s1", "/work/secret").say(HEALTH).write(tmp_path / "all" / "s1.jsonl")
    site.run("pause")
    ClaudeSession("s2", start=datetime.now(UTC)).say(RULE).write(tmp_path / "all" / "s2.jsonl")
    hook(site, prompt(RULE))
    site.run("resume")
    ClaudeSession("s3").say(NEWS).write(tmp_path / "all" / "s3.jsonl")

    site.run("scan", tmp_path / "all")
    assert remembered(site) == [NEWS]


def test_each_trigger_has_a_switch(site):
    assert on(site) == ["rule", "project-status", "correction", "priority"]
    assert on(site, "off", "rule", "priority") == ["project-status", "correction"]
    assert "on   health" in site.run("extraction", "on", "Health").stdout

    hook(site, prompt(f"{RULE} {HEALTH} We raised $2M."))
    [entry] = memory(site)
    assert (entry["text"], entry["tag"], entry["repo"]) == (HEALTH, "Embodiment", "")


def test_a_wrong_or_damaged_switch_is_explained(machine):
    assert "relationship" in machine.run("extraction", "on", check=False).stderr
    assert "relationship" in machine.run("extraction", "on", "helth", check=False).stderr
    machine.data.mkdir()
    (machine.data / "client.json").write_text('{"extraction": {"health": "false"}}')
    assert '"extraction" is damaged' in machine.run("scan", "--dry-run", check=False).stderr


def install_at_a_terminal(machine, typed, *options):
    ours, theirs = pty.openpty()
    try:
        os.write(ours, typed)
        command = [*machine.command, "install", "claude-code", *options]
        terminal = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
        subprocess.run(command, **terminal, env=machine.env, check=True, timeout=60)
        os.write(theirs, b"THE END")
        shown = b""
        while not shown.endswith(b"THE END"):
            shown += os.read(ours, 4096)
        return shown.decode()
    finally:
        os.close(ours)
        os.close(theirs)


def test_install_asks_once_before_it_turns_on_the_reviewer_or_a_personal_trigger(machine):
    assert "[y/N]" not in machine.run("install", "claude-code", stdin="y\ny\ny\n").stdout
    assert "[y/N]" not in install_at_a_terminal(machine, b"", "--dry-run")
    asked = install_at_a_terminal(machine, b"\n\ny\nn\n")
    assert (asked.count("Turn the reviewer on? [y/N]"), asked.count("[y/N]")) == (1, 4)
    assert "The reviewer is off" in machine.run("reviewer").stdout
    assert on(machine) == ["rule", "project-status", "correction", "priority", "finance"]
    assert "[y/N]" not in install_at_a_terminal(machine, b"")
