"""What guards have prevented."""

from learnings.guards import access, counts
from selfimprove.insights.selection import LISTED, Selection
from selfimprove.projects.access import Actor


def of(actor: Actor, asked: Selection) -> counts.Summary:
    """Count the project's guards and this person's own."""
    guards = access.with_lessons(access.visible(actor)).filter(asked.of_type("learning__"))
    wanted = asked.of_times("occurred_at") & asked.place.of_sessions()
    return counts.summarise(guards, wanted, LISTED)
