"""The check before a tool call, and the one at the end of a turn."""

import time
from collections.abc import Callable

from selfimprove.client.guards import (
    copy,
    journal,
    records,
    refusals,
    sessions,
    tampering,
    trouble,
)
from selfimprove.client.guards.machine import GuardsView, Machine
from selfimprove.client.hooks.payload import Payload
from selfimprove.client.learner import hooks as learning
from selfimprove.core import limits
from selfimprove.core.guards import calls, matching
from selfimprove.core.guards.fields import TURN_END
from selfimprove.core.guards.policy import Decision, LiveGuard


def before_call(payload: Payload) -> None:
    """Refuse a call that a guard stops, and note what later checks need of one that goes on."""
    copy.mend_index()
    if not (guards := copy.load()):
        return
    call = calls.read(payload.tool, payload.arguments, payload.cwd)
    if tampering.is_attempt(call, any_blocks=any(live.blocks for live in guards)):
        payload.deny(refusals.TAMPERING, notice=refusals.TAMPERING_NOTICE)
        return
    machine = Machine(payload.cwd, payload.session, payload.transcript())
    matched = _select(guards, lambda it: matching.matches(it.guard, call, GuardsView(machine, it)))
    if any(live.is_learned and not live.is_approved for live in matched):
        with trouble.noted("Learning"):
            learning.before_reminder(payload)
            current = {live.name: live for live in copy.load()}
            matched = [current[live.name] for live in matched if live.name in current]
    if matched and (refusing := _decide(payload, matched).refusing):
        payload.deny(refusals.reason(refusing), notice=refusals.notice(refusing))
        return
    if any(live.guard.unless_ran or live.guard.companion for live in guards):
        for edit in call.edits:
            journal.add(payload.session, journal.EDIT, payload.call_id, edit.path)
    if matched or any(live.guard.unless_ran for live in guards):
        payload.ask_for_result()


def at_turn_end(payload: Payload) -> None:
    """Send the agent back if its edits leave something owed, once for those edits."""
    machine = Machine(payload.cwd, payload.session, payload.transcript())
    guards = [live for live in copy.load() if live.guard.when == TURN_END]
    if not guards:
        return
    with sessions.changing(payload.session) as state:

        def is_owed(live: LiveGuard) -> bool:
            """Say whether the guard is owed, also for the edits since the last send-back."""
            since = state.sent_back.get(live.name, 0)
            views = GuardsView(machine, live, since), GuardsView(machine, live)
            return all(matching.is_owed(live.guard, view) for view in views)

        owed = _select(guards, is_owed)
        for waiting in [it for it in state.waiting if it.get("owed")]:
            records.settle(state, waiting, worked=not _still_owed(waiting, guards, machine))
        if payload.fields.get("stop_hook_active") is True:
            state.sent_back |= dict.fromkeys((it.name for it in owed), len(machine.entries))
            return
        now = time.time()
        refusing = state.decide(owed, payload.context, chosen_at=0, now=now).refusing
        for live in refusing:
            state.sent_back[live.name] = len(machine.entries)
            record = records.add(records.STOP, live, payload.session)
            state.waiting.append({"record": record, "owed": live.name})
    if refusing:
        payload.send_back(refusals.owed(refusing), notice=refusals.owed_notice(refusing))


def _still_owed(waiting: dict[str, object], guards: list[LiveGuard], machine: Machine) -> bool:
    """Say whether the guard that sent the agent back is still unsatisfied."""
    named = [live for live in guards if live.name == waiting["owed"]]
    return any(matching.is_owed(live.guard, GuardsView(machine, live)) for live in named)


def _select(guards: list[LiveGuard], holds: Callable[[LiveGuard], bool]) -> list[LiveGuard]:
    """Pick the guards that hold. One that cannot be checked does not keep the others from it."""
    selected = []
    for live in guards:
        with trouble.noted(f"Guard {live.id or live.name}"):
            if holds(live):
                selected.append(live)
    return selected


def _decide(payload: Payload, matched: list[LiveGuard]) -> Decision:
    """Decide which matching guards refuse the call, and record stops and overrides."""
    where = payload.session, payload.context, payload.call_id
    reply = payload.chosen_at()
    with sessions.changing(payload.session) as state:
        # The calls of one reply may run one after another, yet none was chosen with the reminder.
        is_beside_refused = bool(reply) and reply == state.refused_reply
        chosen_at, now = 0 if is_beside_refused else payload.received_at, time.time()
        decision = state.decide(matched, payload.context, chosen_at=chosen_at, now=now)
        if decision.refusing and reply:
            state.refused_reply = reply
        # A stop's outcome is that of what the agent did instead, and it has done the same again.
        names = {live.name for live in matched}
        state.waiting = [it for it in state.waiting if it.get("stopped") not in names]
        for live in decision.refusing:
            record = records.add(records.STOP, live, *where)
            state.waiting.append({"record": record, "stopped": live.name, "tool": payload.tool})
            if live.blocks:
                state.blocked[live.name] = now
        for live in decision.overridden:
            retires = live.name if live.is_learned and not live.is_approved else ""
            record = records.add(records.OVERRIDE, live, *where)
            state.waiting.append({"record": record, "retires": retires})
            if not live.is_approved:
                copy.count_override(live)
        del state.waiting[: -limits.GUARD_RECORDS_SENT]
    return decision
