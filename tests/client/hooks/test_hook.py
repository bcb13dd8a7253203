import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from selfimprove.client.hooks.payload import parse
from selfimprove.core import limits
from selfimprove.core.vocabulary import BLOCK_END, BLOCK_START
from tests.support import bad_servers, fake_secrets
from tests.support.hook_payloads import (
    LESSON,
    LOCKED,
    ask_client,
    counts,
    failed,
    hook,
    payload,
    repository,
    spooled,
    teach,
    wait_for_background_scans,
)
from tests.support.installation import PATIENCE_SECONDS, REAL_HOOKS, SELFIMPROVE
from tests.support.transcripts import REJECTION, ClaudeSession, CodexSession, OpenClawSession


def test_a_failure_gets_its_lesson_and_a_second_one_counts_as_repeated_anyway(site):
    learning = teach(site, command="python /srv/a/migrate.py")

    def deliveries():
        record = site.api().get(f"/learnings/{learning}")["deliveries"]
        return {name: record[name] for name in ("sessions", "repeated")}

    assert hook(site, payload("UserPromptSubmit", prompt="add a column")) is None
    assert LESSON in hook(site, failed("toolu_1", "python /tmp/new/migrate.py"))
    assert deliveries() == {"sessions": 1, "repeated": 0}
    assert LESSON in hook(site, failed("toolu_2", "python /tmp/new/migrate.py"))
    assert deliveries() == {"sessions": 1, "repeated": 1}


@pytest.mark.slow
def test_racing_hooks_and_a_scan_count_one_call_once(site, tmp_path):
    with ThreadPoolExecutor(10) as threads:
        list(threads.map(lambda _: hook(site, failed("toolu_1")), range(10)))
    session = ClaudeSession().bash("python migrate.py", LOCKED, 1, "toolu_1")
    site.run("scan", session.write(tmp_path / "s1.jsonl"))
    assert counts(site) == [1]

    hook(site, failed("toolu_2"))
    assert counts(site) == [2]


def test_a_lesson_reaches_its_repo_and_worktrees_but_not_a_namesake(site, tmp_path):
    one = repository(site, tmp_path / "one" / "api")
    two = repository(site, tmp_path / "two" / "api")
    hook(site, failed("toolu_1", cwd=one / "src"))
    [learning] = site.api().get("/learnings")["items"]
    site.api().request("PUT", f"/learnings/{learning['id']}/lesson", {"text": LESSON})

    assert hook(site, failed("toolu_2", session="s2", cwd=two)) is None
    assert LESSON in hook(site, failed("toolu_3", session="s3", cwd=one))
    assert LESSON in hook(site, failed("toolu_4", session="s4", cwd=f"{one}-worktree"))


def test_a_session_starts_with_a_briefing(site):
    teach(site)
    assert LESSON in hook(site, payload("SessionStart", source="startup", model="some-model"))


def test_a_prompt_is_redacted_and_gets_the_lessons_that_match_strongly(site):
    teach(site)
    secret = fake_secrets.github_token()
    with bad_servers.tap(site) as tap:
        hook(site, payload("UserPromptSubmit", prompt=f"push with {secret}"), env=tap.env)
    assert "push with [REDACTED]" in json.dumps(tap.requests)

    prompt = "the dev server holds the write lock while migrating"
    assert LESSON in hook(site, payload("UserPromptSubmit", prompt=prompt))


def test_what_is_neither_a_mistake_nor_a_persons_prompt_is_not_sent(site):
    nothing_to_do = [
        failed(command="grep -r needle .", output=""),
        failed(is_interrupt=True),
        failed(error=REJECTION),
        failed(tool_name="mcp__selfimprove__recall"),
        payload("PreToolUse", tool_name="Bash", tool_input={"command": "ls"}),
        payload("PostToolUse", tool_name="Bash", tool_response={"stdout": LOCKED, "stderr": ""}),
        payload("UserPromptSubmit", prompt="migrate", source="schedule_wakeup"),
        payload("UserPromptSubmit", prompt="[OpenClaw heartbeat poll]"),
        payload("UserPromptSubmit", prompt=f"{BLOCK_START}{LESSON}{BLOCK_END}"),
    ]
    with bad_servers.tap(site) as tap:
        assert not any(hook(site, sent, env=tap.env) for sent in nothing_to_do)
    assert [body for _, body in tap.requests if body] == []


def test_codex_gets_the_lesson_for_known_output_and_leaves_capture_to_the_scan(site, tmp_path):
    teach(site)
    call = {"tool_name": "Bash", "tool_input": {"command": "python migrate.py"}, "turn_id": "t1"}
    assert hook(site, payload("PostToolUse", **call, tool_response="Migrated.")) is None
    assert LESSON in hook(
        site, payload("PostToolUse", **call, tool_use_id="c1", tool_response=LOCKED)
    )
    assert counts(site) == [1]

    rollout = CodexSession().bash("python migrate.py", LOCKED, 1, "c1").write(tmp_path / "r.jsonl")
    hook(site, payload("Stop", transcript_path=str(rollout)), "--runtime", "codex")
    wait_for_background_scans(site)
    assert counts(site) == [2]


def test_openclaw_captures_a_failure_once_and_scans_only_the_agent_that_stopped(site):
    teach(site)
    session = OpenClawSession().bash("python migrate.py", LOCKED, 1, "c1")
    result = session.records[-1]["message"]
    sent = payload(
        "PostToolUse",
        agent_id="ops",
        tool_name="exec",
        tool_input={"command": "python migrate.py"},
        tool_use_id="c1",
        tool_response={"content": result["content"], "details": result["details"]},
        is_error=False,
    )
    assert LESSON in hook(site, sent, "--runtime", "openclaw")

    agents = site.home / ".openclaw" / "agents"
    session.bash("mkae", "mkae: command not found", 127)
    session.store(agents / "ops" / "agent" / "openclaw-agent.sqlite")
    other = OpenClawSession("s2").bash("python migrate.py", LOCKED, 1)
    other.store(agents / "main" / "agent" / "openclaw-agent.sqlite")
    hook(site, payload("Stop", agent_id="ops", transcript_path=None), "--runtime=openclaw")
    wait_for_background_scans(site)
    assert counts(site) == [1, 2]


@pytest.mark.parametrize(
    "junk",
    [
        b"",
        b"\xff\xfe\x00",
        b"[1, 2]",
        b"[" * 100_000,
        json.dumps(dict.fromkeys(failed(), 7) | {"hook_event_name": "PostToolUseFailure"}).encode(),
        json.dumps(failed(cwd="/a\0b", output="\ud800\0", tool_input=[None])).encode(),
        json.dumps(payload("Stop", transcript_path="~nobody-at-all/\0")).encode(),
    ],
    ids=["empty", "binary", "list", "deep", "wrong-types", "unencodable", "impossible-path"],
)
def test_junk_never_makes_the_hook_fail_or_speak(site, junk):
    command = [*SELFIMPROVE, "hook", "--no-such-option", "--runtime"]
    done = subprocess.run(command, input=junk, env=site.env, capture_output=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")


def test_closed_streams_and_an_unusable_home_never_make_the_hook_fail(machine, tmp_path):
    closed = ["sh", "-c", '"$@" hook <&- >&- 2>&-', "sh", *SELFIMPROVE]
    assert subprocess.run(closed, env=machine.env).returncode == 0

    (tmp_path / "file").touch()
    assert hook(machine, failed(), env={"SELFIMPROVE_HOME": str(tmp_path / "file")}) is None


def test_the_last_error_is_kept_until_a_hook_works(site):
    hook(site, failed(), env={"SELFIMPROVE_TOKEN": "mistyped"})
    assert "token" in ask_client(site, "hooks.last_error", "read()")

    hook(site, payload("SessionStart"))
    assert ask_client(site, "hooks.last_error", "read()") == ""


def test_a_name_lookup_that_hangs_does_not_hold_the_hook(site):
    script = (
        "import socket, threading; from selfimprove.client import hooks\n"
        "socket.getaddrinfo = lambda *_: threading.Event().wait()\n"
        "hooks.main([])"
    )
    sent = json.dumps(failed()).encode()
    subprocess.run([sys.executable, "-c", script], input=sent, env=site.env, check=True)
    assert len(spooled(site)) == 1


@pytest.mark.parametrize("sent", [failed(), payload("Stop")], ids=["failure", "stop"])
def test_the_hook_imports_only_the_standard_library(site, sent):
    site.env |= REAL_HOOKS

    def imported(*arguments):
        command = [sys.executable, "-X", "importtime", *arguments]
        done = subprocess.run(
            command, input=json.dumps(sent), env=site.env, capture_output=True, text=True
        )
        return {line.split("|")[-1].strip().split(".")[0] for line in done.stderr.splitlines()}

    by_the_hook = imported("-m", "selfimprove", "hook") - imported("-c", "pass")
    by_the_hook.discard("org")  # `copy` looks for Jython
    assert by_the_hook - sys.stdlib_module_names == {"selfimprove"}
    wait_for_background_scans(site)


def test_a_failure_with_no_id_is_captured_unless_a_scan_will_find_it(site, tmp_path):
    transcript = ClaudeSession().bash("python migrate.py", LOCKED, 1).write(tmp_path / "s1.jsonl")
    hook(site, failed(None, transcript_path=str(transcript)))
    assert (counts(site), spooled(site)) == ([], [])

    hook(site, failed(None))
    hook(site, failed(None, transcript_path=None))
    assert counts(site) == [2]


@pytest.mark.parametrize(
    ("response", "runtime"),
    [
        (LOCKED, "codex"),
        ({"content": [], "details": {"exitCode": 2}}, "openclaw"),
        ({"stdout": LOCKED, "stderr": ""}, "claude-code"),
    ],
)
def test_the_shape_of_a_response_tells_its_runtime(response, runtime):
    sent = payload("PostToolUse", tool_name="Bash", tool_response=response)
    assert parse(json.dumps(sent).encode(), []).runtime == runtime


def test_a_huge_command_is_redacted_and_cut_before_it_is_parsed():
    secret = fake_secrets.github_token()
    sent = failed(command=f"push {secret} " + '"a b" ' * 1_000_000 + "| grep last")
    command = parse(json.dumps(sent).encode(), []).command
    assert len(command) <= limits.HELD_LENGTH
    assert (command[:15], command[-9:]) == ("push [REDACTED]", "grep last")


def test_a_hook_whose_input_never_ends_gives_up_and_exits_with_0(machine):
    script = (
        "from selfimprove.client import hooks; hooks.limits.HOOK_ALARM_SECONDS = 1; hooks.main([])"
    )
    command = [sys.executable, "-c", script]
    with subprocess.Popen(command, stdin=subprocess.PIPE, env=machine.env) as stuck:
        assert stuck.wait(PATIENCE_SECONDS) == 0
    assert "closes stdin" in ask_client(machine, "hooks.last_error", "read()")


def test_help_lists_the_hook(machine):
    assert "--runtime" in machine.run("hook", "--help").stdout


def test_a_second_failure_gets_what_worked_earlier_in_the_same_turn(site, tmp_path):
    missing = {"output": "bash: python: command not found", "exit_code": 127}
    session = ClaudeSession().bash("python a.py", call_id="toolu_1", **missing).bash("python3 a.py")
    where = {"transcript_path": str(session.write(tmp_path / "s1.jsonl"))}
    assert hook(site, failed("toolu_1", "python a.py", **missing, **where)) is None
    assert "Use `python3`" in hook(site, failed("toolu_3", "python b.py", **missing, **where))
