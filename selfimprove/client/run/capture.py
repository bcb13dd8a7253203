"""`selfimprove run`: capture and recall for one command, where there are no hooks."""

import os
import shlex
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

from selfimprove.client.api import DeadlineClient
from selfimprove.client.capture import events, failures, outcomes, privacy
from selfimprove.client.errors import Refused, Unreachable
from selfimprove.client.git import repos
from selfimprove.client.run import process
from selfimprove.core import limits


def run(command: Sequence[str]) -> process.Ending:
    """Run a command. If it fails, capture that and print the lesson on stderr."""
    ending = process.run(command)
    if ending.returncode and not ending.interrupted:
        try:
            _capture(events.held(shlex.join(command)), ending)
        except Unreachable:
            pass  # it waits in the spool
        except Refused as error:
            process.tell(f"selfimprove: {error}")
        except (Exception, KeyboardInterrupt) as error:  # nothing may change the exit code
            process.tell(f"{failures.NOT_CAPTURED}. {error}")
    return ending


def _capture(command: str, ending: process.Ending) -> None:
    """Report the command if it failed, and print its lesson."""
    verdict = outcomes.judge_exit(command, ending.output, ending.exit_code)
    cwd, rules = str(Path.cwd()), privacy.Rules()
    if verdict.outcome is not outcomes.Outcome.FAILURE or rules.paused or rules.excludes(cwd):
        return
    event = events.failure(
        runtime="run",
        session="",
        call_id=os.urandom(12).hex(),
        tool="shell",
        command=command,
        output=ending.output,
        exit_code=ending.exit_code,
        repo=repos.identify(cwd),
        cwd=cwd,
        occurred_at=datetime.now(UTC).isoformat(),
    )
    server = DeadlineClient.configured(timeout=limits.RUN_REPORT_SECONDS)
    if lesson := failures.report(server, event, cwd=cwd)["text"]:
        process.tell(lesson)
    failures.catch_up(server)
