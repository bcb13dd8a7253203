import json

import pytest

from selfimprove.client.transcripts import Scan
from selfimprove.core import limits
from tests.support.transcripts import ClaudeSession, OpenClawSession


class Follower:
    """Scans one file again and again, keeping its cursor as JSON."""

    def __init__(self, path):
        self.path, self.cursor = path, None

    def events(self):
        self.scan = Scan(self.path, self.cursor)
        events = list(self.scan.events())
        self.cursor = json.loads(json.dumps(self.scan.cursor))
        return events

    def commands(self):
        return [event["command"] for event in self.events()]


@pytest.fixture
def follower(path):
    return Follower(path)


def test_a_second_scan_gives_nothing(session, path, follower):
    session.bash("make", "broken", 2).say("No.").write(path)

    assert len(follower.events()) == 2
    assert (follower.events(), follower.scan.tool_calls) == ([], 0)


def test_a_grown_file_gives_only_what_is_new(session, path, follower):
    session.bash("make", "broken", 2).write(path)
    follower.events()
    session.bash("ninja", "broken", 2).write(path)

    [event] = follower.events()

    assert (event["command"], event["source"]["line"]) == ("ninja", len(session.records))
    assert follower.scan.tool_calls == 1


def test_a_failure_is_given_again_when_its_recovery_arrives(session, path, follower):
    session.bash("make", "broken", 2).bash("./configure").write(path)
    [failure] = follower.events()
    session.bash("make").write(path)

    [recovered] = follower.events()

    assert recovered.pop("recovery")["steps"][0]["command"] == "./configure"
    assert recovered == failure


def test_a_half_written_line_waits_for_its_other_half(session, path, follower):
    data = b"".join(session.bash("make", "broken", 2).lines())

    for size in (0, 10, len(data) - 10):
        path.write_bytes(data[:size])
        assert (follower.events(), follower.scan.skipped) == ([], [])

    path.write_bytes(data)
    assert follower.commands() == ["make"]


@pytest.mark.parametrize("calls", [0, 5], ids=["truncated", "replaced by a longer one"])
def test_a_file_that_did_not_just_grow_is_read_from_its_start(session, path, follower, calls):
    session.bash("make", "broken", 2).bash("ls").write(path)
    follower.events()

    other = type(session)().bash("ninja", "broken", 2)
    for _ in range(calls):
        other.bash("ls")
    other.write(path)

    assert follower.commands() == ["ninja"]


@pytest.mark.parametrize("damage", [{"version": 0}, {"logs": None}, {"logs": {"": {"restart": 1}}}])
def test_an_outdated_or_damaged_cursor_costs_only_a_full_scan(path, follower, damage):
    ClaudeSession().bash("make", "broken", 2).write(path)
    follower.events()

    follower.cursor |= damage

    assert follower.commands() == ["make"]


def test_a_bad_line_is_named_once(path, follower):
    session = ClaudeSession().bash("make", "broken", 2)
    path.write_bytes(b"".join(session.lines()) + b"junk\n")
    follower.events()
    assert follower.scan.skipped == [(3, "not valid JSON")]

    path.write_bytes(path.read_bytes() + session.say("Thanks.").lines()[-1])

    assert (follower.events(), follower.scan.skipped) == ([], [])


def test_a_call_that_never_ends_does_not_hold_the_cursor_back(path, follower):
    session = ClaudeSession().use("Bash", {"command": "make"}, "lost")
    for _ in range(limits.RESULT_WINDOW + 1):
        session.bash("ls")
    session.write(path)

    follower.events()

    assert follower.cursor["logs"][""]["restart"]["line"] == len(session.records) - 1


def test_a_jobs_end_is_remembered_from_one_scan_to_the_next(path, follower):
    ended = {"status": "failed", "exitCode": 2, "sessionId": "job"}
    session = OpenClawSession().call("process", {"action": "poll"}, "broken", details=ended)
    for _ in range(limits.RECOVERY_WINDOW + 1):
        session.bash("ls")
    session.write(path)
    assert follower.commands() == ["poll"]

    session.call("process", {"action": "poll"}, "broken", details=ended).write(path)

    assert follower.events() == []
