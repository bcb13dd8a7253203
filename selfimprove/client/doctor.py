"""Check each link between an agent and the server, and say how to mend the ones that fail."""

import http.client
import shlex
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from selfimprove.client import connection, runtimes
from selfimprove.client.api import Server
from selfimprove.client.capture import privacy, spool
from selfimprove.client.errors import ClientError, Refused
from selfimprove.client.guards import copy, trouble
from selfimprove.client.guards.storage import Damaged
from selfimprove.client.hooks import last_error
from selfimprove.client.install import inspection
from selfimprove.client.install.files import Unusable
from selfimprove.client.install.layout import Layout, Switch
from selfimprove.client.install.parts import Part
from selfimprove.client.reviewer import agents, ledger
from selfimprove.client.reviewer import settings as reviewer_settings
from selfimprove.client.transcripts import formats
from selfimprove.core import limits
from selfimprove.core.vocabulary import Role


class State(StrEnum):
    OK = "ok"
    WARNING = "warning"
    BROKEN = "broken"


@dataclass(frozen=True)
class Check:
    name: str
    state: State
    detail: str
    fix: str = ""


def examine() -> list[Check]:
    """Run every check of `selfimprove doctor`."""
    checks, frame = _connection()
    return [*checks, *_runtimes(frame), *_formats(), *_capture(), *_reviewer()]


def _connection() -> tuple[list[Check], str | None]:
    """Check config, server and token up to the first fault, and fetch the working frame."""
    try:
        server = Server.configured(timeout=limits.CHECK_SECONDS)
    except ClientError as error:
        return [Check("config", State.BROKEN, str(error))], None
    checks = [_address(server.url)]
    try:
        checks += _health(server)
        identity = connection.identify(server)
        with suppress(OSError):
            spool.note_working(server)
    except Refused as error:
        return [*checks, Check("token", State.BROKEN, str(error), connection.HOW_TO_JOIN)], None
    except ClientError as error:
        return [*checks, Check("server", State.BROKEN, str(error))], None
    return [*checks, _token(identity)], identity.frame


def _address(url: str) -> Check:
    """Check that the server's address is safe to send a token to."""
    if exposure := connection.exposure(url):
        return Check("config", State.WARNING, exposure, "Connect to an https:// address.")
    return Check("config", State.OK, url)


def _health(server: Server) -> list[Check]:
    """Check that the server answers, and that its worker is alive."""
    try:
        worker = server.health()["worker"]
        alive, last_seen = worker["alive"], worker["last_seen"]
    except (OSError, http.client.HTTPException, ValueError, LookupError, TypeError) as error:
        raise ClientError(
            f"No health report from {server.url} ({error}). "
            "Start `selfimprove serve` there, or mend the address with `selfimprove connect URL`."
        ) from error
    answers = Check("server", State.OK, "It answers.")
    if alive:
        return [answers, Check("worker", State.OK, "It is running.")]
    detail = f"It was last seen {last_seen or 'never'}, so no review will run."
    fix = "Give a server that has just started a minute. Otherwise restart `selfimprove serve`."
    return [answers, Check("worker", State.BROKEN, detail, fix)]


def _token(identity: connection.Identity) -> Check:
    """Check that the token's role suits an agent."""
    if misfit := connection.misfit(identity.role):
        state = State.BROKEN if identity.role == Role.VIEWER else State.WARNING
        return Check("token", state, misfit, connection.HOW_TO_JOIN)
    return Check("token", State.OK, f"{identity.user}'s agent token for {identity.project}.")


def _runtimes(frame: str | None) -> Iterator[Check]:
    """Check each runtime that selfimprove is installed in."""
    installs = list(inspection.installs(frame))
    if not installs:
        fix = f"Run `selfimprove install {'|'.join(runtimes.NAMES)}`."
        yield Check("runtimes", State.WARNING, "No agent is set up.", fix)
    for runtime, repo, layout in installs:
        name = f"{runtime} in {repo}" if repo else runtime
        command = ["selfimprove", "install", runtime, *(["--repo", str(repo)] if repo else [])]
        try:
            yield from _runtime(name, layout, f"Run `{shlex.join(command)}`.")
        except Unusable as error:
            yield Check(name, State.BROKEN, error.problem, "Mend the file.")


def _runtime(name: str, layout: Layout, reinstall: str) -> Iterator[Check]:
    """Check the parts of one runtime's install, such as its hooks and skill."""
    hooks = _parts(f"{name} hooks", layout.hooks, reinstall, layout.hook_switches)
    if hooks.state is State.OK and (events := inspection.untrusted(layout)):
        detail = f"Not trusted yet, or turned off: {', '.join(events)}."
        hooks = Check(hooks.name, State.WARNING, detail, layout.next_step)
    yield hooks
    yield _parts(f"{name} MCP", [layout.mcp], reinstall, layout.mcp_switches)
    for label, part in layout.optional.items():
        if not inspection.is_current(part):
            detail = f"Missing from {part.path}, or out of date: {part.name}."
            yield Check(f"{name} {label}", State.WARNING, detail, reinstall)
    if inspection.has_own_skill(layout):
        yield Check(f"{name} skill", State.OK, f"{layout.skill.path} is your own, and not updated.")
    else:
        yield _parts(f"{name} skill", [layout.skill], reinstall, switches=[])


def _parts(name: str, parts: list[Part], fix: str, switches: list[Switch]) -> Check:
    """Check that these parts of an install are switched on, present and up to date."""
    if switched_off := inspection.switched_off(switches):
        return Check(name, State.BROKEN, switched_off, "Change that setting.")
    for part in parts:
        if inspection.is_missing(part):
            return Check(name, State.BROKEN, f"Missing from {part.path}: {part.name}.", fix)
        if lost := inspection.lost_program(part):
            return Check(name, State.BROKEN, f"{part.path} names {lost}, which cannot be run.", fix)
    for part in parts:
        if not inspection.is_current(part):
            return Check(name, State.WARNING, f"Out of date in {part.path}: {part.name}.", fix)
    return Check(name, State.OK, str(parts[-1].path))


def _formats() -> Iterator[Check]:
    for runtime, status in formats.statuses().items():
        name, counts = f"{runtime} transcripts", formats.in_words(status.unknown)
        unknown = f" Not understood in the last scan: {counts}." if counts else ""
        if status.change:
            detail = f"Their format seems to have changed. {status.cause}{unknown}"
            fix = "Upgrade selfimprove, then run `selfimprove scan --rescan`."
            yield Check(name, State.WARNING, detail, fix)
        else:
            yield Check(name, State.OK, f"Their calls and results can be read.{unknown}")


def _capture() -> list[Check]:
    """Check the privacy settings, the spool, the guards and the last hook."""
    try:
        return [_privacy(), _spool(), _guards(), _last_error()]
    except ClientError as error:
        return [Check("capture", State.BROKEN, str(error))]


def _reviewer() -> Iterator[Check]:
    """Check that the reviewers' programs can be found, and report today's use."""
    try:
        reviewers, used = reviewer_settings.reviewers(), ledger.use()
        for agent in set(reviewers.values()) - {reviewer_settings.MODEL}:
            agents.Program(agent).find()
        tokens = f"{used.background_tokens:,} of {reviewer_settings.daily_tokens():,} tokens"
    except ClientError as error:
        yield Check("reviewer", State.BROKEN, str(error))
        return
    if not reviewers:
        yield Check(
            "reviewer", State.OK, "It is off. `selfimprove reviewer on RUNTIME` finds your rules."
        )
    elif used.error:
        yield Check("reviewer", State.WARNING, used.error, "`selfimprove learn` tries again.")
    else:
        yield Check("reviewer", State.OK, f"It reads {', '.join(reviewers)}. Today: {tokens}.")


def _privacy() -> Check:
    """Check whether capture is paused, or this folder excluded."""
    if privacy.is_paused():
        return Check("capture", State.WARNING, "It is paused.", "Run `selfimprove resume`.")
    if privacy.is_excluded(str(Path.cwd())):
        return Check("capture", State.OK, "It is on, but this folder is excluded.")
    return Check("capture", State.OK, "It is on.")


def _spool() -> Check:
    """Check whether events wait in the spool, or have been dropped."""
    if dropped := spool.dropped():
        detail = f"It was full, and dropped its oldest: {dropped:,}. Waiting: {spool.count():,}."
        fix = "Once the server answers, `selfimprove scan` finds those that are in transcripts."
        return Check("spool", State.WARNING, detail, fix)
    if waiting := spool.count():
        fix = "Once the server answers, `selfimprove scan` or the next hook sends them."
        return Check("spool", State.WARNING, f"Events waiting to be sent: {waiting:,}.", fix)
    if others := spool.count_for_others():
        detail = f"Events waiting for another token: {others:,}."
        fix = "Run `selfimprove scan` with a token of the project and person that captured them."
        return Check("spool", State.WARNING, detail, fix)
    return Check("spool", State.OK, "No events are waiting.")


def _guards() -> Check:
    """Check that this machine's guards can be read, and have raised no error."""
    try:
        count = copy.examine()
    except Damaged as error:
        fix = (
            "The next prompt fetches the server's guards again, and the next scan learns the rest."
        )
        return Check("guards", State.BROKEN, str(error), fix)
    if error_text := trouble.read():
        return Check("guards", State.WARNING, error_text, "The call went through unchecked.")
    return Check("guards", State.OK, f"Guards on this machine: {count:,}.")


def _last_error() -> Check:
    if error := last_error.read():
        return Check("last hook", State.WARNING, error, "This clears when a hook next succeeds.")
    return Check("last hook", State.OK, "No error.")
