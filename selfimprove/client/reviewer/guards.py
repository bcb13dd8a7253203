"""Validate the guards that a model wrote, and test them on history before they are sent."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from selfimprove.client.capture import privacy
from selfimprove.client.learner import backtest
from selfimprove.client.transcripts import places
from selfimprove.client.transcripts.history import History
from selfimprove.core import limits
from selfimprove.core.guards import validation
from selfimprove.core.guards.fields import Guard
from selfimprove.core.text import clean
from selfimprove.llm.reviewer import schema

Sent = dict[str, Any]


def attach(written: list[tuple[Sent, list[schema.Condition]]], paths: Iterable[Path]) -> list[Sent]:
    """Add to each rule or lesson its guard with the test's counts, if the guard is sound."""
    guards: dict[int, Guard] = {}
    for number, (_, conditions) in enumerate(written):
        fields = schema.guard_fields(conditions)
        with suppress(validation.InvalidGuard):
            guard = validation.validate(fields)
            if all(clean(value, limits.TEXT_LENGTH) == value for value in fields.values()):
                guards[number] = guard
    sent = [item for item, _ in written]
    if guards:
        history = History([*paths, *places.usual_places()], excluded=privacy.Rules().excludes)
        scopes = {n: [sent[n]["repo"]] for n in guards if not sent[n].get("everywhere")}
        for number, result in backtest.run(guards, history, scopes=scopes).items():
            tested = {**guards[number].as_dict(), "history": result.report()}
            sent[number] = sent[number] | {"guard": tested}
    return sent
