"""Give an agent its lessons, from the server or else the local copy, and confirm what it got."""

from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime

from selfimprove.client import runtimes
from selfimprove.client.api import DeadlineClient, Server
from selfimprove.client.capture import failures, secrets, spool, tasks
from selfimprove.client.capture.events import Event
from selfimprove.client.capture.outcomes import hides_exit
from selfimprove.client.config import short_hash
from selfimprove.client.errors import ClientError, Refused, Unreachable
from selfimprove.client.git import repos
from selfimprove.client.hooks import last_error, local_copy
from selfimprove.client.hooks.local_copy import Answer
from selfimprove.client.hooks.payload import HookEvent, Payload
from selfimprove.client.runtimes import instructions
from selfimprove.core import home, limits
from selfimprove.core.text import clean_name

_TOLD = "told-of-outage.txt"
_TOLD_SESSIONS = 200
_OUTAGE = (
    "selfimprove: the server is down or slow, so lessons come from this machine's copy, if it has "
    "one. What is captured waits here. `selfimprove doctor` says more."
)


class Reply:
    """What one hook has to tell its agent. Nothing counts as delivered before `give`."""

    def __init__(self, server: Server, payload: Payload) -> None:
        self._server = server
        self._payload = payload
        self._where = {
            "session": clean_name(payload.session),
            "context": clean_name(payload.context),
        }
        self._texts: list[str] = []
        self._receipts: list[Answer] = []
        self._was_answered = False
        self._error: ClientError | None = None

    def add_briefing(self) -> None:
        payload, token, repo = self._payload, self._server.token, self._repo()
        is_whole = not (payload.is_resumed or payload.is_shared)
        loaded = self._loaded()
        answer = self._fetch(
            lambda: self._ask("/briefing", repo=repo, emptied=payload.is_emptied, loaded=loaded),
            lambda: local_copy.briefing(token, repo) if is_whole else {},
        )
        self._add(answer, repo=repo, emptied=payload.is_emptied)
        if is_whole and self._was_answered and not payload.context:
            with suppress(OSError):
                local_copy.save_briefing(token, repo, answer)

    def add_for_prompt(self) -> None:
        """Add the lessons that match strongly, and due tasks. A session may never get a prompt."""
        payload, repo = self._payload, self._repo()
        query = secrets.clean(payload.prompt, limits.TEXT_LENGTH, cwd=payload.cwd)
        agent = clean_name(payload.agent)
        answer = self._fetch(
            lambda: self._ask("/recall", repo=repo, query=query, mode="push", agent=agent), dict
        )
        self._add(answer, repo=repo)
        session = self._where["session"]
        self.add_text(
            tasks.claim(self._server, answer, agent=agent, session=session, cwd=payload.cwd)
        )

    def add_for_failure(self, event: Event, *, captures: bool) -> None:
        """Add a failure's lesson. Unless it `captures` the event, that is left to the scan."""
        call = self._payload

        def recall() -> Answer:
            failure = {name: event[name] for name in ("tool", "command", "output")}
            return self._ask("/recall", repo=event["repo"], failure=failure, mode="push")

        def ask() -> Answer:
            """Report or recall the failure, and ask again if an earlier one's recovery was sent."""
            if not captures:
                return recall()
            answer = failures.report(self._server, event, cwd=self._payload.cwd)
            if earlier := answer.get("unrecovered"):
                from selfimprove.client.hooks import repeats

                if repeats.send_recoveries(self._payload, earlier):
                    self._server = DeadlineClient.configured(timeout=limits.HOOK_SECONDS)
                    return recall()
            return answer

        answer = self._fetch(ask, lambda: local_copy.on_failure(self._server.token, event))
        details = {"repo": event["repo"], "call_id": event["call_id"]}
        if answer.get("text") and not captures and call.is_shell and hides_exit(call.command):
            details |= {"hidden": True, "chosen_at": call.chosen_at() or None}
        self._add(answer, **details)

    def add_answered(self, text: str) -> None:
        """Add a text that the caller has fetched from the server."""
        self._was_answered = True
        self.add_text(text)

    def add_text(self, text: str) -> None:
        if text and text not in self._texts:
            self._texts.append(text)

    def give(self) -> None:
        """Print the reply. Then confirm it and catch up, if the server is there."""
        payload = self._payload
        if payload.takes_context:
            payload.add_context("\n".join(self._texts), self._notice())
            given = self._where | {"at": datetime.now(UTC).isoformat()}
            for receipt in self._receipts:
                spool.put_delivery(receipt | given, cwd=payload.cwd, token=self._server.token)
        if self._error:
            raise self._error
        if self._was_answered:
            last_error.clear()
            server = DeadlineClient.configured(timeout=limits.HOOK_SECONDS)
            failures.catch_up(server)
            if payload.event is HookEvent.SESSION_START and not payload.context:
                with suppress(ClientError):  # the scan at the turn's end tries again
                    local_copy.refresh(DeadlineClient.configured(timeout=limits.HOOK_SECONDS))

    def _fetch(self, ask: Callable[[], Answer], from_copy: Callable[[], Answer]) -> Answer:
        """Ask the server, and fall back on the local copy if it cannot be reached."""
        try:
            answer = ask()
        except Unreachable as error:
            self._error = error
            return from_copy()
        except Refused as error:
            self._error = error
            if error.status == 401:
                local_copy.forget(self._server.token)
            return {}
        self._was_answered = True
        return answer

    def _ask(self, route: str, **question: object) -> Answer:
        """Send the waiting receipts, then post this request and return its answer."""
        # First what earlier hooks could not confirm, or the server would offer it again.
        with suppress(ClientError):
            hurried = DeadlineClient.configured(timeout=limits.HOOK_SECONDS / 3)
            spool.send_deliveries(hurried, at_most=limits.HOOK_DRAIN_EVENTS)
        flags = {"confirms": True, "shared": self._payload.is_shared}
        answer: Answer = self._server.post(route, self._where | flags | question)
        if not isinstance(answer.get("text"), str):
            raise Unreachable(f"{self._server.url} answered with no text. Check the address.")
        return answer

    def _add(self, answer: Answer, **details: object) -> None:
        """Add an answer's text to the reply, and keep its receipt."""
        self.add_text(answer.get("text") or "")
        receipt = answer.get("receipt") or {}
        if self._payload.session and (receipt.get("lessons") or details.get("emptied")):
            self._receipts.append(receipt | details)

    def _loaded(self) -> list[str]:
        """List the keys of the lessons that the runtime has loaded from the workspace's files."""
        payload, described = self._payload, runtimes.loads(self._payload.runtime)
        if payload.context and payload.fields.get("agent_type") in described.bare_subagents:
            return []
        return instructions.loaded_keys(described, payload.cwd)

    def _repo(self) -> str:
        return clean_name(repos.identify(self._payload.cwd))

    def _notice(self) -> str:
        """Word the outage for the person, once in a session, when it affects the agent."""
        matters = self._texts or self._payload.event is HookEvent.SESSION_START
        if not (isinstance(self._error, Unreachable) and matters):
            return ""
        with suppress(OSError):
            path, session = home.folder() / _TOLD, short_hash(self._payload.session)
            told = path.read_text(errors="replace").split() if path.exists() else []
            if session not in told:
                home.write(path, "\n".join([*told[-_TOLD_SESSIONS:], session]))
                return _OUTAGE
        return ""
