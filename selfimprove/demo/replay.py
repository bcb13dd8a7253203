"""Playing the example, day by day, as agents and the nightly review would have."""

import secrets
import tomllib
from datetime import datetime, timedelta
from importlib.resources import files
from typing import Any

from learnings import recall
from learnings.guards import learned, records, writing
from learnings.guards.schemas import GuardIn, HistoryIn, LearnedGuard, RecordIn
from learnings.ingest import calls, submit
from learnings.ingest.schemas import EventIn, Report
from reviews.nightly import runner
from selfimprove.core.vocabulary import Role
from selfimprove.memory import adding
from selfimprove.memory.schemas import Fact
from selfimprove.projects.access import Actor
from selfimprove.rules import recording
from selfimprove.rules.schemas import FindingIn

_RUNTIME = "claude-code"  # in which guards stop calls and rules are said


def play(owner: Actor, now: datetime) -> None:
    """Fill the example project with the history in `example.toml`."""
    example = tomllib.loads(files(__package__).joinpath("example.toml").read_text("utf-8"))
    agent, repo = Actor(owner.project, owner.user, Role.AGENT), example["repo"]
    for fields in example["learnings"]:
        submit.submit_report(Report(**fields, repo=repo), by=owner, now=now)
    for fields in example["memory"]:
        adding.add(Fact(**fields), by=owner, now=now)
    for number, fields in enumerate(example["corrections"]):
        correction = EventIn(**fields, id=f"correction-{number}", type="correction", repo=repo)
        submit.submit_events([correction], by=agent, now=now)
    for days in range(max(max(one["days_ago"]) for one in example["failures"]), -1, -1):
        then = now - timedelta(days=days)
        for number, fields in enumerate(example["failures"]):
            if days in fields["days_ago"]:
                _fail(_event(fields, f"{number}-{days}", repo, then), agent, then)
        _count_calls(example, days, agent, then)
        if days in example["reviews"]:
            review, _ = runner.request(by=owner, now=then)
            runner.run_review(review.pk, then)
    for fields in example["guards"]:
        _guard(dict(fields), example, owner, now)
    for fields in example["rules"]:
        _say(dict(fields), repo, agent, now)


def _session(runtime: str, at: datetime) -> str:
    """Name the example's session for a runtime and a day."""
    return f"{at:%m%d}-{runtime[:4]}"


def _count_calls(example: dict[str, Any], days: int, agent: Actor, then: datetime) -> None:
    """Count a day's calls as a scan would, with fewer on some days than on others."""
    counts = [
        calls.CallCountIn(
            id=_session(runtime, then),
            runtime=runtime,
            session=_session(runtime, then),
            repo=example["repo"],
            occurred_at=then,
            calls=most - days * 7 % (most // 2),
        )
        for runtime, most in example["calls_a_day"].items()
    ]
    calls.store(counts, by=agent, now=then)


def _say(fields: dict[str, Any], repo: str, agent: Actor, now: datetime) -> None:
    """Record a rule as the reviewer would, each time that its person said it."""
    for days, words in fields.pop("said"):
        then = now - timedelta(days=days)
        where = {"runtime": _RUNTIME, "session": _session(_RUNTIME, then), "said_at": then}
        quotation = {"id": f"said-{days}", "words": words, **where}
        finding = FindingIn.model_validate({**fields, "repo": repo, "quotations": [quotation]})
        recording.record(finding, by=agent, now=then)


def _guard(fields: dict[str, Any], example: dict[str, Any], owner: Actor, now: datetime) -> None:
    """Add a guard as its person or their machine would, with its test and what it has done."""
    agent, repo = Actor(owner.project, owner.user, Role.AGENT), example["repo"]
    stops, overrides = fields.pop("stopped_days_ago"), fields.pop("overridden_days_ago", [])
    history, began = HistoryIn(**fields.pop("history")), now - timedelta(days=max(stops) + 1)
    if (number := fields.pop("failure", None)) is None:
        guard = writing.add(GuardIn(**fields, repo=repo), by=owner, now=began)
    else:
        failure = example["failures"][number]
        event = _event(failure, f"{number}-{failure['days_ago'][0]}", repo, began)
        sent = LearnedGuard(**fields, key=f"example-{number}", repo=repo, event=event)
        guard = learned.store(sent, by=agent, now=began)
    learned.record_test(guard, history, by=agent, now=began)
    happened = [("stop", days, "" if days in overrides else "worked") for days in stops]
    happened += [("override", days, "worked") for days in overrides]
    for kind, days, outcome in happened:
        record = {"id": f"{kind}-{days}", "guard": guard.pk, "kind": kind, "outcome": outcome}
        then = now - timedelta(days=days)
        record["session"] = _session(_RUNTIME, then)
        records.store([RecordIn.model_validate(record)], by=agent, now=then)


def _event(fields: dict[str, Any], name: str, repo: str, at: datetime) -> EventIn:
    """Build one of the example's failures as an incoming event."""
    command = fields["command"].replace("{token}", secrets.token_urlsafe(24))
    where = {"id": name, "call_id": name, "session": _session(fields["runtime"], at), "repo": repo}
    return EventIn.model_validate(
        {"type": "error", "tool": "Bash", **fields, **where, "command": command, "occurred_at": at}
    )


def _fail(event: EventIn, agent: Actor, now: datetime) -> None:
    """Report a failure and take whatever lesson there is, as a hook does."""
    submit.submit_events([event], by=agent, now=now)
    request = recall.RecallRequest(
        agent, push=True, repo=event.repo, session=event.session, call_id=event.call_id
    )
    recall.deliver(recall.on_failure(event, request), request, now)
