import json
import shutil
from datetime import UTC, datetime, timedelta

import pytest

from tests.support import fake_secrets
from tests.support.installation import wait_until
from tests.support.scripted_agent import TOKENS, ScriptedAgent, conditions, finding, finds
from tests.support.transcripts import ClaudeSession, CodexSession

COMPLAINT = "Why did you push to main?!"
RULE = "Never push to main."
PUSH = finding(RULE, COMPLAINT, call=1, guard={"command": "git push main"})


@pytest.fixture
def agent(site):
    return ScriptedAgent(site)


@pytest.fixture
def repo(site):
    (site.home / "api" / ".git").mkdir(parents=True)
    (site.home / "api" / ".git" / "HEAD").write_text("ref: refs/heads/main\n")
    return site.home / "api"


def complaint(repo, session="s1", kind=ClaudeSession, **options):
    said = kind(session, repo, **options).bash("git push origin main", "OUTPUT OF THE PUSH")
    return said.say(COMPLAINT)


def usual_place(site, said):
    folder = ".claude/projects/api" if isinstance(said, ClaudeSession) else ".codex/sessions"
    return said.write(site.home / folder / f"rollout-{said.session}.jsonl")


def hook(site, repo, event, session="s1", runtime="claude-code", **fields):
    payload = {"hook_event_name": event, "session_id": session, "cwd": str(repo), **fields}
    return site.run("hook", "--runtime", runtime, stdin=json.dumps(payload)).stdout


def rules(site):
    return [(rule["text"], rule["state"]) for rule in site.api().get("/rules")["items"]]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("runtime", "kind"), [("claude-code", ClaudeSession), ("codex", CodexSession)]
)
def test_a_complaint_in_one_session_stops_the_call_in_the_next(site, agent, repo, runtime, kind):
    site.run("reviewer", "on", runtime)
    agent.script(finds(PUSH))
    transcript = usual_place(site, complaint(repo, kind=kind))
    hook(site, repo, "SessionEnd", runtime=runtime, transcript_path=str(transcript))
    wait_until(lambda: "Transcripts waiting: 0" in site.run("reviewer").stdout)

    assert RULE in hook(site, repo, "SessionStart", "s2", runtime)
    call = {"tool_name": "Bash", "tool_input": {"command": "git push origin main"}}
    refusal = json.loads(hook(site, repo, "PreToolUse", "s2", runtime, **call))[
        "hookSpecificOutput"
    ]
    assert (refusal["permissionDecision"], RULE in refusal["permissionDecisionReason"]) == (
        "deny",
        True,
    )
    assert f"{TOKENS:,} of" in site.run("reviewer").stdout
    assert site.api().get("/guards")["items"][0]["history"] == {
        "calls": 1,
        "failures": 0,
        "good": 1,
    }


def test_the_question_has_typed_words_and_calls_but_no_output_or_secret(site, agent, repo):
    secret, own = fake_secrets.github_token(), "correct-" + "horse-9-battery"
    (repo / ".env").write_text(f"DB_PASSWORD={own}\n")
    said = complaint(repo).say(f"use {secret} or {own}").say("A" + "word " * 2_000 + "Z")
    said.say("a script wrote this", isMeta=True)
    site.run("learn", said.write(site.home / "s1.jsonl"), "--agent", "claude-code")
    [asked] = agent.asked
    prompt = asked["prompt"]
    assert COMPLAINT in prompt
    assert "git push origin main" in prompt
    assert not any(one in prompt for one in ("OUTPUT OF THE PUSH", secret, own, "a script wrote"))
    long = next(json.loads(line)["typed"] for line in prompt.splitlines() if "word word" in line)
    assert (long[0], long[-1], 2_000 < len(long) < 2_010) == ("A", "Z", True)
    assert asked["folder"] == []
    assert asked["arguments"][asked["arguments"].index("--tools") + 1] == ""


@pytest.mark.slow
def test_nothing_runs_without_a_yes_and_the_reviewer_cannot_start_itself(site, agent, repo):
    transcript = usual_place(site, complaint(repo))
    site.run("install", "claude-code")
    hook(site, repo, "SessionEnd", transcript_path=str(transcript))
    assert "--agent" in site.run("learn", check=False).stderr
    assert not (site.data / "reviewer-queue").exists()

    site.run("reviewer", "on", "claude-code")
    site.run("learn", env={"SELFIMPROVE_TOKEN": site.token("agent"), "CLAUDECODE": "1"})
    [asked] = agent.asked
    assert not {"SELFIMPROVE_TOKEN", "CLAUDECODE"} & asked["environment"].keys()
    site.env = asked["environment"]
    hook(site, repo, "SessionEnd", transcript_path=str(transcript))
    assert not (site.data / "reviewer-queue").exists()


def test_a_transcript_goes_only_to_the_program_that_wrote_it(site, agent, repo):
    usual_place(site, ClaudeSession("s1", repo).say("typed to Claude"))
    usual_place(site, CodexSession("s2", repo).say("typed to Codex"))
    site.run("learn", "--agent", "codex")
    site.run("reviewer", "on", "claude-code", "--with", "codex")
    site.run("learn")
    got = [
        (one["program"], "to Claude" in one["prompt"], "to Codex" in one["prompt"])
        for one in agent.asked
    ]
    assert got == [("codex", False, True), ("codex", True, False)]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("step", "told"),
    [
        ({"error": "Not logged in · Please run /login"}, "Not logged in"),
        ({"answer": {"rules": "no"}}, "answer was invalid"),
        (None, "not on PATH"),
    ],
)
def test_a_message_is_read_once_and_is_not_lost_to_a_fault(site, agent, repo, step, told):
    transcript = usual_place(site, complaint(repo))
    site.run("reviewer", "on", "claude-code")
    agent.script(*filter(None, [step]), finds(PUSH))
    path = {} if step else {"PATH": site.env["PATH"].partition(":")[2]}
    failed = site.run("learn", env=path, check=False)
    assert (failed.returncode, told in failed.stderr, rules(site)) == (1, True, [])
    assert told in site.run("doctor", env=path, check=False).stdout

    assert RULE in site.run("learn").stdout
    shutil.copy(transcript, transcript.with_name("resumed.jsonl"))
    assert "nothing new" in site.run("learn").stdout
    assert rules(site) == [(RULE, "active")]


def test_a_dry_run_prints_the_question_and_asks_nothing(site, agent, repo):
    usual_place(site, complaint(repo))
    plan = site.json("learn", "--agent", "claude-code", "--dry-run")
    assert (plan["messages"], plan["estimated_tokens"] > 0, agent.asked) == (1, True, [])
    site.run("learn", "--agent", "claude-code")
    assert [one["prompt"] for one in agent.asked] == plan["questions"]


def test_pauses_and_exclusions_bind_it(site, agent, repo):
    (secret := site.home / "secret").mkdir()
    site.run("exclude", secret)
    site.run("pause")
    usual_place(site, ClaudeSession("s1", repo, datetime.now(UTC)).say("typed in a pause"))
    assert "paused" in site.run("learn", "--agent", "claude-code", check=False).stderr
    site.run("resume")
    usual_place(site, ClaudeSession("s2", secret).say("typed in an excluded folder"))
    usual_place(site, complaint(repo, "s3"))
    [question] = site.json("learn", "--agent", "claude-code", "--dry-run")["questions"]
    assert ("typed in" in question, COMPLAINT in question) == (False, True)


@pytest.mark.slow
def test_the_budget_stops_background_runs_and_not_one_by_hand(site, agent, repo):
    site.run("reviewer", "on", "claude-code")
    site.run("reviewer", "budget", "0")
    hook(site, repo, "SessionEnd", transcript_path=str(usual_place(site, complaint(repo))))
    wait_until(lambda: "is spent" in site.run("reviewer").stdout)
    assert agent.asked == []
    assert wait_until(lambda: site.run("learn", check=False).returncode == 0)
    assert len(agent.asked) == 1


def test_a_later_question_shows_the_rule_and_a_repeat_joins_it(site, agent, repo):
    agent.script(finds(finding(RULE, COMPLAINT)))
    site.run("learn", complaint(repo).write(site.home / "1.jsonl"), "--agent", "claude-code")
    [rule] = site.api().get("/rules")["items"]
    later = datetime.now(UTC) + timedelta(seconds=5)
    said = ClaudeSession("s2", repo, later).say("またmainにpushしたの")
    again = finding(
        "x", "またmainにpush", guard={"command": "git push main"}, repeats=f"rule {rule['id']}"
    )
    agent.script(finds(again))
    done = site.run("learn", said.write(site.home / "2.jsonl"), "--agent", "claude-code")
    assert json.dumps({"id": f"rule {rule['id']}", "text": RULE}) in agent.asked[1]["prompt"]
    assert "Said again" in done.stdout
    [rule] = site.api().get("/rules")["items"]
    assert (rule["sessions"], rule["said_again"], bool(rule["guard"])) == (2, 1, True)


@pytest.mark.slow
def test_due_failures_get_a_proposal_in_a_question_of_their_own(site, agent, repo):
    for session in ("s1", "s2"):
        usual_place(
            site, ClaudeSession(session, repo).bash("make seed", "seed: fixtures are stale", 1)
        )
    site.run("scan")
    site.run("review")
    lesson = "`make seed` needs fresh fixtures here. Run `make fixtures` first."
    guard = conditions({"command": "make seed", "unless_ran": "make fixtures"})
    answer = {"failure": 1, "title": "Seeded stale fixtures", "cause": "Old.", "lesson": lesson}
    agent.script({"answer": {"answers": [answer | {"guard": guard}]}})
    assert lesson in site.run("learn", "--agent", "claude-code").stdout
    assert "fixtures are stale" in agent.asked[0]["prompt"]

    [item] = site.json("inbox")["items"]
    assert (item["title"], item["proposal"]) == ("Seeded stale fixtures", lesson)
    assert [one["state"] for one in site.api().get("/guards")["items"]] == ["proposed"]
    assert lesson not in hook(site, repo, "SessionStart", "s3")
    assert "nothing new" in site.run("learn", "--agent", "claude-code").stdout
