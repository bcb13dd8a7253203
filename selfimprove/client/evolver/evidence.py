"""Introspection: what has gone wrong for this person in this repo lately."""

from collections.abc import Callable
from contextlib import suppress
from copy import deepcopy
from datetime import datetime, timedelta
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from selfimprove.client import transcripts
from selfimprove.client.api import Server
from selfimprove.client.capture import spool
from selfimprove.client.capture.events import Event
from selfimprove.client.capture.outbox import Outbox
from selfimprove.client.errors import Unreachable
from selfimprove.client.evolver import notes
from selfimprove.client.evolver.workspace import Workspace
from selfimprove.client.transcripts import scanning
from selfimprove.core import limits
from selfimprove.core.evolution import Brief, Problem
from selfimprove.core.fingerprint import fingerprint
from selfimprove.core.vocabulary import LearningType


def ask(server: Server, repo: str, base: str = "", symptom: str = "") -> Brief:
    """Fetch the evidence for a cycle from the server."""
    answer = server.get("/evolver/brief", repo=repo, base=base, symptom=symptom)
    try:
        return TypeAdapter(Brief).validate_python(answer)
    except ValidationError as error:
        raise Unreachable(
            f"{server.url} gave no evidence. Check that the server is as new as this program."
        ) from error


def find(workspace: Workspace, now: datetime, warn: Callable[[str], None]) -> list[Event]:
    """Find this repo's recent events in memory files and unscanned transcripts."""
    since = now - timedelta(days=limits.EVOLVER_RECENT_DAYS)
    recent = [
        path for path in transcripts.find(transcripts.usual_places()) if _is_recent(path, since)
    ]
    _, found = scanning.preview(recent)
    paths = notes.files(workspace.root)
    shared = notes.by_others(workspace.git, paths)
    for path in paths:
        if path in shared:
            warn(f"Skipped {path}: somebody else has committed to it.")
        else:
            found += notes.read(path, workspace.repo, warn)
    return [
        event
        for event in found
        if event["type"] in (LearningType.ERROR, LearningType.CORRECTION)
        and event["repo"] == workspace.repo
        and datetime.fromisoformat(event.get("occurred_at", now.isoformat())) > since
    ]


def send(server: Server, found: list[Event]) -> None:
    """Send the spool and these events to the server."""
    spool.drain(server)
    outbox = Outbox(server)
    for event in found:
        outbox.add(event)
    outbox.flush()


def as_if_sent(brief: Brief, found: list[Event]) -> Brief:
    """Add to a dry run's brief the failures that a real run would have sent first."""
    brief = deepcopy(brief)
    by_key = {key: problem for problem in brief.problems for key in problem.keys}
    counted, closed = set(brief.counted_events), set(brief.closed_keys)
    for event in found:
        if event["type"] != LearningType.ERROR or event["id"] in counted:
            continue
        kind = fingerprint(event["tool"], event["command"], event["output"])
        if kind.churn or kind.key in closed:
            continue
        if kind.key not in by_key:
            example = f"{event['command']}\n{event['output']}".strip()
            by_key[kind.key] = Problem(
                learning=None, type=LearningType.ERROR, count=0, keys=[kind.key], examples=[example]
            )
            brief.problems.append(by_key[kind.key])
        by_key[kind.key].count += 1
    brief.problems.sort(key=lambda problem: -problem.count)
    del brief.problems[limits.EVOLVER_PROBLEMS :]
    return brief


def _is_recent(path: Path, since: datetime) -> bool:
    """Tell whether a transcript may have changed since then. A database always may."""
    with suppress(OSError):
        return path.suffix == ".sqlite" or path.stat().st_mtime > since.timestamp()
    return False
