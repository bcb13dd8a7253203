"""The recent learnings that a heartbeat hands an agent whose reflection is due.

This is pushed text. So it holds only what this person's agents wrote on purpose, and the lessons
that a hook may push. Any other learning appears as a number, as its title may be tool
output.
"""

from django.db.models import Exists, OuterRef

from learnings.models import Learning
from learnings.recall import trust
from selfimprove.core import own_text
from selfimprove.core.text import shorten
from selfimprove.core.vocabulary import Status, Trust
from selfimprove.crons.heartbeats import timers
from selfimprove.crons.models import Heartbeat, Reflection
from selfimprove.projects.access import Actor

# An agent's last few learnings are among this many of its last events, or are no longer recent.
_EVENTS = 500
# The miss only recalls the occasion. The lesson is what matters, and is never cut.
_MISS_LENGTH = 300
_UNREVIEWED = "not checked by a person"


def compose(heartbeat: Heartbeat, actor: Actor, repo: str, limit: int, budget: int) -> str:
    """Write a block of as many recent learnings as fit, or "" if there is no room."""
    lines = _lines(heartbeat, actor, repo, limit)
    shown = ["A self-reflection is due."]
    if lines:
        shown[0] += " Your recent learnings, to check your latest work against:"
    for line in lines:
        if len(own_text.wrap("\n".join([*shown, line]))) <= budget:
            shown.append(line)
    text = own_text.wrap("\n".join(shown))
    return text if len(text) <= budget else ""


def _lines(heartbeat: Heartbeat, actor: Actor, repo: str, limit: int) -> list[str]:
    """Format each of the agent's recent learnings for its reflection."""
    learnings = _recent(heartbeat, actor)[:limit]
    request = trust.RecallRequest(actor, push=True, repo=repo)
    pushable = trust.allowed(request, trust.Moment.BRIEFING).in_bulk([one.pk for one in learnings])
    reflections = timers.reflections_of(actor, heartbeat.agent).filter(
        event__learning__in=learnings
    )
    own = {one.event.learning_id: one for one in reflections.reverse() if one.event}

    lines = []
    for learning in learnings:
        times = "once" if learning.count == 1 else f"{learning.count:,} times"
        parts = [f"- (learning {learning.pk}; {learning.type}; seen {times})"]
        lesson, reflection = learning.lesson, own.get(learning.pk)
        if reflection:
            parts.append(f"Your miss: {shorten(reflection.miss, _MISS_LENGTH)}")
        elif learning.reported and learning.author_id == actor.user.pk:
            parts.append(f"You recorded: {learning.title}")
        # A fix that a person has rejected or replaced is no longer the lesson.
        if lesson and (learning.pk in pushable or (reflection and reflection.fix == lesson.text)):
            label = "approved" if lesson.trust == Trust.APPROVED else _UNREVIEWED
            parts.append(f"Lesson ({label}): {lesson.text}")
        else:
            parts.append("It has no approved lesson here.")
        # Indented, so that a text's own lines cannot pass for another part with another label.
        lines.append("\n  ".join("\n    ".join(part.splitlines()) for part in parts))
    return lines


def _recent(heartbeat: Heartbeat, actor: Actor) -> list[Learning]:
    """List an agent's recent learnings.

    The latest first. What was recorded on purpose names no agent, unless it is a reflection.
    """
    others = Reflection.objects.filter(event=OuterRef("pk")).exclude(heartbeat=heartbeat)
    events = actor.project.events.filter(
        ~Exists(others), user=actor.user, agent__in=["", heartbeat.agent]
    )
    latest = events.order_by("-pk").values_list("learning", flat=True)[:_EVENTS]
    ids = list(dict.fromkeys(latest))
    kept = actor.project.learnings.filter(churn=False, archived_at=None)
    found = kept.exclude(status=Status.DISMISSED).select_related("lesson").in_bulk(ids)
    return [found[pk] for pk in ids if pk in found]
