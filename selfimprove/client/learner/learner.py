"""Learn from one repo's calls which parts of a call fail there, and have never worked.

It reads no file and no clock, and a call that it is shown twice counts once.
"""

import posixpath
import re
import shlex
from collections.abc import Callable
from typing import Any, NamedTuple, Protocol

from selfimprove.client.capture.outcomes import Outcome, Verdict
from selfimprove.client.learner import fixes, mentions, suspects, templates
from selfimprove.client.learner.suspects import Suspect, Watch
from selfimprove.client.transcripts.steps import ToolCall
from selfimprove.core import limits, mistakes, parts, safety, shell
from selfimprove.core.guards import calls, files, paths, validation
from selfimprove.core.guards.calls import Call
from selfimprove.core.mistakes import Mistake
from selfimprove.core.parts import Kind, Part
from selfimprove.core.text import clean

# Words that may stand in a lesson: nothing that could end its quotes, or start a line.
_PLAIN = re.compile(r"[\w@%+=:,./~^*?!&'()\[\] -]{0,200}")
_TEMPORARY = re.compile(r"(?:/private)?/(?:tmp|var/folders|var/tmp|dev|proc)/|.*/tool-results/")
# For these, a missing path is as good as done, or is the one that they were to make.
_MOVERS = ("cp", "ln", "mkdir", "mv", "rm", "rmdir", "tee", "touch", "unlink")
_WATCHED_WORDS = 40


class Observation(NamedTuple):
    """A call that has ended."""

    call: Call
    id: str
    session: str
    context: str  # a subagent's id
    top: str
    chosen: float
    ended: float
    verdict: Verdict
    is_invalid: bool = False  # the runtime turned it down before any hook could see it

    @classmethod
    def of(cls, step: ToolCall, top: str) -> "Observation":
        """Build what the learner sees of a transcript's call."""
        call = calls.read(step.tool, step.arguments, step.origin.cwd)
        where = step.result_id or step.id, step.origin.session, step.context, top
        return cls(call, *where, step.time, step.ended, step.verdict, step.is_invalid)


class Successes(Protocol):
    """The calls that have worked in a repo."""

    def add(self, call: Call, top: str) -> None: ...

    def have(self, part: Part, needle: str) -> bool:
        """Say whether any call that worked had this part.

        Any that did holds the needle in its text.
        """


def proves(call: Call, top: str, part: Part) -> bool:
    """Tell whether a call's success shows one portable part to work."""
    if not mentions.may_have(call, top, part):
        return False
    if part.kind in suspects.PATHS:
        part = part._replace(text=files.absolute(top, part.text))
    elif part.folder:
        part = part._replace(folder=files.absolute(top, part.folder))
    return parts.proves(call, part)


def _redact(text: str, _cwd: str) -> str:
    return clean(text, limits.COMMAND_LENGTH)


class Learner:
    def __init__(
        self,
        repo: str,
        successes: Successes,
        known: dict[str, Suspect] | None = None,
        redact: Callable[[str, str], str] = _redact,
    ) -> None:
        self.repo = repo
        self.suspects = {} if known is None else known  # by key, the last to fail last
        self.changes = 0  # rises whenever `guards` may answer otherwise
        self._successes = successes
        self._redact = redact
        self._index_of, self._index = 0, mentions.Index(self.suspects.values())

    def guards(self) -> list[dict[str, Any]]:
        """List the guards that remind now, as the local copy holds them."""
        return [self.describe(key) for key, it in self.suspects.items() if it.is_live]

    def is_watching(self, session: str) -> bool:
        """Tell whether a session's next calls may hold the fix for one of its failures."""
        watches = (it.watch for it in self.suspects.values() if not it.is_retired)
        return any(watch and watch.context.startswith(f"{session}/") for watch in watches)

    def describe(self, key: str) -> dict[str, Any]:
        """Return a suspect's guard and lesson, as the local copy holds them."""
        suspect = self.suspects[key]
        entry = {"key": key, "lesson": templates.lesson(suspect), "repos": [self.repo]}
        return entry | templates.guard(suspect).as_dict()

    def observe(self, seen: Observation) -> list[Suspect]:
        """Learn from a call, and list the suspects that it failed by."""
        call, (outcome, output, *_) = seen.call, seen.verdict
        if outcome is Outcome.SUCCESS:
            named = mistakes.blame(call, output) if mistakes.can_hide(call) else []
            if not (blamed := [it for it in named if mistakes.is_hidden(it, call)]):
                self._succeeded(seen, is_proof=not named)
        elif outcome in (Outcome.FAILURE, Outcome.BENIGN):
            blamed = mistakes.blame(call, output)
        elif outcome is Outcome.UNKNOWN:
            blamed = [it for it in mistakes.blame(call, output) if mistakes.is_evident(it)]
        else:
            return []
        found = [self._failed(mistake, seen) for mistake in blamed]
        return [suspect for suspect in found if suspect]

    def _failed(self, mistake: Mistake, seen: Observation) -> Suspect | None:
        """Count a failure against the part that it blames, and return that suspect."""
        if not (fresh := self._suspect(mistake, seen)):
            return None
        key = suspects.key(self.repo, fresh.part)
        if not (suspect := self.suspects.get(key)):
            if self._successes.have(fresh.part, fresh.needle) or not self._is_fit(fresh, seen):
                return None
            suspect = fresh
            self._try_usual_names(suspect)
        if seen.id in suspect.call_ids or suspect.is_retired:
            return None
        suspect.failures += 1
        suspect.call_ids = [*suspect.call_ids, seen.id][-limits.SUSPECT_CALLS :]
        suspect.is_certain |= fresh.is_certain
        suspect.turns += seen.chosen >= suspect.last_failed or seen.session not in suspect.sessions
        suspect.sessions = list({*suspect.sessions, seen.session})[: limits.UNCERTAIN_FAILURES]
        if seen.ended > suspect.last_failed:
            suspect.last_failed = seen.ended
            words = mistake.command.words[:_WATCHED_WORDS] if mistake.command else ()
            redacted = shell.segments(self._redact(shlex.join(words), seen.call.cwd))
            suspect.watch = Watch(_context(seen), seen.ended, next(iter(redacted), []))
        self.suspects.pop(key, None)
        self.suspects[key] = suspect
        if len(self.suspects) > limits.SUSPECTS:
            del self.suspects[min(self.suspects, key=lambda it: self.suspects[it].is_live)]
        self.changes += 1
        return suspect

    def _suspect(self, mistake: Mistake, seen: Observation) -> Suspect | None:
        """Build a new suspect for the part that a mistake blames, if it can be one."""
        part, command = suspects.portable(mistake.part, seen.top), mistake.command
        if seen.is_invalid and part.kind not in suspects.PATHS:
            return None  # the runtime turns such a call down before any hook sees it
        if part.kind not in suspects.PATHS:
            needle = part.text.lstrip("^-") or part.owner[0]
            suspect = Suspect(part, needle, mistake.is_certain, missing=mistake.missing)
            suspect.has_dashes = bool(command and "--" in command.invocation)
            if command and part.kind is Kind.WORD and command.program != "git":
                suspect.option = parts.option_before(part.text, command)
            return suspect
        is_outside = suspects.is_outside(part.text)
        if part.text == "." or (is_outside and _TEMPORARY.match(part.text)):
            return None
        if is_outside and part.kind is Kind.DIRECTORY:
            return None
        suspect = Suspect(part, posixpath.basename(part.text), mistake.is_certain)
        if command and part.kind is Kind.IGNORED:
            self._widen_ignored(suspect, is_typed=mistake.part.text in files.named_by(command))
        elif command and command.program in _MOVERS:
            return None
        elif command and part.kind is Kind.PATH:
            if mistake.part.text not in files.read_by(command):
                suspect.program = shlex.join(
                    parts.owner_of(command)[: 1 + (command.program == "git")]
                )
            self._note_wrong_folder(suspect, paths.relative(command.folder or "", seen.top))
        return suspect

    def _widen_ignored(self, suspect: Suspect, *, is_typed: bool) -> None:
        """Blame the folder for a second ignored file in it, unless files there have been added."""
        part = suspect.part
        folder = part._replace(text=posixpath.dirname(part.text))
        others = {it.part.text for it in self.suspects.values() if it.part.kind is part.kind}
        has_like = any(folder.text in (it, posixpath.dirname(it)) for it in others - {part.text})
        name = posixpath.basename(folder.text)
        if name and has_like and not self._successes.have(folder, name):
            suspect.part, suspect.needle = folder, name
        else:
            suspect.is_certain = not is_typed  # a single file is seldom added twice

    def _note_wrong_folder(self, suspect: Suspect, folder: str | None) -> None:
        """Widen a missing path that works from the repo's top to all paths that start like it."""
        if not (folder and (typed := paths.relative(suspect.part.text, folder))):
            return
        name = typed.partition("/")[0]
        start = Part(Kind.PATH, f"{folder}/{name}")
        have = self._successes.have
        if have(Part(Kind.PATH, typed), suspect.needle) and not have(start, name):
            suspect.part, suspect.needle = start, name
            suspect.wrong_folder, suspect.is_certain = folder, True

    def _try_usual_names(self, suspect: Suspect) -> None:
        """Look among the programs that have worked for the missing one under a like name."""
        if suspect.part.kind is Kind.PROGRAM:
            for name in (f"{suspect.part.text}3", f"g{suspect.part.text}"):
                if self._successes.have(Part(Kind.PROGRAM, name), name):
                    suspect.instead = f"`{name}` has worked."

    def _is_fit(self, suspect: Suspect, seen: Observation) -> bool:
        """Tell whether a suspect makes a sound guard, with a lesson that any agent may be shown."""
        _, text, owner, folder = suspect.part
        if not self._may_show([text, *owner, folder, suspect.program, suspect.option], seen):
            return False
        try:
            validation.validate(templates.guard(suspect).as_dict())
        except validation.InvalidGuard:
            return False
        return not safety.danger(templates.lesson(suspect))

    def _may_show(self, words: list[str], seen: Observation) -> bool:
        """Tell whether words are plain and no secret, by themselves or where the call has them."""
        line = seen.call.line
        redacted = self._redact(line, seen.call.cwd)
        return all(
            _PLAIN.fullmatch(word)
            and self._redact(word, seen.call.cwd) == word
            and (word in redacted or word not in line)
            for word in filter(None, words)
        )

    def _succeeded(self, seen: Observation, *, is_proof: bool) -> None:
        """Learn from a call that worked: update the suspects near it, and look for their fixes."""
        call = seen.call
        if is_proof:
            self._successes.add(call, seen.top)
        text, context = mentions.text_of(call), _context(seen)
        if self._index_of != self.changes:
            self._index_of, self._index = self.changes, mentions.Index(self.suspects.values())
        for suspect in self._index.near(call, text, context):
            is_mentioned = suspect.needle in text
            if is_mentioned and is_proof and proves(call, seen.top, suspect.part):
                suspect.is_retired, suspect.watch = True, None
                self.changes += 1
                continue
            watch = suspect.watch
            is_watched = bool(watch and watch.context == context and seen.chosen >= watch.after)
            is_news = suspect.doubted <= suspect.last_failed < seen.ended
            if is_news and mentions.may_change(
                suspect, call, is_mentioned=is_mentioned, is_watched=is_watched
            ):
                suspect.doubted = seen.ended
                self.changes += 1
            if watch and is_watched and seen.id not in watch.seen:
                self._look_for_fix(suspect, watch, seen)

    def _look_for_fix(self, suspect: Suspect, watch: Watch, seen: Observation) -> None:
        """Check whether this call shows what works instead of a suspect, and keep the best fix."""
        watch.seen.append(seen.id)
        if len(watch.seen) >= limits.FIX_WINDOW:
            suspect.watch = None
        for fix in fixes.find(suspect, watch.words, seen.call, seen.top):
            is_better = fix.likeness > suspect.likeness and not safety.danger(f"{fix.sentence} ")
            whole = " ".join([*suspect.part.owner, *fix.words, ""])
            if is_better and self._may_show([*fix.words], seen) and not safety.danger(whole):
                suspect.instead, suspect.likeness = fix.sentence, fix.likeness
                self.changes += 1


def _context(seen: Observation) -> str:
    """Name a call's session and context."""
    return f"{seen.session}/{seen.context}"
