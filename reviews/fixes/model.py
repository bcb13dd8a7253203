"""The configured model, asked once when the other sources have no answer."""

from dataclasses import replace
from datetime import datetime

from django.db.models import Q

from learnings.lessons.scope import Scope
from learnings.models import Event, Learning, Lesson
from reviews.fixes import diagnosis
from reviews.fixes.fix import Finding, Fix
from reviews.models import Review
from selfimprove.core import limits, safety
from selfimprove.core.text import shorten
from selfimprove.core.vocabulary import ErrorType, Trust
from selfimprove.inputs import fields, redaction
from selfimprove.llm import budget, client
from selfimprove.llm.errors import Unavailable, Unusable
from selfimprove.llm.exchange import Reply

# Events of one kind differ little, so a few short ones show all that there is to see.
_EVENTS = 3
_STEPS = 5
_FIELD_LENGTH = 1_200


class Answer(fields.Incoming, diagnosis.Diagnosis):
    """A diagnosis that has come in the same way as all other text."""

    root_cause: fields.Text = ""
    correct_version: fields.Text = ""
    lesson: fields.LessonText = ""
    behaviour_change: fields.Text = ""


def obstacle(review: Review, now: datetime) -> str:
    """Say why a model that is on cannot be asked in this review, or ""."""
    if not client.is_on(review.project):
        return ""
    try:
        client.configured()
    except Unavailable as mistake:
        return str(mistake)
    return budget.obstacle(review, now)


def could_improve(learning: Learning, finding: Finding) -> bool:
    """Tell whether the model is worth asking.

    A flagged fix, or a recorded lesson that failed, is for a person whatever a model says.
    So is something that was missing in one session only: a passing fault must not become a rule.
    """
    captured = learning.events.exclude(key=None)
    sessions = list(captured.values_list("session", flat=True).distinct()[:2])
    if len(sessions) == 1 and sessions[0] and captured.exclude(subject="").exists():
        return False
    fix = finding.fix
    return fix is None or (fix.source == Lesson.Source.RECOVERY and not (fix.confident or fix.flag))


def consult(learning: Learning, finding: Finding, review: Review, now: datetime) -> Finding:
    """Add the model's answer to what was found. Raises Unavailable."""
    events = _examples(learning, finding.fix)
    shown = [one for one in map(_shown, events) if one]  # a report's event holds no words
    question = diagnosis.question(_facts(learning, finding.fix), shown)
    budget.take_call(review, now)
    reply = client.ask(question)
    budget.charge(review, reply)
    try:
        answer = reply.read(Answer)
    except Unusable as fault:
        return replace(finding, tried=[*finding.tried, str(fault)])
    fix, tried = _fix(learning, answer, events), [*finding.tried, _verdict(answer)]
    if answer.root_cause:
        tried.append(f"The cause, according to the model: {_line(answer.root_cause)}")
    if fix and finding.fix and (fix.flag or not fix.confident):  # what once worked is better
        tried.append(f"The model proposed: {_line(fix.lesson)} {fix.flag}".strip())
        fix = None
    error_type = answer.error_type if answer.confidence == "high" else None
    return Finding(fix or finding.fix, tried, answer.root_cause, error_type)


def try_out() -> tuple[Answer, Reply]:
    """Ask about a made-up failure, as a review would. Raises Unavailable or Unusable."""
    failure = {
        "command": "python report.py",
        "output": "bash: python: command not found",
        "recovery": {"command": "python3 report.py"},
    }
    reply = client.ask(diagnosis.question({"title": "python: command not found"}, [failure]))
    return reply.read(Answer), reply


def _examples(learning: Learning, proposal: Fix | None) -> list[Event]:
    """Pick the events behind the proposal, then those with a recovery, then the latest."""
    behind = Q(pk__in=[event.pk for event in proposal.evidence] if proposal else [0])
    ranked = learning.events.alias(behind=behind, recovered=Q(recovery__isnull=False))
    return list(ranked.order_by("-behind", "-recovered", "-occurred_at")[:_EVENTS])


def _facts(learning: Learning, proposal: Fix | None) -> dict[str, object]:
    """Return the learning's redacted fields, for the model's question."""
    names = ("title", "type", "error_type", "area", "context", "issue", "cause")
    facts = {name: getattr(learning, name) for name in names}
    return _redacted(
        **facts, times_seen=learning.count, unconfirmed_proposal=proposal and proposal.lesson
    )


def _shown(event: Event) -> dict[str, object]:
    """Return what the model sees of an event: not its person, session, repo or transcript."""
    shown = _redacted(
        tool=event.tool,
        command=event.command,
        exit_code=event.exit_code,
        output=event.output,
        text=event.text,
    )
    if recovery := event.recovery:
        steps = [_redacted(**step) for step in recovery["steps"][-_STEPS:]]
        shown["recovery"] = _redacted(
            steps_before=steps, tool=recovery["tool"], command=recovery["command"]
        )
    return shown


def _redacted(**fields: object) -> dict[str, object]:
    """Redact values again, as the rules may have improved since they were stored."""
    return {
        name: redaction.clean(value, _FIELD_LENGTH) if isinstance(value, str) else value
        for name, value in fields.items()
        if value
    }


def _fix(learning: Learning, answer: Answer, events: list[Event]) -> Fix | None:
    """Turn the model's answer into an unreviewed fix, or None if it has no lesson."""
    if not answer.lesson:
        return None
    advice = "\n".join([answer.lesson, answer.correct_version, answer.behaviour_change])
    return Fix(
        source=Lesson.Source.MODEL,
        trust=Trust.UNREVIEWED,
        basis=_verdict(answer),
        lesson=answer.lesson,
        correct_version=answer.correct_version,
        behaviour_change=answer.behaviour_change,
        scope=Scope.usual(learning, answer.lesson),
        evidence=events,
        witnesses=_sole_witness(learning),
        confident=not _doubt(answer),
        flag=safety.objection(advice),
    )


def _verdict(answer: Answer) -> str:
    """Sum up the model's answer in a sentence."""
    return _doubt(answer) or "The model proposed a fix with high confidence."


def _doubt(answer: Answer) -> str:
    """Say why the model's answer is not to be relied on, or return ""."""
    if not answer.fixable:
        return "The model judged that an agent cannot fix this alone."
    if not answer.lesson:
        return "The model wrote no lesson."
    if answer.confidence != "high":
        return f"The model proposed a fix with only {answer.confidence} confidence."
    if answer.error_type == ErrorType.MEMORY_GAP:
        return "The model judged that the agent lacked a fact, which only a person can confirm."
    if answer.error_type == ErrorType.JUDGMENT_ERROR and not answer.root_cause:
        return "The model called it a misjudgment, and gave no cause."
    return ""


def _sole_witness(learning: Learning) -> frozenset[int]:
    """Return the person whom the evidence is from, if there is only one.

    Evidence can steer the model, so a lesson from several people's is pushed to none of them.
    """
    people = {*learning.events.values_list("user", flat=True).distinct()}
    return frozenset(people - {None} if len(people) == 1 else [])


def _line(text: str) -> str:
    """Shorten text to one line."""
    return shorten(" ".join(text.split()), limits.STEP_LENGTH)
