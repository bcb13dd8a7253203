"""What a scan costs: its time beside `json.loads` on every line, and its peak memory.

Run as `python -m tests.benchmarks.scan_speed`. It needs 1 GB in the temporary folder.
"""

import json
import multiprocessing
import resource
import sys
import tempfile
import time
from collections.abc import Callable
from itertools import count
from pathlib import Path

from selfimprove.client.transcripts import Scan, find
from selfimprove.core.vocabulary import Trigger
from tests.support.corpus import DATA
from tests.support.transcripts import ClaudeSession

TARGET_RATIO = 3
TARGET_MEGABYTES = 100
GIGABYTE = 10**9
SOURCE = "def total(items):\n    return sum(item.price for item in items)\n\n"


def parse(paths: list[Path]) -> None:
    for path in paths:
        with path.open(encoding="utf-8") as lines:
            for line in lines:
                json.loads(line)


def scan(paths: list[Path]) -> None:
    for path in paths:
        for _ in Scan(path, None, triggers=set(Trigger)).events():
            pass


def ratio(paths: list[Path], rounds: int) -> float:
    """The best round of each, taken in turns so that both meet the same load."""
    times = [(_seconds(scan, paths), _seconds(parse, paths)) for _ in range(rounds)]
    scanning, parsing = map(min, zip(*times, strict=True))
    return scanning / parsing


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


def _seconds(work: Callable[[list[Path]], None], paths: list[Path]) -> float:
    start = time.process_time()
    work(paths)
    return time.process_time() - start


def main() -> None:
    target = f"times json.loads (target {TARGET_RATIO})"
    if DATA.is_dir():
        print(f"real transcripts  {ratio(find([DATA / 'transcripts']), rounds=15):.2f} {target}")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "long.jsonl")
        generate(path, GIGABYTE)
        print(f"generated 1 GB    {ratio([path], rounds=1):.2f} {target}")
        print(f"peak memory       {peak_megabytes(path):.0f} MB (target {TARGET_MEGABYTES})")


if __name__ == "__main__":
    main()
