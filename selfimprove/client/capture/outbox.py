"""Send any number of events, facts and counts of calls in requests that the server accepts."""

import json
from collections.abc import Callable
from typing import Any

from selfimprove.client.api import Server
from selfimprove.client.capture.events import CALLS, FACT, Event
from selfimprove.client.errors import Unreachable
from selfimprove.core import limits

_ENVELOPE_BYTES = len('{"events": []}')


class Outbox:
    """Gathers events, and sends them whenever a request is full."""

    def __init__(self, server: Server) -> None:
        self.new = 0
        self.new_facts = 0
        self.refused: dict[str, str] = {}  # the server's reason, by event id
        self._server = server
        self._events: list[Event] = []
        self._facts: list[Event] = []
        self._counts: list[Event] = []
        self._bytes = _ENVELOPE_BYTES
        self._when_acknowledged: list[Callable[[], None]] = []

    def add(self, event: Event) -> None:
        """Queue an event, and first send the batch if it is full."""
        size = len(json.dumps(event)) + len(", ")
        is_full = limits.BATCH_EVENTS in (len(self._events), len(self._counts))
        is_full |= len(self._facts) == limits.BATCH_FACTS
        if is_full or self._bytes + size > limits.REQUEST_BYTES:
            self.flush()
        waiting = {FACT: self._facts, CALLS: self._counts}
        waiting.get(str(event.get("type")), self._events).append(event)
        self._bytes += size

    def then(self, action: Callable[[], None]) -> None:
        """Run an action once the server has answered for every event added so far."""
        if self._events or self._facts or self._counts:
            self._when_acknowledged.append(action)
        else:
            action()

    def flush(self) -> None:
        """Send all that is queued, then run the actions that waited for it."""
        if self._events:
            taken = self._send("/events", {"events": self._events}, self._events)
            self.new += sum(not result.get("duplicate") for result in taken)
        if self._facts:
            bodies = [fact.get("body") for fact in self._facts]
            taken = self._send("/memory/extracted", {"facts": bodies}, self._facts)
            self.new_facts += sum(result.get("outcome") != "known" for result in taken)
        if self._counts:
            self._server.post("/calls", {"counts": self._counts})
        for action in self._when_acknowledged:
            action()
        self._events, self._facts, self._counts, self._when_acknowledged = [], [], [], []
        self._bytes = _ENVELOPE_BYTES

    def _send(self, route: str, body: object, events: list[Event]) -> list[dict[str, Any]]:
        """Send one batch, note what the server refused, and return the results of the rest."""
        results = self._server.post(route, body).get("results")
        if not isinstance(results, list) or len(results) != len(events):
            raise Unreachable(
                f"{self._server.url} did not acknowledge the events. Check the address."
            )
        for event, result in zip(events, results, strict=True):
            if error := result.get("error"):
                self.refused[event["id"]] = str(error)
        return [result for result in results if not result.get("error")]
