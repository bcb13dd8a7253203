"""What a transcript holds, in terms that no runtime owns."""

from dataclasses import dataclass, field

from selfimprove.core.facts import Fact

# An id this long is random, so a second use is a copy. Shorter ones, like "call_1", start again
# in every session.
RANDOM_ID_LENGTH = 20


@dataclass(frozen=True, slots=True)
class Origin:
    """Whose work the records are, and where it was done."""

    runtime: str
    session: str
    agent: str = "main"
    cwd: str = ""
    first_cwd: str = ""
    context: str = ""  # a subagent's id
    remote: str = ""  # the repo that the transcript records for its first folder
    # The session whose name its events' ids carry, where that is another: a fork copies its
    # parent's calls, and a subagent's calls count under the session that started it.
    id_scope: str = ""
    forked_at: str = ""  # when a fork copied its parent's records


@dataclass(slots=True)
class Place:
    """A record in a log, with all that is needed to start reading there."""

    offset: int
    line: int
    origin: Origin


@dataclass(slots=True)
class Reply:
    """The start of one answer of the model, whose calls were all chosen before any result."""

    id: str
    place: Place
    time: str
    call_ids: set[str] = field(default_factory=set)  # kept where a runtime writes a reply again


@dataclass(slots=True)
class Call:
    id: str
    tool: str
    command: str
    place: Place
    time: str
    tick: int  # of the conversation's clock, which counts calls and prompts
    chosen: Reply
    workdir: str = ""
    job: str = ""  # the runtime's handle on it, once it runs in the background
    printed: str = ""  # by that job, before the poll that finds it ended


@dataclass(slots=True)
class Recovery:
    call: Call
    steps: list[Call]
    line: int


@dataclass(slots=True)
class Failure:
    call: Call
    output: str
    exit_code: int | None
    line: int
    time: str
    recovery: Recovery | None = None

    @property
    def last_line(self) -> int:
        return self.recovery.line if self.recovery else self.line


@dataclass(slots=True)
class Correction:
    id: str
    text: str
    fact: str  # what it states beyond the moment, if anything
    call: Call | None  # what the agent had just done
    origin: Origin
    line: int
    time: str
    follows_failure: bool = False  # of that call

    @property
    def last_line(self) -> int:
        return self.line


@dataclass(slots=True)
class Remark:
    """A fact that the person mentioned."""

    fact: Fact
    origin: Origin
    line: int
    time: str

    @property
    def last_line(self) -> int:
        return self.line


Finding = Failure | Correction | Remark
