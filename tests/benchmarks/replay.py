"""What learned guards would have stopped in four projects' histories.

Run as `python -m tests.benchmarks.replay`. Each history is replayed by itself, in time order, and
its calls are counted in two halves.
"""

import tarfile
import tempfile
from collections import Counter
from pathlib import Path

from selfimprove.client.capture.outcomes import Outcome
from selfimprove.client.learner import replay
from selfimprove.client.transcripts.history import History
from selfimprove.client.transcripts.steps import ToolCall
from tests.support.corpus import DATA

HALVES = ("earlier", "later")
STOPS = ("failed", "failed unseen", "worked")  # unseen: a pipe or a later command hid the exit code


def count(folder):
    history = History([folder])
    report = replay.run(history)
    calls = [step for step in history if isinstance(step, ToolCall)]
    places = {call.id: index for index, call in enumerate(calls)}
    counts = Counter(
        calls=report.tool_calls,
        failures=report.failures,
        repeats=report.repeats,
        refusals=report.refusals,
    )
    for stop in report.stops:
        index = places[stop.call_id]
        is_flagged = calls[index].verdict.outcome is Outcome.FAILURE
        name = STOPS[0] if is_flagged else STOPS[1] if stop.failed else STOPS[2]
        counts[HALVES[index >= len(calls) // 2], name] += 1
    return counts


def _show(name, counts):
    print(
        f"{name}: {counts['calls']:,} calls, {counts['failures']} failures, {counts['repeats']} "
        f"repeats, {counts['refusals']} of them the runtime's own refusals"
    )
    for half in HALVES:
        print(
            f"  stopped in the {half} half:", ", ".join(f"{counts[half, it]} {it}" for it in STOPS)
        )


def main():
    with tempfile.TemporaryDirectory() as scratch:
        folders, total = [], Counter()
        for archive in sorted((DATA / "histories").glob("*.tar.xz")):
            folders.append(folder := Path(scratch, archive.name.removesuffix(".tar.xz")))
            with tarfile.open(archive) as packed:
                packed.extractall(folder, filter="data")
            _show(folder.name, counts := count(folder))
            total += counts
        _show("all", total)


if __name__ == "__main__":
    main()
