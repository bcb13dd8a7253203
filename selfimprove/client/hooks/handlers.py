"""What each event of a runtime leads to."""

from datetime import UTC, datetime

from selfimprove.client.api import DeadlineClient, Server
from selfimprove.client.capture import events, failures, privacy, secrets
from selfimprove.client.capture.outcomes import Outcome, is_own_tool
from selfimprove.client.errors import ClientError
from selfimprove.client.git import repos
from selfimprove.client.guards import hooks as guards
from selfimprove.client.hooks import last_error
from selfimprove.client.hooks.payload import HookEvent, Payload
from selfimprove.core import limits
from selfimprove.core.text import clean_name

# Text for the agent: "" when the server had nothing to say, and None when it was not asked.
Context = str | None


def handle(payload: Payload) -> None:
    rules = privacy.Rules()
    if rules.paused or rules.excludes(payload.cwd):
        return
    guards.handle(payload)
    if payload.event is not HookEvent.BEFORE_CALL:
        with guards.exchanging(payload):
            _consult_server(payload)


def _consult_server(payload: Payload) -> None:
    # No person waits for a heartbeat, and a task is lost if its answer comes too late.
    patience = (
        limits.HOOK_ALARM_SECONDS / 2
        if payload.event is HookEvent.HEARTBEAT
        else limits.HOOK_SECONDS
    )
    server = DeadlineClient.configured(timeout=patience)
    server.hook = payload.runtime
    if payload.event is HookEvent.PROMPT:  # first, so that an outage loses no fact
        from selfimprove.client.hooks import facts

        facts.notice(server, payload)
    if (context := _dispatch(server, payload)) is None:
        return
    if context:
        payload.add_context(context)
    last_error.clear()
    failures.catch_up(server)


def _dispatch(server: Server, payload: Payload) -> Context:
    match payload.event:
        case HookEvent.SESSION_START:
            return _ask(server, "/briefing", payload)
        case HookEvent.PROMPT if payload.prompt:
            query = secrets.clean(payload.prompt, limits.TEXT_LENGTH, cwd=payload.cwd)
            # Naming the agent takes its due tasks. A session's start may lead to no prompt.
            agent = clean_name(payload.agent)
            return _ask(server, "/recall", payload, query=query, mode="push", agent=agent)
        case HookEvent.HEARTBEAT:
            return _on_heartbeat(server, payload)
        case HookEvent.AFTER_CALL:
            return _after_call(server, payload)
        case HookEvent.TURN_END:  # any reply would make the agent carry on
            from selfimprove.client.hooks import background

            background.request(payload, server)
    return None


def _on_heartbeat(server: Server, payload: Payload) -> str:
    from selfimprove.client.reflection import settings
    from selfimprove.client.reflection.keeper import Keeper

    keeper = Keeper(
        settings.read(payload.agent),
        payload.cwd,
        connect=lambda: server,
        warn=lambda warning: last_error.save(ClientError(warning)),
    )
    return keeper.beat(payload.session)


def _after_call(server: Server, payload: Payload) -> Context:
    """Capture a failed call and fetch its lesson. If the scan will capture it, only fetch."""
    outcome, output, exit_code = payload.adapter.judge(payload)
    if outcome not in (Outcome.FAILURE, Outcome.UNKNOWN) or is_own_tool(payload.tool):
        return None
    if failures.reported_by_run(payload.command, output):
        return None
    event = _event(payload, output, exit_code)
    if outcome is Outcome.UNKNOWN:
        return _recall(server, payload, event) if event["output"] else None
    if not payload.call_id:  # under a made-up id, the scan would count this call again
        return _recall(server, payload, event)
    return failures.report(server, event, cwd=payload.cwd)


def _event(payload: Payload, output: str, exit_code: int | None) -> events.Event:
    return events.failure(
        runtime=payload.runtime,
        session=payload.session,
        call_id=payload.call_id,
        tool=payload.tool,
        command=payload.command,
        output=output,
        exit_code=exit_code,
        repo=repos.identify(payload.cwd),
        occurred_at=datetime.now(UTC).isoformat(),
        agent=payload.agent,
        cwd=payload.cwd,
    )


def _recall(server: Server, payload: Payload, event: events.Event) -> str:
    failure = {name: event[name] for name in ("tool", "command", "output")}
    return _ask(server, "/recall", payload, failure=failure, call_id=event["call_id"], mode="push")


def _ask(server: Server, route: str, payload: Payload, **question: object) -> str:
    where = {
        "repo": clean_name(repos.identify(payload.cwd)),
        "session": clean_name(payload.session),
    }
    text = server.post(route, where | question).get("text")
    return text if isinstance(text, str) else ""
