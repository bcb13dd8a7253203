"""What holds whichever runtime wrote the transcript."""

import json

import pytest

from selfimprove.client.transcripts import Scan
from selfimprove.core import limits, own_text
from tests.support import fake_secrets as fake
from tests.support.transcripts import ClaudeSession, found, scanned


def test_only_a_real_failure_becomes_an_event_but_every_call_is_counted(session, path):
    session.bash("ls").bash("grep -r needle .", "", 1).bash("sleep 99", "", 130)
    scan = Scan(session.bash("make", "broken", 2).write(path), None)

    assert [(event["command"], event["exit_code"]) for event in scan.events()] == [("make", 2)]
    assert scan.tool_calls == 4


def test_a_correction_comes_with_what_the_agent_had_just_done(session, path):
    session.say("Add the package.").bash("npm install").reply("Done.").say("No, use pnpm.")

    assert found(session.write(path), "type", "text", "command") == [
        ("correction", "No, use pnpm.", "npm install")
    ]


def test_a_call_from_an_earlier_turn_is_not_blamed(session, path):
    session.bash("npm install").say("What is the capital of Peru?").reply("Quito.").say("Wrong.")
    assert found(session.write(path), "text", "command") == [("Wrong.", "")]


def test_the_first_prompt_corrects_nothing(session, path):
    assert scanned(session.say("The build is still broken.").write(path)) == []


def test_plain_words_are_a_correction_only_after_an_interrupt(session, path):
    session.bash("npm install").say("use yarn").bash("yarn").interrupt().say("use pnpm")
    session.bash("pnpm install").interrupt().say("continue")

    assert found(session.write(path), "text", "command") == [("use pnpm", "yarn")]


def test_no_field_keeps_a_secret(session, path):
    token = fake.github_token()
    session.bash(f"deploy {token}", f"bad {token}", 2).bash(f"echo {token}")
    session.bash(f"deploy {token}").say(f"No, use {token}")
    scan = Scan(session.write(path), None)

    failure, correction = scan.events()

    assert failure["recovery"]["steps"][0]["command"] == "echo [REDACTED]"
    assert token not in json.dumps([failure, correction, scan.cursor])


def test_a_lesson_that_was_printed_with_a_failure_is_not_captured_again(session, path):
    session.bash("make", "broken\n" + own_text.wrap("Use ninja."), 2)
    assert found(session.write(path), "output") == ["broken"]


def test_escapes_nuls_and_half_an_emoji_are_scrubbed(session, path):
    session.bash("make", "\x1b[31mbro\0ken\x1b[0m \ud83d", 2)
    assert found(session.write(path), "output") == ["broken \ufffd"]


def test_a_long_output_keeps_its_start_and_end(session, path):
    session.bash("make", "start\n" + "line\n" * limits.HELD_LENGTH + "end", 2)

    [output] = found(session.write(path), "output")

    assert (output[:5], output[-3:]) == ("start", "end")
    assert "characters cut" in output
    assert len(output) <= limits.OUTPUT_LENGTH


@pytest.mark.parametrize("time", ["yesterday", "2026-03-06T10:30:00", 1798215865830, None])
def test_a_time_that_names_no_instant_is_left_out(session, path, time):
    session.bash("make", "broken", 2).records[-1]["timestamp"] = time

    [event] = scanned(session.write(path))

    assert "occurred_at" not in event


def test_nothing_from_an_excluded_folder_is_reported_even_as_a_step(path):
    session = ClaudeSession(cwd="/open").bash("make", "broken", 2)
    session.cwd = "/private"
    session.bash("cat plans", "No such file", 1).say("No, wrong.")
    session.cwd = "/open"

    [event] = scanned(session.bash("make").write(path), excluded="/private".__eq__)

    assert (event["command"], event["recovery"]["steps"]) == ("make", [])


def test_the_repo_of_a_folder_that_is_gone_is_the_sessions_first_folder(path, tmp_path):
    session = ClaudeSession(cwd=tmp_path / "gone").say("Build it.")
    session.cwd += "/src"

    assert found(session.bash("make", "broken", 2).write(path), "repo") == [str(tmp_path / "gone")]
