"""Extract facts from a prompt as it is sent. The scan after the turn finds whatever this leaves."""

from datetime import UTC, datetime

from selfimprove.client.api import Server
from selfimprove.client.capture import events, extraction, spool
from selfimprove.client.errors import ClientError
from selfimprove.client.git import repos
from selfimprove.client.hooks import last_error
from selfimprove.client.hooks.payload import Payload
from selfimprove.core import facts


def notice(server: Server, payload: Payload) -> None:
    """Spool the prompt's facts, for the hook to send once the agent has its answer."""
    if payload.context or payload.is_shared:
        return
    try:
        for fact in facts.find(payload.prompt, extraction.triggers(), corrects=True).facts:
            event = events.extracted(
                fact,
                session=payload.session,
                repo=repos.identify(payload.cwd),
                cwd=payload.cwd,
                occurred_at=datetime.now(UTC).isoformat(),
            )
            spool.put(event, cwd=payload.cwd, token=server.token)
    except (ClientError, OSError) as error:  # the agent still gets its lessons
        last_error.save(error)
