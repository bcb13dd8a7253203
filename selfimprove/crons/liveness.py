"""Noticing that this machine's django-q2 cluster hangs, and carrying it through an outage.

A cluster can hang with all its processes alive: a worker that is killed while idle takes the lock
of the task queue with it. So the broker hands out a probe every few seconds, which has to pass
through the pusher, a worker and the monitor. It never touches the database, so an outage is not
taken for a hang, and a healthy cluster on another machine cannot hide one.
"""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from ctypes import c_int
from dataclasses import dataclass, field
from multiprocessing.sharedctypes import RawValue
from typing import Any
from uuid import uuid4

from django.db import Error, connections
from django.utils import timezone
from django_q.brokers.orm import ORM
from django_q.conf import Conf
from django_q.signals import post_execute_in_worker, pre_execute
from django_q.signing import SignedPackage

from selfimprove.projects import outages

log = logging.getLogger(__name__)

_PROBE = "probe"
_PROBES_PER_HANG = 8
_IDLE_PROBES = 2
_UNHEARD = -1


@dataclass
class _State:
    patience: int = 0  # none in a process that only queues tasks
    # Seconds since each part was heard from, in memory that the cluster's processes share.
    silence: dict[str, c_int] = field(default_factory=dict)
    probes_since_work: int | None = None  # in this process, once it has run a real task


_state = _State()


def watch(patience: int, on_hang: Callable[[str], None]) -> None:
    """Start watching the cluster for a hang.

    Call this before the cluster forks. `on_hang` gets the name of the part that hangs.
    """
    _state.patience = patience
    _state.silence = {"sentinel": RawValue(c_int, _UNHEARD), "queue": RawValue(c_int, 0)}
    pre_execute.connect(_vouch_while_it_runs)
    threading.Thread(target=_count_silence, args=[on_hang], daemon=True).start()


def probe() -> None:
    """Show that the queue works, by arriving, and have an idle worker replaced to free memory."""
    if _state.probes_since_work is not None:
        _state.probes_since_work += 1
        is_sending = any(not one.daemon for one in threading.enumerate()[1:])
        if _state.probes_since_work >= _IDLE_PROBES and not is_sending:
            Conf.MAX_RSS = 1  # django-q2 replaces a worker that has outgrown this, between tasks


class Broker(ORM):  # type: ignore[misc]
    """django-q2's database broker. Each method is called in another process of the cluster."""

    _next_probe = 0.0
    _is_cut_off = False

    def dequeue(self) -> list[tuple[object, str]] | None:
        """Take the next tasks, or a probe when one is due, and survive a database outage."""
        if _state.silence and time.monotonic() >= self._next_probe:
            self._next_probe = time.monotonic() + _state.patience / _PROBES_PER_HANG
            return [(_PROBE, _signed_probe())]
        try:
            tasks: list[tuple[object, str]] | None = super().dequeue()
        except Error as error:  # django-q2 would log a traceback and sleep for 10 seconds
            if not self._is_cut_off:
                log.warning("The task queue cannot be read: %s", outages.describe(error))
            self._is_cut_off = True
            connections.close_all()
            time.sleep(1)
            return None
        self._is_cut_off = False
        return tasks

    def acknowledge(self, task_id: object) -> None:
        """Note that the queue is alive, and acknowledge any task but a probe."""
        _hear("queue")
        if task_id != _PROBE:
            with suppress(Error):  # the task is handed out again later, which is harmless
                super().acknowledge(task_id)

    def set_stat(self, key: str, value: str, timeout: int) -> None:
        """Note that the sentinel is alive. It reports twice a second."""
        _hear("sentinel")


def _signed_probe() -> str:
    """Build the probe as a signed task for the queue."""
    task = {
        "id": uuid4().hex,
        "name": _PROBE,
        "func": f"{__name__}.probe",
        "args": (),
        "kwargs": {},
        "started": timezone.now(),
    }
    return str(SignedPackage.dumps(task))


def _vouch_while_it_runs(func: object, **_: Any) -> None:
    """Count the queue as alive while a task runs.

    A probe may have to wait behind long tasks. Those have their own time limit.
    """
    if func is probe:
        return
    _state.probes_since_work = 0
    done = threading.Event()

    def finish(**_: Any) -> None:
        done.set()

    def vouch() -> None:
        while not done.wait(1):
            _hear("queue")
        post_execute_in_worker.disconnect(finish)

    post_execute_in_worker.connect(finish, weak=False)
    threading.Thread(target=vouch, daemon=True).start()


def _hear(part: str) -> None:
    """Reset the count of seconds for which this part has been silent."""
    if _state.silence:
        _state.silence[part].value = 0


def _count_silence(on_hang: Callable[[str], None]) -> None:
    """Count each part's silent seconds, and report one that passes the limit.

    Counted, not read off a clock, so that a machine which was asleep has no hang.
    """
    while _state.silence["sentinel"].value == _UNHEARD:
        time.sleep(1)
    while True:
        time.sleep(1)
        for part, seconds in _state.silence.items():
            seconds.value += 1
            if seconds.value > _state.patience:
                on_hang(part)
