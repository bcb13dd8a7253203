"""Judge the outputs of Codex's tools, which have no error flag, only a header to parse."""

import json
import re

from selfimprove.client.capture.outcomes import Outcome, Verdict, judge_exit, text_of

_EXIT = re.compile(r"^(?:Process exited with code|Exit code:) (-?\d{1,10})$", re.MULTILINE)
_HEADER = re.compile(r"Chunk ID: |Exit code: |Wall time|Process (?:exited|running) |Script \w+")
_END_OF_HEADER = re.compile(r"^Output:$\n?", re.MULTILINE)
_HEADER_LINES = re.compile(
    r"(?:(?:(?:Chunk ID:|Exit code:|Wall time|Process (?:exited|running)|Script running"
    r"|Original token count:|Total output lines:).*|Script (?:completed|failed|terminated):?)\n?)*+"
    r"(?:Output:)?"
)
_JSON_ENVELOPE = re.compile(r'\{\s*"(?:output|metadata)"')
ABORT = re.compile(r"(?:Wall time.*\n)?aborted(?: by user|\Z)|Script terminated")
_REJECTION = re.compile(r".{0,200}rejected by user")
# After an exit code comes the program's own text, unless this is all of it.
_EXACT_REJECTION = re.compile(r"(?:exec command |patch )?rejected by user")
# By a hook, an approval policy or a rule.
_REFUSAL = re.compile(
    r"(?:Script error:\s*)?(?:Error: )?(?:(?:Command|Tool call) blocked by PreToolUse hook"
    r"|approval policy is |patch rejected"
    r"|(?:[\w ]{1,40} failed(?::| for )(?s:.*?)Rejected[( ]|`(?s:.*?)` rejected: ))"
)
_TOOL_ERROR = re.compile(
    r"unsupported (?:custom tool )?call|failed to parse function arguments|failed in sandbox"
    r"|[\w/]+ (?:verification )?failed(?::| for )|execution error:|tool call error:"
    r"|unable to (?:locate|read|process) image"
)


def split_header(text: str) -> tuple[str, str]:
    """Codex's header, if there is one, and the output below it."""
    if _HEADER.match(text) and (end := _END_OF_HEADER.search(text) or _HEADER_LINES.match(text)):
        return text[: end.end()], text[end.end() :]
    return "", text


def judge_output(command: str, text: str, printed: str = "") -> Verdict:
    """Judge a tool's output. `printed` is what a background job gave in earlier polls."""
    header, body = split_header(text)
    if ABORT.match(text):
        return Verdict(Outcome.ABORTED)
    if exited := _EXIT.search(header):
        return judge_command(command, printed + body, int(exited[1]))
    if header.startswith("Script failed"):
        if _REFUSAL.match(body.strip()):
            return Verdict(Outcome.REFUSED)
        return Verdict(Outcome.FAILURE, printed + body.strip().removeprefix("Script error:"))
    if _JSON_ENVELOPE.match(text):
        wrapped = _parse_object(text)
        match wrapped:
            case {"metadata": {"exit_code": code}} if type(code) is int:
                return judge_command(command, text_of(wrapped.get("output")), code)
    if _REJECTION.match(text):
        return Verdict(Outcome.REJECTED)
    if _REFUSAL.match(text):
        return Verdict(Outcome.REFUSED)
    return Verdict(Outcome.FAILURE if _TOOL_ERROR.match(text) else Outcome.SUCCESS, body)


def judge_command(command: str, output: str, exit_code: int) -> Verdict:
    if exit_code and _EXACT_REJECTION.fullmatch(output.strip()):
        return Verdict(Outcome.REJECTED)
    return judge_exit(command, output, exit_code)


def _parse_object(text: str) -> dict[str, object]:
    try:
        return dict(json.loads(text, strict=False))
    except (RecursionError, ValueError):
        return {}
