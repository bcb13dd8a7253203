"""`self-reflection`, against the real server and without it."""

import json
import re
import subprocess
import time
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from selfimprove.client.capture import outcomes
from selfimprove.client.reflection import memory_file
from selfimprove.core import limits
from tests.support import bad_servers, fake_secrets
from tests.support.hook_payloads import hook, payload
from tests.support.settings_files import PROGRAM, read, write

MISS, FIX = "Parsed an error page as JSON", "--fail makes curl say so"
ENTRY = (
    rf"## \d{{4}}-\d\d-\d\d \d\d:\d\d \| api\n\n\*\*Miss:\*\* {MISS}\n\n\*\*Fix:\*\* {FIX}\n\n---\n"
)
OK = "OK: Status good. Next reflection due in 60 minutes.\n"


def run(machine, *arguments, env=None):
    return subprocess.run(
        [PROGRAM.with_name("self-reflection"), *arguments],
        cwd=machine.home,
        env=machine.env | (env or {}),
        capture_output=True,
        encoding="utf-8",
    )


def says(machine, *arguments, env=None):
    done = run(machine, *arguments, env=env)
    assert "Traceback" not in done.stderr
    return done.returncode, done.stdout


def configure(machine, **settings):
    write(machine.home / ".openclaw/self-reflection.json", json.dumps(settings))


def learnings(site):
    return [(it["context"], it["count"]) for it in site.api().get("/learnings")["items"]]


def test_each_verb_has_its_words_and_exit_code(site):
    assert says(site) == (1, "ALERT: No reflection recorded yet. Please run self-reflection.\n")
    assert says(site, "check", "--quiet") == (1, "ALERT\n")
    assert says(site, "read") == (0, "No reflections yet. File will be created on first log.\n")
    assert says(site, "log", "api", MISS, FIX) == (
        0,
        f"Reflection logged successfully.\n  Tag:  api\n  Miss: {MISS}\n  Fix:  {FIX}\n",
    )
    assert learnings(site) == [(MISS, 1)]
    assert says(site, "check") == (0, OK)
    assert site.run("self-reflection", "check", "--quiet").stdout == "OK\n"
    assert says(site, "check", "--quiet", env={"AGENT_NAME": "ops"}) == (1, "ALERT\n")
    assert says(site, "reset") == (0, "Timer reset. Next reflection due in 60 minutes.\n")
    assert re.fullmatch(
        rf"=== Last 5 reflections \(of 1 total\) ===\n\n{ENTRY}", says(site, "read")[1]
    )
    assert re.fullmatch(
        r"=== Self-Reflection Statistics ===\n\nLast reflection: \d{4}-\d\d-\d\d \d\d:\d\d:\d\d\n"
        r"Total reflections: 2\nEntries in memory: 1\n\nTop tags:\n  api: 1\n\n"
        r"Threshold: 60 minutes\nMemory file: none\n",
        says(site, "stats")[1],
    )
    assert [path.name for path in site.home.iterdir()] == [site.data.name]


def test_wrong_arguments_get_the_usage(machine):
    assert says(machine, "frob") == (
        1,
        "Unknown command: frob\nRun 'self-reflection --help' for usage.\n",
    )
    for arguments in (["api", MISS], ["api", "", FIX], ["api", "no", "quotes", "here"]):
        code, usage = says(machine, "log", *arguments)
        assert (code, usage.split("\n")[0]) == (1, "Usage: self-reflection log <tag> <miss> <fix>")
    assert says(machine, "--help")[0] == 0
    too_long = run(machine, "log", "api", MISS, "x" * (limits.LESSON_LENGTH + 1))
    assert (too_long.returncode, "Nothing was logged" in too_long.stderr) == (1, True)


def test_the_earlier_tools_timer_and_log_carry_on(site):
    configure(site, threshold_minutes=90, max_entries_context=1, state_file="~/state.json")
    state = {"last_reflection": int(time.time()) - 100 * 60, "reflection_count": 7}
    write(site.home / "state.json", json.dumps(state))
    old = "# Log\n\n---\n\n## 2026-01-02 03:04 | git\n\n**Miss:** a\n\n**Fix:** b\n\n---\n"
    write(log := site.home / "clawd/memory/self-review.md", old)

    late = "ALERT: Self-reflection required. Last reflection was 100 minutes ago.\n"
    assert says(site, "check") == (1, late)
    says(site, "log", "api", MISS, FIX)
    assert re.fullmatch(rf"{re.escape(old)}\n{ENTRY}", log.read_text())
    assert re.fullmatch(
        rf"=== Last 1 reflections \(of 2 total\) ===\n\n{ENTRY}", says(site, "read")[1]
    )
    assert read(site.home / "state.json")["reflection_count"] == 8
    assert says(site, "check", "-q", env={"SELFIMPROVE_TOKEN": site.token("agent", "ada")})[0] == 1


def test_with_the_server_down_a_reflection_waits_redacted_and_arrives_once(site):
    secret = fake_secrets.github_token()
    configure(site, memory_file="~/notes/self-review.md")
    with bad_servers.stopped() as down:
        logged = run(site, "log", "api", f"Printed {secret}", FIX, env=down.env)
        assert (logged.returncode, "spool" in logged.stderr) == (0, True)
        assert says(site, "check", env=down.env) == (0, OK)
    [waiting] = site.data.glob("spool/*.reflection")
    kept = waiting.read_text()
    assert secret not in kept + logged.stdout + (site.home / "notes/self-review.md").read_text()

    hook(site, payload("SessionStart"))
    waiting.write_text(kept)  # as if the answer had been lost
    assert says(site, "check") == (0, OK)
    assert learnings(site) == [("Printed [REDACTED]", 1)]
    assert list(site.data.rglob("*.reflection")) == []


def test_with_no_server_at_all_it_still_keeps_time_and_reads_back(machine):
    says(machine, "log", "api", MISS, FIX)
    assert says(machine, "check") == (0, OK)
    assert re.search(ENTRY, says(machine, "read", "3")[1])
    assert says(machine, "heartbeat") == (0, "")


def test_during_a_pause_nothing_is_sent_or_spooled(site):
    site.run("pause")
    assert says(site, "log", "api", MISS, FIX)[0] == 0
    site.run("resume")
    assert (says(site, "check"), learnings(site)) == ((0, OK), [])


def test_outside_the_active_hours_nothing_is_due(site):
    start, end = (time.strftime("%H:%M", time.gmtime(time.time() + h * 3600)) for h in (2, 3))
    configure(site, active_hours={"start": start, "end": end, "timezone": "UTC"})
    code, said = says(site, "check")
    assert (code, bool(re.fullmatch(r"OK: .* due in 1(1\d|20) minutes\.\n", said))) == (0, True)
    assert says(site, "heartbeat") == (0, "")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"threshold_minutes": 60,}', "line 1"),
        ('{"threshold_minutes": "an hour"}', "threshold_minutes must be a whole number"),
        ('{"active_hours": {"start": "08:00"}}', "need a start and an end"),
    ],
)
def test_a_damaged_config_is_named_with_the_cause(machine, text, cause):
    write(machine.home / ".openclaw/self-reflection.json", text)
    done = run(machine, "check")
    assert (done.returncode, done.stdout) == (1, "")
    assert re.fullmatch(rf"Error: Cannot use \S+/self-reflection.json: .*{cause}.*\n", done.stderr)


def test_an_alert_is_not_captured_as_a_failure():
    assert outcomes.is_benign("self-reflection check --quiet", "ALERT", 1)
    assert not outcomes.is_benign("self-reflection log a", "Usage: self-reflection log", 1)


words = st.lists(st.sampled_from(["a", " ", "\n", "\r", "## ", "---", " | ", "备"])).map("".join)


@given(st.lists(st.tuples(words, words, words), min_size=1, max_size=3))
def test_no_text_can_pass_for_another_entry(tmp_path_factory, reflections):
    path = tmp_path_factory.mktemp("log") / "self-review.md"
    written = [memory_file.entry(datetime.now(UTC), *texts) for texts in reflections]
    for entry in written:
        memory_file.append(path, entry)
    assert memory_file.entries(path) == written
