"""One run of the reviewer: plan the questions, ask them, check the answers and store them.

A message counts as read only once the server has what was found in it. So whatever stops a run,
the next one goes on from there.
"""

from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from selfimprove.client import connection
from selfimprove.client.api import Server
from selfimprove.client.capture import extraction, privacy
from selfimprove.client.errors import ClientError
from selfimprove.client.guards import copy
from selfimprove.client.reviewer import (
    agents,
    due_failures,
    findings,
    guards,
    known,
    ledger,
    messages,
)
from selfimprove.client.reviewer import settings as reviewer_settings
from selfimprove.client.reviewer.due_failures import DueFailure
from selfimprove.client.reviewer.messages import Typed
from selfimprove.client.transcripts.history import History
from selfimprove.core import limits
from selfimprove.core.text import clean
from selfimprove.llm.errors import Unusable
from selfimprove.llm.exchange import Answer, Question
from selfimprove.llm.reviewer import failures, rules

# A reviewer that is wrong this often in a row will be wrong about the rest too.
_BAD_ANSWERS = 3


@dataclass
class Report:
    messages: int = 0
    failures: int = 0
    questions: int = 0
    tokens: int = 0
    rules: list[dict[str, Any]] = field(default_factory=list)
    proposals: list[dict[str, Any]] = field(default_factory=list)
    discarded: int = 0  # findings that were misquoted, or of a kind that is switched off
    unread: int = 0
    error: str = ""


class Run:
    """Building a run plans it, and asks nothing."""

    def __init__(
        self,
        server: Server,
        agent: str,
        paths: list[Path],
        runtimes: Collection[str] | None,
        *,
        in_background: bool = False,
    ) -> None:
        """Plan to read the transcripts of these runtimes at these paths. None means any runtime."""
        self._privacy = privacy.Rules()
        if self._privacy.paused:
            raise ClientError("Capture is paused, so nothing is read. Run `selfimprove resume`.")
        self._server, self._in_background = server, in_background
        self._agent = agents.named(agent, server)
        self._is_own_agent = agent != reviewer_settings.MODEL
        me = connection.identify(server)
        self._read = ledger.ReadMessages(server.url, me.project, me.user)
        self.history = History(paths, excluded=self._privacy.excludes)
        typed = messages.unread(self.history, self._read, self._privacy)
        typed = [one for one in typed if runtimes is None or one.runtime in runtimes]
        self.batches = list(messages.batches(typed, self._agent.room))
        seen = {agent, *(one.runtime for one in typed)} if runtimes is None else runtimes
        due = due_failures.fetch(server, sorted(seen), self._privacy)
        self.failure_batches = list(messages.fitting(due, lambda one: one.size, self._agent.room))
        self._paths = paths
        self._bad_answers = 0
        self.report = Report(unread=len(typed))

    def questions(self) -> list[Question]:
        """Build every question as it would be asked now. Later ones will also show new rules."""
        return [*map(self._about_rules, self.batches), *map(_about, self.failure_batches)]

    def ask_all(self, progress: Callable[[], None] = lambda: None) -> Report:
        try:
            for batch in self.batches:
                self._find_rules(batch)
                progress()
            for due in self.failure_batches:
                self._propose_lessons(due)
                progress()
        except ClientError as error:
            self.report.error = str(error)
        if self.report.rules:
            with suppress(ClientError):  # the next prompt fetches them too
                copy.refresh(self._server)
        if self.report.questions or self.report.error:
            ledger.set_error(self.report.error)
        return self.report

    def _about_rules(self, batch: list[Typed]) -> Question:
        """Build the question that asks for the rules in a batch of messages."""
        room, private = self._agent.room // 3, self._is_own_agent
        shown = [message.shown(number) for number, message in enumerate(batch, 1)]
        return rules.question(
            known.related(self._server, batch, room, private_memory=private), shown
        )

    def _find_rules(self, batch: list[Typed]) -> None:
        """Ask for a batch's rules, check them against what was typed, and send them."""
        if not (answer := self._ask(self._about_rules(batch), rules.Answer)):
            return
        switched_on = extraction.triggers()
        checked = [
            (kept, finding.guard)
            for finding in answer.findings[: limits.BATCH_FACTS]
            if (kept := findings.check(finding, batch, switched_on))
        ]
        if checked:
            found = guards.attach(checked, self._paths)
            self.report.rules += self._server.post("/reviewer/findings", {"findings": found})[
                "results"
            ]
        self._read.add(message.key for message in batch)
        self.report.discarded += len(answer.findings) - len(checked)
        self.report.messages += len(batch)
        self.report.unread -= len(batch)

    def _propose_lessons(self, due: list[DueFailure]) -> None:
        if not (answer := self._ask(_about(due), failures.Answer)):
            return
        by_number = {diagnosis.failure: diagnosis for diagnosis in answer.answers}
        answered = [
            (_proposal(failure, by_number[number]), by_number[number].guard)
            for number, failure in enumerate(due, 1)
            if number in by_number
        ]
        body = {"proposals": guards.attach(answered, self._paths)}
        self.report.proposals += self._server.post("/reviewer/proposals", body)["results"]
        self.report.failures += len(answered)

    def _ask(self, question: Question, kind: type[Answer]) -> Answer | None:
        """Ask one question. None means that the answer was of no use, and the next may be."""
        if privacy.is_paused():
            raise ClientError("Capture was paused, so the reviewer stopped.")
        budget = reviewer_settings.daily_tokens()
        if self._in_background and ledger.use().background_tokens >= budget:
            raise ClientError(
                f"Today's budget of {budget:,} tokens is spent, so the rest waits for tomorrow. "
                "`selfimprove reviewer budget TOKENS` changes it."
            )
        reply = self._agent.ask(question)
        tokens = reply.input_tokens + reply.output_tokens
        ledger.charge(tokens, in_background=self._in_background)
        self.report.questions += 1
        self.report.tokens += tokens
        try:
            answer = reply.read(kind)
        except Unusable as fault:
            self._bad_answers += 1
            self.report.error = str(fault)
            if self._bad_answers == _BAD_ANSWERS:
                raise ClientError(str(fault)) from None
            return None
        self._bad_answers = 0
        return answer


def _about(due: list[DueFailure]) -> Question:
    """Build the question that asks for lessons for these failures."""
    return failures.question([failure.shown(number) for number, failure in enumerate(due, 1)])


def _proposal(failure: DueFailure, diagnosis: failures.Diagnosis) -> dict[str, Any]:
    """Turn the model's diagnosis into a redacted proposal for the server."""
    return {
        "learning": failure.learning,
        "repo": failure.repo,
        "title": clean(diagnosis.title, limits.TITLE_LENGTH),
        "cause": clean(diagnosis.cause, limits.MEMORY_LENGTH),
        "lesson": clean(diagnosis.lesson, limits.LESSON_LENGTH),
    }
