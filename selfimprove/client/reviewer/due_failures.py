"""The person's failures that are due for a lesson, as the reviewer may see them."""

import json
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from selfimprove.client.api import Server
from selfimprove.client.capture import privacy
from selfimprove.core import limits
from selfimprove.core.text import clean

_COMMAND_LENGTH = 400
_OUTPUT_LENGTH = 600


@dataclass(frozen=True)
class DueFailure:
    learning: int
    repo: str
    facts: dict[str, object]

    def shown(self, number: int) -> dict[str, object]:
        """Lay out the failure for the model, under its number."""
        return {"failure": number, **self.facts}

    @property
    def size(self) -> int:
        return len(json.dumps(self.facts, ensure_ascii=False))


def fetch(server: Server, runtimes: Collection[str], rules: privacy.Rules) -> list[DueFailure]:
    """Fetch the failures of these runtimes, without examples from a pause or an excluded repo."""
    found = []
    for failure in server.get("/reviewer/failures", runtimes=",".join(runtimes))["failures"]:
        if examples := [one for one in failure["examples"] if _is_allowed(one, rules)]:
            facts = {
                "times": failure["times"],
                "sessions": failure["sessions"],
                "examples": [_example(one) for one in examples],
            }
            found.append(DueFailure(failure["learning"], examples[0]["repo"], facts))
    return found


def _is_allowed(example: dict[str, Any], rules: privacy.Rules) -> bool:
    """Say whether an example is from neither an excluded repo nor a pause."""
    at = datetime.fromisoformat(example["occurred_at"])
    return not (rules.covering(example["repo"]) or rules.paused_between(at, at))


def _example(example: dict[str, Any]) -> dict[str, str]:
    """Redact an example again, as the rules may have improved since it was stored."""
    shown = {
        "tool": clean(example["tool"], limits.NAME_LENGTH),
        "call": clean(example["command"], _COMMAND_LENGTH),
        "output": clean(example["output"], _OUTPUT_LENGTH),
        "then_worked": clean(example["recovery"], _COMMAND_LENGTH),
    }
    return {name: text for name, text in shown.items() if text}
