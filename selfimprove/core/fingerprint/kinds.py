"""Failures that are one kind although programs word them in many ways."""

import re
from itertools import pairwise
from typing import NamedTuple

from selfimprove.core.fingerprint.lines import FINDINGS, is_marked


class Kind(NamedTuple):
    name: str
    subject: str = ""
    churn: bool = False
    in_code: bool = False  # the source does not compile or type-check
    names_itself: bool = False  # its name is a better title than any one error line


_QUOTES = r"""'"`\u2018\u2019"""
_NAME = rf"[{_QUOTES}]?(?P<subject>[^\s:{_QUOTES}]++)[{_QUOTES}]?"
_PATH = r"(?:'[^']*+'|(?!cannot |can't |failed |unable )[^:]+)"
_NO_SUCH_FILE = "[Nn]o such file or directory"

# Each is looked for in the error line, and the first to match wins.
_ENVIRONMENT = [
    (name, re.compile(wording))
    for name, wordings in {
        "command not found": [
            rf"command not found: {_NAME}",
            rf"(?:^|: ){_NAME}: (?:[Cc]ommand not found|未找到命令|コマンドが見つかりません)",
            rf"^(?:shell: (?:exec: )?|(?=[a-z])(?!error|fatal))(?!\S*/){_NAME}: not found$",
            rf"^(?:Command|The program) {_NAME} (?:not found, |is currently not installed)",
            rf"(?:^|term ){_NAME} is not recognized as (?:an internal|a name|the name)",
            rf"^(?:make(?:\[\d+\])?|(?:/usr/bin/)?env|xargs): {_NAME}: {_NO_SUCH_FILE}$",
            rf"^(?:timeout|nohup): failed to run command {_NAME}: {_NO_SUCH_FILE}",
            rf"exec: {_NAME}: executable file not found",
        ],
        "Python module not found": [rf"No module named {_NAME}"],
        "Node module not found": [
            r"^(?:\w*Error(?: \[\w+\])?: )?Cannot find (?:module|package) "
            r"'(?P<subject>(?![A-Z]:)[^'./][^']*)'",
        ],
        "Node file not found": [r"^(?:\w*Error(?: \[\w+\])?: )?Cannot find module '"],
        "Go module not found": [rf"(?:no required module provides|providing) package {_NAME}"],
        "C header not found": [
            rf"\d: fatal error: {_NAME}(?:: {_NO_SUCH_FILE}| file not found)",
        ],
        "cd: no such directory": [
            rf"^(?:shell: )?cd:.*(?:{_NO_SUCH_FILE}|can't cd to|does not exist)",
        ],
        "path not found": [
            rf"^(?!error|fatal)[a-z]+: (?:(?:cannot (?:access|stat|open|remove)|can't read) )?"
            rf"{_PATH}(?: for reading)?: (?:open: )?{_NO_SUCH_FILE}(?: \(os error 2\))?\.?$",
            rf"^shell: (?:{_NO_SUCH_FILE}: |\S+: not found$)",
            rf"^shell: cannot (?:open|create) {_PATH}: (?:No such file|Directory nonexistent)",
        ],
        "shell: permission denied": [
            rf"^shell: (?:permission denied: |{_PATH}: Permission denied$)",
            r"^(?:\./\S+|\S+\.sh): [Pp]ermission denied$",
        ],
        "shell: unclosed quote": [
            r"^shell: (?:unexpected EOF while looking|unmatched ['\"`]|.*Unterminated quoted)",
        ],
        "shell: syntax error": [r"^shell: (?:[Ss]yntax|parse) error"],
        "shell: unset variable": [r"^shell: \S+: (?:unbound variable|parameter not set)"],
        "shell: no matches found": [r"^shell: no matches found: "],
        "address already in use": [
            r"EADDRINUSE|[Aa]ddress already in use|ort (?:\S+ )?is (?:already )?(?:in use|alloc)",
        ],
        "merge conflict": [r"^CONFLICT \(|^(?:error: )?could not (?:apply|revert) \w+\.\.\."],
        "database is locked": ["database is locked"],
        "no space left on device": ["[Nn]o space left on device"],
        "Blocked: sleep": [r"^Blocked: (?:standalone )?sleep\b"],
    }.items()
    for wording in wordings
]
# A checker lists many findings and which comes first is chance, so each checker is one kind.
_CHECKERS = {
    "type errors (TypeScript)": re.compile(r"error TS\d+:|^Type error: |^TSError: "),
    "type errors (mypy)": re.compile(r"\.pyi?:\d+(?::\d+)?: error: "),
    "type errors (pyright)": re.compile(r"\.pyi?:\d+:\d+ - error: "),
    "compile errors (Go)": re.compile(r"\.go:\d+:\d+: (?!.* \([a-z]{4,}\d*\)$)"),
}
_TEST_REPORTS = re.compile(
    r"""
      (?P<pytest>FAILED\ \S+::|=+\ FAILURES\ =|=*\ ?\d+\ failed(?:,\ \d+\ \w+)*\ in\ \d)
    | (?P<unittest>FAILED\ \((?:failures|errors)=)
    | (?P<go>---\ FAIL:\ |FAIL\t\S+\t\d)
    | (?P<JavaScript>FAIL\ +\S+\.(?:test|spec)\.|Tests:?\ +\d+\ failed
          |\d+\ failing$|\S\ fail\ [1-9])
    | (?P<Bun>\(fail\)\ |[1-9]\d*\ fail$)
    | (?P<CI>[^\t]+\t(?:fail|pending)\t\d)
    | (?P<cargo>test\ result:\ FAILED)
    | (?P<JUnit>(?:\[ERROR\]\ )?Tests\ run:\ \d+,\ +Failures:\ [1-9])
    | (?P<RSpec>\d+\ examples?,\ [1-9]\d*\ failure)
    """,
    re.VERBOSE,
)
# A runner of the project's own, or one whose report was cut off, still shows that tests ran.
_TEST_RESULT = re.compile(r"[✓✔✗✘✕] |\(pass\) |(?:not )?ok \d|\S+ PASSED\b|PASS |--- PASS")
_ABOUT_TESTS = re.compile(r"\b(?:tests?|specs?)\b", re.IGNORECASE)
_TESTS_FAILED = re.compile(r"\W*(?:\w+ ){0,4}tests? failed\W*$|Failed: +[1-9]\d*$", re.IGNORECASE)
_FEW_RESULTS = 3
_BAD_CODE = re.compile(
    r"""
      \.(?:c|cc|cpp|cs|cxx|h|hpp|java|kt|m|scala|swift)[:(][\d:,]+\)?:\ (?:fatal\ )?error
    | ^error\[E\d+\] | undefined\ reference\ to
    | ^\[?(?:Indentation|Name|Reference|Syntax|Tab|Type|UnboundLocal)Error:
          \ (?!.*JSON|fetch\ failed)
    """,
    re.VERBOSE,
)
_RUST_SOURCE = re.compile(r"--> \S+\.rs:\d")


def recognise(line: str, lines: list[str]) -> Kind:
    """Return what is known about an error line. With no name, its own wording tells the kind."""
    for name, wording in _ENVIRONMENT:
        if found := wording.search(line):
            return Kind(name, found.groupdict().get("subject", ""))
    for name, wording in _CHECKERS.items():
        if wording.search(line):
            return Kind(name, churn=True, in_code=True)
    if report := next(filter(None, map(_TEST_REPORTS.match, lines)), None):
        return Kind(f"failing tests ({report.lastgroup})", churn=True, names_itself=True)
    reports = (one for one in lines if one.startswith('"'))
    if finding := next(filter(None, map(FINDINGS.search, [line, *reports])), None):
        return Kind(f"lint findings ({finding.lastgroup})", churn=True, names_itself=True)
    if _tests_ran(lines):
        return Kind("failing tests", churn=True, names_itself=True)
    if line.startswith("AssertionError"):
        return Kind("failing assertion", churn=True)
    in_rust = any(_RUST_SOURCE.match(below) for above, below in pairwise(lines) if above == line)
    in_code = in_rust or bool(_BAD_CODE.search(line))
    return Kind("", churn=in_code, in_code=in_code)


def after_passing_tests(lines: list[str]) -> list[str]:
    """Return what follows a test run that passed, if something failed there. Else all the lines."""
    results = [index for index, line in enumerate(lines) if _TEST_RESULT.match(line)]
    if len(results) < _FEW_RESULTS:
        return lines
    if any(_TEST_REPORTS.match(line) or _TESTS_FAILED.match(line) for line in lines):
        return lines
    rest = lines[results[-1] + 1 :]
    return rest if any(map(is_marked, rest)) else lines


def _tests_ran(lines: list[str]) -> bool:
    """Say whether the lines are a test run's results."""
    if any(map(_TESTS_FAILED.match, lines)):
        return True
    results = sum(1 for line in lines if _TEST_RESULT.match(line))
    return results >= _FEW_RESULTS and any(map(_ABOUT_TESTS.search, lines))
