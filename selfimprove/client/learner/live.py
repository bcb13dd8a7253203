"""Learn on this machine, from transcripts as they grow and from the calls that hooks report."""

import time
from collections.abc import Callable, Iterable
from datetime import UTC, datetime
from functools import cache
from pathlib import Path

from selfimprove.client.capture import events, privacy
from selfimprove.client.capture.outcomes import Outcome
from selfimprove.client.guards import copy
from selfimprove.client.hooks.payload import Payload
from selfimprove.client.learner import FOLDER, NEWS, store
from selfimprove.client.learner.learner import Observation
from selfimprove.client.learner.store import Store
from selfimprove.client.transcripts import sites
from selfimprove.client.transcripts.findings import Origin
from selfimprove.client.transcripts.history import NewResults, unpaused
from selfimprove.client.transcripts.steps import ToolCall
from selfimprove.core import home, limits


def learn_from(paths: Iterable[Path], on_progress: Callable[[int, int], None] | None = None) -> int:
    """Learn from what these transcripts have gained, and count the guards that now remind."""
    with store.opened(wait=limits.BACKGROUND_SCAN_SECONDS) as state:
        _read(state, paths, on_progress=on_progress)
        _publish(state)
        return sum(len(it.guards()) for it in state.learners())


def learn_in_hook(payload: Payload, *, has_ended: bool) -> bool:
    """Catch up on a session's transcript, then learn from the payload's call if it has ended.

    Tell whether the session's next calls may hold the fix for a failure. Raises `store.Busy`.
    """
    with store.opened(wait=limits.HOOK_SECONDS) as state:
        _read(state, payload.adapter.transcripts(payload), payload.session)
        origin = Origin(payload.runtime, payload.session, payload.agent, payload.cwd, payload.cwd)
        now = time.time()
        call = payload.call_id or f"hook:{now}", payload.tool, payload.arguments, payload.command
        step = ToolCall(*call, origin, payload.context, "", "", 0, now, ended=now)
        is_awaited = False
        if has_ended and payload.has_made_up_id:  # a later hook finds the call in the transcript
            is_awaited = payload.adapter.judge(payload).outcome is Outcome.FAILURE
        elif has_ended:
            step.verdict = payload.adapter.judge(payload)
            step.is_invalid = "<tool_use_error>" in str(payload.fields.get("error"))
            if not privacy.Rules().excludes(sites.folder_of(step)):
                _learn(state, step)
        _publish(state)
        learner = state.learner(sites.on_this_machine(step).repo)
        return is_awaited or learner.is_watching(payload.session)


def _read(
    state: Store,
    paths: Iterable[Path],
    session: str = "",
    on_progress: Callable[[int, int], None] | None = None,
) -> None:
    """Learn from the transcripts' new calls, except in pauses and excluded folders."""
    rules = privacy.Rules()
    excludes = cache(rules.excludes)
    results = NewResults(paths, state, excluded=excludes, session=session, on_progress=on_progress)
    for step in unpaused(results, rules):
        if isinstance(step, ToolCall) and not (rules.excluded and excludes(sites.folder_of(step))):
            state.calls[_learn(state, step)] += 1


def _learn(state: Store, step: ToolCall) -> str:
    """Show a call to its repo's learner, and name that repo."""
    repo, top = sites.on_this_machine(step)
    for suspect in state.learner(repo).observe(seen := Observation.of(step, top)):
        if suspect.is_proven and not suspect.event:
            suspect.event = events.failure(
                runtime=step.origin.runtime,
                session=seen.session,
                agent=step.origin.agent,
                call_id=seen.id,
                tool=step.tool,
                command=step.command,
                output=events.held(step.verdict.output),
                exit_code=step.verdict.exit_code,
                repo=repo,
                occurred_at=_moment(step.ended).isoformat(),
                cwd=step.origin.cwd,
            )
    return repo


def _publish(state: Store) -> None:
    """Hand the guards to the check that runs before each call."""
    if not state.has_changed:
        return
    retired, learners = copy.retired_keys(), state.learners()
    known = {key: suspect for it in learners for key, suspect in it.suspects.items()}
    for key in retired & known.keys():
        known[key].is_retired = True
    dormant = [key for key, suspect in known.items() if suspect.event and not suspect.is_live]
    copy.set_learned([guard for it in learners for guard in it.guards()], dormant)
    if any(suspect.event for suspect in known.values()):
        (home.folder(FOLDER) / NEWS).touch(0o600)


def _moment(seconds: float) -> datetime:
    return datetime.fromtimestamp(seconds, UTC)
