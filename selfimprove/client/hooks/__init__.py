"""`selfimprove hook`: answer one event of an agent's runtime.

The agent waits for this on every prompt and failure. So it imports only the standard library, and
as little of that as it can, gives the network one short deadline, and never fails.
"""

import gc
import os
import signal
import sys
import time

from selfimprove.client.guards import fast
from selfimprove.client.hooks import idle
from selfimprove.core import limits

TYPE_CHECKING = False  # importing `typing` would cost each tool call a fifth more
if TYPE_CHECKING:
    from typing import NoReturn


def main(arguments: list[str]) -> "NoReturn":
    """Read a payload on stdin, print the reply if there is one, and exit with 0."""
    try:
        gc.disable()  # the process ends before its garbage matters
        signal.signal(signal.SIGALRM, _give_up)
        signal.alarm(limits.HOOK_ALARM_SECONDS)
        _answer(arguments)
    finally:
        # Any other exit code shows the user an error, or blocks their prompt. This also skips the
        # interpreter's clean-up, which is slow and could trip over a request that was left behind.
        os._exit(0)


def _answer(arguments: list[str]) -> None:
    """Handle the payload on stdin, and save any error instead of raising it."""
    started = time.time()
    try:
        if sys.stdin.isatty() or fast.clears(data := sys.stdin.buffer.read()):
            return
        if idle.is_plain_success(data):
            return
        _skip_unused_tls()
        from selfimprove.client.hooks import handlers, payload

        event = payload.parse(data, arguments)
        event.received_at = started
        handlers.handle(event)
    except Exception as error:
        from selfimprove.client.hooks import last_error

        last_error.save(error)


def _skip_unused_tls() -> None:
    """Keep `http.client` from importing `ssl`, a tenth of a hook's time, if the server has none."""
    from contextlib import suppress

    from selfimprove.client import config

    with suppress(Exception):  # damaged settings are reported by what needs them
        if config.address_and_token()[0].startswith("http://"):
            sys.modules.setdefault("ssl", None)  # type: ignore[arg-type]


def _give_up(_number: int, _frame: object) -> "NoReturn":
    """End a hook that is stuck on anything but the network, such as a stdin that stays open."""
    try:
        signal.signal(signal.SIGALRM, lambda *_: os._exit(0))  # the disk may be what is stuck
        signal.alarm(1)
        from selfimprove.client.errors import ClientError
        from selfimprove.client.hooks import last_error

        last_error.save(
            ClientError(
                f"A hook gave up after {limits.HOOK_ALARM_SECONDS} s. "
                "Check that its caller closes stdin, and that this machine is not overloaded."
            )
        )
    finally:
        os._exit(0)
