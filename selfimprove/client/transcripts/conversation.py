"""Following one session: pairing calls with results, and noticing failures, corrections and facts.

Only what is still open is held, and each open thing depends on nothing before its own place. So a
later scan that starts again at the earliest of those places arrives at the same state.
"""

import zlib
from collections.abc import Collection
from dataclasses import dataclass, replace

from selfimprove.client.capture import folders
from selfimprove.client.capture.events import describe, held
from selfimprove.client.capture.outcomes import Outcome, Verdict, is_own_tool
from selfimprove.client.transcripts.findings import (
    Call,
    Correction,
    Failure,
    Finding,
    Origin,
    Place,
    Remark,
    Reply,
)
from selfimprove.client.transcripts.formats import Coverage
from selfimprove.client.transcripts.records import Record, string
from selfimprove.client.transcripts.recoveries import Watch
from selfimprove.client.transcripts.steps import Journal
from selfimprove.core import facts, limits, own_text
from selfimprove.core.corrections import Setting, is_correction
from selfimprove.core.vocabulary import Trigger

# A correction is about a failure if at most two calls came between them.
_CORRECTED_WITHIN = 3


@dataclass(slots=True)
class _Turn:
    """The agent's latest turn: its last call, or else its first words."""

    place: Place
    call: Call | None = None
    interrupted: bool = False
    over: bool = False


class Conversation:
    """With a `journal`, it writes down every step there instead of looking for findings."""

    def __init__(
        self,
        origin: Origin,
        ended_jobs: dict[str, str],
        triggers: Collection[Trigger] = (),
        journal: Journal | None = None,
    ) -> None:
        self.origin = origin
        self.journal = journal
        self.ended_jobs = ended_jobs  # each with the call that first reported its end
        self.findings: list[Finding] = []  # settled, and waiting to be collected
        self.calls: list[Call] = []  # made, and waiting to be counted
        self.coverage = Coverage()
        # The record being read.
        self.offset = 0
        self.line = 0
        self.time = ""

        self._triggers = triggers
        self._clock = 0
        self._pending: dict[str, Call] = {}
        self._watches: list[Watch] = []
        self._turn: _Turn | None = None
        self._reply: Reply | None = None

    def locate(
        self, *, session: object = None, cwd: object = None, agent: str = "", context: str = ""
    ) -> None:
        """Note where the session is, from whichever of these fields a record gives.

        `context` goes with `agent`.
        """
        old = self.origin
        session, cwd = string(session) or old.session, string(cwd) or old.cwd
        agent, context = (agent, context) if agent else (old.agent, old.context)
        if (session, cwd, agent, context) != (old.session, old.cwd, old.agent, old.context):
            self.origin = replace(
                old,
                session=session,
                cwd=cwd,
                agent=agent,
                context=context,
                first_cwd=old.first_cwd or cwd,
            )

    def replying(self, reply_id: str = "") -> None:
        """Note a record of the model's reply. With no id, it begins a new reply."""
        if not (reply_id and self._reply and self._reply.id == reply_id):
            self._reply = Reply(reply_id, self._here(), self.time)

    def is_new_in_reply(self, call_id: object) -> bool:
        """Tell whether the reply mentions a call for the first time, and note that it has."""
        known = self._reply.call_ids if self._reply else set()
        is_new = string(call_id) not in known
        known.add(string(call_id))
        return is_new

    def not_understood(self, record: Record, kind: object) -> None:
        """The reader knows no record of this kind. An empty one is a blank line."""
        if record:
            self.coverage.add_unknown(record, kind)

    def awaited(self) -> None:
        """Note that the model's reply is over, where a runtime does not mark the next one."""
        if self._reply:  # its scripts may still make calls
            self._reply.id = ""

    def called(self, call_id: object, tool: object, arguments: object) -> Call | None:
        """Note that the agent called a tool."""
        if not (isinstance(call_id, str) and isinstance(tool, str)):
            self.coverage.add_nameless_call()
            return None
        if is_own_tool(tool):
            return None
        self.coverage.calls += 1
        self._tick()
        call = self._step(call_id, tool, arguments)
        if not self.journal:
            self.calls.append(call)
        self._pending.pop(call_id, None)  # keeps the oldest call first when an id is used again
        self._pending[call_id] = call
        self._turn = _Turn(call.place, call)
        for watch in self._watches:
            watch.later.append(call)
        return call

    def wrapped(self, call_id: object, tool: str, arguments: object) -> None:
        """Note that the agent asked one tool to call another.

        Only that inner call is a step of its work.
        """
        if isinstance(call_id, str):
            self._pending.pop(call_id, None)
            self._pending[call_id] = self._call(call_id, tool, arguments)

    def unwrapped(self, call_id: str) -> None:
        """Note that a wrapper reached its inner call, which speaks for both."""
        self._pending.pop(call_id, None)
        self._watches = [watch for watch in self._watches if watch.failure.call.id != call_id]

    def answered(self, call_id: object, tool: str = "", arguments: object = None) -> Call | None:
        """Find the call that a result answers, or make one if the result names its tool."""
        if not isinstance(call_id, str) or is_own_tool(tool):
            return None
        if call := self._pending.get(call_id):
            return call
        is_news = tool and call_id not in self.ended_jobs
        return self._step(call_id, tool, arguments) if is_news else None

    def finished(self, call: Call, verdict: Verdict) -> None:
        """Note a call's result."""
        followed = self._pending.pop(call.id, None) is not None
        self.coverage.add_result(call.tool, verdict.outcome)
        if call.job:
            self._end_job(call.job, call.id)
        if self.journal:
            self.journal.result(call, verdict, self.line, self.time)
        elif verdict.outcome is Outcome.FAILURE:
            failure = Failure(call, held(verdict.output), verdict.exit_code, self.line, self.time)
            if followed:
                self._watches.append(Watch(failure, self._clock))
            else:
                self.findings.append(failure)
        elif verdict.outcome is Outcome.SUCCESS and followed and self._watches:
            self._recover(call, verdict.output)
        elif verdict.outcome is Outcome.REJECTED:
            self.interrupted()
        elif verdict.outcome is Outcome.REFUSED:
            self._give_up_watches(call)

    def backgrounded(self, call: Call, job: str) -> None:
        """Note that a call runs on as this job, whose result will come with a poll."""
        call.job = job

    def is_waiting(self) -> bool:
        """Tell whether the agent waits for a call that is no background job."""
        return any(not call.job for call in self._pending.values())

    def job(self, job: str) -> Call | None:
        """Find the call that runs as this job."""
        running = (call for call in reversed(self._pending.values()) if job and call.job == job)
        return next(running, None)

    def printed(self, job: str, output: str) -> None:
        """Keep the output of a job that still runs, which later polls do not repeat."""
        if start := self.job(job):
            start.printed = held(start.printed + output)

    def polled(self, poll: Call, job: str) -> Call | None:
        """Note that a poll found a job ended. Returns the call to judge, unless that is done."""
        if (start := self.job(job)) is None:
            self._pending.pop(poll.id, None)
            is_first = self.ended_jobs.get(job, poll.id) == poll.id
            return replace(poll, job=job) if is_first else None
        del self._pending[start.id]
        self._end_job(start.id, poll.id)  # Codex may yet report the end under the first call's id
        return replace(start, id=poll.id)

    def replied(self) -> None:
        """Note that the agent said something."""
        if self._turn is None or self._turn.over:
            self._turn = _Turn(self._here())

    def interrupted(self) -> None:
        """Note that a person stopped the agent."""
        if self._turn and not self._turn.over:
            self._turn.interrupted = True

    def compacted(self) -> None:
        """Note that the runtime replaced the agent's context with a summary."""
        if self.journal:
            self.journal.compaction(self.origin, self.time)

    def commanded(self, words: str, message_id: str) -> None:
        """Note that a person ran a slash command, with these words after its name."""
        self._write_prompt(words, message_id)
        self._prompt("", message_id, triggers=())

    def prompted(self, words: str, message_id: str = "") -> None:
        """Note a prompt, with a person's words, or with none if a program sent it."""
        self._write_prompt(words, message_id)
        self._prompt(words, message_id, self._triggers)

    def objected(self, call: Call, words: str, message_id: str = "") -> None:
        """Note what a person said in rejecting a call."""
        if self.journal:
            self._write_prompt(words, message_id or call.id)
            return
        self._consider(words, Setting.REJECTION, call.id, call, self._triggers)
        if self._turn:
            self._turn.interrupted = False

    def restart_place(self) -> Place:
        """Where a later scan has to start, in order to know all that is open now."""
        places = [self._turn.place if self._turn else self._here()]
        places += [call.chosen.place for call in self._pending.values()]
        places += [watch.failure.call.chosen.place for watch in self._watches]
        places += [self._reply.place] if self._reply else []
        return min(places, key=lambda place: place.line)

    def unrecovered(self) -> list[Failure]:
        """List the failures that still wait for a recovery."""
        return [watch.failure for watch in self._watches]

    def _here(self) -> Place:
        """Return the place of the record that is being read."""
        return Place(self.offset, self.line, self.origin)

    def _call(self, call_id: str, tool: str, arguments: object) -> Call:
        """Build a call at the current place and time."""
        command, here = held(describe(tool, arguments)), self._here()
        self._reply = reply = self._reply or Reply("", here, self.time)
        workdir = folders.given(arguments)
        return Call(call_id, tool, command, here, self.time, self._clock, reply, workdir)

    def _step(self, call_id: str, tool: str, arguments: object) -> Call:
        """Build a call, and add it to the journal if there is one."""
        call = self._call(call_id, tool, arguments)
        if self.journal:
            self.journal.call(call, arguments)
        return call

    def _write_prompt(self, words: str, message_id: str) -> None:
        """Add a prompt to the journal, if there is one."""
        if self.journal:
            self.journal.prompt(message_id, own_text.strip(words).strip(), self._here(), self.time)

    def _tick(self) -> None:
        """Advance the step count, and give up on failures and calls that have waited too long."""
        self._clock += 1
        while self._watches and self._clock - self._watches[0].tick > limits.RECOVERY_WINDOW:
            self.findings.append(self._watches.pop(0).failure)
        while self._pending:
            oldest = next(iter(self._pending.values()))
            if self._clock - oldest.tick <= limits.RESULT_WINDOW:
                break
            del self._pending[oldest.id]

    def _give_up_watches(self, refused: Call) -> None:
        """Settle the failures before a refused call: what works next may be a way round it."""
        for watch in [watch for watch in self._watches if refused in watch.later]:
            self._watches.remove(watch)
            self.findings.append(watch.failure)

    def _recover(self, call: Call, output: str) -> None:
        """Make a call that worked the recovery of each failure that it mends."""
        for watch in [watch for watch in self._watches if watch.is_ended_by(call, output)]:
            self._watches.remove(watch)
            self.findings.append(watch.recovered(call, self.line))

    def _end_job(self, job: str, call_id: str) -> None:
        """Remember that a job has ended, forgetting the oldest past the limit."""
        self.ended_jobs[job] = call_id
        if len(self.ended_jobs) > limits.REMEMBERED_JOBS:
            del self.ended_jobs[next(iter(self.ended_jobs))]

    def _prompt(self, words: str, message_id: str, triggers: Collection[Trigger]) -> None:
        """End the agent's turn, and look for a correction or facts in the person's words."""
        self._tick()
        self._reply = None
        if self.journal:
            return
        if turn := self._turn:
            setting = Setting.INTERRUPTION if turn.interrupted else Setting.REPLY
            self._consider(words, setting, message_id, turn.call, triggers)
            turn.interrupted, turn.over = False, True
        else:
            self._note(facts.find(words, triggers, corrects=False).facts)

    def _consider(
        self,
        words: str,
        setting: Setting,
        message_id: str,
        call: Call | None,
        triggers: Collection[Trigger],
    ) -> None:
        """Record the facts in a person's words, and the words as a correction if they are one."""
        said = own_text.strip(words).strip()
        corrects = is_correction(said, setting)
        found = facts.find(words, triggers, corrects=corrects)
        self._note(found.facts)
        if corrects:
            name = message_id or f"{self.time}:{zlib.crc32(said.encode(errors='replace')):08x}"
            failed = self._last_failure()
            where = self.origin, self.line, self.time
            self.findings.append(
                Correction(name, said, found.with_consent, failed or call, *where, bool(failed))
            )

    def _last_failure(self) -> Call | None:
        """Return the call that failed just before a person spoke, unless it has been mended."""
        recent = (one for one in self._watches if self._clock - one.tick <= _CORRECTED_WITHIN)
        return next((watch.failure.call for watch in reversed(list(recent))), None)

    def _note(self, found: list[facts.Fact]) -> None:
        """Add facts to the findings."""
        self.findings += [Remark(fact, self.origin, self.line, self.time) for fact in found]
