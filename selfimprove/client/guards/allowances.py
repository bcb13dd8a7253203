"""A person lifts a block for one session."""

from selfimprove.client.errors import ClientError
from selfimprove.client.guards import copy, records, sessions
from selfimprove.core.guards.policy import LiveGuard


def allow(number: int | None, session: str) -> tuple[LiveGuard, str]:
    """Lift a guard for one session, and return the guard and the session.

    The latest block supplies what is left out.
    """
    guards = {live.name: live for live in copy.load() if live.blocks and number in (None, live.id)}
    if number is not None and not guards:
        raise ClientError(f"Guard {number} blocks nothing here. See `selfimprove guard list`.")
    blocks = [
        (when, name, state.id)
        for state in sessions.list_all()
        for name, when in state.blocked.items()
        if name in guards and session in ("", state.id)
    ]
    if blocks:
        _, name, session = max(blocks)
    elif number is not None and session:
        [name] = guards
    else:
        raise ClientError("No such block has stopped a call yet. Give its ID and --session.")
    with sessions.changing(session) as state:
        if name not in state.allowed:
            state.allowed.append(name)
            records.add(records.ALLOW, guards[name], session)
    return guards[name], session
