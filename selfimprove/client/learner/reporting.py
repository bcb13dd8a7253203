"""Tell the server of learned guards, and of what its own guards would have stopped here."""

import json
import platform
from contextlib import suppress
from typing import Any

from selfimprove.client import config, transcripts
from selfimprove.client.api import Server
from selfimprove.client.capture import privacy
from selfimprove.client.errors import Refused
from selfimprove.client.guards import copy
from selfimprove.client.learner import FOLDER, NEWS, backtest, store, suspects
from selfimprove.client.learner.learner import Learner
from selfimprove.client.transcripts.history import History, unpaused
from selfimprove.core import home, limits
from selfimprove.core.guards.fields import Guard

_REFUSED_FOR_GOOD = (400, 409, 422)


def after_scan(server: Server) -> None:
    """Send the learned guards, and test the server's."""
    propose(server)
    test_on_history(server)


def propose(server: Server, *, wait: float = limits.BACKGROUND_SCAN_SECONDS) -> None:
    """Send each learned guard that is news to the server, as a proposal for everyone else."""
    rules, retired = privacy.Rules(), copy.retired_keys()
    flag = home.folder(FOLDER) / NEWS
    with store.opened(wait) as state:
        flagged = flag.stat().st_mtime_ns if flag.exists() else None
        news = [
            (it.repo, key, body, mark)
            for it in state.learners()
            if not rules.covering(it.repo)
            for key in it.suspects
            if (body := _proposal(it, key, state.calls[it.repo], is_retired=key in retired))
            and (mark := _mark(server, body)) != it.suspects[key].reported
        ]
    sent = []
    try:
        for repo, key, body, mark in news[-limits.PROPOSALS_SENT :]:
            _post(server, body)
            sent.append((repo, key, mark))
    finally:
        if sent:
            _note_reported(sent, wait)
    with suppress(FileNotFoundError):
        if flag.stat().st_mtime_ns == flagged and len(sent) == len(news):
            flag.unlink()


def test_on_history(server: Server) -> None:
    """Test each guard that this machine has not tested as it stands, and send only the counts."""
    path = home.folder(FOLDER) / f"tested-{config.short_hash(server.token)}.txt"
    tested = set(path.read_text(errors="replace").split()) if path.exists() else set()
    listed = server.get("/guards", limit=limits.PAGE_ITEMS)["items"]
    marks = {_test_mark(it): it for it in listed if it["state"] in ("on", "proposed", "quiet")}
    if not marks.keys() - tested:
        return
    with store.opened(limits.BACKGROUND_SCAN_SECONDS) as state:
        own = {key for it in state.learners() for key in it.suspects}
        files = state.transcripts()
    new = {
        it["id"]: it for mark, it in marks.items() if mark not in tested and it["key"] not in own
    }
    places, rules = [*files, *transcripts.usual_places()], privacy.Rules()
    results = backtest.run(
        {number: Guard.from_dict(it) for number, it in new.items()},
        unpaused(History(places if new else [], excluded=rules.excludes), rules),
        scopes={number: it["repos"] for number, it in new.items()},
    )
    for number, result in results.items():
        if result.calls:
            server.post(f"/guards/{number}/history", result.counts() | {"machine": _machine()})
    untried = {_test_mark(new[number]) for number, it in results.items() if not (it.calls or files)}
    home.write(path, "\n".join(marks.keys() - untried))


def _post(server: Server, proposal: dict[str, Any]) -> None:
    """Send a proposal. One that the server will never take counts as sent."""
    try:
        server.post("/guards/learned", proposal)
    except Refused as refusal:
        if refusal.status not in _REFUSED_FOR_GOOD:
            raise


def _note_reported(sent: list[tuple[str, str, str]], wait: float) -> None:
    """Note which version of each guard the server has been sent."""
    with store.opened(wait) as state:
        for repo, key, mark in sent:
            if suspect := state.learner(repo).suspects.get(key):
                suspect.reported = mark


def _proposal(learner: Learner, key: str, calls: int, *, is_retired: bool) -> dict[str, Any] | None:
    """Describe a guard for the server, unless it is unproven or about this machine's own files."""
    suspect = learner.suspects[key]
    part = suspect.part
    is_retired |= suspect.is_retired
    if suspects.is_outside(part.text if part.kind in suspects.PATHS else part.folder):
        return None
    if not suspect.event or not (suspect.reported or (suspect.is_live and not is_retired)):
        return None
    entry = learner.describe(key)
    counts = {"calls": max(calls, suspect.failures), "failures": suspect.failures, "good": 0}
    return {name: value for name, value in entry.items() if name != "repos"} | {
        "repo": suspect.event["repo"],
        "event": suspect.event,
        "history": counts | {"machine": _machine()},
        "retired": is_retired,
    }


def _mark(server: Server, body: dict[str, Any]) -> str:
    """Hash a proposal. More good calls are news only when their number has doubled."""
    history = body["history"] | {"calls": body["history"]["calls"].bit_length()}
    return config.short_hash(json.dumps([server.token, body | {"history": history}]))


def _test_mark(listed: dict[str, Any]) -> str:
    """Hash a server's guard, to tell whether it has been tested as it stands."""
    return config.short_hash(
        json.dumps([listed["id"], listed["repos"], Guard.from_dict(listed).as_dict()])
    )


def _machine() -> str:
    """Name this machine by a hash of its host name."""
    return config.short_hash(platform.node())
