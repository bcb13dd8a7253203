"""Events as the API takes them. Hooks and scans both build theirs here, so that they agree."""

import shlex
import zlib
from collections.abc import Iterable
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from selfimprove.client import runtimes
from selfimprove.core import limits, own_text
from selfimprove.core.redaction import redact_echoes
from selfimprove.core.text import clean
from selfimprove.core.vocabulary import LearningType

if TYPE_CHECKING:  # a failure's hook has no use for the wording rules
    from selfimprove.core.facts import Fact

Event = dict[str, Any]

# The type of an event that only carries a fact through the spool, the privacy rules and the outbox.
FACT = "fact"

# The arguments that say what a call was aimed at, most telling first. None holds a file's contents.
_TARGETS = (
    "command", "cmd", "file_path", "notebook_path", "pattern", "url", "query", "path", "filePath",
    "file", "skill", "description", "action",
)  # fmt: skip
_SHELLS = ("sh", "sh.exe", "powershell", "powershell.exe")
_PATCHES = ("input", "patch", "command")
_PATCHED_FILE = ("*** Add File: ", "*** Update File: ", "*** Delete File: ")


def event_id(runtime: str, session: str, call_id: str) -> str:
    """Build the id under which a call counts once, however many hooks and scans report it."""
    is_unique = runtime in runtimes.NAMES and runtimes.get(runtime).unique_call_ids
    scope = runtime if is_unique else f"{runtime}:{session}"
    if len(name := f"{scope}:{call_id}") <= limits.NAME_LENGTH:
        return name
    import hashlib  # slow to import, and only the providers that sign their call ids need it

    return f"{runtime}:{hashlib.sha256(name.encode(errors='replace')).hexdigest()}"


def describe(tool: str, arguments: object) -> str:
    """A call's shell command, else its main argument: a path, a pattern or a URL."""
    is_patch = tool == "apply_patch"
    if isinstance(arguments, dict):
        arguments = next(filter(None, map(arguments.get, _PATCHES if is_patch else _TARGETS)), None)
    match arguments:
        case str(command) if not is_patch:
            return command
        case str(patch) | ["apply_patch", str(patch)]:
            files = [line for line in patch.splitlines() if line.startswith(_PATCHED_FILE)]
            return " ".join(line.partition(": ")[2] for line in files)
        case [str(path), *_, "-c" | "-lc" | "-Command", str(script)] if path.endswith(_SHELLS):
            return script
        case [*words]:
            return shlex.join(word for word in words if isinstance(word, str))
    return ""


def held(text: str) -> str:
    """Text that is small enough to keep in memory and to parse. It is redacted before any cut."""
    if len(text) <= limits.HELD_LENGTH:
        return text
    return clean(own_text.strip(text), limits.OUTPUT_LENGTH)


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
) -> Event:
    """A failed tool call, redacted and cut to size."""
    return {
        "id": event_id(runtime, session, call_id),
        "type": LearningType.ERROR.value,
        **_call(call_id, tool, command),
        "output": _evidence(redact_echoes(output, command), limits.OUTPUT_LENGTH),
        "exit_code": exit_code,
        **_origin(runtime, session, agent, repo, occurred_at),
    }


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
) -> Event:
    """A person's correction, with the call that the agent had just made."""
    return {
        "id": event_id(runtime, session, f"correction:{message_id}"),
        "type": LearningType.CORRECTION.value,
        "text": _evidence(text, limits.TEXT_LENGTH),
        **({"fact": fact} if fact else {}),
        "tool": _name(tool),
        "command": _evidence(command, limits.COMMAND_LENGTH),
        **_origin(runtime, session, agent, repo, occurred_at),
    }


def extracted(fact: "Fact", *, session: str, repo: str, occurred_at: str | None) -> Event:
    """A fact, and where and when it was said. Only the `body` is sent."""
    when = {"occurred_at": occurred_at} if occurred_at else {}
    body = {
        "text": fact.text,
        "trigger": fact.trigger.value,
        "session": _name(session),
        "repo": "" if fact.is_about_the_person else _name(repo),
    }
    name = f"{FACT}:{body['session']}:{zlib.crc32(fact.text.encode()):08x}"
    return {"id": name, "type": FACT, "repo": _name(repo), **when, "body": body | when}


def recovery(
    *, call_id: str, tool: str, command: str, steps: Iterable[tuple[str, str]]
) -> dict[str, Any]:
    """A failure's `recovery`: the call that worked, and each earlier step's tool and command."""
    return {
        **_call(call_id, tool, command),
        "steps": [
            {"tool": _name(name), "command": _evidence(did, limits.STEP_LENGTH)}
            for name, did in steps
        ],
    }


def _call(call_id: str, tool: str, command: str) -> dict[str, str]:
    return {
        "call_id": call_id[: limits.NAME_LENGTH],
        "tool": _name(tool),
        "command": _evidence(command, limits.COMMAND_LENGTH),
    }


def _origin(
    runtime: str, session: str, agent: str, repo: str, occurred_at: str | None
) -> dict[str, str]:
    return {
        "runtime": runtime,
        "agent": _name(agent),
        "session": _name(session),
        "repo": _name(repo),
        **({"occurred_at": occurred_at} if occurred_at else {}),
    }


@lru_cache  # a scan meets the same few names in every event
def _name(text: str) -> str:
    return clean(text, limits.NAME_LENGTH)


def _evidence(text: str, limit: int) -> str:
    return clean(own_text.strip(text).strip(), limit)
