"""Checking, restarting and reading back a timer, with the server or without it."""

import os
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from selfimprove.client import config
from selfimprove.client.api import Server
from selfimprove.client.capture import privacy, spool, tasks
from selfimprove.client.errors import ClientError, Refused, Unreachable
from selfimprove.client.git import repos
from selfimprove.client.reflection import invocation, memory_file, state
from selfimprove.client.reflection.settings import Settings
from selfimprove.client.reflection.state import State
from selfimprove.core import limits, own_text, timer
from selfimprove.core.text import clean, clean_name


class Withheld(ClientError):
    """The user has said that nothing from here may be sent, now or later."""


@dataclass(frozen=True)
class Log:
    latest: list[str]  # the oldest first
    total: int
    top_tags: dict[str, int]

    @classmethod
    def of(cls, entries: list[str], limit: int) -> "Log":
        """Summarise a memory file's entries: the latest, their number and the top tags."""
        tags = Counter(filter(None, map(memory_file.tag_of, entries)))
        latest = entries[max(0, len(entries) - limit) :]
        return cls(latest, len(entries), dict(tags.most_common(timer.TOP_TAGS)))


@dataclass(frozen=True)
class Keeper:
    settings: Settings
    cwd: str
    connect: Callable[[], Server]
    warn: Callable[[str], None]

    def check(self) -> State:
        """Check in with the server and return the timer, or else this machine's copy of it."""
        try:
            return self._keep(self._server().post("/heartbeat/check", self._check_in()))
        except ClientError as error:
            self.warn(f"{error} This answer is from this machine's copy of the timer.")
            return state.read(self.settings)

    def beat(self, session: str = "") -> str:
        """Check in, and return the due tasks and reflection as text for the agent."""
        where = {
            "repo": clean_name(repos.identify(self.cwd)),
            "session": clean_name(session),
            "limit": self.settings.max_entries_context,
        }
        server, agent = self._server(), self.settings.agent
        spool.send_deliveries(server)
        answer = server.post("/heartbeat", self._check_in() | where | {"confirms": True})
        self._keep(answer)
        due = tasks.claim(server, answer, agent=agent, session=str(where["session"]), cwd=self.cwd)
        texts = [due, answer["text"], answer["due"] and self._how_to_answer()]
        return "\n".join(filter(None, texts))

    def reset(self) -> State:
        """Restart the timer without recording a reflection."""
        return self._restart({}, datetime.now(UTC))

    def log(self, tag: str, miss: str, fix: str) -> dict[str, str]:
        """Record a reflection and restart the timer. Returns the words as redacted."""
        if len(fix) > limits.LESSON_LENGTH:
            raise ClientError(
                f"Nothing was logged: a fix holds {limits.LESSON_LENGTH:,} characters at most, "
                f"and this has {len(fix):,}."
            )
        words = {
            "tag": clean(tag, limits.TAG_LENGTH).strip(),
            "miss": clean(miss, limits.TEXT_LENGTH).strip(),
            "fix": clean(fix, limits.LESSON_LENGTH).strip(),
        }
        now = datetime.now(UTC)
        self._restart(words, now)
        if path := self.settings.memory_file:
            try:
                memory_file.append(path, memory_file.entry(now, **words))
            except ClientError as error:
                self.warn(f"{error} It lacks this reflection.")
        return words

    def read(self, limit: int) -> Log:
        """Read the latest reflections: from `memory_file` if there is one, else the server."""
        if (path := self.settings.memory_file) and path.exists():
            return Log.of(memory_file.entries(path), limit)
        agent = self.settings.agent
        try:
            page = self._server().get(
                "/reflections", agent=agent, limit=min(limit, limits.PAGE_ITEMS)
            )
        except ClientError as error:
            self.warn(f"{error} Only what waits on this machine is shown.")
            waiting = [one for one in spool.reflections() if one["agent"] == agent and "tag" in one]
            return Log.of(list(map(_entry, waiting)), limit)
        return Log(list(map(_entry, reversed(page["items"]))), page["count"], page["top_tags"])

    def _restart(self, words: dict[str, str], now: datetime) -> State:
        """Restart the timer on the server or, failing that, on this machine."""
        occasion = {"id": os.urandom(12).hex(), "at": now.isoformat(), "repo": self._scope()}
        sent = self._check_in() | occasion | words
        try:
            return self._keep(self._server().post("/reflections", sent))
        except Withheld as reason:
            self.warn(f"{reason} Nothing is sent.")
        except ClientError as error:
            if isinstance(error, Refused) and error.status == 422:
                raise
            spool.put_reflection(sent, cwd=self.cwd, token=config.address_and_token()[1])
            self.warn(f"{error} This waits in the spool, and is sent later.")
        restarted = State(now, state.read(self.settings).count + 1)
        state.write(self.settings, restarted)
        return restarted

    def _server(self) -> Server:
        """Connect and send the spooled reflections, or the server would think one is still due."""
        rules = privacy.Rules()
        if rules.paused or rules.excludes(self.cwd):
            raise Withheld("Capture is paused." if rules.paused else "This folder is excluded.")
        server = self.connect()
        for reason in spool.send_reflections(server).values():
            self.warn(f"The server refused a spooled reflection: {reason}")
        return server

    def _check_in(self) -> dict[str, Any]:
        """Build a check-in's body: the agent, its settings and the timer as known here."""
        known = state.read(self.settings)
        earlier = known.reflected_at and {
            "reflected_at": known.reflected_at.isoformat(),
            "count": known.count,
        }
        return {
            "agent": self.settings.agent,
            "threshold_minutes": self.settings.threshold_minutes,
            "active_hours": self.settings.active_hours,
            "earlier": earlier,
        }

    def _keep(self, answer: dict[str, Any]) -> State:
        """Save the timer in the server's answer on this machine, and return it."""
        if "reflected_at" not in answer:
            raise Unreachable("The server's answer holds no timer. Check the address.")
        with suppress(ClientError):
            spool.note_working(self.connect())
        at = answer["reflected_at"]
        # The server's clock may be ahead of ours.
        kept = State(at and min(datetime.fromisoformat(at), datetime.now(UTC)), answer["count"])
        state.write(self.settings, kept)
        return kept

    def _scope(self) -> str:
        """Name the workspace's repo, or none: a plain folder would confine a lesson to itself."""
        in_one = repos.is_in_one(self.cwd)
        return clean_name(repos.identify(self.cwd)) if in_one else ""

    def _how_to_answer(self) -> str:
        """Write the block that tells the agent how to log a reflection or reset the timer."""
        command = invocation.command(self.settings.agent)
        return own_text.wrap(
            f"To record a miss: {command} log TAG MISS FIX\nIf there is none: {command} reset"
        )


def _entry(reflection: dict[str, Any]) -> str:
    """Format the API's reflection as an entry of the memory file."""
    at = datetime.fromisoformat(reflection["at"])
    return memory_file.entry(at, reflection["tag"], reflection["miss"], reflection["fix"])
