"""Each fault in turn under load, on SQLite and then on PostgreSQL. It needs Linux."""

import argparse
import sys
import tempfile
import time
from dataclasses import asdict
from functools import partial
from pathlib import Path

from tests.tools.faults import faults, postgresql
from tests.tools.faults.deployment import deployed

CLIENTS = 16
CALM_SECONDS = 3
OUTAGE_SECONDS = 10
ON_EITHER = {
    "kill -9 the web process": faults.kill_the_web_process,
    "kill -9 the worker": faults.kill_the_worker,
    "kill -9 the worker's idle pool": faults.kill_the_workers_idle_pool,
    "freeze the web process and the worker": faults.freeze_the_web_process_and_the_worker,
    "kill -9 every process, and start again": faults.kill_every_process,
}


def on_sqlite(folder):
    print("SQLite, one `serve`")
    full = partial(faults.fill_the_disk, seconds=OUTAGE_SECONDS)
    with deployed(folder, None, [[]]) as deployment:
        return run(deployment, ON_EITHER | {f"a full disk for {OUTAGE_SECONDS} s": full})


def on_postgresql(folder):
    print("PostgreSQL, two `--web-only` and two `--worker-only`, each in a home of its own")
    shape = [["--web-only"], ["--web-only"], ["--worker-only"], ["--worker-only"]]
    with postgresql.cluster() as cluster, deployed(folder, cluster.url, shape) as deployment:
        away = partial(faults.kill_the_database, cluster=cluster, seconds=OUTAGE_SECONDS)
        return run(deployment, ON_EITHER | {f"kill -9 PostgreSQL, for {OUTAGE_SECONDS} s": away})


def run(deployment, chosen):
    deployment.wait_until_it_works()
    deployment.start_clients(CLIENTS)
    for name, fault in chosen.items():
        time.sleep(CALM_SECONDS)
        started = time.monotonic()
        fault(deployment)
        deployment.wait_until_it_works()
        print(f"  {name:42} working again after {time.monotonic() - started:3.0f} s", flush=True)
    account = deployment.settle()
    print(
        "  " + ", ".join(f"{name} {n:,}".replace("_", " ") for name, n in asdict(account).items())
    )
    return account.is_sound


def main():
    runs = {"sqlite": on_sqlite, "postgresql": on_postgresql}
    parser = argparse.ArgumentParser(prog="python -m tests.tools.faults", description=__doc__)
    parser.add_argument("--only", choices=runs)
    parser.add_argument("--keep", type=Path, help="an empty folder for the homes and logs")
    options = parser.parse_args()
    if options.only != "sqlite" and not postgresql.programs():
        sys.exit("PostgreSQL's initdb was not found. Install it, or pass --only sqlite.")
    with tempfile.TemporaryDirectory() as scratch:
        chosen = [options.only] if options.only else runs
        sound = [runs[name](Path(options.keep or scratch, name).absolute()) for name in chosen]
    sys.exit(0 if all(sound) else "Events were lost, doubled or miscounted.")


if __name__ == "__main__":
    main()
