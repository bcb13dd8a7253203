"""The typed messages that the reviewer may read, redacted and cut into batches."""

import json
from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import TypeVar

from selfimprove.client.capture import privacy, secrets
from selfimprove.client.config import short_hash
from selfimprove.client.transcripts import sites
from selfimprove.client.transcripts.steps import Message, Step, ToolCall
from selfimprove.core import limits

CUT = " […] "

Item = TypeVar("Item")


@dataclass(frozen=True)
class Typed:
    """One message, as it may leave the machine."""

    key: str
    text: str
    calls: tuple[str, ...]
    runtime: str
    session: str
    repo: str
    at: datetime

    def shown(self, number: int) -> dict[str, object]:
        """Lay out the message for the model, with no path, repo or time."""
        calls = {str(place): call for place, call in enumerate(self.calls, 1)}
        return {"message": number, **({"calls": calls} if calls else {}), "typed": self.text}

    @property
    def size(self) -> int:
        return len(json.dumps(self.shown(0), ensure_ascii=False))


def unread(steps: Iterable[Step], read: Container[str], rules: privacy.Rules) -> list[Typed]:
    """List the messages that were not read before, nor typed in a pause or an excluded repo."""
    found = []
    for message in steps:
        if not isinstance(message, Message) or (key := _key(message)) in read:
            continue
        origin = message.origin
        repo, top = sites.of(origin)
        if _in_pause(message, rules) or rules.covering(repo):
            continue
        calls = dict.fromkeys(
            _call(it, top) for it in message.calls_before if not _in_pause(it, rules)
        )
        at = datetime.fromtimestamp(message.time, UTC)
        text = _ends(secrets.clean(message.text, limits.TEXT_LENGTH, cwd=origin.cwd))
        found.append(Typed(key, text, tuple(calls), origin.runtime, origin.session, repo, at))
    return found


def batches(messages: list[Typed], room: int) -> Iterator[list[Typed]]:
    """Cut messages into batches of one repo each, in time order."""
    by_repo: dict[str, list[Typed]] = defaultdict(list)
    for message in messages:
        by_repo[message.repo].append(message)
    for of_repo in by_repo.values():
        yield from fitting(of_repo, lambda message: message.size, room)


def fitting(items: list[Item], size: Callable[[Item], int], room: int) -> Iterator[list[Item]]:
    """Cut items into runs that fit the room. One that is larger goes alone."""
    run: list[Item] = []
    used = 0
    for item in items:
        if run and used + size(item) > room:
            yield run
            run, used = [], 0
        run.append(item)
        used += size(item)
    if run:
        yield run


def _key(message: Message) -> str:
    """Name a message so that its copy in a resumed session or a moved file has the same name."""
    return short_hash(f"{message.id}\n{round(message.time)}\n{message.text}")


def _in_pause(step: Message | ToolCall, rules: privacy.Rules) -> bool:
    at = datetime.fromtimestamp(step.time, UTC)
    return rules.paused_between(at, at)


def _call(call: ToolCall, top: str) -> str:
    """Describe a call, with paths from the repo's top as a guard would name them."""
    shown = f"{call.tool}: {call.command.replace(f'{top}/', '') if top else call.command}"
    return secrets.clean(shown, limits.REVIEWER_CALL_LENGTH, cwd=call.origin.cwd)


def _ends(text: str) -> str:
    """Keep only the start and the end of a long message."""
    end = limits.REVIEWER_MESSAGE_END
    return text if len(text) <= 2 * end + len(CUT) else f"{text[:end]}{CUT}{text[-end:]}"
