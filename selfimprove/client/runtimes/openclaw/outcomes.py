"""Judge the results of OpenClaw's and pi's tools."""

import re
from collections.abc import Mapping

from selfimprove.client.capture.outcomes import Outcome, Verdict, judge_exit, text_of
from selfimprove.core.refusals import is_refusal

_EXIT = r"\(?(?:Command|Process) exited with code (-?\d{1,10})[.)]?"
_TRAILER = r"\(Command exited with code (-?\d{1,10})\)\Z"
_ABORT = (
    r"(?:Command|Operation|Request was|Tool execution|This operation was) aborted\.?"
    r"|Process exited with signal.*|Skipped due to queued user message"
    r"|\[openclaw\] missing tool result|(?:Killed|Removed|Termination requested for) session.*"
)
_PENDING = ("running", "yielded", "approval-pending")
_REFUSED = ("blocked", "denied", "approval-unavailable")
_FAILED = ("error", "failed", "forbidden", "timeout")


def judge(tool: str, command: str, result: Mapping[str, object], is_error: bool) -> Verdict:
    """Judge any result of OpenClaw or pi, given as `{content, details}`."""
    details = found if isinstance(found := result.get("details"), dict) else {}
    status = details.get("status")
    exit_code = code if type(code := details.get("exitCode")) is int else None
    text = text_of(result.get("content"))
    if status in _PENDING:
        return Verdict(Outcome.PENDING)
    if status in _REFUSED or details.get("deniedReason"):
        return Verdict(Outcome.REFUSED)
    if exit_code is None and tool == "exec" and (stated := re.search(_TRAILER, text)):
        exit_code = int(stated[1])
    bad_status = status in _FAILED or (isinstance(status, int) and status >= 400)
    if not (is_error or exit_code or bad_status or details.get("error")):
        return Verdict(Outcome.SUCCESS, text, exit_code)

    body, _, trailer = (output := _error_text(text, details).strip()).rpartition("\n")
    if exit_code is None and is_refusal(output):
        return Verdict(Outcome.REFUSED)
    if exited := re.fullmatch(_EXIT, trailer):
        output, exit_code = body.strip().removesuffix("(no output)"), int(exited[1])
    says = re.fullmatch if exit_code else re.match  # a program that exited has words of its own
    stopped = exit_code == 0 or details.get("exitSignal") or says(_ABORT, trailer)
    timed_out = "timeout" in str(details.get("failureKind")) or details.get("timedOut")
    if stopped and not timed_out:
        return Verdict(Outcome.ABORTED, output)
    if exit_code:
        return judge_exit(command, output, exit_code)
    return Verdict(Outcome.FAILURE, output)


def _error_text(text: str, details: Mapping[str, object]) -> str:
    """The error itself, where the text is only its details again, as JSON."""
    if text and not text.startswith("{"):
        return text
    parts = (details.get("error"), details.get("message"))
    return ": ".join(part for part in parts if isinstance(part, str)) or text
