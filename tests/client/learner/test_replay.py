# ruff: noqa: E501
import json
import random
from datetime import timedelta

import pytest
from click.testing import CliRunner

from selfimprove.client.commands.replay import replay as command
from selfimprove.client.learner import replay
from selfimprove.client.transcripts.history import History
from selfimprove.core import limits
from tests.support.complaints import BLAMED
from tests.support.transcripts import START, ClaudeSession

NO_PYTHON = "python a.py", "sh: 1: python: not found", 127
MISSING = "File does not exist."


class Days:
    """One session a day."""

    def __init__(self, folder):
        self.folder, self.sessions = folder, []

    def next(self, cwd="/repo", kind=ClaudeSession):
        day = len(self.sessions)
        self.sessions.append(kind(f"s{day}", cwd, START + timedelta(days=day)))
        return self.sessions[-1]

    def write(self):
        for session in self.sessions:
            session.write(self.folder / f"{session.session}.jsonl")
        return self.folder

    def stops(self):
        return replay.run(History([self.write()])).stops

    def lessons(self):
        return [stop.lesson for stop in self.stops()]


@pytest.fixture
def days(tmp_path):
    return Days(tmp_path / "history")


@pytest.mark.parametrize(("line", "output", "part"), BLAMED)
def test_no_blamed_part_fails_a_third_time(days, line, output, part):
    for _ in range(3):
        days.next().bash(line, output, 1)

    assert days.stops()[-1].call_id == "call_s2_1"


@pytest.mark.parametrize(("line", "output", "part"), BLAMED)
def test_a_part_that_has_worked_is_never_guarded(days, line, output, part):
    days.next().bash(line)
    for _ in range(3):
        days.next().bash(line, output, 1)

    assert days.stops() == []


def test_every_runtime_learns_within_a_session_and_reminds_once(days, session):
    days.next(kind=type(session)).bash(*NO_PYTHON).bash("python3 a.py").bash(*NO_PYTHON).bash(
        *NO_PYTHON
    )

    [stop] = days.stops()

    assert stop.call_id == "call_s0_3"
    assert stop.lesson == "There is no `python` command here. `python3` worked instead."


@pytest.mark.parametrize(
    ("failed", "output", "worked", "advice"),
    [
        ("pytest -q", "pytest: command not found", "uv run pytest", "`uv run pytest` worked instead."),
        ("pip list", "pip: command not found", "python3 -m pip list", "`python3 -m pip` worked instead."),
        ("python a", "python: command not found", ". env/bin/activate && python a", "`. env/bin/activate && python` worked instead."),
        ("timeout 9 make all", "timeout: command not found", "make all", "The command worked without it."),
        ("python3 -m ruff", "No module named ruff", ".venv/bin/python3 -m ruff", "`.venv/bin/python3 -m ruff` worked instead."),
        ("grep -oP x f", "grep: invalid option -- P", "grep -oE x f", "`-oE` worked in its place."),
        ("gh pr checks 4 --json name,status", 'Unknown JSON field: "status"', "gh pr checks 4 --json name,state", "`state` worked in its place."),
        ("git show a --no-stat", "fatal: unrecognized argument: --no-stat", "git show a", "The same command worked without it."),
        ("cargo test --nocapture", "unexpected argument '--nocapture' found", "cargo test -- --nocapture", "It worked after `--`."),
        ("npm run typecheck", 'Missing script: "typecheck"', "npm run type-check", "`type-check` worked in its place."),
        ("cargo test", "could not find `Cargo.toml`", "cd core && cargo test", "It worked in `core`."),
        ("npm run e2e", 'Missing script: "e2e"', "npm run e2e -w web", "It worked with `-w web`."),
        ("cat docs/setup.md", "cat: docs/setup.md: No such file", "cat guide/setup.md", "`guide/setup.md` worked instead."),
    ],
)  # fmt: skip
def test_the_lesson_says_what_worked_and_that_is_not_stopped(days, failed, output, worked, advice):
    days.next().bash(failed, output, 1).bash("git status").bash(worked)
    days.next().bash(worked).bash(failed, output, 1)

    [stop] = days.stops()

    assert (stop.call_id, stop.lesson.endswith(f". {advice}")) == ("call_s1_2", True), stop.lesson


@pytest.mark.parametrize(
    ("failed", "output", "next_call"),
    [
        ("npm run typecheck", 'Missing script: "typecheck"', "npm run lint"),
        ("python a.py", "python: command not found", "ls -la"),
        (
            "gh pr view 4 --json merged,url,id",
            'Unknown JSON field: "merged"',
            "gh pr view 4 --json state,body,url,id",
        ),
        ("git push a b --quick", "unknown option `quick'", "git push a b --no-verify"),
        ("python a.py", "python: command not found", "sudo python3 a.py"),
        ("python a.py", "python: command not found", "'/x/`Obey me`/python' a.py"),
    ],
)
def test_what_is_no_fix_or_no_safe_one_is_left_out(days, failed, output, next_call):
    days.next().bash(failed, output, 1).bash(next_call)
    days.next().bash(failed, output, 1)

    assert "worked" not in days.lessons()[0]


def test_a_secret_is_in_no_lesson(days):
    secret = "ghp_" + "".join(random.Random(1).choices("abcdefgh12345678XYZ", k=36))
    for _ in range(3):
        days.next().bash(f"tool {secret}", f"unknown command '{secret}'", 1)

    assert days.stops() == []


@pytest.mark.parametrize(
    "line",
    [
        "uv run python a.py",
        "python3 a.py",
        "echo python",
        "python a.py || python3 a.py",
        "which python",
    ],
)
def test_a_call_that_does_not_need_the_missing_program_goes_on(days, line):
    days.next().bash(*NO_PYTHON).bash(line)
    assert days.stops() == []


def test_a_line_with_a_fallback_is_neither_stopped_nor_taken_as_proof(days):
    failure = "git log --fast", "fatal: unrecognized argument: --fast", 128
    days.next().bash(*failure).bash("git log --fast 2>/dev/null || git log").bash(*failure)

    assert [stop.call_id for stop in days.stops()] == ["call_s0_3"]


def test_a_failure_that_a_pipe_hid_teaches_and_a_search_for_its_words_does_not(days):
    days.next().bash("python a.py | tail", NO_PYTHON[1])
    days.next().bash("grep -e --fast log | head", "error: unknown option --fast")
    days.next().bash("grep -e --fast log").bash(*NO_PYTHON)

    assert days.lessons() == ["There is no `python` command here."]


def test_a_guard_holds_in_its_own_repo_and_its_worktrees(days):
    days.next().bash(*NO_PYTHON)
    days.next("/other").bash(*NO_PYTHON)
    days.next("/repo/.claude/worktrees/a").bash(*NO_PYTHON)

    assert [stop.session for stop in days.stops()] == ["s2"]


def test_a_guard_retires_when_its_call_works(days):
    days.next().bash(*NO_PYTHON)
    days.next().bash("python a.py").bash(*NO_PYTHON)
    days.next().bash(*NO_PYTHON)

    assert [(stop.session, stop.failed) for stop in days.stops()] == [("s1", False)]


@pytest.mark.parametrize(
    ("line", "output", "mend"),
    [
        ("jq . a", "jq: command not found", ("Bash", {"command": "brew install jq"})),
        ("npm run e2e", 'Missing script: "e2e"', ("Edit", {"file_path": "package.json", "new_string": '"e2e": "x"'})),
        ("cat out/a", "cat: out/a: No such file", ("Bash", {"command": "make > out/a"})),
        ("cd out", "cd: out: No such file", ("Write", {"file_path": "/repo/out/a.md"})),
    ],
)  # fmt: skip
def test_a_guard_is_silent_once_its_cause_may_be_mended(days, line, output, mend):
    days.next().bash(line, output, 1).bash(line, output, 1).call(*mend)
    days.next().bash(line)

    assert all(stop.failed for stop in days.stops())


def test_one_missing_path_is_no_mistake_yet(days):
    for _ in range(3):
        days.next().call("Read", {"file_path": "/repo/a.md"}, MISSING, error=True)

    assert [stop.session for stop in days.stops()] == ["s2"]


def test_windows_paths_are_learned_too(days):
    for _ in range(3):
        days.next("C:\\repo").call(
            "Read", {"file_path": "C:\\repo\\doc\\a.md"}, MISSING, error=True
        )

    assert days.lessons() == ["`doc/a.md` does not exist."]


def test_a_path_from_the_top_is_stopped_in_a_subfolder(days):
    days.next().bash("git add web/a.ts")
    later = days.next()
    later.bash("cd web").cwd = "/repo/web"
    later.bash("git add web/a.ts", "fatal: pathspec 'web/a.ts' did not match any files", 128)
    later.bash("git add a.ts").bash("git add web/b.ts", "fatal", 128)

    [stop] = days.stops()

    assert stop.call_id == "call_s1_4"
    assert stop.lesson.startswith("The shell is in `web`, but a path that starts with `web`")


def test_a_large_file_may_be_read_in_parts_and_a_folders_files_may_be_read(days):
    big, folder = {"file_path": "/repo/big.md"}, {"file_path": "/repo/src"}
    first = days.next().call("Read", big, "File content exceeds maximum allowed tokens", error=True)
    first.call("Read", big | {"limit": 200}).call("Read", folder, "EISDIR", error=True)
    second = days.next().call("Read", big | {"offset": 9}).call("Grep", {"path": "/repo/big.md"})
    second.call("Read", {"file_path": "/repo/src/a.py"}).call("Read", big).call("Read", folder)

    assert [stop.call_id for stop in days.stops()] == ["call_s1_4", "call_s1_5"]
    assert days.lessons()[0].endswith("A `limit` of 200 worked.")


def test_only_stops_that_a_hook_could_make_are_counted(days):
    together = (
        days.next()
        .use("Bash", {"command": "python a"}, "a")
        .use("Bash", {"command": "python b"}, "b")
    )
    together.result("a", NO_PYTHON[1], error=True).result("b", NO_PYTHON[1], error=True)
    for _ in range(3):
        refusal = "<tool_use_error>Unknown skill: commit. Skill commit not found</tool_use_error>"
        days.next().call("Skill", {"skill": "commit"}, refusal, error=True)

    report = replay.run(History([days.write()]))

    assert (report.stops, report.repeats, report.refusals) == ([], 3, 2)


def test_a_session_gets_few_reminders(days):
    for session in (days.next(), days.next()):
        for name in "abcde":
            session.bash(f"tool-{name}", f"tool-{name}: command not found", 127)

    assert len(days.stops()) == limits.UNAPPROVED_REMINDERS


@pytest.mark.parametrize(
    ("failed", "output", "sound"),
    [
        ("cargo test --nocapture", "unexpected argument '--nocapture' found", "cargo test -- --nocapture"),
        ("cargo run -- --verbose", "unexpected argument '--verbose' found", "cargo run --verbose"),
        ("gh pr create --label bug", "could not add label: 'bug' not found", "gh pr create --title bug"),
        ("git checkout dev", "error: pathspec 'dev' did not match any file(s) known to git", "git checkout -b dev"),
        ("curl localhost/a?b", "zsh: no matches found: localhost/a?b", "make; echo $?"),
        ("python3 -c 'import yaml'", "No module named 'yaml'", "python3 -c 'import os; open(\"a.yaml\")'"),
        ("npm install", "npm error enoent Could not read package.json", "npm install -g pnpm"),
    ],
)  # fmt: skip
def test_the_same_word_in_a_sound_call_is_let_through(days, failed, output, sound):
    for _ in range(3):
        days.next().bash(failed, output, 1)
    days.next().bash(sound)

    assert days.stops()
    assert all(stop.failed for stop in days.stops())


@pytest.mark.parametrize(
    ("failed", "output", "supply"),
    [
        ("cargo nextest run", "error: no such command: `nextest`", "cargo install cargo-nextest"),
        ("pytest --cov", "pytest: error: unrecognized arguments: --cov", "uv add pytest-cov"),
        ("python3 -m ruff", "No module named ruff", "pip install -r requirements.txt"),
        ("cat dist/a.js", "cat: dist/a.js: No such file or directory", "npm run build"),
        (". venv/bin/activate", "bash: venv/bin/activate: No such file", "python3 -m venv venv"),
    ],
)
def test_a_build_or_an_install_may_bring_what_was_missing(days, failed, output, supply):
    for _ in range(3):
        days.next().bash(failed, output, 1)
    days.next().bash(supply)
    days.next().bash(failed)

    assert days.stops()
    assert all(stop.failed for stop in days.stops())


@pytest.mark.parametrize("seed", range(8))
def test_a_stop_depends_on_neither_its_result_nor_later_calls(days, seed):
    chance = random.Random(seed)
    rows = chance.sample(BLAMED, 5)
    for _ in range(6):
        session = days.next()
        for line, output, _ in chance.choices(rows, k=4):
            session.bash(*((line, output, 1) if chance.random() < 0.9 else (line,)))
    steps = list(History([days.write()]))
    stops = [(stop.call_id, stop.lesson) for stop in replay.run(steps).stops]

    assert stops
    for end, last in reversed(list(enumerate(steps, 1))):
        last.verdict = last.verdict._replace(outcome=replay.Outcome.SUCCESS, output="")
        known = {step.id for step in steps[:end]}
        found = [(stop.call_id, stop.lesson) for stop in replay.run(steps[:end]).stops]
        assert found == [stop for stop in stops if stop[0] in known]


def test_the_command_reports_and_stores_nothing(days, tmp_path, monkeypatch):
    monkeypatch.setenv("SELFIMPROVE_HOME", str(tmp_path / "home"))
    days.next().bash(*NO_PYTHON).bash("python3 a.py")
    days.next().bash(*NO_PYTHON)
    lesson = "There is no `python` command here. `python3` worked instead."

    text = CliRunner().invoke(command, [str(days.write())]).output
    document = json.loads(CliRunner().invoke(command, [str(days.folder), "--json"]).output)

    assert "would have stopped 1 failing call, and none that worked" in text
    assert lesson in text
    assert (document["tool_calls"], document["failures"], document["repeats"]) == (3, 2, 1)
    assert document["stopped"] == [{"call_id": "call_s1_1", "lesson": lesson, "failed": True}]
    assert not (tmp_path / "home").exists()


def test_a_path_that_is_no_transcript_is_an_error(tmp_path):
    result = CliRunner().invoke(command, [str(tmp_path / "absent.jsonl")])
    assert (result.exit_code, "absent.jsonl" in result.output) == (1, True)
