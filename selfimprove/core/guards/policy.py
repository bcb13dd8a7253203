"""Which of the guards that match a call may refuse it: the limits on nagging."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

from selfimprove.core import limits
from selfimprove.core.guards.fields import Action, Guard
from selfimprove.core.vocabulary import Trust


@dataclass(frozen=True)
class LiveGuard:
    """A guard with what a machine needs to apply it."""

    name: str  # its key if it was learned, else its id
    guard: Guard
    lesson: str
    is_approved: bool = False
    repos: tuple[str, ...] = ()  # none: everywhere
    id: int = 0  # none until the server has it
    revision: int = 0
    is_learned: bool = False

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> Self:
        """Read a guard as the API serves it."""
        return cls(
            name=str(data.get("key") or data["id"]),
            guard=Guard.from_dict(data),
            lesson=data["lesson"],
            is_approved=data.get("trust") == Trust.APPROVED,
            repos=tuple(data.get("repos", ())),
            id=data.get("id", 0),
            revision=data.get("revision", 0),
            is_learned=data.get("source", "learned") == "learned",
        )

    @property
    def blocks(self) -> bool:
        """Say whether the guard blocks, which only an approved one may."""
        return self.is_approved and self.guard.action == Action.BLOCK


class Decision(NamedTuple):
    refusing: list[LiveGuard]
    overridden: list[LiveGuard]  # they reminded earlier, and this is the first call to go on


@dataclass
class Session:
    """What guards have said in one session. A context is "" or a subagent's id."""

    reminded: dict[str, dict[str, float]] = field(default_factory=dict)  # by context: when
    overridden: dict[str, list[str]] = field(default_factory=dict)  # by context
    allowed: list[str] = field(default_factory=list)  # lifted by the person
    unapproved_reminders: int = 0

    def decide(
        self, matched: Iterable[LiveGuard], context: str, *, chosen_at: float, now: float
    ) -> Decision:
        """Decide on a call. All the guards with something to say share one refusal."""
        reminded = self.reminded.setdefault(context, {})
        applying = [it for it in matched if it.name not in self.allowed]
        refusing = []
        for live in applying:
            if live.blocks:
                refusing.append(live)
            elif live.name not in reminded and self._may_remind(live):
                reminded[live.name] = now
                self.unapproved_reminders += not live.is_approved
                refusing.append(live)
        if refusing:
            return Decision(sorted(refusing, key=lambda it: not it.blocks), [])
        counted = self.overridden.setdefault(context, [])
        # A call that was chosen beside the refused one was made without the reminder.
        heard = [it for it in applying if reminded.get(it.name, chosen_at) < chosen_at]
        overridden = [it for it in heard if it.name not in counted]
        counted += [it.name for it in overridden]
        return Decision([], overridden)

    def empty(self, context: str) -> None:
        """Forget a context's reminders, as its agent has after a compaction."""
        self.reminded.pop(context, None)
        self.overridden.pop(context, None)

    def _may_remind(self, live: LiveGuard) -> bool:
        return live.is_approved or self.unapproved_reminders < limits.UNAPPROVED_REMINDERS
