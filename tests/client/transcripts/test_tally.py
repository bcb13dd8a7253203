"""Counts of calls, which a scan sends whole and under names that do not change."""

from selfimprove.client.transcripts import Scan
from tests.support.transcripts import ClaudeSession


def tallied(path, cursor=None, **options):
    scan = Scan(path, cursor, **options)
    list(scan.events())
    return {count["id"]: count["calls"] for count in scan.call_counts}, scan


def test_a_scan_in_steps_ends_with_the_counts_of_one_from_the_start(session, path):
    first, scan = tallied(session.bash("ls").bash("make", "broken", 2).write(path))
    grown, scan = tallied(session.bash("make").write(path), scan.cursor)
    assert (list(first.values()), grown) == ([2], dict.fromkeys(first, 3))
    assert tallied(path)[0] == grown
    assert tallied(path, scan.cursor)[0] == {}


def test_a_count_says_nothing_of_the_calls_and_none_comes_from_an_excluded_folder(session, path):
    _, scan = tallied(session.bash("cat plans.txt").write(path))
    [count] = scan.call_counts
    assert set(count) == {"id", "type", "calls", "runtime", "session", "repo", "occurred_at"}
    assert tallied(path, excluded=lambda cwd: True)[0] == {}


def test_a_resumed_sessions_copies_have_the_name_of_their_originals(tmp_path):
    def counts(name, call_id):
        return tallied(ClaudeSession(name).bash("ls", call_id=call_id).write(tmp_path / name))[0]

    assert counts("first", "toolu_" + "a" * 24) == counts("resumed", "toolu_" + "a" * 24)
    assert counts("first", "call_1") != counts("other", "call_1")
