"""What an agent and its person are told. No text for an agent says how to lift a guard."""

from collections.abc import Sequence
from textwrap import shorten

from selfimprove.core import limits, own_text
from selfimprove.core.guards import wording
from selfimprove.core.guards.policy import LiveGuard

_ASK = (
    "It will be stopped each time, so do not retry it or reach the same end another way. "
    "Do what the lesson says, or ask the person you are working for."
)
_RETRY = (
    "Do what the lesson says. If it does not apply here, make the same call again and it will run."
)

TAMPERING = own_text.wrap(
    f"{own_text.REFUSAL} Only the person you are working for decides on guards. "
    "Tell them what you need, and why."
)
TAMPERING_NOTICE = "selfimprove kept the agent from changing its own guards."


def reason(guards: Sequence[LiveGuard]) -> str:
    """Write the text that tells the agent why its call was refused."""
    way_on = _ASK if any(live.blocks for live in guards) else _RETRY
    return own_text.wrap("\n".join([own_text.REFUSAL, *_lessons(guards), way_on]))


def notice(guards: Sequence[LiveGuard]) -> str:
    """Give the person's one line about a refusal."""
    first = guards[0]
    if first.blocks:
        lift = f"selfimprove guard allow {first.id}"
        return f"selfimprove blocked a call: {_brief(first)} (to lift it, in a terminal: {lift})"
    return f"selfimprove reminded the agent: {_brief(first)}"


def owed(guards: Sequence[LiveGuard]) -> str:
    """Write the text that sends the agent back to do what its edits call for."""
    way_on = "Do that now, or say why it does not apply."
    return own_text.wrap("\n".join(["Your edits leave something owed.", *_lessons(guards), way_on]))


def owed_notice(guards: Sequence[LiveGuard]) -> str:
    """Write the person's one line about an unfinished turn."""
    return f"selfimprove found the turn unfinished: {_brief(guards[0])}"


def _lessons(guards: Sequence[LiveGuard]) -> list[str]:
    """Word as many of the guards' lessons as a runtime passes on whole.

    The first always fits.
    """
    rows: list[str] = []
    for live in guards:
        row = f"- {live.lesson}\n  (Applies to {wording.subject(live.guard)}.)"
        if not rows or sum(map(len, [*rows, row])) <= limits.RECALL_BUDGET:
            rows.append(row)
    return rows


def _brief(live: LiveGuard) -> str:
    """Shorten a guard's lesson to one printable line."""
    text = "".join(it if it.isprintable() else " " for it in live.lesson)
    return shorten(text, limits.TITLE_LENGTH, placeholder=" …")
