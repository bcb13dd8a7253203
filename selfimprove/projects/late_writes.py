"""Answer a hook in time even while an import, a review or a backup holds the write lock.

A hook's lesson only needs reads. So its writes go to other threads, and it waits for them briefly.
"""

import logging
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from time import monotonic
from typing import Any, TypeVar

from django.db import close_old_connections

from selfimprove.core import limits
from selfimprove.projects.errors import Busy

log = logging.getLogger(__name__)
Result = TypeVar("Result")

# On PostgreSQL a lock is one project's, and should not hold up the writes of the others.
_writers = ThreadPoolExecutor(4, "late-write")
_pending: dict[Future[Any], tuple[int, float]] = {}  # each write's project, and when it came
_counting = threading.Lock()
_is_hook = ContextVar("is_hook", default=False)


@contextmanager
def allowed(is_hook: bool) -> Iterator[None]:
    """Let this request's writes finish after its answer, if it is a hook's."""
    before = _is_hook.set(is_hook)
    try:
        yield
    finally:
        _is_hook.reset(before)


def run(write: Callable[[], Result], project: int) -> Result | None:
    """Write, and give the result, or None if a hook cannot wait for it.

    It then goes on in the background, but may fail there: the hook has to keep what matters.
    """
    if not _is_hook.get():
        return write()
    with _counting:
        if len(_pending) >= limits.LATE_WRITES:
            return None
        now = monotonic()
        # Counted from the oldest that waits, so that hooks do not each sit out the same lock.
        since = next((at for whose, at in _pending.values() if whose == project), now)
        future = _writers.submit(copy_context().run, _on_own_connection, write)
        _pending[future] = project, now
    future.add_done_callback(_forget)
    if wait([future], max(0, since + limits.HOOK_WRITE_SECONDS - now)).done:
        return future.result()
    future.add_done_callback(_log_failure)
    return None


def run_or_refuse(write: Callable[[], Result], project: int) -> Result:
    """Make a write as `run` does, but raise `Busy` if the hook cannot wait for it."""
    if (result := run(write, project)) is None:
        raise Busy("The database is busy. Send this again later.")
    return result


def _on_own_connection(write: Callable[[], Result]) -> Result:
    _is_hook.set(False)
    close_old_connections()
    return write()


def _forget(future: Future[Any]) -> None:
    """Stop counting a finished write as pending."""
    with _counting:
        del _pending[future]


def _log_failure(future: Future[Any]) -> None:
    if error := future.exception():
        log.warning("A hook's write failed after its answer: %s", type(error).__name__)
