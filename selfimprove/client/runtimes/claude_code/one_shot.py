"""One question to Claude Code, with no tools, hooks, memory or transcript."""

import json
from pathlib import Path

from selfimprove.client.errors import ClientError
from selfimprove.client.reviewer.agents import SYSTEM_PROMPT, OutputOf
from selfimprove.client.transcripts.records import mapping, string
from selfimprove.llm.exchange import Question, Reply

SESSION_VARIABLES = ("CLAUDECODE", "CLAUDE_CODE_ENTRYPOINT", "CLAUDE_PROJECT_DIR")

_INPUT = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")


def arguments(question: Question, scratch: Path, output_of: OutputOf) -> list[str]:
    """Build the arguments with which Claude Code answers one question as JSON."""
    # `--bare` would do too, but it ignores a subscription's login.
    return [
        *("-p", "--safe-mode", "--no-session-persistence"),
        *("--tools", ""),
        *("--system-prompt", SYSTEM_PROMPT),
        *("--output-format", "json"),
        *("--json-schema", json.dumps(question.schema)),
    ]


def read(stdout: str, stderr: str) -> Reply:
    """Read the answer and the tokens used from Claude Code's output."""
    try:
        printed = json.loads(stdout)
    except ValueError:
        return Reply((stdout,))
    # With `verbose` in the person's settings it prints every message, and the result last.
    result = mapping(printed[-1] if isinstance(printed, list) and printed else printed)
    if result.get("is_error"):
        raise ClientError(string(result.get("result")) or string(result.get("subtype")))
    usage = {name: n for name, n in mapping(result.get("usage")).items() if isinstance(n, int)}
    return Reply(
        (string(result.get("result")), json.dumps(result.get("structured_output"))),
        input_tokens=sum(usage.get(name, 0) for name in _INPUT),
        output_tokens=usage.get("output_tokens", 0),
    )
