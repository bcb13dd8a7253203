import json
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from selfimprove.client.transcripts import Scan, find
from selfimprove.core import limits
from tests.support.corpus import DATA, needs_corpus
from tests.support.transcripts import ClaudeSession, CodexSession, OpenClawSession, PiSession

EXAMPLES = settings(max_examples=150)
ODD_VALUES = [None, True, -1, 2.5, 10**30, "", "\0\ud800", [], [None, [], {}], {}, {"type": []}]


def call_in_parallel(session, failed):
    """The first call's result comes after the second's."""
    session.bash("make", "broken", 2 * failed).bash("ninja")
    session.records.append(session.records.pop(-3))


def run_job(session, ended):
    """Starts a job, or polls it and finds that it failed."""
    if isinstance(session, CodexSession):
        status = "Process exited with code 2" if ended else "Process running with session ID 7"
        tool = "write_stdin" if ended else "exec_command"
        session.call(tool, {"cmd": "make", "session_id": 7}, session.chunk(status, "output\n"))
    elif isinstance(session, OpenClawSession):
        details = {"status": "failed", "exitCode": 2} if ended else {"status": "running"}
        tool = "process" if ended else "exec"
        session.call(tool, {"command": "make"}, details=details | {"sessionId": "job"})


def report_in_detail(session, failed):
    """The records that only one runtime has."""
    name, result = session.new_call_id(), {"content": [{"text": "broken"}], "isError": failed}
    if isinstance(session, ClaudeSession):
        session.reject("Bash", {"command": "make"}, "use ninja" * failed)
    elif isinstance(session, CodexSession):
        item = {"type": "McpToolCall", "id": name, "server": "db", "tool": "ask", "result": result}
        session.event("item_completed", item=item)
        session.event("exec_command_end", call_id=f"{name}!", command=["make"], exit_code=1)
    else:
        inner = {"toolCallId": name, "toolName": "db__ask", "result": result, "isError": failed}
        session.message("custom", customType="openclaw.nested-tool.v1", details=inner)


MOVES = [
    lambda session, failed: session.bash("make", "broken", 2 * failed),
    lambda session, failed: session.bash("ninja", "broken", 2 * failed),
    lambda session, cross: session.say("No, wrong." if cross else "use ninja"),
    lambda session, stopped: session.interrupt() if stopped else session.reply("Done."),
    call_in_parallel,
    run_job,
    report_in_detail,
]


@st.composite
def sessions(draw):
    session = draw(st.sampled_from([ClaudeSession, CodexSession, OpenClawSession, PiSession]))()
    moves = st.tuples(st.sampled_from(MOVES), st.booleans())
    for move, flag in draw(st.lists(moves, min_size=6, max_size=20)):
        move(session, flag)
    return session.reply("Done.")


def slots(value):
    """Every place in a JSON value that holds another."""
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from slots(value[key])


def scan_in_pieces(data, cuts):
    """What a server ends up with, and the calls counted, when a file is scanned as it grows."""
    events, calls, cursor = {}, 0, None
    with TemporaryDirectory() as folder:
        path = Path(folder, "session.jsonl")
        for cut in sorted({*cuts, len(data)}):
            path.write_bytes(data[:cut])
            scan = Scan(path, cursor)
            for event in scan.events():
                event["source"].pop("path")
                first = events.setdefault(event["id"], event)
                if "recovery" in event:
                    first.setdefault("recovery", event["recovery"])
            calls, cursor = calls + scan.tool_calls, json.loads(json.dumps(scan.cursor))
    return events, calls


@pytest.mark.slow
@EXAMPLES
@given(sessions(), st.data())
def test_scanning_in_pieces_equals_scanning_whole(session, choices):
    data = b"".join(session.lines())
    cuts = choices.draw(st.lists(st.integers(0, len(data)), min_size=3, max_size=12))

    # Small windows, so that things expire within a short session.
    with patch.multiple(limits, RECOVERY_WINDOW=3, RESULT_WINDOW=5):
        assert scan_in_pieces(data, cuts) == scan_in_pieces(data, [])


@needs_corpus
def test_scanning_real_transcripts_in_pieces_equals_scanning_them_whole():
    for path in find([DATA / "transcripts"]):
        data = path.read_bytes()
        cuts = range(0, len(data), len(data) // 20)
        assert scan_in_pieces(data, cuts) == scan_in_pieces(data, []), path.name


@EXAMPLES
@given(sessions(), st.randoms(use_true_random=False), st.binary(max_size=20))
def test_no_damage_crashes_a_reader_or_loses_a_later_failure(session, random, junk):
    places = [slot for record in session.records for slot in slots(record)]
    for holder, key in random.choices(places, k=len(session.records)):
        holder[key] = random.choice(ODD_VALUES)
    damaged = b"".join(session.lines()) + junk + b"\n"
    session.records.clear()
    intact = b"".join(session.bash("last", "broken", 2, "last").lines())

    events, _ = scan_in_pieces(damaged + intact, [])

    assert "last" in [event.get("call_id") for event in events.values()]
