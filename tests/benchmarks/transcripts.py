"""How well scanning finds failures, recoveries and corrections in model-labelled transcripts.

Run as `python -m tests.benchmarks.transcripts`.
"""

from dataclasses import dataclass
from pathlib import Path

from selfimprove.client.transcripts import Scan, find
from tests.support.corpus import DATA, rows

TRANSCRIPTS = DATA / "transcripts"
FOLDERS = {"Claude Code": TRANSCRIPTS / "claude-code", "all": TRANSCRIPTS}


@dataclass(frozen=True)
class Score:
    precision: float
    recall: float

    @classmethod
    def of(cls, found: set, labelled: set) -> "Score":
        right = len(found & labelled)
        return cls(right / max(len(found), 1), right / max(len(labelled), 1))

    def meets(self, target: "Score") -> bool:
        return self.precision >= target.precision and self.recall >= target.recall

    def __str__(self) -> str:
        return f"precision {self.precision:.2f}, recall {self.recall:.2f}"


def scanned_events(folder: Path) -> list[dict]:
    """The folder's events, each id once. As on the server, a replay may add a recovery."""
    events = {}
    for event in _every_event(folder):
        first = events.setdefault(event["id"], event)
        if "recovery" in event:
            first.setdefault("recovery", event["recovery"])
    return list(events.values())


def failures(folder: Path) -> Score:
    found = {event["call_id"] for event in scanned_events(folder) if event["type"] == "error"}
    return Score.of(found, {label["call_id"] for label in _labelled_failures(folder)})


def recoveries(folder: Path) -> Score:
    """A recovery is right only if it is the very call that the label names."""
    recovered = [event for event in scanned_events(folder) if "recovery" in event]
    found = {(event["call_id"], event["recovery"]["call_id"]) for event in recovered}
    pairs = {(label["call_id"], label["recovery_call_id"]) for label in _labelled_failures(folder)}
    return Score.of(found, {pair for pair in pairs if pair[1]})


def corrections(folder: Path) -> Score:
    """Messages are labelled by file and line, so one that two files share counts in both."""
    sources = [event["source"] for event in _every_event(folder) if event["type"] == "correction"]
    labels = [row for row in _labels("messages", folder) if row["label"] == "correction"]
    return Score.of(
        {(Path(source["path"]), source["line"]) for source in sources},
        {((TRANSCRIPTS / label["file"]).absolute(), label["line"]) for label in labels},
    )


TARGETS = {
    failures: Score(0.90, 0.95),
    recoveries: Score(0.85, 0.60),
    corrections: Score(0.75, 0.60),
}


def _every_event(folder: Path) -> list[dict]:
    return [event for path in find([folder]) for event in Scan(path, None).events()]


def _labels(name: str, folder: Path) -> list[dict]:
    labels = rows(f"labels/{name}.jsonl")
    return [label for label in labels if (TRANSCRIPTS / label["file"]).is_relative_to(folder)]


def _labelled_failures(folder: Path) -> list[dict]:
    return [label for label in _labels("failures", folder) if label["outcome"] == "failure"]


def main() -> None:
    for measure, target in TARGETS.items():
        for name, folder in FOLDERS.items():
            score = measure(folder)
            verdict = "met" if score.meets(target) else "MISSED"
            print(f"{measure.__name__:<12} {name:<12} {score}   (target {target}: {verdict})")


if __name__ == "__main__":
    main()
