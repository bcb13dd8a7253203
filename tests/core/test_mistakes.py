import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from selfimprove.core import mistakes, parts
from selfimprove.core.guards import calls
from tests.support.complaints import BLAMED, NOT_BLAMED


def blamed(call, output):
    return [
        f"{it.part.kind} {' '.join(it.part.owner)}|{it.part.text or it.part.folder}"
        for it in mistakes.blame(call, output)
    ]


@pytest.mark.parametrize(("line", "output", "part"), BLAMED)
def test_an_error_blames_the_part_that_it_names(line, output, part):
    assert blamed(calls.shell(line, "/repo"), output) == [part]


@pytest.mark.parametrize(("line", "output"), NOT_BLAMED)
def test_an_error_about_something_else_blames_nothing(line, output):
    assert blamed(calls.shell(line, "/repo"), output) == []


@pytest.mark.parametrize(
    ("tool", "arguments", "output", "part"),
    [
        ("Read", {"file_path": "a.md"}, "File does not exist.", "path |/repo/a.md"),
        ("read", {"path": "src"}, "EISDIR: illegal operation", "directory read|/repo/src"),
        ("Read", {"file_path": "b"}, "File exceeds maximum allowed tokens", "size Read|/repo/b"),
        (
            "Agent",
            {"kind": "critic"},
            "Agent type 'critic' not found",
            "argument Agent|kind=critic",
        ),
        ("mcp__db__get", {"rows": 1}, "Unknown parameter: rows", "argument mcp__db__get|rows"),
    ],
)
def test_other_tools_are_blamed_too(tool, arguments, output, part):
    assert blamed(calls.read(tool, arguments, "/repo"), output) == [part]


def test_a_part_of_a_file_that_is_too_large_is_not_the_whole_files_fault():
    call = calls.read("Read", {"file_path": "b", "limit": 900}, "/repo")
    assert blamed(call, "File content exceeds maximum allowed tokens") == []


_PIECES = sorted({word for row in BLAMED for word in f"{row[0]} {row[1]}".split(" ")})
_TEXT = st.lists(st.sampled_from(_PIECES) | st.text(max_size=3), max_size=12).map(" ".join)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(_TEXT, _TEXT)
def test_whatever_the_output_says_only_a_part_of_the_call_is_blamed(line, output):
    call = calls.shell(line, "/repo")
    assert {it.part for it in mistakes.blame(call, output)} <= {
        it for _, found in parts.by_command(call) for it in found
    }


def test_known_parts_are_left_out_of_what_a_success_proves_and_no_others():
    earlier, later = (calls.shell(f"git log --stat src/{it}", "/repo") for it in ("a.py", "b/c.py"))
    known = set(parts.proven(earlier))
    new = set(parts.proven(later, known))
    assert new == set(parts.proven(later)) - known
    assert {it.text for it in new if it.kind == "path"} == {"/repo/src/b", "/repo/src/b/c.py"}
