"""Report a failure as it happens. Hooks and `selfimprove run` share this."""

import re
from contextlib import suppress
from typing import Any

from selfimprove.client.api import Server
from selfimprove.client.capture import spool
from selfimprove.client.capture.events import Event
from selfimprove.client.errors import ClientError, Refused, Unreachable
from selfimprove.core import limits, shell

# What `selfimprove run` says when it loses a failure, and what a shell says when it cannot find it.
NOT_CAPTURED = "selfimprove: this failure was not captured"
_RUN_DID_NOT_CAPTURE = rf"(?m){NOT_CAPTURED}|selfimprove: .*not found|not found: selfimprove$"


def report(server: Server, event: Event, *, cwd: str) -> dict[str, Any]:
    """Capture a failure, and return its lesson's `text` and `receipt`. Spools it before raising."""
    try:
        match server.post("/failures", {"event": event, "confirms": True}):
            case {"result": {"error": str(reason)}}:
                pass
            case {"result": {"id": _} as result, "text": str()} as answer:
                if result.get("late"):
                    spool.put(event, cwd=cwd, token=server.token)
                return dict(answer)
            case _:
                raise Unreachable(f"{server.url} did not acknowledge the event. Check the address.")
    except ClientError:
        spool.put(event, cwd=cwd, token=server.token)
        raise
    raise Refused(422, f"The server refused {event['id']}: {reason}")


def catch_up(server: Server) -> None:
    """After a request that worked, send a few spooled events. The others wait for the next one."""
    with suppress(ClientError, OSError):
        spool.drain(server, at_most=limits.HOOK_DRAIN_EVENTS)


def reported_by_run(command: str, output: str) -> bool:
    """Whether an agent's failed call was just `selfimprove run`, which reports for itself."""
    if "selfimprove" not in command or re.search(_RUN_DID_NOT_CAPTURE, output):
        return False
    calls = [words for words in shell.invocations(command) if words[0] not in ("cd", "export")]
    # The second place is that of `python -m selfimprove run`.
    return bool(calls) and all(["selfimprove", "run"] in (call[:2], call[2:4]) for call in calls)
