"""Tell the server at once what mended an earlier failure, which only the transcript shows."""

import time
from collections.abc import Collection
from contextlib import suppress

from selfimprove.client.api import DeadlineClient
from selfimprove.client.errors import ClientError
from selfimprove.client.hooks.payload import Payload
from selfimprove.client.transcripts import scanning
from selfimprove.core import limits


def send_recoveries(payload: Payload, event_ids: Collection[str]) -> bool:
    """Send the recoveries of these stored failures, and tell whether there were any.

    It moves no cursor, so whatever goes wrong is left to the scan at the turn's end.
    """
    deadline = time.monotonic() + limits.HOOK_ALARM_SECONDS / 4

    def give_up_if_late(done: int, total: int) -> None:
        if done < total and time.monotonic() > deadline:
            raise TimeoutError

    with suppress(ClientError, OSError):
        paths = payload.adapter.transcripts(payload)
        _, events = scanning.preview(paths, on_progress=give_up_if_late) if paths else (None, [])
        if mended := [one for one in events if one["id"] in event_ids and "recovery" in one]:
            server = DeadlineClient.configured(timeout=limits.HOOK_SECONDS)
            server.post("/events", {"events": mended})
            return True
    return False
