"""Scan a transcript when a turn ends, in a process of its own.

The hook leaves a request in a queue and, unless a scanner holds the queue's lock, starts one and
hands it the lock. A scanner looks at the queue once more after letting go, so a request that came
too late for it and too early for a successor is not left behind. A request goes only once it has
been served: after an outage, a crash or the time limit, the next turn's scanner takes it up.
"""

import fcntl
import os
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from selfimprove.client.api import DeadlineClient, Server
from selfimprove.client.config import short_hash
from selfimprove.client.errors import ClientError
from selfimprove.client.guards import hooks as guards
from selfimprove.client.guards import trouble
from selfimprove.client.hooks import last_error, local_copy
from selfimprove.client.hooks.payload import Payload
from selfimprove.core import home, limits

_WANTED, _TAKEN = ".wanted", ".taken"


def request(payload: Payload, server: Server) -> None:
    """Have the transcripts of this turn scanned, without waiting for it."""
    if not (places := payload.adapter.transcripts(payload)):
        return
    queue = _queue(server)
    for place in map(str, places):
        home.write(queue / f"{short_hash(place)}{_WANTED}", place)
    if (lock := _lock(queue)) is not None:
        subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, str(lock)],  # -P: import nothing from cwd
            pass_fds=[lock],
            start_new_session=True,
            # A runtime waits until the hook's pipes are closed.
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )


def serve(lock: int | None) -> None:
    """Work through the queue, starting with the lock that the hook took."""
    server = Server.configured()
    queue = _queue(server)
    while lock is not None:
        requests = _take(queue)
        _learn(list(requests.values()))
        if _answers(server):
            with suppress(ClientError, OSError):
                local_copy.refresh(server)
            for entry, place in requests.items():
                try:
                    _scan(server, place)
                    entry.unlink(missing_ok=True)
                except Exception as error:
                    last_error.save(error)
        os.close(lock)
        lock = _lock(queue) if any(queue.glob(f"*{_WANTED}")) else None


def _take(queue: Path) -> dict[Path, Path]:
    """Take all queued requests with their places, older ones last.

    The older ones include this token's requests to other addresses, as the server may have moved.
    """
    fresh = [entry.replace(entry.with_suffix(_TAKEN)) for entry in queue.glob(f"*{_WANTED}")]
    requests = {}
    for entry in [*fresh, *queue.parent.rglob(f"*{_TAKEN}")]:
        with suppress(OSError, ValueError):  # another address's scanner has just served it
            requests[entry] = Path(entry.read_text(encoding="utf-8"))
    return requests


def _answers(server: Server) -> bool:
    """Tell quickly whether the server answers, so that a silent one cannot hold the lock."""
    try:
        DeadlineClient(server.url, server.token, timeout=limits.CHECK_SECONDS).get("/me")
    except ClientError as error:
        last_error.save(error)
        return False
    return True


def _learn(places: list[Path]) -> None:
    """Learn guards from the transcripts, which needs no server."""
    from selfimprove.client.learner import live

    with trouble.noted("Learning"):
        live.learn_from(place for place in places if place.exists())


def _scan(server: Server, place: Path) -> None:
    """Scan a transcript and send its events, saving any problem for `doctor`."""
    from selfimprove.client.learner import reporting
    from selfimprove.client.transcripts import scanning  # slow, and beyond the standard library

    if place.exists():  # a session that ends before its first message has no transcript
        report = scanning.send([place], server)
        last_error.clear()
        with trouble.noted("Testing the guards"):
            reporting.after_scan(server)
        guards.after_scan(place)
        for name, reason in report.refused.items():
            last_error.save(ClientError(f"The server refused {name}: {reason}"))
        for skip in report.unread([place]):
            last_error.save(ClientError(f"Could not scan {place}: {skip.reason}"))


def _queue(server: Server) -> Path:
    """Return the queue's folder for this token and address, which its scanner inherits."""
    return home.folder("scans", short_hash(server.token), short_hash(server.url))


def _lock(queue: Path) -> int | None:
    """Take the queue's lock and return its descriptor, or None if a scanner has it."""
    descriptor = os.open(queue, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        os.close(descriptor)
        return None
    return descriptor


if __name__ == "__main__":
    signal.signal(signal.SIGALRM, signal.SIG_DFL)  # ends the process even where Python cannot
    signal.alarm(limits.BACKGROUND_SCAN_SECONDS)
    os.nice(10)
    serve(int(sys.argv[1]))
