"""What an agent is told when its session starts."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import TypeVar

from django.db.models import Exists, OuterRef, Q

from learnings import recall
from learnings.models import Event, Learning, Lesson
from learnings.recall import answer, blocks
from reviews.fixes import catalogue
from reviews.inbox import escalations
from selfimprove.briefing import restatements
from selfimprove.core import limits
from selfimprove.core.vocabulary import Severity
from selfimprove.memory import listing
from selfimprove.memory.models import Memory
from selfimprove.rules import listing as rules
from selfimprove.rules.models import Rule

# Memory has the first claim on the budget, except that it cannot crowd these shares out.
_FOR_RULES = 2 / 5
_FOR_ESCALATIONS = 1 / 5
_FOR_LESSONS = 1 / 3

_URGENT = Q(severity__in=[Severity.CRITICAL, Severity.HIGH]) | Q(regressed=True)

Item = TypeVar("Item", Lesson, Rule)


@dataclass(frozen=True)
class Briefing(recall.Answer):
    memory: list[Memory]
    escalations: list[Learning]


def deliver(request: recall.RecallRequest, now: datetime) -> Briefing:
    """Compose the briefing, and record its lessons as delivered."""
    briefing = compose(request, now)
    answer.record(briefing, request, now)
    return briefing


def compose(request: recall.RecallRequest, now: datetime) -> Briefing:
    """Build the briefing from the rules, memory, lessons and urgent escalations that fit.

    What one leaves, the others may use.
    """
    offer, waiting = recall.at_session_start(request), _urgent(request, now)
    own = _unsaid(_own_rules(request), offer.loaded)
    stated, first_rules = rules.section(own, int(blocks.room(request.budget) * _FOR_RULES))
    room = blocks.room(request.budget) - first_rules.size
    changed = {rule.learning_id for rule in stated}
    offered = [it for it in offer.lessons if it.learning_id not in changed]
    offer = replace(offer, lessons=_unsaid(offered, [*stated, *offer.loaded]))
    certain, fewest_lessons = answer.section(offer, request.limit, int(room * _FOR_LESSONS))
    _, fewest_questions = _questions(waiting, int(room * _FOR_ESCALATIONS))

    for_memory = room - fewest_lessons.size - fewest_questions.size
    entries, memory = _memory(request, for_memory, [*certain, *stated, *offer.loaded])
    offer = replace(offer, lessons=[it for it in offer.lessons if not _is_said(it.text, entries)])
    lessons, advice = answer.section(
        offer, request.limit, room - memory.size - fewest_questions.size
    )
    urgent, questions = _questions(waiting, room - memory.size - advice.size)
    left = room - memory.size - advice.size - questions.size + first_rules.size
    further = _unsaid(own[len(stated) :], [*lessons, *entries])
    _, all_rules = rules.section(stated + further, left)
    tools = _tool_errors(request, left - all_rules.size)
    text = blocks.join([all_rules, memory, advice, tools, questions])
    said: list[Lesson | Memory | Rule] = [*lessons, *entries, *stated, *offer.loaded]
    told = [it for it in offered if it not in lessons and _is_said(it.text, said)]
    receipt = answer.receipt_for(offer, lessons + told + offer.loaded)
    return Briefing(lessons, text, receipt, entries, urgent)


def _own_rules(request: recall.RecallRequest) -> list[Rule]:
    """List the person's first rules: more than can fit, but few enough to compare them all."""
    pushable = [] if request.shared else list(rules.pushable(request.actor, request.repo))
    first, _ = rules.section(pushable, 2 * request.budget)
    return first


def _tool_errors(request: recall.RecallRequest, room: int) -> blocks.Section:
    """List what the runtime would tell the agent anyway, but only after a wasted call."""
    section = blocks.Section("Tool errors that keep coming here:", room)
    for entry in catalogue.frequent(request.actor.project):
        section.add(f"- {entry.lesson}")
    return section


def _is_said(text: str, others: Iterable[Lesson | Memory | Rule]) -> bool:
    return restatements.is_said(text, (other.text for other in others))


def _unsaid(items: Iterable[Item], said: Sequence[Lesson | Memory | Rule]) -> list[Item]:
    """Leave out each item that repeats an earlier one, or what is said already."""
    kept: list[Item] = []
    for item in items:
        if not _is_said(item.text, [*said, *kept]):
            kept.append(item)
    return kept


def _memory(
    request: recall.RecallRequest, room: int, told: list[Lesson | Rule]
) -> tuple[list[Memory], blocks.Section]:
    """Fit memory entries into the briefing, by priority.

    The priority is strict: a short entry does not get in ahead of one that outranks it.
    """
    section = blocks.Section("Memory, the most important first:", room)
    lines: dict[Memory, str] = {}
    quoted = rules.quoted_words(request.actor)
    for entry, line in listing.for_briefing(request.actor, request.repo, shared=request.shared):
        if rules.is_restated(entry, quoted) or _is_said(entry.text, [*told, *lines]):
            continue
        if not section.add(line):
            break
        lines[entry] = line
    fitting = list(lines)
    entries = [one for at, one in enumerate(fitting) if not _is_said(one.text, fitting[at + 1 :])]
    section = blocks.Section(section.heading, room)  # without those that a later entry includes
    for entry in entries:
        section.add(lines[entry])
    return entries, section


def _urgent(request: recall.RecallRequest, now: datetime) -> list[Learning]:
    """List the urgent escalations that happened in this repo, or in none."""
    if request.shared or request.context:  # neither can pass a question on to an owner
        return []
    placed = Event.objects.filter(learning=OuterRef("pk")).exclude(repo="")
    here = ~Exists(placed) | Exists(placed.filter(repo=request.repo))
    queue = escalations.queue(request.actor.project, now)
    return list(queue.filter(_URGENT, here)[: limits.BRIEFING_ESCALATIONS])


def _questions(waiting: list[Learning], room: int) -> tuple[list[Learning], blocks.Section]:
    """Fit urgent escalations into a section, and return those that fit with it."""
    section = blocks.Section("Urgent escalations that wait for an owner in the inbox:", room)
    return [learning for learning in waiting if section.add(_facts(learning))], section


def _facts(learning: Learning) -> str:
    """Describe an escalation in one line of the briefing.

    No title, area or slug: those come from tool output or an agent, and nobody approved them.
    """
    times = "once" if learning.count == 1 else f"{learning.count} times"
    again = ", back after it was settled" if learning.regressed else ""
    kind = f"{learning.severity}-severity {learning.type}"
    return f"- (learning {learning.pk}) A {kind}, seen {times}{again}."
