"""This machine's copy of the briefings and of known failures' lessons, for when the server is away.

Each has the shape of the server's own answer: a `text` and its `receipt`.
"""

import json
from pathlib import Path
from typing import Any

from selfimprove.client.api import Server
from selfimprove.client.capture.events import Event
from selfimprove.client.config import short_hash
from selfimprove.core import home, limits, own_text

Answer = dict[str, Any]

_FOLDER = "lessons"
_FAILURES = "failures"


def save_briefing(token: str, repo: str, answer: Answer) -> None:
    _save(token, short_hash(repo), {name: answer.get(name) for name in ("text", "receipt")})


def briefing(token: str, repo: str) -> Answer:
    """Load the saved briefing for a repo."""
    return _load(token, short_hash(repo))


def refresh(server: Server) -> None:
    """Fetch the lessons for known failures."""
    if "keys" in (copy := server.get("/lessons/copy")):
        _save(server.token, _FAILURES, copy)


def forget(token: str) -> None:
    """Delete this token's saved briefings and lessons."""
    for path in _path(token, _FAILURES).parent.glob("*.json"):
        path.unlink(missing_ok=True)


def on_failure(token: str, event: Event) -> Answer:
    """Find a failure's lessons as the server would: its own group's, then reports that quote it."""
    if not (copy := _load(token, _FAILURES)).get("lessons"):
        return {}
    from selfimprove.core import quoting  # only an outage pays for these
    from selfimprove.core.fingerprint import fingerprint

    kind = fingerprint(event["tool"], event["command"], event["output"])
    groups = {
        key["variant"]: key["learning"] for key in copy["keys"] if key["key_hash"] == kind.key
    }
    own = groups.get(kind.subject or kind.headline) or groups.get("")
    fitting = [
        lesson
        for lesson in sorted(copy["lessons"], key=lambda lesson: lesson["learning"] != own)
        if event["repo"] in (lesson["repos"] or [event["repo"]])
        and (not kind.subject or kind.subject in (lesson["subjects"] or [kind.subject]))
        and (
            lesson["learning"] == own
            or quoting.quotes_failure(
                lesson["written"],
                lesson["subjects"] if lesson["written"] else [],
                kind.headline,
                kind.subject,
            )
            or (
                kind.subject
                and lesson.get("is_widened")
                and quoting.quotes_same_kind(lesson["written"], kind.headline)
            )
        )
    ]
    given: list[Answer] = []
    for lesson in fitting[: limits.RECALL_LESSONS]:
        if len(_block(copy["heading"], [*given, lesson])) <= limits.RECALL_BUDGET:
            given.append(lesson)
    receipt = {"moment": "failure", "lessons": [one["id"] for one in given], "key_hash": kind.key}
    return {"text": _block(copy["heading"], given), "receipt": receipt} if given else {}


def _block(heading: str, lessons: list[Answer]) -> str:
    """Join a heading and lessons' lines into a block for the agent."""
    return own_text.wrap("\n".join([heading, *(lesson["line"] for lesson in lessons)]))


def _save(token: str, name: str, content: Answer) -> None:
    home.folder(_FOLDER, short_hash(token))
    home.write(_path(token, name), json.dumps(content))


def _load(token: str, name: str) -> Answer:
    try:
        content = json.loads(_path(token, name).read_bytes())
    except (OSError, ValueError):
        return {}
    return content if isinstance(content, dict) else {}


def _path(token: str, name: str) -> Path:
    return home.location() / _FOLDER / short_hash(token) / f"{name}.json"
