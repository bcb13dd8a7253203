"""How the time and the memory of a full export, and of loading it, grow with a project.

Run as `python -m tests.benchmarks.move_speed`. Each project has one learning to ten events.
"""

import tempfile
import time
from pathlib import Path

import psutil

from selfimprove.core import limits
from tests.benchmarks.made_up import failure, word
from tests.support.installation import Installation, Site

SIZES = (2_000, 20_000)


def fill(site: Site, size: int) -> None:
    def event(number: int) -> dict[str, object]:
        kind = number // 10
        lines = [f"  step {line} of run {number} passed" for line in range(30)]
        output = "\n".join([*lines, f"{word(kind)}Error: no"])
        return failure(kind, command=f"tool{word(kind)} run", output=output)

    for start in range(0, size, limits.BATCH_EVENTS):
        batch = [event(number) for number in range(start, start + limits.BATCH_EVENTS)]
        site.api("agent").post("/events", {"events": batch})


def timed(site: Site, *arguments: object) -> float:
    admin = {"SELFIMPROVE_TOKEN": site.token("admin")}
    start = time.monotonic()
    site.run(*arguments, env=admin)
    return time.monotonic() - start


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        server = Installation(Path(folder, "server"))
        with server.serving(), server.console() as console:
            for size in SIZES:
                old, new = (Site(Path(folder, f"{name}{size}"), server, console) for name in "ab")
                fill(old, size)
                file = old.home / "selfimprove.json"
                exporting, loading = timed(old, "export", "."), timed(new, "import", file)
                processes = psutil.Process(server.process.pid).children()
                memory = max(process.memory_info().rss for process in processes)
                print(
                    f"{size:>7,} events, {file.stat().st_size / 2**20:.1f} MiB: export "
                    f"{exporting:.1f} s, load {loading:.1f} s; then {memory / 2**20:.0f} MiB in use"
                )


if __name__ == "__main__":
    main()
