"""What a fingerprint says about its failure."""

import pytest

from selfimprove.core.fingerprint import fingerprint
from selfimprove.core.vocabulary import ErrorType

TRACEBACK = 'Traceback (most recent call last):\n  File "job.py", line 2, in <module>\n    go()\n'


def in_shell(output, command="run"):
    return fingerprint("Bash", command, output)


@pytest.mark.parametrize(
    ("before", "error", "after"),
    [
        ("warning: cannot find a cache", "error: disk is read-only", "error: so is the log"),
        ("error: failed to push some refs to 'x'", "! [rejected] a -> a (stale info)", "hint: no"),
        ("make: *** [all] Error 2", "ld: cannot find -lz", "Build failed"),
        ("fix: do not crash on empty input", "fatal: bad object", ""),
        ("npm error code E403", "npm error 403 Forbidden", "npm error A complete log is in x"),
        ("  throw error;\n  ^", "RangeError: too deep", "    at walk (tree.js:1:2)"),
        (f"{TRACEBACK}KeyError: 'a'\n\n{TRACEBACK}", "app.Stopped: no settings", "cleaning up"),
        ("notes.txt", "cat: src: Is a directory", ""),
        ("正在连接", "连接数据库失败", "再见"),
    ],
)
def test_the_headline_is_the_line_that_explains(before, error, after):
    assert in_shell(f"{before}\n{error}\n{after}").headline == error


def test_a_line_that_only_introduces_the_error_is_joined_to_it():
    output = "* What went wrong:\nNo signing key"
    assert in_shell(output).headline == "* What went wrong: No signing key"


def test_a_long_headline_is_cut_to_200_characters():
    headline = in_shell("fatal: " + "very " * 100).headline
    assert (len(headline), headline[-1]) == (200, "…")


def test_the_signature_can_be_read():
    found = in_shell("fatal: cannot fetch 'docs' from /srv/a.git. The server said HTTP 502.")
    assert found.signature == "cannot fetch <*> from <*> [HTTP 502]"


@pytest.mark.parametrize(
    ("tool", "command", "output", "program"),
    [
        ("Bash", "cd app && uv run python -m pytest", "", "pytest"),
        ("Bash", "git pull && python job.py", f"{TRACEBACK}KeyError: 1", "python"),
        ("Bash", "python job.py && git pull", "fatal: bad object", "git"),
        ("Bash", "git status; terraform plan", "Error: no state", "terraform"),
        ("Bash", "make | sed s/a", "sed: unterminated command", "sed"),
        ("Bash", "", "", "Bash"),
        ("Edit", "app/git", "No changes to make", "Edit"),
    ],
)
def test_the_program_is_the_one_that_failed(tool, command, output, program):
    assert fingerprint(tool, command, output).program == program


@pytest.mark.parametrize(
    ("output", "subject"),
    [
        ("/bin/bash: line 3: pdftotext: command not found", "pdftotext"),
        ("(eval):1: command not found: pdftotext", "pdftotext"),
        (".git/hooks/pre-push: 2: eslint: not found", "eslint"),
        ("env: ‘node’: No such file or directory", "node"),
        (f"{TRACEBACK}ModuleNotFoundError: No module named 'yaml'", "yaml"),
        ("/usr/bin/python3: No module named build", "build"),
        ("E   ModuleNotFoundError: No module named 'yaml'\n1 failed in 0.1s", "yaml"),
        ("Error [ERR_MODULE_NOT_FOUND]: Cannot find package '@a/b' imported from /c", "@a/b"),
        ("a.c:1:10: fatal error: zlib.h: No such file or directory", "zlib.h"),
    ],
)
def test_something_missing_is_the_subject_and_is_not_churn(output, subject):
    found = in_shell(output)
    assert (found.subject, found.churn, found.error_type) == (subject, False, None)


@pytest.mark.parametrize(
    "output",
    [
        "a.ts(1,2): error TS2322: Type 'a' is not assignable to type 'b'.",
        'a.py:3: error: Name "b" is not defined  [name-defined]',
        "./main.go:8:2: undefined: flag",
        "Main.java:4: error: cannot find symbol",
        "error: expected item\n --> src/lib.rs:1:1",
        "SyntaxError: invalid syntax",
    ],
)
def test_code_that_does_not_compile_is_a_code_bug_and_churn(output):
    found = in_shell(output)
    assert (found.error_type, found.churn) == (ErrorType.CODE_BUG, True)


@pytest.mark.parametrize(
    "output",
    [
        "E   KeyError: 'a'\nFAILED tests/test_a.py::test_b - KeyError: 'a'",
        "--- FAIL: TestSync (0.01s)\n    sync_test.go:9: got 1, want 2",
        "Tests:       2 failed, 9 passed, 11 total",
        f"{TRACEBACK}AssertionError: totals differ",
        "a.py:1:8: F401 `os` imported but unused",
        "Would reformat: a.py",
    ],
)
def test_failing_tests_and_lint_findings_are_churn(output):
    assert in_shell(output).churn


@pytest.mark.parametrize(
    "output",
    [
        "ERROR: pyproject.toml: unknown key 'tols'",
        "SyntaxError: Unexpected end of JSON input",
        "TypeError: fetch failed",
        "E   sqlite3.OperationalError: database is locked\nFAILED tests/test_a.py::test_b",
    ],
)
def test_bad_settings_data_and_surroundings_are_not_churn(output):
    assert not in_shell(output).churn


@pytest.mark.parametrize(
    ("tool", "output", "error_type"),
    [
        ("Edit", "File has not been read yet.", ErrorType.TOOL_MISUSE),
        ("read", '{"status": "error", "error": "Offset is past the end"}', ErrorType.TOOL_MISUSE),
        ("Bash", "InputValidationError: `timeout` must be a number", ErrorType.TOOL_MISUSE),
        ("Write", "EACCES: permission denied, open '/etc/a'", None),
        ("WebFetch", "Request failed with status code 503", None),
        ("mcp__tracker__search", "No such project", None),
    ],
)
def test_only_a_runtimes_own_refusal_is_tool_misuse(tool, output, error_type):
    assert fingerprint(tool, "", output).error_type == error_type


PASSES = "Running 3 tests\n✓ adds\n✓ rejects an invalid sum\n✓ rounds\n"
STAGED = "[STARTED] Running tasks...\n[SKIPPED] *.js — no files\n[FAILED] lint [FAILED]\n"
HOOK = "\nhusky - pre-commit script failed (code 1)"
CHILD = f"{TRACEBACK}subprocess.CalledProcessError: Command 'x' returned non-zero exit status 2."


@pytest.mark.parametrize(
    ("output", "title"),
    [
        (f"fatal: bad object\n{CHILD}", "fatal: bad object"),
        (
            "TypeError: fetch failed\n  [cause]: Error: certificate has expired",
            "Error: certificate has expired",
        ),
        (f"{STAGED}subject may not be empty{HOOK}", "subject may not be empty"),
        (
            f"{STAGED}a.md:3 error MD040/fenced-code-language No language{HOOK}",
            "Lint findings (Markdown)",
        ),
        (f"❌ CRITICAL CASES (invalid)\n{PASSES}{HOOK}", "Failing tests"),
        (f"{PASSES}error: gpg failed to sign the data", "error: gpg failed to sign the data"),
        ('{\n"status": "fail",\n"steps": [{\n"message": "No such plan",\n}]}', "No such plan"),
        ('{"errors": [{"message": "No such field"}]}gh: No such field', "No such field"),
        ("\x1b[31mfatal:\x1b[0m bad object", "fatal: bad object"),
        ("(eval):1: no matches found: /Users/kim/a/*.md", "no matches found: ~/a/*.md"),
        ("make: *** [all] Error 2", "make all failed without an error message"),
        ("=== step 2 ===\nResults written to a.json", "make all failed without an error message"),
        (
            "<persisted-output>\nOutput too large (9KB). Full output saved to: /a\n\n"
            "Preview (first 2KB):\ncompiling a\n...\n</persisted-output>",
            "make all failed without an error message",
        ),
    ],
)
def test_a_title_names_the_mistake_and_not_what_surrounds_it(output, title):
    assert in_shell(output, "make all").title == title


def test_a_wrapper_makes_no_group():
    causes = ["fatal: bad object", "ls: cannot access 'a': No such file or directory"]
    assert len({in_shell(f"{cause}\n{CHILD}").key for cause in causes}) == 2
    wrapped = {in_shell("make: *** [x] Error 1", f"make {goal}").key for goal in ("docs", "dist")}
    assert len(wrapped) == 2


@pytest.mark.parametrize(
    ("output", "is_quiet"),
    [
        ("npm error network read ECONNRESET", True),
        ("fatal: unable to access 'https://a/': Could not resolve host: a", True),
        ("HTTP 502: Bad Gateway", True),
        (f"{STAGED}(fail) sums > adds\n 1 fail{HOOK}", True),
        ("PreToolUse:Bash hook error: [check.py]: git merge is not allowed", True),
        ("Permission to use Bash with command git push\norigin has been denied.", True),
        ("Error: connect ECONNREFUSED 127.0.0.1:5432", False),
        ("HTTP 401: Bad credentials", False),
        (f"{STAGED}subject may not be empty{HOOK}", False),
    ],
)
def test_passing_faults_checks_in_hooks_and_refusals_ask_nobody(output, is_quiet):
    found = in_shell(output)
    assert (found.churn or found.is_passing) == is_quiet


@pytest.mark.parametrize(
    ("path", "shown"),
    [("/home/ann/app/a.tsx", "~/app/a.tsx"), ("src/pages/home/a.tsx", "src/pages/home/a.tsx")],
)
def test_a_title_shortens_only_a_real_home_folder(path, shown):
    title = fingerprint("Bash", "vite build", f"Error: the module {path} is frozen").title
    assert shown in title
