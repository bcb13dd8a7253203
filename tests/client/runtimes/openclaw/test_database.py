import sqlite3
from contextlib import closing

import pytest

from selfimprove.client.transcripts import NotATranscript, Scan
from tests.support.transcripts import OpenClawSession, found, scanned


@pytest.fixture
def path(tmp_path):
    return tmp_path / "state #1?" / "agents" / "ops" / "agent" / "openclaw-agent.sqlite"


def failing(name="s1", output="broken"):
    return OpenClawSession(name).bash("make", output, 2, "c1")


def execute(path, statement):
    with closing(sqlite3.connect(path)) as database, database:
        return database.execute(statement).fetchall()


def cursor_after(path):
    scan = Scan(path, None)
    assert list(scan.events())
    return scan.cursor


def test_plain_and_compressed_rows_are_both_read(path):
    failing("short").store(path)
    failing("long", "very " * 300 + "broken").store(path)

    assert execute(path, "SELECT count(event_zstd) FROM transcript_events") == [(1,)]
    assert sorted(found(path, "id", "agent")) == [
        ("openclaw:long:c1", "ops"),
        ("openclaw:short:c1", "ops"),
    ]


def test_a_schema_from_before_compression_is_read(path):
    execute(failing().store(path), "ALTER TABLE transcript_events DROP COLUMN event_zstd")
    assert found(path, "output") == ["broken"]


def test_a_database_at_rest_is_left_as_it_was_with_nothing_beside_it(path):
    before = failing().store(path).read_bytes()

    assert found(path, "output") == ["broken"]
    assert (path.read_bytes(), list(path.parent.iterdir())) == (before, [path])


def test_a_database_in_use_gives_what_is_committed_and_does_not_block_its_writer(path):
    failing().store(path)
    session = failing().bash("ninja", "broken", 2, "c2")
    with closing(sqlite3.connect(path, timeout=0)) as gateway:
        gateway.execute("SELECT 1 FROM transcript_events").fetchall()
        session.store(path)  # stays in the write-ahead log while the gateway is connected
        before = path.read_bytes()
        for seq, line in enumerate(failing("s2").lines()):
            gateway.execute("INSERT INTO transcript_events VALUES ('s2', ?, ?, NULL)", (seq, line))

        scan = Scan(path, None)
        events = scan.events()
        first = next(events)
        gateway.commit()

        assert [event["id"] for event in (first, *events)] == ["openclaw:s1:c1", "openclaw:s1:c2"]
        assert [event["id"] for event in scanned(path, scan.cursor)] == ["openclaw:s2:c1"]
        assert path.read_bytes() == before


def test_a_later_scan_gives_only_what_each_session_gained(path):
    failing("quiet").store(path)
    cursor = cursor_after(failing("busy").store(path))

    failing("busy").bash("ninja", "broken", 2, "c2").store(path)

    assert [event["id"] for event in scanned(path, cursor)] == ["openclaw:busy:c2"]


def test_a_rewritten_session_is_read_again(path):
    cursor = cursor_after(failing().store(path))

    OpenClawSession().bash("ninja", "broken", 2, "c2").say("Thanks.").store(path)

    assert [event["call_id"] for event in scanned(path, cursor)] == ["c2"]


def test_a_damaged_row_is_named_and_loses_nothing_else(path):
    OpenClawSession().reply("Hello.").bash("make", "broken", 2).store(path)
    execute(
        path, "UPDATE transcript_events SET event_json = NULL, event_zstd = 'junk' WHERE seq = 1"
    )
    scan = Scan(path, None)

    assert [event["output"] for event in scan.events()] == ["broken"]
    assert scan.skipped == [(2, "not valid zstd")]


def test_another_programs_database_is_no_transcript(tmp_path):
    execute(tmp_path / "shop.db", "CREATE TABLE orders (id)")
    with pytest.raises(NotATranscript, match="without a known table"):
        scanned(tmp_path / "shop.db")


def test_a_corrupt_database_is_named_as_such(path):
    path.write_bytes(failing().store(path).read_bytes()[:50] + b"junk" * 2000)
    with pytest.raises(NotATranscript, match="cannot be read"):
        scanned(path)
