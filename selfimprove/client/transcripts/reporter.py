"""Turning one file's findings into events."""

import os
from collections import OrderedDict
from collections.abc import Callable
from dataclasses import replace
from datetime import datetime
from functools import cache
from pathlib import Path

from selfimprove.client import runtimes
from selfimprove.client.capture import events, folders, privacy
from selfimprove.client.capture.events import Event
from selfimprove.client.git import repos
from selfimprove.client.transcripts.findings import (
    Call,
    Correction,
    Failure,
    Finding,
    Origin,
    Remark,
)
from selfimprove.core import limits
from selfimprove.core.text import clean_name


class Reporter:
    def __init__(self, path: Path, excluded: Callable[[str], bool]) -> None:
        self._path = clean_name(str(path.absolute()), limits.PATH_LENGTH)
        self._excluded = cache(excluded)
        self._repo = cache(_repo)
        self._reported: OrderedDict[str, None] = OrderedDict()

    def event(self, finding: Finding) -> Event | None:
        """Build a finding's event, unless its folder is excluded or its record was a copy."""
        origin = finding.call.place.origin if isinstance(finding, Failure) else finding.origin
        if not self._allows(origin):
            return None
        if isinstance(finding, Remark):
            return self._remark(finding, origin)
        if isinstance(finding, Failure):
            if self._excluded(named := _named_folder(finding.call)):
                return None
            if (folder := folders.settle(named, origin.cwd)) != origin.cwd:
                origin = replace(origin, cwd=folder)
            event = self._failure(finding, origin)
            event |= events.choice(origin.context, _valid_time(finding.call.chosen.time))
        else:
            event = self._correction(finding, origin)
        if origin.id_scope:
            name = finding.call.id if isinstance(finding, Failure) else f"correction:{finding.id}"
            event["id"] = events.event_id(origin.runtime, origin.id_scope, name)
        if event["id"] in self._reported:
            return None
        self._reported[event["id"]] = None
        if len(self._reported) > limits.REMEMBERED_EVENTS:
            self._reported.popitem(last=False)
        return event | {"source": {"path": self._path, "line": finding.line}}

    def repo_of(self, origin: Origin) -> str | None:
        """Name the repo of some work, unless its folder is excluded."""
        return self._repo(origin) if self._allows(origin) else None

    def _allows(self, origin: Origin) -> bool:
        """Say whether work here may be reported: not excluded, nor in an evolver's worktree."""
        return not (self._excluded(origin.cwd) or privacy.is_worktree(origin.first_cwd))

    def _failure(self, failure: Failure, origin: Origin) -> Event:
        """Build a failure's event."""
        return events.failure(
            runtime=origin.runtime,
            session=origin.session,
            agent=origin.agent,
            call_id=failure.call.id,
            tool=failure.call.tool,
            command=failure.call.command,
            output=failure.output,
            exit_code=failure.exit_code,
            repo=self._repo(origin),
            cwd=origin.cwd,
            occurred_at=_valid_time(failure.time),
            recovery=self._recovery(failure),
        )

    def _recovery(self, failure: Failure) -> events.Recovery | None:
        """Build a failure's recovery, without the steps taken in excluded folders."""
        if not ((recovery := failure.recovery) and self._allows(recovery.call.place.origin)):
            return None
        steps = [(it.tool, it.command) for it in recovery.steps if self._allows(it.place.origin)]
        call = recovery.call
        seconds = _seconds_between(failure.time, call.time)
        return events.Recovery(call.id, call.tool, call.command, steps, seconds)

    def _correction(self, correction: Correction, origin: Origin) -> Event:
        """Build a correction's event, with the call that it followed."""
        call = correction.call
        if call and not self._allows(call.place.origin):
            call = None
        link = {"call_id": clean_name(call.id)} if call and correction.follows_failure else {}
        return link | events.correction(
            runtime=origin.runtime,
            session=origin.session,
            agent=origin.agent,
            message_id=correction.id,
            text=correction.text,
            fact=correction.fact,
            tool=call.tool if call else "",
            command=call.command if call else "",
            repo=self._repo(origin),
            cwd=origin.cwd,
            occurred_at=_valid_time(correction.time),
        )

    def _remark(self, remark: Remark, origin: Origin) -> Event:
        """Build the event for a fact that a person stated."""
        return events.extracted(
            remark.fact,
            session=origin.session,
            repo=self._repo(origin),
            cwd=origin.cwd,
            occurred_at=_valid_time(remark.time),
        )


def _named_folder(call: Call) -> str:
    """Return the folder that a call names to work in."""
    origin = call.place.origin
    command = call.command if runtimes.is_shell(origin.runtime, call.tool) else ""
    return folders.named_by(command, call.workdir, origin.cwd)


def _repo(origin: Origin) -> str:
    """Name the repo. A folder that is gone, and in no known repo, takes the first one's."""
    if os.path.isdir(origin.cwd):  # noqa: PTH112 - Path.is_dir raises on a folder we may not enter
        return repos.identify(origin.cwd)
    if not origin.remote and repos.is_in_one(origin.cwd):
        return repos.identify(origin.cwd)
    return repos.identify(origin.first_cwd, origin.remote)


def _valid_time(text: str) -> str | None:
    """Return the text if it is an ISO time with a zone, else None."""
    try:
        return text if datetime.fromisoformat(text).tzinfo else None
    except ValueError:
        return None


def _seconds_between(start: str, end: str) -> int:
    if not (_valid_time(start) and _valid_time(end)):
        return 0
    return max(
        0, round((datetime.fromisoformat(end) - datetime.fromisoformat(start)).total_seconds())
    )
