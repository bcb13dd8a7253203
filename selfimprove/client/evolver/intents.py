"""Whether a cycle repairs, optimizes or innovates."""

from dataclasses import dataclass
from random import Random

from selfimprove.core.evolution import Brief, Intent, Problem

# The percentages of repair, optimize and innovate.
STRATEGIES = {
    "balanced": (20, 30, 50),
    "innovate": (5, 15, 80),
    "harden": (40, 40, 20),
    "repair-only": (80, 20, 0),
    "early-stabilize": (60, 25, 15),
    "steady-state": (60, 30, 10),
}
FORCING_ERRORS = 3


@dataclass(frozen=True)
class Choice:
    intent: Intent
    reason: str
    problem: Problem | None = None


FAILING_CHECK = Choice(Intent.REPAIR, "The check fails before any change.")


def choose(brief: Brief, dice: Random, strategy: str | None, mutation: float) -> Choice:
    """Choose a cycle's intent: repair when errors force it, else by strategy or chance."""
    if (errors := sum(problem.count for problem in brief.errors)) >= FORCING_ERRORS:
        return Choice(Intent.REPAIR, f"{errors} recent errors force a repair.", brief.errors[0])
    if strategy:
        [intent] = dice.choices(list(Intent), STRATEGIES[strategy])
        reason = f"The {strategy} strategy drew it."
    elif dice.random() < mutation:
        intent, reason = Intent.INNOVATE, "A random mutation, to escape a local optimum."
    else:
        intent, reason = Intent.REPAIR, "A recent mistake has had no repair."
    if intent is not Intent.REPAIR:
        return Choice(intent, reason)
    if brief.problems:
        return Choice(intent, reason, brief.problems[0])
    return Choice(Intent.OPTIMIZE, "There is nothing to repair.")
