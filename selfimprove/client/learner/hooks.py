"""What a hook does for the learner. Most calls cost only a look at their output."""

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from selfimprove.client.capture.outcomes import Outcome, is_own_tool
from selfimprove.client.guards import fast
from selfimprove.client.hooks.payload import HookEvent, Payload
from selfimprove.client.learner import FOLDER, NEWS, WATCHING
from selfimprove.core import home, limits

if TYPE_CHECKING:
    from selfimprove.client.api import Server

_ENDED = (Outcome.SUCCESS, Outcome.FAILURE, Outcome.BENIGN, Outcome.UNKNOWN)


def handle(payload: Payload) -> None:
    if payload.event is HookEvent.TURN_END and payload.has_readable_transcript():
        _mark(payload).unlink(missing_ok=True)  # the scan after the turn reads all its calls
    elif payload.event is HookEvent.AFTER_CALL and _may_teach(payload):
        _learn(payload, has_ended=True)
    elif payload.event is HookEvent.AFTER_BATCH:
        for call in filter(_may_teach, payload.calls):
            _learn(call, has_ended=True)


def before_reminder(payload: Payload) -> None:
    """Bring the learned guards up to date before one speaks: the fix may have been found since."""
    _learn(payload, has_ended=False)


def has_news() -> bool:
    """Tell whether guards have changed since the server last heard of them."""
    return (home.location() / FOLDER / NEWS).exists()


def send_news(server: "Server") -> None:
    """Send the changed learned guards to the server, unless the store is busy."""
    from selfimprove.client.learner import reporting, store

    with suppress(store.Busy):
        reporting.propose(server, wait=limits.HOOK_SECONDS)


def _may_teach(payload: Payload) -> bool:
    """Say whether a call's result may blame a part of it, or mend an earlier failure."""
    outcome, output, *_ = payload.adapter.judge(payload)
    if is_own_tool(payload.tool) or outcome not in _ENDED:
        return False
    may_blame = outcome is Outcome.FAILURE or payload.is_shell
    return _mark(payload).exists() or (may_blame and _names_a_word(payload, output))


def _names_a_word(payload: Payload, output: str) -> bool:
    """Tell whether an output has a complaint that could be about the call."""
    from selfimprove.core import complaints

    for complaint in complaints.find(output):
        names = (name.strip("-/").rpartition("/")[2].partition("=")[0] for name in complaint.names)
        if not payload.is_shell or complaint.about in complaints.NAMELESS:
            return True
        if any(name in payload.command for name in names):
            return True
    return False


def _learn(payload: Payload, *, has_ended: bool) -> None:
    """Learn from the hook's call, and mark whether the session's next calls need watching."""
    from selfimprove.client.learner import live, store

    with suppress(store.Busy):
        if live.learn_in_hook(payload, has_ended=has_ended):
            home.folder(FOLDER, WATCHING)
            _mark(payload).touch(0o600)
        else:
            _mark(payload).unlink(missing_ok=True)


def _mark(payload: Payload) -> Path:
    """Name the file that is there while a session's next calls may hold the fix for a failure."""
    return home.location() / FOLDER / WATCHING / fast.file_name(payload.session)
