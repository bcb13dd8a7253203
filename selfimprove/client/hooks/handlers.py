"""What each event of a runtime leads to."""

from contextlib import suppress
from datetime import UTC, datetime

from selfimprove.client.api import DeadlineClient, Server
from selfimprove.client.capture import events, failures, folders, privacy
from selfimprove.client.capture.outcomes import Outcome, hides_exit, is_own_tool
from selfimprove.client.errors import ClientError
from selfimprove.client.git import repos
from selfimprove.client.guards import hooks as guards
from selfimprove.client.hooks import last_error
from selfimprove.client.hooks.lessons import Reply
from selfimprove.client.hooks.payload import HookEvent, Payload
from selfimprove.core import limits


def handle(payload: Payload) -> None:
    if payload.event is HookEvent.OTHER:
        return
    if payload.event in (HookEvent.SESSION_START, HookEvent.TURN_END):
        with suppress(OSError):  # also in an excluded repo, so that its worktrees stay excluded
            repos.remember_worktrees(payload.cwd)
    rules = privacy.Rules()
    if rules.paused or rules.excludes(payload.cwd):
        return
    DeadlineClient.hook = payload.runtime  # for every request of this process
    guards.handle(payload)
    if payload.event is not HookEvent.BEFORE_CALL:
        with guards.exchanging(payload):
            _consult_server(payload, rules)


def _consult_server(payload: Payload, rules: privacy.Rules) -> None:
    """Do the part of a hook event that needs the server."""
    # No person waits for a heartbeat.
    is_heartbeat = payload.event is HookEvent.HEARTBEAT
    patience = limits.HOOK_ALARM_SECONDS / 2 if is_heartbeat else limits.HOOK_SECONDS
    server = DeadlineClient.configured(timeout=patience)
    if payload.event in (HookEvent.SESSION_START, HookEvent.TURN_END):
        from selfimprove.client.reviewer import background as reviewer

        with suppress(ClientError, OSError):  # `doctor` reports damaged settings
            reviewer.notice(payload, server.token)
    reply = Reply(server, payload)
    match payload.event:
        case HookEvent.SESSION_START if payload.takes_context:
            reply.add_briefing()
        case HookEvent.PROMPT if payload.prompt:
            from selfimprove.client.hooks import facts

            facts.notice(server, payload)  # first, so that an outage loses no fact
            if payload.takes_context:
                reply.add_for_prompt()
        case HookEvent.HEARTBEAT if not payload.is_shared:
            reply.add_answered(_on_heartbeat(server, payload))
        case HookEvent.AFTER_CALL | HookEvent.AFTER_BATCH:
            for call in payload.calls if payload.event is HookEvent.AFTER_BATCH else [payload]:
                _after_call(call, reply, rules)
        case HookEvent.TURN_END:  # any reply would make the agent carry on
            from selfimprove.client.hooks import background

            background.request(payload, server)
    reply.give()


def _on_heartbeat(server: Server, payload: Payload) -> str:
    """Check in with the reflection timer, and return what is due."""
    from selfimprove.client.reflection import settings
    from selfimprove.client.reflection.keeper import Keeper

    keeper = Keeper(
        settings.read(payload.agent),
        payload.cwd,
        connect=lambda: server,
        warn=lambda warning: last_error.save(ClientError(warning)),
    )
    return keeper.beat(payload.session)


def _after_call(payload: Payload, reply: Reply, rules: privacy.Rules) -> None:
    """Capture a failed call and fetch its lesson. If the scan will capture it, only fetch."""
    outcome, output, exit_code = payload.adapter.judge(payload)
    if outcome is Outcome.SUCCESS and payload.is_shell and hides_exit(payload.command):
        outcome = Outcome.UNKNOWN
    is_failure = outcome is Outcome.FAILURE
    if not (is_failure or (outcome is Outcome.UNKNOWN and output.strip())):
        return
    if is_own_tool(payload.tool) or failures.reported_by_run(payload.command, output):
        return
    named = folders.named_by(
        payload.command if payload.is_shell else "", folders.given(payload.arguments), payload.cwd
    )
    if rules.excludes(named):
        return
    folder = folders.settle(named, payload.cwd)
    event = events.failure(
        runtime=payload.runtime,
        session=payload.session,
        call_id=payload.call_id,
        tool=payload.tool,
        command=payload.command,
        output=output,
        exit_code=exit_code,
        repo=repos.identify(folder),
        occurred_at=(now := datetime.now(UTC).isoformat()),
        agent=payload.agent,
        cwd=folder,
    )
    # Under a made-up id, the scan would count the call again.
    if captures := is_failure and bool(payload.call_id) and not payload.has_made_up_id:
        chosen_at = payload.chosen_at()
        event |= events.choice(payload.context, chosen_at or now)
        event |= {"awaits_scan": True} if chosen_at is None else {}
    reply.add_for_failure(event, captures=captures)
