"""Events as the API takes them. Hooks and scans both build theirs here, so that they agree."""

import shlex
import zlib
from collections.abc import Collection, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

from selfimprove.client import runtimes
from selfimprove.client.capture import secrets
from selfimprove.core import limits, own_text
from selfimprove.core.guards import tools
from selfimprove.core.text import clean, clean_name, event_secrets
from selfimprove.core.vocabulary import LearningType

if TYPE_CHECKING:  # a failure's hook has no use for the wording rules
    from selfimprove.core.facts import Fact

Event = dict[str, Any]

# The type of an event that only carries a fact through the spool, the privacy rules and the outbox.
FACT = "fact"
# Likewise for a count of calls.
CALLS = "calls"

# The arguments that say what a call was aimed at, most telling first. None holds a file's contents.
_TARGETS = (
    "command", "cmd", "file_path", "notebook_path", "pattern", "url", "query", "path", "filePath",
    "file", *tools.PATH, "skill", "description", "action",
)  # fmt: skip
_SHELLS = ("sh", "sh.exe", "powershell", "powershell.exe")
_PATCHES = ("input", "patch", "command")
_PATCHED_FILE = ("*** Add File: ", "*** Update File: ", "*** Delete File: ")


class Recovery(NamedTuple):
    """The call that worked after a failure, and the tool and command of each step between."""

    call_id: str
    tool: str
    command: str
    steps: Sequence[tuple[str, str]]
    seconds: int = 0  # since the failure, if that is known


def event_id(runtime: str, session: str, call_id: str) -> str:
    """Build the id under which a call counts once, however many hooks and scans report it."""
    is_unique = runtime in runtimes.NAMES and runtimes.get(runtime).unique_call_ids
    scope = runtime if is_unique else f"{runtime}:{session}"
    if len(name := f"{scope}:{call_id}") <= limits.NAME_LENGTH:
        return name
    import hashlib  # slow to import, and only the providers that sign their call ids need it

    return f"{runtime}:{hashlib.sha256(name.encode(errors='replace')).hexdigest()}"


def describe(tool: str, arguments: object) -> str:
    """Return a call's shell command, else its main argument: a path, a pattern or a URL."""
    is_patch = tool == "apply_patch"
    if isinstance(arguments, dict):
        named = next(filter(None, map(arguments.get, _PATCHES if is_patch else _TARGETS)), None)
        arguments = named or (tools.patch_in(arguments) if is_patch else None)
    if isinstance(arguments, str) and not is_patch:
        return arguments
    match arguments:
        case str(patch) | ["apply_patch", str(patch)]:
            files = [line for line in patch.splitlines() if line.startswith(_PATCHED_FILE)]
            return " ".join(line.partition(": ")[2] for line in files)
        case [str(path), *_, "-c" | "-lc" | "-Command", str(script)] if path.endswith(_SHELLS):
            return script
        case [*words]:
            return shlex.join(word for word in words if isinstance(word, str))
    return ""


def held(text: str) -> str:
    """Cut a text that is too large to keep in memory and to parse, redacting it first."""
    if len(text) <= limits.HELD_LENGTH:
        return text
    return secrets.clean(own_text.strip(text), limits.OUTPUT_LENGTH)


def failure(
    *,
    runtime: str,
    session: str,
    call_id: str,
    tool: str,
    command: str,
    output: str,
    exit_code: int | None,
    repo: str,
    occurred_at: str | None,
    agent: str = "main",
    cwd: str = "",
    recovery: Recovery | None = None,
) -> Event:
    """Build a failed call's event. A secret that one of its texts gives away goes from all."""
    later = [recovery.command, *(did for _, did in recovery.steps)] if recovery else []
    known = secrets.known(cwd) | event_secrets(command.strip(), output.strip(), *later)
    return {
        "id": event_id(runtime, session, call_id),
        "type": LearningType.ERROR.value,
        **_call(call_id, tool, command, known),
        "output": _evidence(output, limits.OUTPUT_LENGTH, known),
        "exit_code": exit_code,
        **_origin(runtime, session, agent, repo, occurred_at),
        **({"recovery": _recovery(recovery, known)} if recovery else {}),
    }


def choice(context: str, chosen_at: str | None) -> Event:
    """Build the fields that say which agent of its session chose a failed call, and when."""
    fields = {"context": _name(context), "chosen_at": chosen_at}
    return {name: value for name, value in fields.items() if value}


def correction(
    *,
    runtime: str,
    session: str,
    message_id: str,
    text: str,
    tool: str,
    command: str,
    repo: str,
    occurred_at: str | None,
    agent: str = "main",
    fact: str = "",
    cwd: str = "",
) -> Event:
    """Build the event of a person's correction, with the call that the agent had just made."""
    known = secrets.known(cwd) | event_secrets(command, "", text)
    return {
        "id": event_id(runtime, session, f"correction:{message_id}"),
        "type": LearningType.CORRECTION.value,
        "text": _evidence(text, limits.TEXT_LENGTH, known),
        **({"fact": _evidence(fact, limits.TEXT_LENGTH, known)} if fact else {}),
        "tool": _name(tool),
        "command": _evidence(command, limits.COMMAND_LENGTH, known),
        **_origin(runtime, session, agent, repo, occurred_at),
    }


def extracted(
    fact: "Fact", *, session: str, repo: str, occurred_at: str | None, cwd: str = ""
) -> Event:
    """Wrap a fact as an event, with where and when it was said. Only the `body` is sent."""
    when = {"occurred_at": occurred_at} if occurred_at else {}
    body = {
        "text": secrets.clean(fact.text, limits.TEXT_LENGTH, cwd=cwd),
        "trigger": fact.trigger.value,
        "session": _name(session),
        "repo": "" if fact.is_about_the_person else _name(repo),
    }
    name = f"{FACT}:{body['session']}:{zlib.crc32(fact.text.encode()):08x}"
    return {"id": name, "type": FACT, "repo": _name(repo), **when, "body": body | when}


def _recovery(recovery: Recovery, known: Collection[str]) -> dict[str, Any]:
    """Build an event's redacted recovery: the call that worked, and the steps before it."""
    return {
        **_call(recovery.call_id, recovery.tool, recovery.command, known),
        "steps": [
            {"tool": _name(name), "command": _evidence(did, limits.STEP_LENGTH, known)}
            for name, did in recovery.steps
        ],
        **({"seconds": recovery.seconds} if recovery.seconds else {}),
    }


def _call(call_id: str, tool: str, command: str, known: Collection[str]) -> dict[str, str]:
    """Build a call's id, tool and redacted command."""
    return {
        "call_id": call_id[: limits.NAME_LENGTH],
        "tool": _name(tool),
        "command": _evidence(command, limits.COMMAND_LENGTH, known),
    }


def call_count(name: str, calls: int, runtime: str, session: str, repo: str, since: str) -> Event:
    """Build a count of calls, which says nothing of what they were."""
    where = {"runtime": runtime, "session": _name(session), "repo": _name(repo)}
    return {"id": name, "type": CALLS, "calls": calls, **where, "occurred_at": since}


def _origin(
    runtime: str, session: str, agent: str, repo: str, occurred_at: str | None
) -> dict[str, str]:
    """Build the fields that say where and when an event happened."""
    return {
        "runtime": runtime,
        "agent": _name(agent),
        "session": _name(session),
        "repo": _name(repo),
        **({"occurred_at": occurred_at} if occurred_at else {}),
    }


@lru_cache  # a scan meets the same few names in every event
def _name(text: str) -> str:
    return clean_name(text)


def _evidence(text: str, limit: int, known: Collection[str]) -> str:
    """Redact and shorten a text, without the blocks that selfimprove put in it."""
    return clean(own_text.strip(text).strip(), limit, known=known)
