"""How the time of `selfimprove import` grows, from the command's start to its end.

Run as `python -m tests.benchmarks.import_speed`. Each file goes into a new project of one server.
"""

import json
import os
import subprocess
import tempfile
import time
from pathlib import Path

import psutil

from tests.support.installation import Installation, Site
from tests.support.notes import keenlycat, learning

SIZES = (1_000, 10_000)
FILES = {
    "LEARNINGS.md": lambda n: learning(n, f"Pin package{n} before release {n % 97}"),
    "learnings.jsonl": lambda n: keenlycat(context=f"Deploying service{n}", lesson=f"Wait {n} s"),
}


def seconds(site: Site, path: Path, new: int) -> tuple[float, float]:
    """On the clock, and on the processor for client and server, which other work disturbs less."""
    env = site.env | {"SELFIMPROVE_TOKEN": site.token("owner")}
    clock, processor = time.monotonic(), _processor_seconds(site.server)
    printed = subprocess.check_output([*site.command, "import", "--json", path], env=env)
    assert json.loads(printed)["new"] == new
    return time.monotonic() - clock, _processor_seconds(site.server) - processor


def _processor_seconds(server: Installation) -> float:
    running = psutil.Process(server.process.pid).children(recursive=True)
    ended = os.times()
    return (
        ended.children_user + ended.children_system + sum(sum(p.cpu_times()[:2]) for p in running)
    )


def main() -> None:
    print(f"{'':<26}{SIZES[0]:>8,}{SIZES[1]:>8,}   ratio   again")
    with tempfile.TemporaryDirectory() as folder:
        server = Installation(Path(folder, "server"))
        with server.serving(), server.console() as console:
            for name, entry in FILES.items():
                runs = []
                for size in (1, *SIZES):  # the first only warms the server up
                    site = Site(Path(folder, f"{name}-{size}"), server, console)
                    path = site.home / name
                    path.write_text("".join(map(entry, range(size))), encoding="utf-8")
                    runs.append(seconds(site, path, size))
                runs.append(seconds(site, path, 0))
                for kind, _, few, many, again in zip(("clock", "processor"), *runs, strict=True):
                    print(f"{name:<16}{kind:<10}{few:8.1f}{many:8.1f}{many / few:8.1f}{again:8.1f}")


if __name__ == "__main__":
    main()
