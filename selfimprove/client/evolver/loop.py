"""Cycle after cycle, with a pause between them that grows while there is nothing to show."""

from collections.abc import Callable
from datetime import UTC, datetime
from typing import NoReturn

from selfimprove.client.errors import Unreachable
from selfimprove.client.evolver.cycle import Evolver, Idle, Paused
from selfimprove.client.evolver.record import Cycle
from selfimprove.core import limits
from selfimprove.core.evolution import Outcome


def run(
    evolver: Evolver, show: Callable[[Cycle], None], sleep: Callable[[float], None]
) -> NoReturn:
    """Run cycles until interrupted, waiting longer after each that proposes nothing."""
    pause = wait = evolver.settings.pause_seconds
    while True:
        wait = min(2 * wait, limits.EVOLVER_BACKOFF_SECONDS)
        try:
            cycle = evolver.run(datetime.now(UTC), budget=evolver.settings.daily_cycles)
        except Paused as reason:
            evolver.tell(str(reason))
            wait = pause
        except (Idle, Unreachable) as reason:
            evolver.tell(str(reason))
        else:
            show(cycle)
            if cycle["outcome"] == Outcome.PROPOSED:
                wait = pause
        evolver.tell(f"Waiting {wait:,g} s. Ctrl-C stops the loop.")
        sleep(wait)
