"""What guards learn from calls that have ended: which commands passed, and what followed a stop."""

import re
from pathlib import Path
from typing import Any

from selfimprove.client.capture.outcomes import Outcome, Verdict, hides_exit
from selfimprove.client.guards import copy, journal, records, sessions
from selfimprove.client.hooks.payload import Payload
from selfimprove.core.guards import calls, commands, prefilter, triggers
from selfimprove.core.guards.fields import lines

_WORKED = {Outcome.SUCCESS: True, Outcome.BENIGN: True, Outcome.FAILURE: False}
# How shells, build tools and test runners sum up a failure.
_FAILED = (
    r"(?m)\b[1-9]\d* (?:failed|failing|failures?|errors?)\b|^\W*(?:FAIL(?:ED|URES?)?|ERROR)\b"
    r"|^(?:error|fatal|usage)\b.{0,12}:|^make.{0,9} \*\*\*|ELIFECYCLE|npm (?:ERR!|error)"
    r"|^Traceback |BUILD FAIL|command not found|(?:unknown|unrecognized) (?:option|flag)"
)


def after_call(payload: Payload) -> None:
    """Note a call that passed, and settle the records that waited for its outcome."""
    outcome = _outcome(payload.command, payload.adapter.judge(payload))
    arguments = payload.arguments if isinstance(payload.arguments, dict) else {}
    if arguments.get("run_in_background") is True:
        return
    if outcome in (Outcome.SUCCESS, Outcome.UNKNOWN):
        _note_passed(payload, arguments, is_sure=outcome is Outcome.SUCCESS)
    elif journal.exists(payload.session) and prefilter.edited_paths(payload.tool, arguments):
        journal.add(payload.session, journal.FAILED, payload.call_id)
    if outcome in _WORKED and sessions.exists(payload.session):
        with sessions.changing(payload.session) as state:
            for waiting in list(state.waiting):
                if _answers(waiting, payload.call_id, payload.tool, payload.context):
                    records.settle(state, waiting, worked=_WORKED[outcome])


def settle_from(transcript: Path) -> None:
    """Give outcomes to the records whose calls no hook saw end."""
    from selfimprove.client.transcripts.history import History
    from selfimprove.client.transcripts.steps import ToolCall

    open_in = {it.id for it in sessions.list_all() if any("owed" not in w for w in it.waiting)}
    if not open_in:
        return
    calls = [step for step in History([transcript]) if isinstance(step, ToolCall)]
    for session in open_in & {call.origin.session for call in calls}:
        own = [call for call in calls if call.origin.session == session]
        with sessions.changing(session) as state:
            for waiting in list(state.waiting):
                made = next((it for it in own if it.id == waiting["record"]["call_id"]), None)
                if made is None:
                    continue
                instead = [it for it in own if it.time > made.time and it.tool == made.tool]
                later = [it for it in instead if it.context == made.context]
                ended = [made] if "stopped" not in waiting else later
                if judged := [it for it in ended if it.verdict.outcome in _WORKED]:
                    outcome = _outcome(judged[0].command, judged[0].verdict)
                    records.settle(state, waiting, worked=_WORKED[outcome])
                else:  # the turn is over
                    state.waiting.remove(waiting)


def _outcome(command: str, verdict: Verdict) -> Outcome:
    """Judge a call by its output where its exit code is another command's: `make test | tail`."""
    seems_fine = verdict.outcome in (Outcome.SUCCESS, Outcome.UNKNOWN)
    if seems_fine and hides_exit(command) and re.search(_FAILED, verdict.output):
        return Outcome.FAILURE
    return verdict.outcome


def _answers(waiting: dict[str, Any], call_id: str, tool: str, context: str) -> bool:
    """Say whether this call's outcome is the one that a waiting record needs."""
    record = waiting["record"]
    if "stopped" in waiting:
        return (waiting["tool"], record["context"]) == (tool, context) and record[
            "call_id"
        ] != call_id
    return "owed" not in waiting and record["call_id"] == call_id


def _note_passed(payload: Payload, arguments: dict[str, object], *, is_sure: bool) -> None:
    """Note in the journal that a command which some guard waits for has run."""
    awaited = {live.guard.unless_ran for live in copy.load() if lines(live.guard.unless_ran)}
    where = payload.tool, arguments, payload.cwd
    if not (named := [it for it in awaited if prefilter.fires(triggers.for_commands(it), *where)]):
        return
    line = calls.read(*where).commands
    for patterns in named:
        if any(commands.matches(patterns, command) for command in line):
            kind = journal.PASSED if is_sure else journal.ENDED
            journal.add(payload.session, kind, payload.call_id, patterns)
