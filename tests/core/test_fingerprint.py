"""Which failures share a key."""

import random
import string

import pytest
from hypothesis import given
from hypothesis import strategies as st

from selfimprove.core import limits
from selfimprove.core.fingerprint import VERSION, fingerprint
from selfimprove.core.text import clean

TRACEBACK = 'Traceback (most recent call last):\n  File "/srv/sync.py", line 4, in <module>\n'
FAILURES = [
    ("git switch topic", "fatal: invalid reference: topic"),
    ("python sync.py", f"{TRACEBACK}    save()\nsqlite3.OperationalError: database is locked"),
    ("make", "cc main.c\nmain.c:3:9: error: expected expression\nmake: *** [all] Error 1"),
    ("deploy", "Uploading\nError: quota reached\nRun deploy --help if you don't know why"),
    ("git push", ""),
]
ENVELOPES = [
    "Exit code 1\n{}",
    "Error: Exit code 128\n{}",
    "Error: {}",
    "Command failed with exit code 1\n{}",
    "<tool_use_error>{}</tool_use_error>",
    "{}\n\n(Command exited with code 2)",
    "{}\n\nCommand exited with code 2",
    "Exit code: 1\nWall time: 0.4 seconds\nOutput:\n{}",
    "Chunk ID: 7f\nWall time: 0.1 seconds\nProcess exited with code 2\n"
    "Original token count: 9\nOutput:\n{}",
    "\x1b[1m\x1b[31m{}\x1b[0m\r\n",
]


def key(output, command="run", tool="Bash"):
    return fingerprint(tool, command, output).key


@pytest.mark.parametrize("envelope", ENVELOPES)
def test_a_runtimes_envelope_does_not_change_the_key(envelope):
    for command, output in FAILURES:
        assert key(envelope.format(output), command) == key(output, command)


@pytest.mark.parametrize("line", ["cd /srv && {}", "{} 2>&1 | tail -20", "CI=1 timeout 60 {}"])
def test_what_surrounds_the_command_does_not_change_the_key(line):
    for command, output in FAILURES:
        assert key(output, line.format(command)) == key(output, command)


@pytest.mark.parametrize("tool", ["bash", "exec", "exec_command", "shell_command", "git", ""])
def test_the_shell_may_go_by_any_name_or_by_the_programs(tool):
    assert key("fatal: bad object", "git show", tool) == key("fatal: bad object", "git show")


def test_a_well_known_program_needs_no_command():
    assert key("fatal: bad object", "", "git") == key("fatal: bad object", "git show")


@pytest.mark.parametrize(
    "outputs",
    [
        (
            "bash: line 1: jq: command not found",
            "zsh: command not found: fd",
            "sh: 1: x: not found",
        ),
        ("bash: ./go.sh: Permission denied", "(eval):1: permission denied: bin/up"),
        ("bash: ./up: No such file or directory", "/bin/sh: 1: ./up: not found"),
        ("bash: cd: web: No such file or directory", "zsh:cd:1: no such file or directory: api"),
        ("ls: cannot access 'a b': No such file or directory", "wc: c: No such file or directory"),
        ("no such table: users", "no such table: order_items"),
        ("Branch main is protected", "Branch release/2.1 is protected"),
        ("ReferenceError: total is not defined", "ReferenceError: fetchAll is not defined"),
        ("gave up after 1 attempt in 900 ms", "Gave up after 3 attempts in 2.5s."),
        ("bad token [REDACTED] for https://a.test/x", "bad token 4f9a for http://b.test:81/"),
        ("cannot lock tmpqwhzkd", "cannot lock tmp8_f2a"),
        ("unknown task 'bild'. Did you mean 'build'?", "unknown task 'zzz'"),
        ("Undefined subroutine &main::load", "Undefined subroutine &App::save"),
        ("2031-04-02T10:00:01Z ERROR queue is full", "[9:15:44] ERROR queue is full"),
        ("error: queue is full", "worker-1  | error: queue is full"),
        ("error: could not apply 1a2b3c4... Add search", "CONFLICT (content): Merge conflict in a"),
        ("a.ts(1,2): error TS2322: Wrong type.", "b.ts:3:4 - error TS2554: Expected 1 argument."),
        ("错误：第3行无法读取/tmp/甲.txt", "错误：第71行无法读取/srv/b.csv"),
        ("one\nCommand timed out after 2m 0s", "error: two\nCommand timed out after 30 seconds"),
    ],
    ids=lambda outputs: outputs[0],
)
def test_one_kind_of_failure_has_one_key(outputs):
    assert len(set(map(key, outputs))) == 1


@pytest.mark.parametrize(
    "outputs",
    [
        ("request failed with status code 401", "request failed with status code 403"),
        ("upload failed. Server said: HTTP 500", "upload failed. Server said: HTTP 503"),
        ("cannot write 'a': Permission denied", "cannot write 'a': Is a directory"),
        ("KeyError: 'a'", "IndexError: 'a'", "app.errors.RateLimited: 'a'"),
        ("no such table: users", "no such column: users"),
        ("app: error: overloaded", "app: error: throttled"),
        ("login: invalid_grant", "login: AccessDenied"),
        ('{"error": "quota_reached"}', '{"error": "channel_archived"}'),
        ('{"error": {"message": "No seats left"}}', '{"error": {"message": "Plan has ended"}}'),
        ('got {"message": "No seats left"}', 'got {"message": "Plan has ended"}'),
        ("Error: Cannot find module 'left-pad'", "Error: Cannot find module './pad'"),
        ("文件a.txt不存在", "文件a.txt已损坏", "接続できません", "권한이 없습니다"),
        ("Файл не найден", "Доступ запрещён"),
    ],
    ids=lambda outputs: outputs[0],
)
def test_different_kinds_have_different_keys(outputs):
    assert len(set(map(key, outputs))) == len(outputs)


def test_variable_text_splits_no_group():
    chance = random.Random(0)
    keys = set()
    for job in range(400, 500):
        name = "".join(chance.choices(string.ascii_lowercase + string.digits * (job % 2), k=8))
        keys.add(key(f"job {job} timed out after {chance.randrange(9000)} ms in /tmp/{name}"))
    keys |= {key("HTTP 401", "api"), key("HTTP 429", "api")}
    keys.add(key("ssh: connect to host git.test port 22: Connection timed out", "git push"))
    keys.add(key("git@git.test: Permission denied (publickey).", "git push"))
    assert len(keys) == 5


def test_an_argument_of_the_command_is_masked():
    assert key("pears is sold out", "shop buy pears") == key("figs is sold out", "shop buy figs")


def test_a_distinctive_message_is_one_failure_whatever_ran_it():
    output = "The lock file needs to be updated before installing"
    assert key(output, "make setup") == key(output, "./bootstrap.sh")


@pytest.mark.parametrize("output", ["not found", "the request to the server failed with HTTP 401"])
def test_a_message_that_any_program_might_print_belongs_to_its_program(output):
    assert key(output, "gh pr list") != key(output, "vercel deploy")


def test_tools_other_than_the_shell_never_share_a_group():
    output = "File has not been read yet. Read it first."
    assert len({key(output, "a.py", tool) for tool in ("Edit", "Write", "Bash")}) == 3


def test_file_contents_quoted_by_a_built_in_tool_do_not_count():
    output = "String to replace not found in file.\nString: {}"
    quoting_an_error = output.format("x\nValueError: no\nFAILED a.py::b")
    assert key(quoting_an_error, "a.py", "Edit") == key(output.format("y"), "b.md", "Edit")


def test_silent_failures_group_by_program_and_subcommand():
    commands = ["git push", "git diff", "npm run lint", "npm run build", "grep a b", ""]
    assert len({key("", command) for command in commands}) == len(commands)
    assert key("", "git -C app push origin") == key("", "git push")
    assert key("", "grep one a") == key("", "grep two b")


def test_cutting_a_long_output_keeps_its_key():
    output = "copied one more block\n" * 2000 + "fatal: the pack is corrupt"
    assert key(clean(output, limits.OUTPUT_LENGTH)) == key("fatal: the pack is corrupt")


def test_keys_change_only_with_the_version():
    assert (VERSION, key("fatal: bad object", "git show")) == (2, "da4e76f6a32c6257")


@given(st.from_regex(r"(/[a-zA-Z0-9_.-]{1,12}){1,4}", fullmatch=True), st.integers(min_value=0))
def test_paths_and_numbers_never_matter(path, number):
    assert key(f"cannot map {number} pages of {path}") == key("cannot map 2 pages of /a")


@given(st.sampled_from(["Bash", "Edit", "git", ""]) | st.text(), st.text(), st.text())
def test_any_call_gets_a_key_and_a_one_line_headline(tool, command, output):
    found = fingerprint(tool, command, output)
    assert len(found.key) == 16
    assert len(found.headline.splitlines()) == 1
    assert len(found.headline) <= 200
