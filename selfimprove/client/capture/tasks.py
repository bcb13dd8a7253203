"""Take the due tasks that the server offers, so that each reaches one agent and none is lost."""

from datetime import UTC, datetime
from typing import Any

from selfimprove.client.api import Server
from selfimprove.client.capture import spool
from selfimprove.client.errors import Unreachable


def claim(server: Server, answer: dict[str, Any], *, agent: str, session: str, cwd: str) -> str:
    """Claim the tasks in an answer, and return their text. The caller must show it at once.

    If the claim gets no answer, the server may have taken it. So the tasks are shown all the same,
    and the claim is sent again later.
    """
    match answer.get("tasks"):
        case {"jobs": [_, *_] as jobs, "text": str(offered)}:
            at = datetime.now(UTC).isoformat()
            given = {"jobs": jobs, "agent": agent, "session": session, "at": at, "repo": ""}
            try:
                return str(
                    server.post("/deliveries", {"deliveries": [given]}).get("tasks", offered)
                )
            except Unreachable:
                spool.put_delivery(given, cwd=cwd, token=server.token)
                return offered
    return ""
