import signal
import subprocess
import sys

from selfimprove.core import limits
from tests.support import bad_servers
from tests.support.hook_payloads import LOCKED, counts, hook, payload, wait_for_background_scans
from tests.support.installation import wait_until
from tests.support.transcripts import ClaudeSession


def failing(name):
    return ClaudeSession(name).bash("python migrate.py", LOCKED, 1)


def end_turn(site, transcript, event="Stop", env=None):
    assert hook(site, payload(event, transcript_path=str(transcript)), env=env) is None


def test_the_end_of_a_session_scans_its_transcript_and_its_subagents(site, tmp_path):
    failing("helper").write(tmp_path / "s1" / "subagents" / "agent-1.jsonl")
    failing("s2").write(tmp_path / "s2.jsonl")
    end_turn(site, failing("s1").write(tmp_path / "s1.jsonl"), "SessionEnd")
    wait_for_background_scans(site)
    assert counts(site) == [2]


def test_turns_that_end_during_a_scan_are_served_by_the_same_scanner(site, tmp_path):
    first = failing("s1")
    with bad_servers.tap(site, lambda tap: not tap.batches() or tap.released.wait()) as tap:
        end_turn(site, first.write(tmp_path / "s1.jsonl"), env=tap.env)
        wait_until(tap.batches)

        first.bash("python migrate.py", LOCKED, 1)
        end_turn(site, first.write(tmp_path / "s1.jsonl"), env=tap.env)
        end_turn(site, failing("s2").write(tmp_path / "s2.jsonl"), env=tap.env)
        assert len(list(site.data.glob("scans/*/*/*.wanted"))) == 2
        tap.released.set()
        wait_for_background_scans(site)
    assert len(tap.batches()) == 3
    assert counts(site) == [3]


def test_a_scan_that_met_an_outage_is_made_up_for_after_a_later_turn(site, tmp_path):
    with bad_servers.stopped() as server:
        end_turn(site, failing("s1").write(tmp_path / "s1.jsonl"), env=server.env)
        wait_until((site.data / "hook-trouble.txt").exists)
    end_turn(site, failing("s2").write(tmp_path / "s2.jsonl"))
    wait_for_background_scans(site)
    assert counts(site) == [2]


def test_a_scanner_that_waits_for_a_silent_server_holds_up_no_other(site, tmp_path):
    with bad_servers.tap(site, lambda tap: not tap.batches() or tap.released.wait()) as silent:
        end_turn(site, failing("s1").write(tmp_path / "s1.jsonl"), env=silent.env)
        wait_until(silent.batches)
        end_turn(site, failing("s2").write(tmp_path / "s2.jsonl"))
        wait_for_background_scans(site)
        assert counts(site) == [2]


def test_a_scanner_soon_leaves_a_server_that_never_answers(site, tmp_path):
    with bad_servers.silent() as server:
        end_turn(site, failing("s1").write(tmp_path / "s1.jsonl"), env=server.env)
        wait_until((site.data / "hook-trouble.txt").exists)
    assert f"within {limits.CHECK_SECONDS:g} s" in (site.data / "hook-trouble.txt").read_text()
    assert len(list(site.data.glob("scans/*/*/*.taken"))) == 1


def test_a_scanner_that_is_stuck_ends_at_its_time_limit(site, tmp_path):
    script = """
import runpy, sys
from selfimprove.client import config
from selfimprove.client.config import short_hash
from selfimprove.core import home, limits

limits.BACKGROUND_SCAN_SECONDS = 1
url, token = config.address_and_token()
queue = home.folder("scans", short_hash(token), short_hash(url))
(queue / "turn.wanted").write_text(sys.argv.pop())
runpy.run_module("selfimprove.client.hooks.background", run_name="__main__")
"""
    command = [sys.executable, "-c", script, "0", failing("s1").write(tmp_path / "s1.jsonl")]
    with bad_servers.dripping() as server:
        done = subprocess.run(command, env=site.env | server.env)
    assert done.returncode == -signal.SIGALRM
