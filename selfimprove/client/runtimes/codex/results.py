"""Look up how one call ended in a rollout, since Codex does not tell its hooks."""

import json
import mmap
from contextlib import suppress
from pathlib import Path

from selfimprove.client.capture.outcomes import Outcome, text_of
from selfimprove.client.runtimes.codex.outcomes import judge_output

# A call has its own record, its output and an event or two.
_RECORDS = 4


def has_failed(rollout: Path, call_id: str) -> bool:
    """Tell whether a rollout shows that a call failed. It is searched from its end."""
    with (
        suppress(OSError, ValueError),
        rollout.open("rb") as file,
        mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content,
    ):
        end = len(content)
        for _ in range(_RECORDS):
            if (found := content.rfind(json.dumps(call_id).encode(), 0, end)) < 0:
                break
            content.seek(end := content.rfind(b"\n", 0, found) + 1)
            if _shows_failure(json.loads(content.readline())):
                return True
    return False


def _shows_failure(record: object) -> bool:
    match record:
        case {"payload": {"item": {"exit_code": int(code)}} | {"exit_code": int(code)}}:
            return code != 0
        case {"payload": {"output": output}}:
            return judge_output("", text_of(output)).outcome is Outcome.FAILURE
    return False
