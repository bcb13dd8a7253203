"""Which facts are extracted on this machine: one switch for each trigger."""

from collections.abc import Iterable

from selfimprove.client import config
from selfimprove.client.errors import ClientError
from selfimprove.core import client_config
from selfimprove.core.facts import PERSONAL
from selfimprove.core.vocabulary import Trigger

MEANINGS = {
    Trigger.RULE: 'a new rule ("Never push to main")',
    Trigger.PROJECT_STATUS: 'a change in a project ("The launch is on hold")',
    Trigger.CORRECTION: 'a correction, if you keep it ("No, we use pnpm")',
    Trigger.PRIORITY: 'a shift in priorities ("Our top priority is now billing")',
    Trigger.HEALTH: 'a note on health or energy ("I barely slept")',
    Trigger.FINANCE: 'a financial milestone ("We hit $10k MRR")',
    Trigger.RELATIONSHIP: 'a relationship moment ("I got engaged")',
}


def choices() -> dict[str, bool]:
    """Read the switches that the person has set. Raises ClientError if they are damaged."""
    saved = config.settings().get("extraction", {})
    if not (isinstance(saved, dict) and all(isinstance(on, bool) for on in saved.values())):
        raise ClientError(
            f'"extraction" is damaged in {client_config.path()}: '
            "expected true or false for each trigger. Mend it."
        )
    return saved


def triggers() -> frozenset[Trigger]:
    """List the triggers that are on. A personal one is off until the person turns it on."""
    chosen = choices()
    return frozenset(one for one in Trigger if chosen.get(one, one not in PERSONAL))


def switch(which: Iterable[Trigger], *, on: bool) -> None:
    """Switch these extraction triggers on or off in the client's settings."""
    config.save(extraction=choices() | {trigger.value: on for trigger in which})
