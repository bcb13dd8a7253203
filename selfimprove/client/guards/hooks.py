"""What each event of a runtime means for guards. Trouble here holds no lesson back."""

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from selfimprove.client.errors import ClientError
from selfimprove.client.guards import fast, journal, storage, trouble
from selfimprove.client.hooks.payload import HookEvent, Payload
from selfimprove.client.learner import hooks as learning
from selfimprove.core import limits


def handle(payload: Payload) -> None:
    """Do the part that needs no server."""
    with trouble.noted("Learning"):
        learning.handle(payload)
    if not storage.location().exists():
        return
    with trouble.noted():
        if payload.event is HookEvent.BEFORE_CALL:
            from selfimprove.client.guards import check

            check.before_call(payload)
        elif payload.event is HookEvent.AFTER_CALL and fast.follows(payload.session):
            from selfimprove.client.guards import results

            results.after_call(payload)
        elif _may_carry_on(payload) and journal.exists(payload.session):
            from selfimprove.client.guards import check

            check.at_turn_end(payload)
        if payload.event is HookEvent.SESSION_START or payload.is_emptied:
            from selfimprove.client.guards import sessions

            sessions.prune()
            if payload.is_emptied:
                sessions.empty(payload.session, payload.context)


def _may_carry_on(payload: Payload) -> bool:
    """Tell whether a turn is ending in a way that a reply can still undo."""
    is_over = payload.ends_session or payload.fields.get("is_over")
    return payload.event is HookEvent.TURN_END and not is_over


@contextmanager
def exchanging(payload: Payload) -> Iterator[None]:
    """Refresh the copy and send records while the hook makes its own requests.

    If those fail, the server is down or slow, and the hook leaves this to another process.
    """
    refreshes = payload.event in (HookEvent.SESSION_START, HookEvent.PROMPT, HookEvent.HEARTBEAT)
    if not (refreshes or payload.event is HookEvent.TURN_END):
        yield
        if learning.has_news():  # after the failure itself has been reported
            _start_exchange(refresh=False).join(limits.HOOK_SECONDS)
        return
    thread = _start_exchange(refresh=refreshes)
    try:
        yield
        thread.join(limits.GUARD_REFRESH_SECONDS if refreshes else limits.HOOK_SECONDS)
    finally:
        if refreshes and thread.is_alive():
            _exchange_in_background()


def _exchange_in_background() -> None:
    import subprocess

    quiet = subprocess.DEVNULL  # a runtime waits until the hook's pipes are closed
    command = [sys.executable, "-P", "-m", __name__]  # -P: import nothing from cwd
    subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=quiet, start_new_session=True)


def _start_exchange(*, refresh: bool) -> threading.Thread:
    thread = threading.Thread(target=exchange, kwargs={"refresh": refresh}, daemon=True)
    thread.start()
    return thread


def after_scan(place: Path) -> None:
    """Finish in the background what a transcript can tell, and what a hook had no time for."""
    from selfimprove.client.guards import results

    with trouble.noted():
        results.settle_from(place)
    exchange()


def exchange(*, refresh: bool = True) -> None:
    """Sync guards with the server: refresh the copy, and send learned guards and records."""
    from selfimprove.client.api import Server
    from selfimprove.client.guards import copy, records

    # The hook's own requests report a server that does not answer.
    with trouble.noted("Refreshing the guards"), suppress(ClientError):
        server = Server.configured(timeout=limits.CHECK_SECONDS)
        if refresh:
            copy.refresh(server)
        if learning.has_news():  # first, as records name learned guards
            learning.send_news(server)
        records.send(server)


if __name__ == "__main__":
    signal.alarm(limits.HOOK_TIMEOUT)
    exchange()
