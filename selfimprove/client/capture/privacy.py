"""What never leaves this machine: work in excluded places, during a pause, or by an evolver."""

import os
import re
from datetime import UTC, datetime, timedelta
from pathlib import Path

from selfimprove.client import config
from selfimprove.client.capture.events import Event
from selfimprove.client.errors import ClientError
from selfimprove.client.git import repos
from selfimprove.core import client_config, limits
from selfimprove.core.repos import normalise

_FOR_EVER = datetime.max.replace(tzinfo=UTC)
# The evolver must not feed on its own agent. Its commands are known by this variable, and their
# transcripts by the name of the folder that they ran in.
CYCLE_VARIABLE = "SELFIMPROVE_CYCLE"
WORKTREE_NAME = "selfimprove-evolver-worktree"


class Rules:
    """The saved exclusions and pauses. If they cannot be read, nothing may be captured."""

    def __init__(self) -> None:
        saved = config.settings()
        try:
            self.excluded = [normalise(place) for place in _strings(saved.get("excluded", []))]
            self.pauses = [
                (_moment(start), _moment(end) if end else _FOR_EVER)
                for start, end in saved.get("pauses", [])
            ]
        except (TypeError, ValueError) as error:
            raise ClientError(
                f'"excluded" or "pauses" is damaged in {client_config.path()}: {error}. Mend it.'
            ) from error

    @property
    def paused(self) -> bool:
        return in_cycle() or any(end == _FOR_EVER for _, end in self.pauses)

    def paused_between(self, earliest: datetime, latest: datetime) -> bool:
        return any(start <= latest and earliest < end for start, end in self.pauses)

    def excludes(self, cwd: str) -> bool:
        """Whether a working directory is in an excluded folder or repo, or in a worktree of one."""
        if is_worktree(cwd):
            return True
        if not (self.excluded and cwd):
            return False
        if not Path(cwd).is_absolute():  # a remote, or a folder on another kind of machine
            return self.covering(cwd) is not None
        real = os.path.realpath(cwd)
        return any(map(self.covering, (cwd, real, repos.root(real), repos.identify(real))))

    def covering(self, place: str) -> str | None:
        """Find the exclusion that a path or a remote lies under, ignoring case."""
        inside = f"{place.casefold()}/"
        covers = (it for it in self.excluded if inside.startswith(f"{it.casefold().rstrip('/')}/"))
        return next(covers, None)

    def censor(self, event: Event, undated: datetime) -> Event | None:
        """Drop an event from an excluded repo or a pause, and trim one from near a pause.

        A failure quotes the calls that followed it, and a correction the call before it. Those have
        no time of their own, so they are left out when a pause is near.
        """
        moment = _moment(event["occurred_at"]) if "occurred_at" in event else undated
        if self.covering(event["repo"]) or any(start <= moment < end for start, end in self.pauses):
            return None
        margin = timedelta(seconds=limits.PAUSE_MARGIN_SECONDS)
        if any(timedelta() < start - moment < margin for start, _ in self.pauses):
            event = {name: value for name, value in event.items() if name != "recovery"}
        if "text" in event and any(timedelta() <= moment - end < margin for _, end in self.pauses):
            event = event | {"command": ""}
        return event


def in_cycle() -> bool:
    """Say whether this process runs inside an evolver's cycle."""
    return CYCLE_VARIABLE in os.environ


def is_worktree(cwd: str) -> bool:
    """Say whether the folder is inside an evolver's worktree."""
    return WORKTREE_NAME in cwd.split("/")


def is_paused() -> bool:
    return Rules().paused


def is_excluded(cwd: str) -> bool:
    return Rules().excludes(cwd)


def pause(now: datetime) -> None:
    if not (rules := Rules()).paused:
        _save_pauses([*rules.pauses, (now, _FOR_EVER)])


def resume(now: datetime) -> None:
    """End the pause, but remember it: transcripts still hold what happened meanwhile."""
    _save_pauses([(start, now if end == _FOR_EVER else end) for start, end in Rules().pauses])


def exclude(repo_or_folder: str) -> str:
    """Exclude a place, and give the name under which it is listed."""
    place = _name(repo_or_folder)
    repos.remember_worktrees(place)
    repos.remember_worktrees(str(Path.cwd()))
    client_config.update(excluded=sorted({*Rules().excluded, place}))
    return place


def include(repo_or_folder: str) -> str:
    """Lift an exclusion, and give the name under which it was listed."""
    place, rules = _name(repo_or_folder), Rules()
    if place not in rules.excluded:
        wider = rules.covering(place)
        raise ClientError(
            f"{place} is excluded as a part of {wider}. Include that instead."
            if wider
            else f"{place} is not on the list. `selfimprove exclude` shows what is."
        )
    client_config.update(excluded=[other for other in rules.excluded if other != place])
    return place


def _name(repo_or_folder: str) -> str:
    """Return the absolute path or normalised remote under which a place is excluded."""
    path = Path(os.path.expanduser(repo_or_folder))  # noqa: PTH111 - pathlib raises on `~nobody`
    if repo_or_folder and (path.is_absolute() or path.is_dir()):
        return str(path.resolve())
    remote = normalise(repo_or_folder)
    is_url = ":" in repo_or_folder
    if not (is_url or re.match(r"[\w-]+\.[\w.-]+(/|$)", remote)):
        raise ClientError(
            f"'{repo_or_folder}' is neither a folder nor a remote. "
            "Give a path, or a remote such as github.com/acme/api."
        )
    return remote


def _save_pauses(pauses: list[tuple[datetime, datetime]]) -> None:
    client_config.update(
        pauses=[
            [start.isoformat(), None if end == _FOR_EVER else end.isoformat()]
            for start, end in pauses
        ]
    )


def _moment(text: str) -> datetime:
    """Parse an ISO time, as UTC if it names no zone."""
    moment = datetime.fromisoformat(text)
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def _strings(value: object) -> list[str]:
    """Return the value if it is a list of strings, else raise TypeError."""
    if not (isinstance(value, list) and all(isinstance(item, str) for item in value)):
        raise TypeError("expected a list of strings")
    return value
