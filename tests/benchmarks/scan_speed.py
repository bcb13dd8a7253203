"""What scanning, replaying and learning cost beside `json.loads` on every line, and peak memory.

Run as `python -m tests.benchmarks.scan_speed`. It needs 1 GB in the temporary folder.
"""

import json
import multiprocessing
import os
import resource
import sys
import tarfile
import tempfile
import time
from collections.abc import Callable
from itertools import count
from pathlib import Path
from unittest.mock import patch

from selfimprove.client.learner import live, replay
from selfimprove.client.transcripts import Scan, find
from selfimprove.client.transcripts.history import History
from selfimprove.core.vocabulary import Trigger
from tests.support.corpus import DATA
from tests.support.transcripts import ClaudeSession

GIGABYTE = 10**9
SOURCE = "def total(items):\n    return sum(item.price for item in items)\n\n"

Work = Callable[[list[Path]], None]


def parse(paths: list[Path]) -> None:
    for path in paths:
        with path.open(encoding="utf-8") as lines:
            for line in lines:
                json.loads(line)


def scan(paths: list[Path]) -> None:
    for path in paths:
        for _ in Scan(path, None, triggers=set(Trigger)).events():
            pass


def play_back(paths: list[Path]) -> None:
    replay.run(History(paths))


def learn(paths: list[Path]) -> None:
    """Learn guards, as a machine's first scan also does."""
    with tempfile.TemporaryDirectory() as home, patch.dict(os.environ, SELFIMPROVE_HOME=home):
        live.learn_from(paths)


def ratios(works: list[Work], paths: list[Path], rounds: int) -> list[float]:
    """The best round of each, taken in turns so that all meet the same load."""
    times = [[_seconds(work, paths) for work in (parse, *works)] for _ in range(rounds)]
    parsing, *others = map(min, zip(*times, strict=True))
    return [seconds / parsing for seconds in others]


def peak_megabytes(path: Path) -> float:
    """The peak resident memory of a fresh process that scans the file."""
    process = multiprocessing.get_context("spawn").Process(target=scan, args=([path],))
    process.start()
    process.join()
    assert process.exitcode == 0
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * unit / 10**6


def generate(path: Path, size: int) -> None:
    """One long session in which a call in 17 fails and is recovered from, as in real ones."""
    session = ClaudeSession()
    with path.open("wb") as file:
        for task in count():
            if file.tell() >= size:
                return
            session.say(f"Add the discount to order {task}.").reply("I will read the code first.")
            for number in range(7):
                target = {"file_path": f"/srv/api/orders/step_{task}_{number}.py"}
                session.call("Read", target, SOURCE * 60)
                session.call("Edit", target | {"new_string": SOURCE * 5}, "The file was updated.")
            session.bash(f"pytest tests/test_{task}.py", "E   assert 90 == 100\n" * 20, exit_code=1)
            session.call("Edit", target | {"new_string": SOURCE}, "The file was updated.")
            session.bash(f"pytest tests/test_{task}.py", "1 passed")
            file.writelines(session.lines())
            session.records.clear()


def _seconds(work: Work, paths: list[Path]) -> float:
    start = time.process_time()
    work(paths)
    return time.process_time() - start


def histories() -> None:
    works = {"scan": scan, "replay": play_back, "learning guards": learn}
    with tempfile.TemporaryDirectory() as folder:
        for archive in (DATA / "histories").glob("*.tar.xz"):
            with tarfile.open(archive) as packed:
                packed.extractall(Path(folder, archive.name), filter="data")
        found = ratios(list(works.values()), find([Path(folder)]), rounds=3)
    for name, ratio in zip(works, found, strict=True):
        print(f"{name}, on the histories: {ratio:.1f} times json.loads")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "long.jsonl")
        generate(path, GIGABYTE)
        print(f"scan, on a generated 1 GB: {ratios([scan], [path], 1)[0]:.1f} times json.loads")
        print(f"its peak memory: {peak_megabytes(path):.0f} MB")
    if DATA.is_dir():
        histories()


if __name__ == "__main__":
    main()
