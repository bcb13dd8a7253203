"""How well fingerprints agree with model-labelled kinds of failure, over pairs within one tool.

Run as `python -m tests.benchmarks.grouping`.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable
from math import comb
from pathlib import Path
from typing import NamedTuple

from selfimprove.core import limits
from selfimprove.core.fingerprint import fingerprint
from selfimprove.core.text import clean
from tests.benchmarks.transcripts import FOLDERS, scanned_events
from tests.support.corpus import rows


class Failure(NamedTuple):
    tool: str
    kind: str
    key: str


class Score(NamedTuple):
    precision: float
    recall: float
    f1: float


class Target(NamedTuple):
    f1: float
    precision: float = 0.0

    def is_met_by(self, found: Score) -> bool:
        return found.f1 >= self.f1 and found.precision >= self.precision

    def __str__(self) -> str:
        return f"F1 {self.f1:.2f}" + (f", precision {self.precision:.2f}" if self.precision else "")


def command_failures(name: str, sent_as: str = "") -> list[Failure]:
    """A set's rows, each sent under the name of its own program unless `sent_as` names a tool."""
    return [
        Failure(
            row["tool"], row["group"], _key(sent_as or row["tool"], row["command"], row["text"])
        )
        for row in rows(f"grouping/{name}.jsonl")
    ]


def transcript_failures(folder: Path) -> list[Failure]:
    """The labelled failures that a scan of the folder finds, each call once."""
    labels = rows("labels/failures.jsonl")
    kinds = {label["call_id"]: label["group"] for label in labels if label["outcome"] == "failure"}
    events = {event.get("call_id"): event for event in scanned_events(folder)}
    return [
        Failure(event["tool"], kind, _key(event["tool"], event["command"], event["output"]))
        for call_id, kind in kinds.items()
        if (event := events.get(call_id))
    ]


def score(failures: list[Failure]) -> Score:
    right = _pairs(failures)
    grouped = _pairs((failure.tool, failure.key) for failure in failures)
    labelled = _pairs((failure.tool, failure.kind) for failure in failures)
    return Score(right / grouped, right / labelled, 2 * right / (grouped + labelled))


def merged_near_misses(sent_as: str = "") -> list[dict]:
    """The pairs of kinds that must be kept apart and yet share a key."""
    keys = defaultdict(set)
    for failure in command_failures("tools", sent_as):
        keys[failure.kind].add(failure.key)
    return [pair for pair in rows("grouping/keep-apart.jsonl") if keys[pair["a"]] & keys[pair["b"]]]


SETS = {
    "tools": (lambda: command_failures("tools"), Target(0.97, precision=0.99)),
    "tools, as Bash": (lambda: command_failures("tools", "Bash"), Target(0.97, precision=0.99)),
    "thefuck": (lambda: command_failures("thefuck"), Target(0.75)),
    "thefuck, as Bash": (lambda: command_failures("thefuck", "Bash"), Target(0.75)),
    "Claude Code": (lambda: transcript_failures(FOLDERS["Claude Code"]), Target(0.90)),
    "all transcripts": (lambda: transcript_failures(FOLDERS["all"]), Target(0.90)),
}


def _key(tool: str, command: str, output: str) -> str:
    command, output = clean(command, limits.COMMAND_LENGTH), clean(output, limits.OUTPUT_LENGTH)
    return fingerprint(tool, command, output).key


def _pairs(items: Iterable[tuple]) -> int:
    return sum(comb(count, 2) for count in Counter(items).values())


def main() -> None:
    for name, (load, target) in SETS.items():
        failures = load()
        found = score(failures)
        verdict = "met" if target.is_met_by(found) else "MISSED"
        print(
            f"{name:<17} {len(failures):>3} failures   precision {found.precision:.3f}, "
            f"recall {found.recall:.3f}, F1 {found.f1:.3f}   (target {target}: {verdict})"
        )
    print(f"near misses merged: {len(merged_near_misses())}   (target 0)")


if __name__ == "__main__":
    main()
