"""Making a text short enough for a memory entry."""

from datetime import datetime

from selfimprove.core import limits
from selfimprove.inputs import redaction
from selfimprove.llm import budget, client
from selfimprove.llm.errors import Unavailable, Unusable
from selfimprove.memory import access, adding, comparison, editing, prompts
from selfimprove.memory.models import Memory, MemoryChange
from selfimprove.memory.schemas import Fact, Wording, require_fit
from selfimprove.memory.statements import is_number, topics
from selfimprove.projects.access import Actor, Permission
from selfimprove.projects.models import Project


def add(fact: Fact, *, by: Actor, now: datetime) -> adding.Added:
    """Add a fact of any length. The history keeps what was compressed."""
    if not fact.private:
        by.require(Permission.RECORD)  # before the model is paid
    short = _fit(fact.text, by.project, private=fact.private, now=now)
    original = "" if short == fact.text else fact.text
    return adding.add(fact.model_copy(update={"text": short}), by=by, now=now, original=original)


def edit(
    entry: Memory, wording: Wording, revision: int, *, by: Actor, now: datetime
) -> MemoryChange | editing.Unchanged:
    """Reword an entry, having the model shorten a text that is too long."""
    access.require_editor(entry, by)
    text = wording.text or entry.text
    short = _fit(text, by.project, private=entry.is_private, now=now)
    original = "" if short == text else text
    wording = wording.model_copy(update={"text": short})
    return editing.edit(entry, wording, revision, by=by, now=now, original=original)


def checked(written: str, originals: list[str]) -> str:
    """Redact a model's text. Raise Unusable if it does not fit, or says something else."""
    text = redaction.clean(written, limits.TEXT_LENGTH).strip()
    if not 0 < len(text) <= limits.MEMORY_LENGTH:
        raise Unusable(f"The model's text had {len(text)} characters.")
    whole = "\n".join(originals)
    if any(map(is_number, topics(text) - topics(whole))):
        raise Unusable("The model's text had a number that the original has not.")
    if comparison.reverses(text, whole):
        raise Unusable("The model's text contradicted the original.")
    return text


def _fit(text: str, project: Project, *, private: bool, now: datetime) -> str:
    """Give the text if it fits, else the model's shorter one, else refuse it with its length."""
    why = ""
    if len(text) > limits.MEMORY_LENGTH and client.is_on(project):
        why = "A private entry is never sent to the model."
        if not private:
            try:
                return _compress(text, project, now)
            except (Unavailable, Unusable) as trouble:
                why = f"It could not be compressed. {trouble}"
    require_fit(text, why)
    return text


def _compress(text: str, project: Project, now: datetime) -> str:
    """Ask the model for a shorter text, within the budget, and check its answer."""
    client.configured()
    call = budget.take_single_call(project, now)
    reply = client.ask(prompts.shorten(text))
    budget.charge_single_call(call, reply)
    return checked(reply.read(prompts.Shorter).text, [text])
