import json
import os
import signal
import sys
from subprocess import PIPE, STDOUT, Popen

import pytest

from selfimprove.client.run import process
from selfimprove.core import limits
from tests.support import bad_servers, fake_secrets
from tests.support.hook_payloads import LESSON, LOCKED, counts, failed, hook, spooled, teach
from tests.support.installation import SELFIMPROVE
from tests.support.transcripts import ClaudeSession

FAIL = f"import sys; print('migrating'); print({LOCKED!r}, file=sys.stderr); sys.exit(3)"


def run(site, *command, **options):
    return site.run("run", "--", *command, check=False, **options)


def start(site, script):
    command = [*SELFIMPROVE, "run", "--", "sh", "-c", script]
    return Popen(command, stdin=PIPE, stdout=PIPE, stderr=PIPE, env=site.env, bufsize=0)


def test_a_failure_keeps_its_exit_code_is_captured_and_gets_its_lesson(site):
    teach(site)
    done = run(site, sys.executable, "-c", FAIL)
    assert (done.returncode, done.stdout) == (3, "migrating\n")
    assert done.stderr.startswith(LOCKED)
    assert LESSON in done.stderr
    assert counts(site) == [2]


def test_input_and_both_outputs_pass_through_while_the_command_runs(site):
    with start(site, r"printf 'name? '; printf '\377' >&2; read name; echo hello $name") as running:
        assert (running.stdout.read(6), running.stderr.read(1)) == (b"name? ", b"\xff")
        assert running.communicate(b"ada\n") == (b"hello ada\n", b"")
    assert (running.returncode, counts(site)) == (0, [])


def test_a_benign_exit_is_not_captured(site):
    assert run(site, "grep", "needle", stdin="hay").returncode == 1
    assert counts(site) == []


def test_a_command_that_cannot_start_fails_as_in_a_shell(site, tmp_path):
    (tmp_path / "notes").touch()
    missing, forbidden = run(site, "mkae", "--help"), run(site, "./notes", cwd=tmp_path)
    assert (missing.returncode, missing.stderr) == (127, "mkae: command not found\n")
    assert (forbidden.returncode, forbidden.stderr) == (126, "./notes: Permission denied\n")
    assert counts(site) == [1, 1]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_reaches_the_command_and_is_no_mistake(site, number):
    with start(site, "trap 'exit 7' INT TERM; echo; while :; do sleep 0.05; done") as running:
        running.stdout.read(1)
        running.send_signal(number)
        assert running.wait() == 7
    assert counts(site) == []


@pytest.mark.parametrize(("name", "captured"), [("TERM", []), ("KILL", [1])])
def test_death_by_a_signal_is_passed_on(site, name, captured):
    assert run(site, "sh", "-c", f"kill -{name} $$").returncode == -signal.Signals[f"SIG{name}"]
    assert counts(site) == captured


def test_a_closed_pipe_ends_the_command_quietly(site):
    with start(site, "exec yes") as running:
        running.stdout.read(1)
        running.stdout.close()
        assert (running.wait(), running.stderr.read()) == (-signal.SIGPIPE, b"")
    assert counts(site) == []


def test_a_background_process_neither_holds_it_up_nor_loses_its_output(site):
    with start(site, "exec 3<&0; (read word <&3; echo $word) &") as running:
        assert running.wait() == 0
        assert running.communicate(b"later\n") == (b"later\n", b"")


def test_only_the_ends_of_a_long_output_are_kept(capfd):
    ending = process.run(["sh", "-c", "echo first; seq 500000; echo last; exit 1"])
    assert len(capfd.readouterr().out.splitlines()) == 500_002
    assert len(ending.output) < 2 * limits.RUN_KEPT_BYTES + 10
    assert (ending.output[:5], ending.output[-4:]) == ("first", "last")


@pytest.mark.parametrize(("before", "after"), [("", ""), ("", "\n"), ("title\n", "\nfooter")])
def test_one_huge_line_keeps_its_start_and_its_end(capfd, before, after):
    script = f"print({before!r} + 'START' + 'x' * 3_000_000 + 'END' + {after!r}, end='')"
    output = process.run([sys.executable, "-c", script]).output
    assert output.startswith(f"{before}STARTxxx")
    assert output.endswith(f"xxxEND{after}".rstrip())
    assert len(output) < 2 * limits.RUN_KEPT_BYTES + 10


def test_streams_that_share_a_file_keep_their_order(machine):
    script = "for n in $(seq 200); do echo out $n; echo err $n >&2; done"
    command = [*SELFIMPROVE, "run", "--", "sh", "-c", script]
    with Popen(command, stdout=PIPE, stderr=STDOUT, env=machine.env, text=True) as running:
        assert running.stdout.read() == "".join(f"out {n}\nerr {n}\n" for n in range(1, 201))


def test_a_quoted_secret_goes_from_the_command_and_from_its_echo(site):
    script = f"export DB_PASSWORD='{fake_secrets.password()}'; echo no user $DB_PASSWORD; exit 3"
    with bad_servers.stopped() as server:
        run(site, "sh", "-c", script, env=server.env)
    waiting = spooled(site)[0].read_text()
    assert fake_secrets.password() not in waiting
    assert json.loads(waiting)["event"]["output"] == "no user [REDACTED]"


def test_an_outage_changes_nothing_but_the_spool(site):
    with bad_servers.stopped() as server:
        done = run(site, sys.executable, "-c", FAIL, env=server.env)
    assert (done.returncode, done.stderr) == (3, f"{LOCKED}\n")
    assert json.loads(spooled(site)[0].read_text())["event"]["exit_code"] == 3


@pytest.mark.parametrize("env", [{}, {"SELFIMPROVE_HOME": os.devnull}], ids=["sent", "lost"])
def test_a_failure_counts_once_when_an_agent_uses_run(site, tmp_path, env):
    output = run(site, sys.executable, "-c", FAIL, env=env).stderr
    command = "cd api && selfimprove run -- python migrate.py"
    hook(site, failed("toolu_1", command, output, 3))
    site.run(
        "scan", ClaudeSession().bash(command, output, 3, "toolu_1").write(tmp_path / "s.jsonl")
    )
    assert counts(site) == [1]
