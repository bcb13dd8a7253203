"""Keep the text of a skill that no owner wrote from running, or from being filled in."""

from reviews.models import Draft, DraftStep
from selfimprove.formats import skill

_WRITING = (DraftStep.Action.PROPOSED, DraftStep.Action.EDITED)


def synced_text(draft: Draft) -> str:
    """Give the content as it may reach a workspace, whenever it was stored or approved."""
    if draft.kind != Draft.Kind.SKILL or skill.defuse(draft.content) == draft.content:
        return draft.content
    return defuse(draft.content, keep=owners_lines(draft))


def defuse(content: str, *, keep: set[str]) -> str:
    """Defuse every line of a skill but the given ones, so that none runs or is filled in.

    In the front matter a backslash could break the YAML.
    """
    lines, rules = [], 0
    for line in content.split("\n"):
        rules += line.strip() == "---"
        lines.append(line if line in keep else skill.defuse(line, in_head=rules < 2))
    return "\n".join(lines)


def owners_lines(draft: Draft) -> set[str]:
    """Find the lines that an owner brought into the draft, and did not just leave standing."""
    seen: set[str] = set()
    written: set[str] = set()
    for step in draft.steps.filter(action__in=_WRITING).order_by("pk"):
        lines = set(step.content.split("\n"))
        is_models = draft.cycle_id and step.action == DraftStep.Action.PROPOSED
        if step.by_id and not (step.by_agent or is_models):
            written |= lines - seen
        seen |= lines
    return written
