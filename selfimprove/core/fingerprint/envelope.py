"""Take off what runtimes and log collectors put around a program's own words."""

import json
import re

from selfimprove.core.text import scrub

# No message needs more to show its kind, and the bound keeps every later pattern's work linear.
_LINE_LENGTH = 600

_MARKUP = re.compile(
    r"""
      </?(?:tool_use_error|persisted-output|error|stdout|stderr)>
    | (?:\[…|\.\.\.\ \[|…)\ ?[\d,]+\ (?:characters|chars|lines|tokens)\ (?:cut|truncated)
          (?:\ …\]|\]\ \.\.\.|…)
    | (?<=\s)\[\d\d?(?:;\d{1,3}){0,4}m | \[(?:0|22|39|49)m  # colours that lost their escape
    """,
    re.VERBOSE,
)
# A hook may put this before any output, so it cannot be told from a program's own.
_ERROR_PREFIX = re.compile(r"^(?:Error: )++")
_RUNTIME_LINE = re.compile(
    r"""(?:Error:\ )?\(?(?:
          Exit\ code:?\ -?\d+
        | (?:Command|Process)\ (?:exited|failed)\ with\ (?:exit\ )?code:?(?:\ -?\d+)?
        | (?:Chunk\ ID|Wall\ time|Original\ token\ count|Total\ output\ lines):?\ .*
        | Output\ too\ large\ \(.* | Preview\ \(first\ .* | Warning:\ truncated\ output.*
        | Output: | Script\ (?:failed|error:) | no\ output | Shell\ cwd\ was\ reset\ .*
    )[).:]*+(?:\ |$)""",
    re.VERBOSE,
)
_MARGIN = re.compile(
    r"""(?:
          [\s│┃╭╰├└─▶▸►⠀-⣿]++ | \|\ | E\ {2,} | remote:
        | \[?(?:\d{4}[-/]\d\d[-/]\d\d[T\ ])?\d\d?:\d\d:\d\d[\d.,:+Z-]*+(?:\ [AP]M)?\]?(?=\s)
        | \[[^\]]{1,40}\]\s+\|(?=\s)      # a CI job
        | [a-z][\w.-]*[-_]\d+\s+\|(?=\s)  # a compose service
        | \#\d+\ \d+\.\d+(?=\s)           # a step of an image build
    )*+""",
    re.VERBOSE,
)
# bash, zsh and sh each sign their errors differently, and differently again inside a script.
_SHELL_SIGNATURE = re.compile(
    r"""^(?:
          (?:-|\S*/)?(?:ba|da|z)?sh:(?:\ (?:-c|eval):)? | \(eval\):
        | (?=[^\s:]*[/.])[^\s:]++:(?=\ (?:line\ )?\d+:)
    )(?:(?:\ line)?\ ?\d+:)?\ ?""",
    re.VERBOSE,
)
_MESSAGE_FIELDS = ("error", "errors", "message", "detail", "stderr", "output")
_MESSAGE_LINE = re.compile(r'"(?:error|message|detail|reason)": ?"(.+?)",?')


def unwrap(output: str) -> list[str]:
    """Return the lines that the program printed, without margins or empty lines."""
    lines = _lines(output)
    if lines and lines[0].startswith("{") and (message := _message_of_json("".join(lines))):
        lines = _lines(message)
    return [line[:_LINE_LENGTH] for line in lines]


def standardise(line: str) -> str:
    """Return the line as it would read under any shell and any runtime."""
    return _SHELL_SIGNATURE.sub("shell: ", _ERROR_PREFIX.sub("", line))


def readable(line: str) -> str:
    """Return the line without the shell's signature or the JSON field around it."""
    if field := _MESSAGE_LINE.fullmatch(line):
        return field[1]
    return _SHELL_SIGNATURE.sub("", line) if line.startswith(("(eval)", "/")) else line


def _lines(output: str) -> list[str]:
    """Split output into its non-empty lines, without markup, margins or runtimes' prefixes."""
    lines: list[str] = []
    for raw in _MARKUP.sub("\n", scrub(output)).splitlines():
        line = _after(_MARGIN, _after(_RUNTIME_LINE, raw if lines else _after(_ERROR_PREFIX, raw)))
        if line := line.strip():
            lines.append(line)
    return lines


def _after(prefix: re.Pattern[str], line: str) -> str:
    """Return the line without the prefix, if it starts with it."""
    return line[found.end() :] if (found := prefix.match(line)) else line


def _message_of_json(text: str) -> str:
    """Return a JSON error object's message and status, or "" for other text."""
    try:
        value, _ = json.JSONDecoder().raw_decode(text)  # a client may print more after it
    except (ValueError, RecursionError):
        return ""
    status = ""
    while isinstance(value, dict):
        if isinstance(code := value.get("status", value.get("code")), int):
            status = f"status {code}: "
        value = next(filter(None, map(value.get, _MESSAGE_FIELDS)), None)
        if isinstance(value, list):
            value = value[0]
    return status + value if isinstance(value, str) else ""
