"""Run the reviewer when a session ends, in a process of its own.

Each turn's end notes the session's transcripts in a queue, since a session can end without a word.
The end or start of a session starts a process that works through the queue. A note goes only once
all its messages are read, and only if no later turn has renewed it.
"""

import os
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

from selfimprove.client.api import Server
from selfimprove.client.config import short_hash
from selfimprove.client.hooks.payload import HookEvent, Payload
from selfimprove.client.reviewer import settings
from selfimprove.core import home

_QUEUE = "reviewer-queue"


def notice(payload: Payload, token: str) -> None:
    """Queue or start a review after a session's start or a turn's end, if it is on. Never waits."""
    if payload.runtime not in settings.reviewers():
        return
    queue = home.folder(_QUEUE, short_hash(token), payload.runtime)
    if payload.event is HookEvent.TURN_END:
        for place in map(str, payload.adapter.transcripts(payload)):
            home.write(queue / short_hash(place), place)
    starts_session = payload.event is HookEvent.SESSION_START and not payload.context
    if (starts_session or payload.ends_session) and any(queue.iterdir()):
        subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],  # -P: import nothing from cwd
            start_new_session=True,
            # A runtime waits until the hook's pipes are closed.
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )


def waiting() -> int:
    """Count the transcripts that wait to be read."""
    queue = home.location() / _QUEUE
    return sum(len(list(queue.glob(f"*/{runtime}/[!.]*"))) for runtime in settings.reviewers())


def serve() -> None:
    """Review all that is queued, once the run before this one is over."""
    from selfimprove.client.reviewer import ledger

    with ledger.locked(wait=True):
        try:
            server = Server.configured()
            for runtime, agent in settings.reviewers().items():
                _review(server, runtime, agent)
        except Exception as error:
            ledger.set_error(str(error))


def _review(server: Server, runtime: str, agent: str) -> None:
    """Review one runtime's queued transcripts, and unqueue them once all is read."""
    from selfimprove.client.reviewer.reading import Run  # slow, and beyond the standard library

    started = time.time()
    notes = list(home.folder(_QUEUE, short_hash(server.token), runtime).glob("[!.]*"))
    places = [Path(note.read_text(encoding="utf-8")) for note in notes]
    if not notes:
        return
    present = [place for place in places if place.exists()]
    if not Run(server, agent, present, [runtime], in_background=True).ask_all().unread:
        for note in notes:
            with suppress(OSError):
                if note.stat().st_mtime < started:
                    note.unlink()


if __name__ == "__main__":
    os.nice(10)
    serve()
