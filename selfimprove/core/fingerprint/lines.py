"""Find the line that says what went wrong, among progress, warnings, hints and summaries."""

import re
from enum import IntEnum, auto


class _Rank(IntEnum):
    """How well a line explains a failure, from best to worst."""

    ERROR = auto()  # marked as one: "fatal: …", "KeyError: …", "ls: cannot …"
    FINDING = auto()  # a linter's, which may be a mere warning
    COMPLAINT = auto()  # unmarked, but worded like a failure
    SUMMARY = auto()  # says that something failed, and leaves why to another line
    WARNING = auto()
    SIGNED = auto()  # "program: message", though not worded like a failure
    PLAIN = auto()
    WRAPPER = auto()  # says only that a command or script, which this one ran, has failed
    ASIDE = auto()  # hints, stack frames, quoted source and progress


FAILURE_WORDS = frozenset(
    """
    abort aborted already ambiguous bad blocked broken busy can't cannot closed conflict conflicts
    corrupt corrupted couldn't crashed denied didn't doesn't don't empty err error errors exceeded
    exception exists expected expired fail failed failing failure fatal fault forbidden ignored
    illegal incompatible incorrect insufficient invalid isn't killed locked malformed mismatch
    missing must no not nothing outside overflow panic panicked refused refusing rejected required
    requires terminated timed timeout unable unauthorized unavailable unbound undefined unexpected
    unknown unmatched unreachable unrecognised unrecognized unresolved unsupported unterminated
    unused violates won't wrong
    """.split()  # noqa: SIM905
)
_WORDS = re.compile(r"(?<![\w/.-])[a-z']++(?![\w/-]|\.\w)")
_CJK_FAILURE = re.compile(
    "错误|錯誤|失败|失敗|无法|無法|不存在|找不到|拒绝|エラー|ません|오류|실패|없습니다"
)

EXCEPTION = re.compile(r"(?:[\w$]+\.)*+[A-Z]\w*(?:Error|Exception)\b(?: \[\w+\])?(?::|$)")
_MARKED = re.compile(
    r"""
      (?:^|[:\]]\ |\ -\ )(?i:fatal|(?:fatal\ |parse\ |runtime\ )?error|panic)
          (?:\[[\w-]+\]|\ [A-Z]*\d+|\ \[\w+\]|\ \(.*?\)|\ near\ line\ \d+)?:
    | ^\W{0,2}(?:ERROR|FATAL|CRITICAL)\b | ^error\ | ^E:\ | level=(?:error|fatal)
    | ^npm\ (?:error|ERR!)\ | ^Error\ (?:response\ )?from\ | ^Exception\ in\ thread
    | \*\*\*\ \w | ^!\ \[(?:remote\ )?rejected\] | ^CONFLICT\ \( | ^curl:\ \( | \.go:\d+:\d+:\ \w
    | \ panicked\ at\ | ^---\ FAIL
    """,
    re.VERBOSE,
)
# "program: message" is the Unix convention. Commit subjects have the same shape.
_SIGNED = re.compile(r"(?!(?:chore|docs|feat|fix|refactor|test|usage)[:(])(?![A-Z][a-z]+:)\S+: ")
# The name of each group is shown in the signature.
FINDINGS = re.compile(
    r"""
      (?P<Python>:\d+:\d+:\ [A-Z]{1,5}\d{3,4}\b|^[A-Z]{1,5}\d{3,4}\ (?:\[\*\]\ )?[A-Z`])
    | (?P<Biome>:\d+:\d+\ lint/)
    | (?P<ESLint>^\d+:\d+\ +(?:error|Error:)\ )
    | (?P<formatting>^Would\ reformat:|would\ be\ reformatted|^\S+\ format\ ━|Code\ style\ issues)
    | (?P<Go>\.go:\d+(?::\d+)?:\ .*\ \([a-z]{4,}\d*\)$)
    | (?P<Markdown>:\d+\ (?:error\ )?MD\d{3}/)
    | (?P<report>^"(?:findings|issues|violations)":\ \[$)
    | (?P<ShellCheck>\bSC\d{4}\b)
    """,
    re.VERBOSE,
)
_WRAPPER = re.compile(
    r"""
      \*\*\*\ \[.*\]\ error\ \d | ^exit\ status\ \d+$ | non-zero\ exit\ status\ \d+\.?$
    | ^\W*(?:elifecycle|err_pnpm_recursive_run_first_fail)\b | ^husky\ -\ \S+\ (?:script|hook)
    | ^(?:error:?\ )?(?:command|script|recipe|process)\ (?:["'`].*["'`]\ )?
          (?:failed|exited|completed)(?:\ on\ line\ \d+)?\ with\ (?:exit\ )?code\ \d+\.?$
    | ^npm\ (?:error|err!)\ (?:lifecycle\ script|command\ failed$)
    """,
    re.VERBOSE,
)
_SUMMARY = re.compile(
    r"""
      exit(?:ed)?(?:\ with)?\ ?(?:status|code) | returned\ status
    | non-zero\ exit | command\ failed: | failed\ to\ push\ some\ refs
    | could\ not\ read\ from\ remote\ repo
    | (?:build|compilation|command|job|task|script|hook)(?:\ \S+)?\ (?:failed|terminated|failure)
          (?:\ with\ (?:an\ )?\w+|\ in\ \S+|\ \(.*\))?\W*$
    | (?:^|(?:found|with|[:,=✖])\ ++)\d+\ (?:compile\ )?(?:errors?|problems?|failed)\b(?!:)
    | ^\S+\ failed$ | error\ occurred\W*$ | errors\ were\ emitted
    | subprocess-exited-with-error | aborting\ due\ to | exiting\ now | \]\ error$ | ^\W*error\W*$
    """,
    re.VERBOSE,
)
_WARNING = re.compile(r"(?:^\W*|: |npm |level=)(?:warn|warning|deprecated)\b|warning: ")
_ASIDE = re.compile(
    r"""
      (?:hint|note|help|tip|info|debug|notice|aborted\ due|see|try|did\ you\ mean|caused\ by:$)\b
    | (?:run|use|please|for\ (?:more|help|usage)|if\ you|you\ (?:can|may)|to\ (?:see|fix))\s
    | \[(?:info|debug|notice)\] | \S+:\ note: | .*\blevel=(?:info|debug) | \S+:\ in\ function
    | at\ \S | file\ ".*",\ line | traceback\ \( | throw\ | raise\s
    | (?:const|let|var|import)\ .*[=;]
    | \d+\ *[|│] | [>$+]\ | //|[✓✔✅] | ok\ | pass\b | \d+[:-]\s\s | [\W\d_]+$
    | npm\ (?:error|err!)(?:$|\ (?:code|syscall|path|errno|workspace|location|command|a\ complete
          |argv|darwin|linux|node|npm)\ )
    | (?:waiting\ for\ the\ )?debugger\ | .*\bno\ (?:fixes|issues|errors|problems)\b
    | \[(?:started|completed|skipped|failed|success)\] | [→↓\u276f⋯]\ | \(pass\) | \S+\ passed\b
    | [=\#*-]{3,}(?!\ fail|\ \w.*\.\ +stop).*[=\#*-]{3,}$  # a heading
    | "(?!error"|message"|detail"|reason")[\w-]+":\s  # a field of printed JSON
    | (?:build|check|compil|download|fetch|install|load|refresh|resolv|runn)ing\ [^:]*$
    | (?:\w+\ )?(?:written|saved)\ to\s | wrote\s | done\b
    """,
    re.VERBOSE,
)
_PYTHON_EXCEPTION = re.compile(r"(?!File$)(?:\w+\.)*+[A-Z]\w*[a-z]\w*(?::\s|:?$)|(?:\w+\.)++\w+: ")
_TIMEOUT = re.compile(r"[Cc]ommand timed out")  # the runtime's verdict, whatever came before
_TRACEBACK = "Traceback (most recent call last):"
# These pass on the failure of a child process, or of a request, which says why by itself.
_PASSED_ON = re.compile(r"(?:subprocess\.)?CalledProcessError: |TypeError: fetch failed$")
# Alone, a hint is the whole error.
_INSTRUCTION = re.compile(r"(?i)(?:usage:|please|run|use|try|you (?:can|may)|did you mean)\s")
_CAUSE = "[cause]: "
# In longer output, a line that is not worded like a failure is most likely data.
_FEW_LINES = 5
_LEADS_ON = re.compile(r"(?:Error|Exception|ERROR|error|failed|issues?|wrong|panicked at \S+):$")


def error_line(lines: list[str]) -> str:
    """Return the first of the lines that explain best, or "" if none of them explains.

    It is the first, since later errors tend to follow from it.
    """
    if timeout := next(filter(_TIMEOUT.match, lines), ""):
        return timeout
    if (exception := _last_python_exception(lines)) and not _PASSED_ON.match(exception):
        return exception
    if exception:
        lines = lines[: lines.index(_TRACEBACK)]
    elif any(map(_PASSED_ON.match, lines)):
        lines = [line.removeprefix(_CAUSE) for line in lines if line.startswith(_CAUSE)] or lines
    ranks: list[_Rank] = []
    for line in lines:
        ranks.append(_rank(line))
        if ranks[-1] is _Rank.ERROR:
            break
    best = min(ranks, default=_Rank.ASIDE)
    if best < _Rank.PLAIN or (best is _Rank.PLAIN and len(lines) <= _FEW_LINES):
        return first_message(lines[ranks.index(best) :])
    if best is _Rank.PLAIN and _Rank.WRAPPER in ranks:  # the last words of what it ran
        before = zip(lines, ranks[: ranks.index(_Rank.WRAPPER)], strict=False)
        return next((line for line, rank in reversed(list(before)) if rank is best), "")
    return next(filter(_INSTRUCTION.match, lines), "")


def is_marked(line: str) -> bool:
    """Tell whether a line is marked as an error or a linter's finding."""
    return _rank(line) <= _Rank.FINDING


def complains(line: str) -> bool:
    """Tell whether a line is marked or worded as a failure."""
    return _rank(line) < _Rank.PLAIN


def first_message(lines: list[str]) -> str:
    """Return the first line, together with the second if the first only introduces it."""
    return " ".join(lines[: 2 if lines and _LEADS_ON.search(lines[0]) else 1])


def _last_python_exception(lines: list[str]) -> str:
    """Return the exception that ended the program, which Python prints after any it handled."""
    if _TRACEBACK not in lines:
        return ""
    after = lines[len(lines) - lines[::-1].index(_TRACEBACK) :]
    return next(filter(_PYTHON_EXCEPTION.match, after), "")


def _rank(line: str) -> _Rank:
    """Rate how well a line explains a failure."""
    lower = line.lower()
    if _WRAPPER.search(lower):
        return _Rank.WRAPPER
    if _ASIDE.match(lower):
        return _Rank.ASIDE
    if FINDINGS.search(line):
        return _Rank.FINDING
    if EXCEPTION.match(line.lstrip("[").removeprefix("Uncaught ")):
        return _Rank.ERROR
    if "warn" in lower and _WARNING.search(lower):
        return _Rank.WARNING
    is_complaint = not FAILURE_WORDS.isdisjoint(_WORDS.findall(lower)) or _CJK_FAILURE.search(line)
    if is_complaint and _SUMMARY.search(lower):
        return _Rank.SUMMARY
    if _MARKED.search(line):
        return _Rank.ERROR
    if _SIGNED.match(line):
        return _Rank.ERROR if is_complaint else _Rank.SIGNED
    return _Rank.COMPLAINT if is_complaint else _Rank.PLAIN
