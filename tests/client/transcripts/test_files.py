"""Damaged transcripts, files that are none, and where transcripts are looked for."""

import bz2
import gzip
import lzma
import os
from codecs import BOM_UTF8

import pytest
import zstandard

from selfimprove.client.transcripts import NotATranscript, Scan, find, usual_places
from selfimprove.core import limits
from tests.support.transcripts import ClaudeSession, found, scanned

TRANSCRIPT = b"".join(ClaudeSession().bash("make", "broken", 2).lines())


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        (b'{"type": "from-the-future", "payload": 1}', None),
        (b"  ", None),
        (b'{"type": "user", "mess', "not valid JSON"),
        (b"\xff\xfe\0\0", "not valid JSON"),
        (b"[" * 100_000, "not valid JSON"),
        (b"[1]", "not a JSON object"),
        (b'{"image": "' + b"x" * limits.LINE_BYTES + b'"}', "longer than 8 MiB"),
    ],
    ids=["unknown", "blank", "cut", "binary", "deep", "list", "huge"],
)
def test_an_odd_line_between_a_call_and_its_result_loses_nothing(session, path, line, reason):
    *before, result = session.bash("make", "broken", 2).lines()
    path.write_bytes(b"".join([*before, line + b"\n", result]))
    scan = Scan(path, None)

    [event] = scan.events()

    assert (event["command"], event["source"]["line"]) == ("make", len(before) + 2)
    assert scan.skipped == ([(len(before) + 1, reason)] if reason else [])


@pytest.mark.parametrize(
    "data",
    [BOM_UTF8 + TRANSCRIPT, TRANSCRIPT.replace(b"\n", b"\r\n"), TRANSCRIPT.rstrip()],
    ids=["bom", "crlf", "no last newline"],
)
def test_a_transcript_saved_by_an_editor_is_read(path, data):
    path.write_bytes(data)
    assert found(path, "output") == ["broken"]


def test_the_list_of_skipped_lines_is_bounded(path):
    path.write_bytes(TRANSCRIPT + b"junk\n" * (limits.SKIPPED_LINES + 5))
    scan = Scan(path, None)

    assert (len(list(scan.events())), len(scan.skipped)) == (1, limits.SKIPPED_LINES)


@pytest.mark.parametrize(
    "data",
    [
        b"# Notes\n",
        b"no newline",
        b'{\n  "name": "shop"\n}\n',
        b'{"dump": "' + b"x" * limits.LINE_BYTES + b'"}',
        TRANSCRIPT.decode().encode("utf-16"),
        TRANSCRIPT.replace(b"\n", b"\r"),
    ],
    ids=["text", "word", "json", "dump", "utf-16", "carriage returns"],
)
def test_a_file_that_is_not_json_lines_is_named_as_such(path, data):
    path.write_bytes(data)
    with pytest.raises(NotATranscript, match="neither one JSON object a line"):
        scanned(path)


@pytest.mark.parametrize("tail", [b"", TRANSCRIPT], ids=["alone", "a transcript too far in"])
def test_another_programs_json_lines_are_named_as_such(path, tail):
    path.write_bytes(b'{"type": "user", "name": "ann"}\n' * limits.RECOGNITION_LINES + tail)
    with pytest.raises(NotATranscript, match="not those of a known runtime"):
        scanned(path)


def test_a_pipe_is_refused_rather_than_waited_for(path):
    os.mkfifo(path)
    with pytest.raises(NotATranscript, match="not a regular file"):
        scanned(path)


def test_scanning_changes_nothing_and_reports_every_byte_as_progress(session, path):
    before = session.bash("make", "broken", 2).write(path).read_bytes(), path.stat().st_mtime_ns
    path.chmod(0o400)
    advances = []

    assert scanned(path, on_progress=advances.append)
    assert (path.read_bytes(), path.stat().st_mtime_ns) == before
    assert list(path.parent.iterdir()) == [path]
    assert sum(advances) == path.stat().st_size


def test_a_folder_gives_its_transcripts_under_any_name_but_not_their_copies(tmp_path):
    wanted = ["a.jsonl", "b.jsonl.reset.2026", "c.jsonl.deleted.2026", "d/subagents/e.jsonl", "f"]
    unwanted = ["a.jsonl.bak-1", "a.trajectory.jsonl", "node_modules/a.jsonl", "tool-results/a"]
    for name in wanted + unwanted:
        ClaudeSession().say("Hello.").write(tmp_path / name)
    (tmp_path / "notes.md").write_text("# Notes\n")

    assert find([tmp_path, tmp_path / "a.jsonl"]) == [tmp_path / name for name in wanted]


def test_the_usual_places_follow_each_runtimes_variable(tmp_path, monkeypatch):
    environment = {"HOME": str(tmp_path), "CODEX_HOME": str(tmp_path / "elsewhere")}
    monkeypatch.setattr(os, "environ", environment)
    names = [".claude/projects", "elsewhere/sessions", ".openclaw/agents", ".pi/agent/sessions"]
    for name in [*names, ".codex/sessions"]:
        (tmp_path / name).mkdir(parents=True)

    assert usual_places() == [tmp_path / name for name in names]


@pytest.mark.parametrize("pack", [zstandard.compress, gzip.compress, bz2.compress, lzma.compress])
def test_a_compressed_transcript_reads_as_the_plain_one_or_is_named(path, pack, monkeypatch):
    path.write_bytes(TRANSCRIPT)
    plain = scanned(path)
    path.write_bytes(packed := pack(TRANSCRIPT))
    assert scanned(path) == plain != []

    monkeypatch.setattr(limits, "UNPACKED_BYTES", 10)
    with pytest.raises(NotATranscript, match="when unpacked"):
        scanned(path)
    path.write_bytes(packed[:20])
    with pytest.raises(NotATranscript, match="compressed, and"):
        scanned(path)


def test_links_are_followed_once_and_a_broken_one_is_listed(tmp_path):
    top, shared = tmp_path / "projects", tmp_path / "shared"
    top.mkdir()
    for place in (shared / "a.jsonl.zst", tmp_path / "outside.jsonl"):
        ClaudeSession().say("Hello.").write(place)
    for name, target in {"one": shared, "two": shared, "up": tmp_path, "lost": "nowhere"}.items():
        (top / name).symlink_to(target)
    assert find([top]) == [top / "lost", top / "one/a.jsonl.zst"]
